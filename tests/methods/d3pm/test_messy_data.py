"""D³PM's own DAG, before the shared step decides which of its edges are arrows."""

import numpy as np
import pytest

from causal_core.methods.d3pm.method import run
from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.methods.protocol import Problem
from tests.reference import cases, worlds

ROWS = 1000


def learned(columns, nominal=(), diffusion=True, **rest):
    values = np.column_stack(list(columns.values())).astype(float)
    levels = np.array([column.max() + 1 if name in nominal else 0 for name, column in columns.items()], int)
    problem = Problem(values=values, names=tuple(columns), levels=levels, nominal=nominal, device="cpu", **rest)
    edges = run(problem, D3pmOptions(diffusion=diffusion)).edges
    return set(edges.source + edges.target)


@pytest.mark.parametrize("kind", ["floored", "capped"])
def test_an_everyday_outcome_is_the_effect(kind):
    cause, effect = worlds.outcome(kind, 0)
    assert learned({"a": cause, "b": effect}) == {"ab"}
    assert learned({"a": effect, "b": cause}) == {"ba"}


@pytest.mark.parametrize("noise", ["uneven", "two peaks"])
def test_odd_noise_directs_a_chain_of_lines_that_least_squares_gets_wrong(noise):
    rng = np.random.default_rng(0)
    columns = {"a": rng.normal(size=ROWS)}
    for cause, effect in ("ab", "bc", "cd"):
        signal, normal = columns[cause] / columns[cause].std(), rng.normal(size=ROWS)
        odd = normal * np.exp(signal.clip(-2, 2) / 2) if noise == "uneven" else rng.choice([-1, 1], ROWS) + normal / 4
        columns[effect] = signal + odd
    assert learned(columns) == {"ab", "bc", "cd"} != learned(columns, diffusion=False)


def test_skewed_noise_on_straight_lines_is_not_taken_for_reversed_curves():
    values, truth = cases.case("lin+gumbel-er-10-2-1000-1")
    names = "abcdefghij"
    assert learned(dict(zip(names, values.T, strict=True))) == {names[i] + names[j] for i, j in np.argwhere(truth)}


def test_a_parent_with_no_effect_on_average_is_found_beside_joint_effects():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, ROWS))
    effect = a + b + a * b + 0.7 * np.tanh(a) * c + noise / 2
    assert learned({"a": a, "b": b, "c": c, "d": effect}) == {"ad", "bd", "cd"}


@pytest.mark.parametrize("coding", [[0, 1, 2, 3], [2, 0, 3, 1]])
def test_a_category_can_be_a_cause_and_an_effect_however_it_is_coded(coding):
    rng = np.random.default_rng(0)
    a, b, other, noise = rng.normal(size=(4, ROWS))
    kind = (np.array([0 * a, 2 * a, 2 * b, -a - b]) + rng.gumbel(size=(4, ROWS))).argmax(0)
    columns = {"a": a, "b": b, "k": np.array(coding)[kind], "y": np.array([0, 1, -1, 2])[kind] + noise, "z": other}
    assert learned(columns, nominal=("k",)) == {"ak", "bk", "ky"}


def test_rows_count_only_for_the_variables_that_were_left_alone_in_them():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, ROWS))
    usable = np.ones((ROWS, 4), bool)
    usable[:400, 1] = usable[:, 3] = False
    b = np.where(usable[:, 1], 2 * np.cos(2 * a) + b, 3 + 2 * d + b)
    columns = {"a": a, "b": b, "c": np.sin(b) + c / 2, "d": d}
    assert learned(columns, usable=usable) == {"ab", "bc"}
    assert {"bd", "db"} & learned(columns)
