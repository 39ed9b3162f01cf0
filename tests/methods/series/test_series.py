from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.timeline import half_of_the_rows, timeline_of
from tests.reference import worlds
from tests.unrelated import UNRELATED


def found(result):
    return set(result.edges[["source", "target", "lag", "sign"]].itertuples(index=False, name=None))


def feedback(steps=600, seed=0, lag=2):
    """a raises b after `lag` steps, b lowers a after one, and c follows b at once."""
    x = np.random.default_rng(seed).normal(size=(steps, 3))
    for t in range(lag, steps):
        x[t, 0] += 0.5 * x[t - 1, 0] - 0.3 * x[t - 1, 1]
        x[t, 1] += 0.5 * x[t - 1, 1] + 0.4 * x[t - lag, 0]
        x[t, 2] += 0.5 * x[t - 1, 2] + 0.6 * x[t, 1]
    return pd.DataFrame(x, columns=list("abc")).assign(time=np.arange(steps))


FEEDBACK = {("a", "b", 2, 1), ("b", "a", 1, -1), ("b", "c", 0, 1)}


def test_feedback_is_found_with_its_lags_and_signs_and_time_directs_it():
    result = cc.discover(feedback())
    assert found(result) == FEEDBACK
    reasons = result.details["directions"].set_index(["source", "target"])["reason"]
    assert reasons["a", "b"] == reasons["b", "a"] == "time"
    assert result.edges["directed"][result.edges["lag"] > 0].all()
    assert set(result.ranking["source"]) <= set("abc")


@pytest.mark.parametrize("method", ["order", "d3pm", "pc", "ges", "paire", "regulators"])
def test_every_method_gets_the_lagged_table(method):
    assert {("a", "b", 2, 1), ("b", "a", 1, -1)} <= found(cc.discover(feedback(), method))


@pytest.mark.parametrize("lag", [4, 12])
def test_a_long_lag_is_found(lag):
    assert found(cc.discover(feedback(lag=lag))) == FEEDBACK - {("a", "b", 2, 1)} | {("a", "b", lag, 1)}


def test_units_column_order_row_order_gaps_and_a_season_change_nothing():
    frame = feedback(900)
    season = 3 * np.sin(frame["time"] * np.pi / 6)
    frame = frame.assign(a=1e6 * (frame["a"] + season) + 5, b=frame["b"] + season + frame["time"] / 50)
    assert found(cc.discover(frame.sample(frac=0.9, random_state=0)[["c", "time", "b", "a"]])) == FEEDBACK


def test_several_series_at_their_own_levels_are_not_joined_end_to_end():
    parts = [feedback(60, seed).assign(patient=seed) for seed in range(12)]
    frame = pd.concat(parts, ignore_index=True)
    frame[list("abc")] += 5 * np.random.default_rng(0).normal(size=(12, 3))[frame["patient"]]
    assert found(cc.discover(frame)) == FEEDBACK


def test_knowledge_forbids_an_edge_at_every_lag():
    result = cc.discover(feedback(), knowledge=cc.Knowledge(forbidden=[("a", "b")]))
    assert ("a", "b") not in result.graph.edges
    assert ("b", "a") in result.graph.edges


def test_a_reference_world_is_recovered():
    values, links = worlds.series(3)
    result = cc.discover(pd.DataFrame(values).add_prefix("x"))
    truth = {(f"x{i}", f"x{j}", lag) for lag, i, j in np.argwhere(links).tolist()}
    assert len({edge[:3] for edge in found(result)} ^ truth) <= 2


@pytest.mark.parametrize("kind", UNRELATED)
def test_unrelated_columns_get_at_most_one_edge(kind):
    assert len(cc.discover(UNRELATED[kind](np.random.default_rng(1))).edges) <= 1


def test_units_without_time_keep_true_edges_within_and_between():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(60), 8)
    dose, effect, other = (rng.normal(size=(480, 3)) + 1.5 * rng.normal(size=(60, 3))[who]).T
    arm = who % 2
    frame = pd.DataFrame(
        {"patient": who, "arm": arm, "dose": dose, "effect": effect + 0.5 * dose, "other": other + 4 * arm}
    )
    result = cc.discover(frame.sample(frac=1, random_state=0))
    assert set(map(frozenset, result.graph.edges)) == {frozenset(["dose", "effect"]), frozenset(["arm", "other"])}
    assert ("arm", "other") in set(result.graph.edges) - result.graph.undirected


def test_samples_that_share_their_times_lose_the_trend_and_get_no_lags():
    rng, day = np.random.default_rng(0), np.repeat(np.arange(6), 40)
    frame = pd.DataFrame(rng.normal(size=(240, 4)) + np.outer(day**2, [0.2, -0.3, 0.1, 0.2]), columns=list("abcd"))
    result = cc.discover(cc.retype(frame.assign(b=frame["b"] + frame["a"], day=day), {"day": "time"}))
    assert [({a, b}, lag) for a, b, lag, _ in found(result)] == [({"a", "b"}, 0)]


def test_walks_without_a_time_are_noticed_and_the_guess_can_be_overruled():
    walks = UNRELATED["walks"](np.random.default_rng(2)).drop(columns="time")
    result = cc.discover(walks)
    assert len(result.edges) <= 1
    assert 'give "row" the type label' in " ".join(result.notes)
    assert len(cc.discover(cc.retype(walks, {"row": "label"}), "order").edges) > 10


@pytest.mark.parametrize("keys", [["X1"], ["group"], ["group", "X2"]])
def test_a_sorted_table_gives_the_graph_of_a_shuffled_one(keys):
    frame = cc.simulate(variables=5, rows=400, seed=1).frame
    frame = frame.assign(group=np.where(frame["X3"] > 0, "high", "low"))
    shuffled, ordered = (cc.discover(table, "order").graph for table in (frame, frame.sort_values(keys)))
    assert set(map(frozenset, ordered.edges)) == set(map(frozenset, shuffled.edges))
    assert "time" not in cc.retype(frame.sort_values(keys), {}).types.values()


def test_real_tables_in_blocks_are_no_series(shared_data):
    for path in [*shared_data.glob("tiers/*/data.csv*"), shared_data / "sachs_all/data.csv"]:
        assert "time" not in cc.read_data(path).types.values(), path


def test_the_upstream_gauge_leads_and_nothing_causes_the_year(shared_data):
    rivers = cc.discover(cc.read_data(shared_data / "series/rivers_danube/data.csv")).graph
    assert ("kempten", "dillingen") in rivers.edges
    assert ("dillingen", "kempten") not in rivers.edges
    assert "year" not in cc.discover(cc.read_data(shared_data / "series/macro.csv")).nodes


def test_a_gap_is_a_missing_step_and_uneven_times_are_successive():
    one = np.zeros(6, int)
    assert timeline_of(np.array([3.0, 1, 2, 5, 6, np.nan]), one).earlier(1).tolist() == [2, -1, 1, -1, 3, -1]
    assert timeline_of(np.array([0.0, 1, 3, 7, 24, 72]), one).earlier(1).tolist() == [-1, 0, 1, 2, 3, 4]


def test_stability_takes_whole_units_or_stretches_of_time():
    rng = np.random.default_rng(0)
    visits = cc.retype(UNRELATED["20 visits"](rng), {})
    assert set(visits.frame["patient"].iloc[half_of_the_rows(visits, rng)].value_counts()) == {20}
    rows = half_of_the_rows(cc.retype(feedback(), {}), rng)
    assert 300 <= len(rows) < 360
    assert (np.diff(rows) == 1).mean() > 0.95
    table = cc.stability(feedback(1000), resamples=3, executor=ThreadPoolExecutor(1))
    assert table["pair"].max() == 1
    assert (table["pair"] == 1).sum() == 2


def test_the_simulator_and_the_example_have_the_lags_that_their_truths_name():
    for data in cc.simulate("chain", lags=3, trend=10, units=2, seed=4), cc.load_example("series"):
        assert data.truth.lags
        graph = cc.discover(data).graph
        assert (set(graph.edges), graph.lags) == (set(data.truth.edges), data.truth.lags)
