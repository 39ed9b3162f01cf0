from concurrent.futures import ThreadPoolExecutor

import pandas as pd

import causal_core as cc
from causal_core.experiments.stability import tally

DATA = cc.simulate([("a", "c", 1.0), ("b", "c", 1.0), ("c", "d", 1.0), ("a", "e", 1.0), ("b", "f", 0.13)])


def check(**settings):
    with ThreadPoolExecutor(1) as executor:
        return cc.stability(DATA, "order", resamples=12, executor=executor, **settings)


def test_shares_count_pairs_and_arrows():
    runs = [[("b", "a", True)], [("b", "a", True), ("b", "c", False)], [("a", "b", True)], [("a", "b", False)]]
    assert tally(runs).to_numpy().tolist() == [["b", "a", 1.0, 0.5], ["b", "c", 0.25, 0.0]]


def test_strong_edges_are_stable_and_only_those_that_can_be_told_have_a_direction():
    stable = check().query("pair > 0.9").set_index(["source", "target"])["direction"]
    assert stable.round().to_dict() == {("a", "c"): 1, ("b", "c"): 1, ("c", "d"): 1, ("a", "e"): 0}


def test_required_edges_are_left_out():
    table = check(knowledge=cc.Knowledge(required=[("c", "d")]))
    assert {"c", "d"} not in [set(pair) for pair in table[["source", "target"]].to_numpy()]
    assert len(table) >= 3


def test_worker_processes_give_the_same_table():
    pd.testing.assert_frame_equal(cc.stability(DATA, "order", resamples=12), check())
