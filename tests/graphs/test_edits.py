from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.graphs.edits import (
    add_edge,
    add_hidden,
    at_threshold,
    remove_edge,
    remove_hidden,
    rename_hidden,
    reverse_edge,
)
from causal_core.graphs.result import EdgeRow, edge_table
from tests.made_up import result_with

TRIANGLE = result_with(["ab", "bc", "ac"], "abcd")


def edges(result):
    return {a + b for a, b in result.graph.edges}


def test_an_edit_gives_a_new_result_marked_as_edited():
    assert edges(remove_edge(TRIANGLE, "c", "a")) == {"ab", "bc"}
    assert edges(reverse_edge(TRIANGLE, "a", "b")) == {"ba", "bc", "ac"}
    assert edges(added := add_edge(TRIANGLE, "d", "a")) == {"ab", "bc", "ac", "da"}
    assert added.edited and not TRIANGLE.edited and edges(TRIANGLE) == {"ab", "bc", "ac"}


def test_an_edit_that_would_close_a_cycle_is_refused_with_the_cycle_named():
    with pytest.raises(cc.InputError, match="cycle c → a → b → c"):
        reverse_edge(TRIANGLE, "a", "c")


def test_plain_lines_give_way_to_a_new_arrow_and_stay_plain():
    result = add_edge(result_with(["ab", "bc"], "abc", lines=[("a", "b"), ("b", "c")]), "c", "a")
    assert result.graph.find_cycle() is None
    assert set(result.graph.edges) - result.graph.undirected == {("c", "a")} and len(result.edges) == 3


def test_any_series_of_edits_leaves_a_dag():
    random, result = np.random.default_rng(0), result_with(["ab", "bc", "cd"], "abcde", lines=[("a", "b"), ("c", "d")])
    done = 0
    for _ in range(100):
        try:
            result = random.choice([add_edge, add_edge, remove_edge, reverse_edge])(
                result, *random.choice([*"abcde"], 2)
            )
            done += 1
        except cc.InputError:
            continue
        assert result.graph.find_cycle() is None
    assert done > 30


def test_an_edge_that_the_slider_hides_survives_an_edit_and_is_not_in_its_way():
    result = add_edge(result_with(["ab", ("b", "c", 0.2)], "abc"), "c", "a", threshold=0.5)
    assert edges(at_threshold(result, 0.5)) == {"ab", "ca"}
    assert len(result.edges) == 3 and result.graph.find_cycle() is None


def test_edits_keep_lags_and_hidden_causes_and_take_one_edge_of_a_feedback_loop():
    rows = [EdgeRow("a", "b"), EdgeRow("a", "b", lag=2), EdgeRow("b", "a", lag=1)]
    result = add_hidden(replace(TRIANGLE, edges=edge_table(rows)), "U", {"c": 1, "d": -1}, pd.Series([0.5, -0.5]))
    assert remove_edge(result, "a", "b").graph.lags == {("b", "a"): (1,)}
    turned = reverse_edge(result, "a", "b").graph
    assert (turned.lags, turned.hidden) == ({("a", "b"): (2,), ("b", "a"): (0, 1)}, {"U": ("c", "d")})


def test_a_hidden_cause_keeps_its_values_under_a_new_name_and_takes_them_when_it_goes():
    result = add_hidden(TRIANGLE, "U", {"c": 1, "d": -1}, pd.Series([0.5, -0.5]))
    named = rename_hidden(result, "U", " batch ")
    assert named.graph.signs["batch", "d"] == -1 and named.details["hidden values"]["batch"].tolist() == [0.5, -0.5]
    assert "hidden values" not in remove_hidden(named, "batch").details and remove_hidden(named, "batch").hidden.empty
    with pytest.raises(cc.InputError, match='already has "a"'):
        rename_hidden(result, "U", "a")
