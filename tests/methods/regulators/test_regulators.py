import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.jobs.compute import THREADS_VARIABLE
from causal_core.methods.regulators import network, selection


def two_hubs(samples=150, seed=0):
    """gene0 raises genes 2 to 11, gene1 lowers genes 12 to 17, and the rest are noise."""
    values = np.random.default_rng(seed).normal(size=(samples, 30))
    values[:, 2:12] += values[:, [0]]
    values[:, 12:18] -= values[:, [1]]
    return pd.DataFrame(values).add_prefix("gene")


TRUE = {(f"gene{int(target >= 12)}", f"gene{target}") for target in range(2, 18)}


def pairs(table):
    return set(zip(table["source"], table["target"], strict=True))


@pytest.fixture(scope="module")
def result():
    return cc.discover(two_hubs(), "regulators")


def test_the_true_edges_lead_the_ranking_and_stay_undirected(result):
    assert pairs(result.ranking[:16]) == TRUE
    assert not result.edges["directed"].any()
    assert set(map(frozenset, TRUE)) <= set(map(frozenset, pairs(result.edges)))


def test_a_selection_credits_what_least_squares_credits(monkeypatch):
    monkeypatch.setattr(selection, "RIDGE", 1e-6)
    values = np.random.default_rng(0).normal(size=(60, 5)) @ np.triu(np.ones((5, 5)))
    correlation = np.corrcoef(values.T).astype(np.float32)
    explained, _ = selection._forward(correlation[None, :4, :4], correlation[None, 4, :4], np.ones((1, 4), np.float32))
    residual = np.linalg.lstsq(np.c_[values[:, :4], np.ones(60)], values[:, 4])[1]
    assert explained.sum() == pytest.approx(1 - residual[0] / 60 / values[:, 4].var(), abs=1e-3)


def test_a_regulator_list_directs_edges_and_shows_its_unmatched_entries():
    result = cc.discover(two_hubs(), "regulators", regulators=["GENE0", "gene1", "gene20", "FOXP3"])
    assert set(result.ranking["source"]) == {"gene0", "gene1", "gene20"}
    assert pairs(result.edges[result.edges["directed"]]) >= TRUE
    assert any('matched nothing: "FOXP3"' in note for note in result.notes)
    with pytest.raises(cc.InputError, match="None of the listed regulators"):
        cc.discover(two_hubs(), "regulators", regulators=["FOXP3"])


def test_knowledge_directs_a_pair():
    result = cc.discover(two_hubs(), "regulators", knowledge=cc.Knowledge(forbidden=[("gene2", "gene0")]))
    assert pairs(result.edges[result.edges["directed"]]) == {("gene0", "gene2")}


def test_pure_noise_seldom_has_an_edge():
    tables = (pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 60))).add_prefix("gene") for seed in range(5))
    assert sum(len(cc.discover(table, "regulators").edges) > 0 for table in tables) <= 1


def test_units_column_order_seed_and_threads_leave_the_ranking_alone(result, monkeypatch):
    monkeypatch.setenv(THREADS_VARIABLE, "3")
    other = cc.discover((two_hubs() * np.geomspace(1e-3, 1e3, 30) + 7).iloc[:, ::-1], "regulators", seed=1)
    pd.testing.assert_frame_equal(other.ranking[:100], result.ranking[:100], rtol=1e-3)


def test_auto_ranks_regulators_when_genes_outnumber_samples():
    assert cc.discover(two_hubs(samples=25)).chosen == "regulators"


def test_the_ranking_beats_published_genie3_on_dream4_by_a_quarter(shared_data):
    folders = [shared_data / f"dream4_mf100_{number}" for number in (1, 2, 3)]
    results = [(cc.discover(cc.read_data(f / "data.csv"), "regulators"), pd.read_csv(f / "truth.csv")) for f in folders]
    assert np.mean([cc.compare(*pair).metrics["auprc"] for pair in results]) >= 0.225


def test_the_top_edges_give_hubs_neighbours_signs_and_an_overlap(result):
    top = network.top_edges(result, 16)
    edges = network.signed_edges(top, as_dataset(two_hubs()))
    assert network.hubs(edges).iloc[:, :4].to_numpy().tolist() == [["gene0", 10, 10, 0], ["gene1", 6, 0, 6]]
    regulators, targets = network.neighbours(edges, "gene12")
    assert (regulators[["gene", "sign"]].to_numpy().tolist(), len(targets)) == ([["gene1", "-"]], 0)
    found = network.overlap(
        edges, top.nodes, cc.Graph.from_edges([("GENE2", "gene0"), ("gene3", "gene25"), ("x", "y")])
    )
    assert (pairs(found.shared), found.comparable, found.reference_pairs) == ({("gene0", "gene2")}, 2, 2)
    assert found.expected == pytest.approx(2 * 2 / 6)
    assert len(network.top_edges(result, 200).edges) == 200
