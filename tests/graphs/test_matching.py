import pytest

import causal_core as cc
from causal_core.graphs.matching import match_truth


def test_names_match_across_case_and_spaces_with_a_note():
    truth = match_truth(cc.Graph.from_edges([("raf ", "MEK"), ("Raf", "mek")]), ["Raf", "Mek"])
    assert truth.edges == (("Raf", "Mek"),)
    assert "ignoring case" in truth.notes[0]


def test_names_on_one_side_only_are_noted():
    truth = match_truth(cc.Graph.from_edges([("a", "b"), ("b", "ghost")]), ["a", "b", "lonely"])
    assert (truth.nodes, truth.edges) == (("a", "b", "lonely"), (("a", "b"),))
    assert '"ghost"' in truth.notes[0] and "1 true edge" in truth.notes[0] and '"lonely"' in truth.notes[1]


def test_with_no_shared_name_the_message_shows_both_sides():
    with pytest.raises(cc.InputError, match=r'"G1" and "G2".*"Raf" and "Mek"'):
        match_truth(cc.Graph.from_edges([("G1", "G2")]), ["Raf", "Mek"])


def test_an_exact_name_wins_and_an_ambiguous_one_is_refused():
    assert match_truth(cc.Graph.from_edges([("ab", "AB")]), ["AB", "ab"]).edges == (("ab", "AB"),)
    with pytest.raises(cc.InputError, match='"Ab" could mean'):
        match_truth(cc.Graph.from_edges([("Ab", "AB")]), ["AB", "ab"])
