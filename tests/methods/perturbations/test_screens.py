from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_array

import causal_core as cc
from causal_core.data.matrix import sparse_frame

GENES = ["JAK2", "STAT1", "PSMB9", "UBE2L6", "MYC", *(f"ZNF{number}" for number in range(1, 76))]


def screen(effects=True, feedback=False, cells=3000):
    """IFNGR1, which is not measured → JAK2 → STAT1 → PSMB9 and UBE2L6. Losing MYC only makes cells smaller."""
    rng = np.random.default_rng(0)
    guide = rng.choice(["control", "IFNGR1", "JAK2", "STAT1", "MYC"], cells)
    left = {name: np.where(effects & (guide == name), 0.3, 1) for name in ("IFNGR1", "JAK2", "STAT1", "MYC")}
    rate = np.tile(np.r_[[8] * 5, rng.lognormal(-0.5, 0.7, 75)], (cells, 1))
    rate[:, 0] *= left["IFNGR1"] * left["JAK2"] * left["STAT1"] ** (0.3 * feedback)
    rate[:, 1:4] *= (left["IFNGR1"] * left["JAK2"] * left["STAT1"])[:, None]
    counts = rng.poisson(rate * (rng.lognormal(0, 0.3, cells) * left["MYC"] ** 0.2)[:, None])
    return cc.retype(pd.DataFrame(counts, columns=GENES).assign(guide=guide), {"guide": "perturbed"})


def test_direct_effects_are_drawn_and_rank_above_indirect_ones():
    result = cc.discover(screen(), "regulators", false_share=0.01)
    direct = {("JAK2", "STAT1"), ("STAT1", "PSMB9"), ("STAT1", "UBE2L6")}
    assert set(result.graph.edges) == direct and not result.graph.undirected and set(result.edges["sign"]) == {1}
    assert result.graph.hidden == {"IFNGR1 (unmeasured)": ("JAK2",)}
    assert set(map(tuple, result.ranking[["source", "target"]][:4].to_numpy())) == {*direct, ("IFNGR1", "JAK2")}


def test_feedback_stays_in_the_ranking_while_the_graph_stays_acyclic():
    result = cc.discover(screen(feedback=True))
    responses = result.details["responses"]
    assert responses.loc[responses["feedback"], ["source", "target"]].to_numpy().tolist() == [["STAT1", "JAK2"]]
    assert ("JAK2", "STAT1") in result.graph.edges and not result.graph.find_cycle()


def test_guides_that_do_nothing_give_no_edge():
    result = cc.discover(screen(effects=False))
    assert result.edges.empty and result.hidden.empty


def test_units_column_order_and_sparse_storage_change_nothing():
    data = screen()
    scaled = data.frame * np.linspace(0.01, 50, len(GENES))
    sparse = sparse_frame(csc_array(scaled.to_numpy()), list(data.frame.index), GENES)
    expected = cc.discover(data).ranking[:20]
    for frame in (scaled[GENES[::-1]] + 7, sparse):
        pd.testing.assert_frame_equal(cc.discover(replace(data, frame=frame)).ranking[:20], expected)


def test_preparing_keeps_the_targets_and_their_effects():
    data = screen()
    prepared = cc.prepare(data, top_genes=2)
    means = prepared.frame["STAT1"].groupby(prepared.annotations["guide"].to_numpy()).mean()
    assert {"JAK2", "STAT1", "MYC"} <= set(prepared.frame) and means["control"] - means["STAT1"] > prepared.frame[
        "STAT1"
    ].std()
    with pytest.raises(cc.InputError, match="remove the perturbations"):
        cc.prepare(data, adjust_for="guide")
