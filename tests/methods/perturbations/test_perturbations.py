import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from tests.reference import worlds

CHAIN = [("A", "B", 1.0), ("B", "C", 1.0)]


def arrows(result):
    return set(result.graph.edges) - result.graph.undirected


def pairs(graph):
    return set(map(frozenset, graph.edges))


@pytest.mark.parametrize("hard", [True, False])
def test_every_edge_at_a_target_points_the_right_way(hard):
    x, target, truth = worlds.experiments(3, d=8, e=1, targets=3, rows=200, hard=hard)
    names = [f"v{j}" for j in range(8)]
    frame = pd.DataFrame(x, columns=names).assign(perturbed=np.array([*names, "control"])[target])
    result, true = cc.discover(frame, "order"), cc.Graph.from_matrix(truth, names)
    assert pairs(result.graph) == pairs(true)
    assert {edge for edge in true.edges if set(edge) & set(frame["perturbed"])} <= arrows(result) <= set(true.edges)
    assert result.details["perturbations"]["moved"].all()
    assert result.details["perturbations"]["hard"].any() == hard


def test_a_side_effect_or_a_batch_makes_no_edge():
    frame = cc.simulate(CHAIN, nodes=["D", "E"], perturb=["B"], rows_per_target=300).frame
    frame.loc[frame["perturbed"] == "B", "D"] += 3
    frame["batch"] = np.resize(["first", "second"], len(frame))
    frame.loc[frame["batch"] == "second", ["A", "D", "E"]] += 40
    result = cc.discover(frame, "order")
    assert set(result.graph.edges) == arrows(result) == {("A", "B"), ("B", "C")}
    assert result.details["perturbations"]["also_shifts"].tolist() == ["D"]
    assert not any("outlier" in note or "skewed" in note for note in result.notes)


def test_categories_that_both_follow_the_site_are_not_joined():
    rng = np.random.default_rng(0)
    site = rng.integers(2, size=800)
    a, b, c = rng.random((3, 800)) < 0.15 + 0.7 * site
    frame = pd.DataFrame({"a": a, "b": b, "x": c + rng.normal(size=800), "c": c, "place": site})
    result = cc.discover(cc.retype(frame, {"place": "condition"}), "order")
    assert pairs(result.graph) == {frozenset("cx")}
    assert {*result.ranking["source"], *result.ranking["target"]} <= set("abcx")


def test_a_few_rows_far_from_the_rest_are_used_if_they_were_perturbed():
    frame = cc.simulate(CHAIN, perturb=["B"], rows_per_target=12).frame
    frame.loc[frame["perturbed"] == "B", ["B", "C"]] -= 40
    assert arrows(cc.discover(frame, "order")) == {("A", "B"), ("B", "C")}


def test_a_target_that_is_no_column_is_ranked_above_what_it_moves():
    frame = cc.simulate(CHAIN, perturb=["B"], perturbation="soft").frame.replace({"perturbed": {"B": "drug"}})
    ranking = cc.discover(cc.retype(frame, {"perturbed": "perturbed"}), "order").ranking
    assert ranking.loc[ranking["source"] == "drug", "target"].tolist() == ["B"]


def test_pc_runs_on_the_controls_and_ges_becomes_gies():
    plain, perturbed = cc.simulate(CHAIN), cc.simulate(CHAIN, perturb=["B"])
    result = cc.discover(perturbed, "pc")
    assert result.graph == cc.discover(plain, "pc").graph
    assert any("1,000 control rows" in note for note in result.notes)
    assert arrows(cc.discover(perturbed, "ges")) == {("A", "B"), ("B", "C")}
    with pytest.raises(cc.InputError, match="only 5 control rows"):
        cc.discover(cc.simulate(CHAIN, rows=5, perturb=["B"]), "pc")


def test_sachs_experiments_direct_most_of_the_edges_that_are_found():
    data = cc.load_example("sachs-conditions")
    counts = cc.compare(cc.discover(data), data.truth).counts
    assert counts["correct"] >= 6 and counts["reversed"] <= 2 and counts["extra"] <= 1
