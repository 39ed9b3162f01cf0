from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from tests.simulated_counts import noisy_prior, simulate_counts

CELLS = {"cells": 500, "genes": 150, "regulators": 15}
BULK = {**CELLS, "cells": 60, "types": 1, "batch": 0, "bulk": True}


def auprc(result, truth):
    true = set(zip(truth["source"], truth["target"], strict=True))
    hits = np.array([pair in true for pair in zip(result.ranking["source"], result.ranking["target"], strict=True)])
    return (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / len(true)


@pytest.mark.parametrize("labelled", [True, False])
def test_depth_cell_types_and_an_unrecorded_batch_make_no_edges(labelled):
    data = cc.prepare(simulate_counts(0, planted=False, labelled=labelled, **CELLS)[0])
    result = cc.discover(data)
    assert len(result.edges) <= 2
    assert set(result.hidden["cause"]) == set(result.details["hidden values"]) != set()
    assert len(cc.discover(data, find_hidden=False).edges) > 50


def test_a_contaminating_tissue_is_hidden_and_the_same_shift_by_a_treatment_is_not():
    table, _ = simulate_counts(0, planted=False, **BULK)
    rng, markers = np.random.default_rng(0), list(table.columns[:15])
    share = rng.lognormal(0, 1.5, len(table))
    table[markers] += rng.poisson(np.outer(share * table.sum(axis=1), np.full(15, 0.05)))
    result = cc.discover(cc.prepare(table))
    assert set(result.hidden["target"]) >= set(markers)
    assert len(result.edges) <= 2
    assert abs(np.corrcoef(result.details["hidden values"]["Hidden 1"], np.log(share))[0, 1]) > 0.9
    assert cc.discover(cc.prepare(table.assign(dose=np.log(share)))).hidden.empty


def test_a_large_regulon_is_no_hidden_factor():
    table, truth = simulate_counts(1, **BULK | {"cells": 100, "regulators": 5})
    result = cc.discover(cc.prepare(table))
    assert result.hidden.empty
    assert auprc(result, truth) > 0.6


def test_a_prior_helps_if_half_right_and_costs_nothing_if_random():
    table, truth = simulate_counts(0, **CELLS)
    data = cc.prepare(table)
    priors = [None, *(noisy_prior(truth, data.variables, wrong, 0) for wrong in (0.5, 1))]
    plain, half, random = (cc.discover(data, prior=prior) for prior in priors)
    assert auprc(half, truth) > 1.2 * auprc(plain, truth)
    assert auprc(random, truth) > 0.95 * auprc(plain, truth)
    marked = half.details["regulation"].merge(priors[1].drop_duplicates(["source", "target"]), on=["source", "target"])
    assert marked["known"].all()
    assert not half.details["regulation"]["known"].all()
    with pytest.raises(cc.InputError, match="cannot weigh a prior"):
        cc.discover(data, "pc", prior=truth)


def test_units_and_column_order_leave_the_hidden_factors_alone():
    data = cc.prepare(simulate_counts(0, **CELLS)[0])
    other = replace(data, frame=(data.frame * np.geomspace(1e-3, 1e3, 150) + 7).iloc[:, ::-1])
    pd.testing.assert_frame_equal(cc.discover(other).ranking[:50], cc.discover(data).ranking[:50], rtol=1e-3)
