"""An arrow is a claim."""

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.methods.directions.calibration import draw_example, fit
from causal_core.methods.directions.model import log_odds
from tests.reference import cases, worlds

shared_step = pytest.mark.parametrize("method", ["auto", "d3pm", "paire", "order"])


def table_of(values):
    return pd.DataFrame(values).add_prefix("v")


def marks_of(result):
    graph = result.graph
    return graph.to_matrix() | cc.Graph(graph.nodes, tuple(graph.undirected)).to_matrix().T


def reasons(result):
    return {frozenset(row[:2]): row.reason for row in result.details["directions"].itertuples(index=False)}


@pytest.mark.parametrize("kind", worlds.OUTCOMES)
def test_an_everyday_effect_of_a_normal_cause_is_not_reversed(kind):
    for seed in range(3):
        cause, effect = worlds.outcome(kind, seed)
        edges = cc.discover(pd.DataFrame({"x": cause, "y": effect})).edges
        assert len(edges) == 1
        assert not (edges["directed"] & (edges["source"] == "y")).any()


def test_most_edges_among_everyday_columns_get_the_right_arrow():
    values, truth = worlds.everyday(0)
    marks = marks_of(cc.discover(table_of(values)))
    assert worlds.false_arrows(marks, truth) <= 2
    assert (marks & ~marks.T & truth).sum() >= 0.6 * truth.sum()


@shared_step
def test_an_arrow_is_drawn_from_nine_tenths_and_a_line_is_listed_its_likelier_way(method):
    result = cc.discover(table_of(worlds.everyday(1, d=7, e=1, n=400)[0]), method)
    assert result.edges["direction"].between(0.5, 1).all()
    assert result.edges["directed"].equals(result.edges["direction"] >= 0.9)
    assert result.graph.find_cycle() is None
    assert set(map(frozenset, result.graph.edges)) <= set(reasons(result))


@shared_step
def test_a_curve_with_added_noise_tells_its_direction(method):
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    for names in ("ab", "ba"):
        result = cc.discover(pd.DataFrame({names[0]: x, names[1]: 2 * np.cos(2 * x + 1) + noise / 2}), method)
        assert (result.graph.edges, result.graph.undirected) == ((tuple(names),), frozenset())
        assert set(reasons(result).values()) == {"shape"}


def test_straight_lines_with_normal_noise_get_the_arrows_of_their_equivalence_class():
    values, truth = cases.case("lin-er-12-1-2000-0")
    result = cc.discover(table_of(values))
    assert np.array_equal(marks_of(result), cases.cpdag(truth))
    assert np.array_equal(cases.cpdag(result.graph.to_matrix()), cases.cpdag(truth))
    assert set(reasons(result).values()) == {"collider", "equivalent"}


def test_knowledge_directs_an_edge_for_certain_and_what_follows_probably():
    chain = cc.simulate([("a", "b", 1.0), ("b", "c", 1.0)], rows=1000)
    result = cc.discover(chain, knowledge=cc.Knowledge(tiers=[["a"], ["b", "c"]]))
    assert result.graph.direction["a", "b"] == 1
    assert 0.9 <= result.graph.direction["b", "c"] < 1
    assert reasons(result)[frozenset("ab")] == "knowledge"


def test_the_names_of_categories_do_not_change_a_direction():
    rng = np.random.default_rng(0)
    group = rng.choice(4, 800, p=[0.4, 0.3, 0.2, 0.1])
    size = np.array([0, 4, 1, 7])[group] + rng.normal(size=800)
    found = [
        cc.discover(pd.DataFrame({"kind": np.array(list(names))[group], "size": size}), "order").edges
        for names in ("abcd", "cadb")
    ]
    assert [edges.loc[0, "source"] for edges in found] == ["kind", "kind"]
    assert found[0].loc[0, "direction"] == pytest.approx(found[1].loc[0, "direction"], abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_measurement_noise_reverses_no_arrow(seed):
    edges = [("a", "b", 0.8), ("b", "c", 0.8), ("d", "c", 0.8), ("c", "e", 0.8), ("e", "f", 0.8)]
    frame = cc.simulate(edges, rows=500, noise="uniform", seed=seed).frame
    graph = cc.discover(frame + np.random.default_rng(seed).normal(0, 0.8, frame.shape)).graph
    assert not {(b, a) for a, b, _ in edges} & (set(graph.edges) - graph.undirected)


def test_calibrating_learns_from_its_examples():
    # With eleven, the copies of each fall into every fold.
    examples = [example for seed in range(1, 13) if (example := draw_example(seed))][:11]
    weights = fit(examples * 250)
    told = [(log_odds(evidence, given, weights) > 0) == truth for evidence, given, truth in examples if truth != 0.5]
    assert np.mean(told) > 0.8
