import numpy as np
import pandas as pd
import pytest

from causal_core.evaluate.fidelity import assess, two_sample_score
from causal_core.graphs.graph import Graph

GRAPH = Graph.from_edges([("a", "line")])


def table(rows, seed):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=rows)
    line, bowl = a + rng.normal(size=rows), a**2 + 0.3 * rng.normal(size=rows)
    return pd.DataFrame({"a": a, "line": line, "bowl": bowl, "kind": rng.choice(["x", "y"], rows)})


def test_rows_of_one_system_cannot_be_told_apart_even_if_the_real_ones_have_gaps():
    real = table(600, 0)
    real.loc[::2, "line"] = np.nan
    assert two_sample_score(real, table(3000, 1)).accuracy == pytest.approx(0.5, abs=0.05)
    assert assess(real, table(3000, 1), GRAPH).unexplained.empty


def test_a_lost_dependence_is_named_even_where_the_correlation_is_zero():
    real, generated = table(600, 0), table(3000, 1).assign(bowl=table(3000, 2)["bowl"])
    fidelity = assess(real, generated, GRAPH)
    assert two_sample_score(real, generated).accuracy > 0.65
    assert fidelity.unexplained.loc[0, ["first", "second", "joined"]].tolist() == ["a", "bowl", False]
    assert fidelity.real_correlation.loc["a", "line"] == pytest.approx(real["a"].corr(real["line"], "spearman"))
