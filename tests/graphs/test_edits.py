import numpy as np
import pytest

import causal_core as cc
from causal_core.graphs.edits import add_edge, remove_edge, reverse_edge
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
