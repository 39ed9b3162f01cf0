"""What an intervention shifts, and what open directions leave open."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.generate.building import fit_alternatives
from causal_core.generate.interventions import what_if
from causal_core.generate.structure import admissible_dag, alternative_dags
from causal_core.graphs.equivalence import cpdag
from causal_core.graphs.graph import as_graph

CONFOUNDED = [("heat", "ice", 1.5), ("heat", "burns", 2.0), ("ice", "burns", -0.5)]


@pytest.fixture(scope="module")
def data():
    return cc.simulate(CONFOUNDED, rows=2000)


@pytest.fixture(scope="module")
def model(data):
    return cc.fit_model(data, data.truth)


def test_setting_an_effect_leaves_its_causes_alone(model):
    assert what_if(model, {"burns": 3}).shifts.empty


def test_shifts_are_in_standard_deviations(data, model):
    shifts = what_if(model, {"heat": 1}).shifts.set_index("variable")["shift"]
    assert shifts.to_dict() == pytest.approx(
        (pd.Series({"ice": 1.5, "burns": 1.25}) / data.frame.std()).dropna().to_dict(), abs=0.07
    )


def test_categories_are_summed_up_by_shares():
    rng = np.random.default_rng(0)
    treated = rng.random(1500) < 0.5
    cured = rng.random(1500) < np.where(treated, 0.8, 0.3)
    frame = pd.DataFrame({"arm": np.where(treated, "drug", "placebo"), "end": np.where(cured, "cured", "ill")})
    model = cc.fit_model(frame, cc.Graph.from_edges([("arm", "end")]))
    shift = what_if(model, {"arm": "drug"}).shifts.iloc[0]
    assert (shift["category"], shift["after"]) == ("cured", pytest.approx(0.8, abs=0.05))


def test_an_open_direction_is_named_and_gives_a_range_down_to_no_effect():
    data = cc.simulate([("a", "b", 1.0)], rows=1000)
    model = cc.fit_model(data, cpdag(data.truth))
    assert "a → b" in model.notes[0]
    shift = what_if(model, {"a": 2}, fit_alternatives(model, data, ["a"])).shifts.iloc[0]
    assert (shift["low"], shift["high"]) == (0, pytest.approx(2 / 2**0.5, abs=0.12))


def test_plain_lines_listed_as_a_cycle_or_a_collider_get_admissible_directions():
    for lines in ([("a", "b"), ("b", "c"), ("c", "a")], [("a", "b"), ("c", "b")]):
        dag = admissible_dag(cc.Graph.from_edges(lines, undirected=lines), "abc")
        assert dag.find_cycle() is None
        assert len(cpdag(dag).undirected) == len(lines)


def test_lines_that_lean_into_a_collider_keep_their_likelier_directions():
    edges = pd.DataFrame({"source": ["a", "c"], "target": "b", "directed": False, "direction": 0.8})
    assert admissible_dag(as_graph(edges), "abc").edges == (("a", "b"), ("c", "b"))


@pytest.mark.parametrize("seed", range(20))
def test_the_alternatives_are_the_parent_sets_of_the_equivalence_class(seed):
    dag = cpdag(cc.Graph.from_matrix(np.triu(np.random.default_rng(seed).random((5, 5)) < 0.5, 1), "abcde"))

    def pattern(graph):
        marked = cpdag(graph)
        return set(marked.edges) - marked.undirected

    choices = [[edge, edge[::-1]] if edge in dag.undirected else [edge] for edge in dag.edges]
    candidates = [cc.Graph(dag.nodes, edges) for edges in product(*choices)]
    members = [graph for graph in candidates if not graph.find_cycle() and pattern(graph) == pattern(dag)]
    others, complete = alternative_dags(dag, ["b"])
    found, expected = ({frozenset(graph.parents["b"]) for graph in graphs} for graphs in ([dag, *others], members))
    assert found == expected if complete else found < expected
