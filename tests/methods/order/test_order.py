from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.jobs.compute import THREADS_VARIABLE
from causal_core.stats.bases import spline_basis
from causal_core.stats.scores.costs import family_cost, make_scratch
from causal_core.stats.scores.local import make_score
from causal_core.stats.search.orders import search


def cost_and_gains(score, child, parents):
    scratch = make_scratch(score)
    return family_cost(score, scratch, child, parents), scratch.gain.copy()


def scored(mechanism, splines=1, penalty=1.0, seed=0):
    values = cc.simulate(variables=5, mechanism=mechanism, rows=400, seed=seed).frame.to_numpy(float)
    return values, make_score(values, np.full(5, 3 * (mechanism == "discrete")), splines, penalty)


@pytest.mark.parametrize("splines", [1, 4])
def test_without_its_penalty_the_cost_is_that_of_least_squares(splines):
    values, score = scored("f1", splines, penalty=0)
    design = np.hstack([np.ones((400, 1)), *(spline_basis(values[:, j], splines) for j in (0, 3))])
    left = np.linalg.lstsq(design, values[:, 2])[1][0] / (400 * values[:, 2].var())
    assert cost_and_gains(score, 2, [0, 3])[0] == pytest.approx(400 * np.log(left), abs=1e-3)


def test_without_its_penalty_the_cost_of_categories_is_their_log_likelihood():
    values, score = scored("discrete", penalty=0)
    table = pd.DataFrame(values)
    chances = table.groupby([0, 3, 2])[1].transform("size") / table.groupby([0, 3])[1].transform("size")
    assert cost_and_gains(score, 2, [0, 3])[0] == pytest.approx(-2 * np.log(chances).sum())


@pytest.mark.parametrize("splines", [1, 4])
def test_a_childs_cost_is_that_of_least_squares_on_its_own_rows(splines):
    values, _ = scored("f1")
    usable = np.random.default_rng(0).random(values.shape) < [1, 1, 0.6, 0.8, 1]
    rows = usable[:, 2]
    design = np.hstack([np.ones((400, 1)), *(spline_basis(values[:, j], splines) for j in (0, 3))])
    left = np.linalg.lstsq(design[rows], values[rows, 2])[1][0] / (rows.sum() * values[rows, 2].var())
    score = make_score(values, None, splines, 0, usable=usable)
    assert cost_and_gains(score, 2, [0, 3])[0] == pytest.approx(rows.sum() * np.log(left), abs=1e-3)
    saved = cost_and_gains(score, 2, [0, 3])[0] - cost_and_gains(score, 2, [0, 3, 4])[0]
    assert cost_and_gains(score, 2, [0, 3])[1][4] == pytest.approx(saved, abs=1e-3)


def test_rows_that_do_not_count_for_a_child_leave_its_table():
    values, _ = scored("discrete")
    usable, levels = np.random.default_rng(0).random(values.shape) < 0.7, np.full(5, 3)
    masked, cut = make_score(values, levels, usable=usable), make_score(values[usable[:, 2]], levels)
    assert cost_and_gains(masked, 2, [0, 3])[0] == pytest.approx(cost_and_gains(cut, 2, [0, 3])[0])


@pytest.mark.parametrize(("mechanism", "splines"), [("linear", 1), ("f1", 4), ("discrete", 1)])
@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_cost_that_trying_every_dag_does(mechanism, splines, seed):
    _, score = scored(mechanism, splines, seed=seed)

    def best(child, earlier):
        subsets = (subset for size in range(len(earlier) + 1) for subset in combinations(earlier, size))
        return min(costs[child, subset] for subset in subsets)

    costs = {
        (child, parents): cost_and_gains(score, child, parents)[0]
        for child in range(5)
        for size in range(5)
        for parents in combinations([j for j in range(5) if j != child], size)
    }
    least = min(sum(best(j, sorted(order[:at])) for at, j in enumerate(order)) for order in permutations(range(5)))
    assert search(score).cost == pytest.approx(least, abs=0.01)


@pytest.mark.parametrize(("mechanism", "metric"), [("linear", "shd_cpdag"), ("f1", "shd"), ("discrete", "shd_cpdag")])
def test_it_recovers_a_simulated_graph(mechanism, metric):
    data = cc.simulate(variables=12, edges_per_variable=1.25, mechanism=mechanism, rows=5000, seed=1)
    assert cc.compare(cc.discover(data, "order"), data.truth).metrics[metric] <= 2


def test_the_number_of_threads_does_not_change_the_result(monkeypatch):
    data, results = cc.simulate(variables=25, edges_per_variable=4, rows=300), []
    for threads in "12":
        monkeypatch.setenv(THREADS_VARIABLE, threads)
        results.append(cc.discover(data, "order").edges)
    pd.testing.assert_frame_equal(*results)


def test_a_category_is_not_taken_for_a_number():
    rng = np.random.default_rng(0)
    site = rng.integers(7, size=600)
    # These effects have no trend along the codes.
    table = pd.DataFrame({"variety": site, "yield": np.array([1, -1, 0, 0, 0, -1, 1])[site] + rng.normal(size=600)})
    assert cc.discover(table, "order", effects="linear").edges.empty
    assert len(cc.discover(table.astype({"variety": "category"}), "order", effects="linear").edges) == 1
