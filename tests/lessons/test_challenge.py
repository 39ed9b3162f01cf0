import pickle

import numpy as np
import pytest

import causal_core as cc
from causal_core.lessons.challenge import LEVELS, Challenge, scoreboard


@pytest.mark.parametrize("level", LEVELS)
def test_nothing_of_the_truth_exists_before_submitting(level):
    challenge = Challenge(level)
    before = challenge.data
    assert (before.truth, before.notes, before.origin) == (None, (), {})
    assert b"Graph" not in pickle.dumps((challenge, before))
    assert np.allclose(before.frame.var(ddof=0), 1), "The variances would give the order away."

    challenge.submit()
    after = challenge.data
    assert after.frame.equals(before.frame) and after.origin == {}
    assert len(after.truth.edges) == LEVELS[level].edges


def test_the_revealed_graph_is_the_one_that_made_the_data():
    data = Challenge("Tangle", submitted=True).data
    earlier = []
    for node in (node for layer in data.truth.layers() for node in layer):
        parents = data.frame[data.truth.parents[node]].to_numpy()
        noise = data.frame[node] - parents @ np.linalg.lstsq(parents, data.frame[node])[0]
        assert all(abs(noise.corr(data.frame[other])) < 0.2 for other in earlier)
        earlier.append(node)


def test_a_room_shares_each_round_and_the_rounds_differ():
    first = Challenge("Lines", marks={("A", "B"): True}, submitted=True)
    second = first.next_round()
    assert first.data.frame.equals(Challenge("Lines").data.frame)
    assert not first.data.frame.equals(second.data.frame)
    assert second.data.truth is None and not second.graph.edges


def test_a_pair_has_one_mark_and_no_cycle_can_be_drawn():
    challenge = Challenge("Lines")
    for source, target in ("BA", "AB", "BC"):
        challenge.draw(source, target)
    with pytest.raises(cc.InputError, match="closes the cycle"):
        challenge.draw("C", "A")
    challenge.draw("C", "A", arrow=False)
    assert challenge.marks == {("A", "B"): True, ("B", "C"): True, ("C", "A"): False}


def test_a_submitted_graph_cannot_be_changed():
    challenge = Challenge("Lines", submitted=True)
    with pytest.raises(cc.InputError, match="has been submitted"):
        challenge.draw("A", "B")
    assert not challenge.marks


def test_errors_decide_the_places_and_undecided_edges_break_ties():
    def graph(*edges, lines=()):
        return cc.Graph.from_edges(map(tuple, edges), "ABC", map(tuple, lines))

    graphs = {"wrong": graph("BA", "BC"), "careful": graph("AB", "BC", lines=["AB"]), "short": graph("AB")}
    table = scoreboard(graphs | {"right": graph("AB", "BC")}, graph("AB", "BC"))
    assert table.to_numpy().tolist() == [
        [1, "right", 0, 0],
        [2, "careful", 0, 1],
        [3, "wrong", 1, 0],
        [3, "short", 1, 0],
    ]


def test_no_paths_cancel_in_a_puzzle_of_straight_lines():
    for number in range(40):
        data = Challenge("Lines", number, submitted=True).data
        assert all(abs(data.frame[a].corr(data.frame[b])) > 0.1 for a, b in data.truth.edges)


def test_an_experiment_adds_rows_to_the_same_puzzle_until_the_budget_is_spent():
    challenge = Challenge("Experiments")
    before = challenge.data.frame
    for letter in "BBE":
        challenge.perturb(letter)
    after = challenge.data
    assert after.frame[: len(before)][list(before)].equals(before) and after.truth is None and not after.origin
    assert after.frame.groupby("perturbed")["B"].mean()["B"] == pytest.approx(-2, abs=0.2)
    with pytest.raises(cc.InputError, match="No experiment"):
        challenge.perturb("A")
    assert challenge.next_round().experiments_left == 2
