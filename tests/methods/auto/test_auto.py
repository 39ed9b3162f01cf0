import numpy as np
import pandas as pd
import pytest

import causal_core as cc


@pytest.mark.parametrize(
    ("mechanism", "reason"),
    [("linear", "straight lines"), ("f2", "curves"), ("mlp", "curve"), ("discrete", "categories")],
)
def test_it_says_what_it_chose_and_does_as_well_as_the_best(mechanism, reason):
    metric, errors = "shd" if mechanism in ("f2", "mlp") else "shd_cpdag", []
    for seed in range(3):
        data = cc.simulate(variables=8, edges_per_variable=1, mechanism=mechanism, seed=seed)
        results = {method: cc.discover(data, method) for method in ("auto", "order", "paire", "pc")}
        errors.append({method: cc.compare(result, data.truth).metrics[metric] for method, result in results.items()})
        assert any(note.startswith("Auto chose") and reason in note for note in results["auto"].notes)
    means = pd.DataFrame(errors).mean()
    assert means["auto"] <= means.min() + 1


@pytest.mark.parametrize("noise", ["gaussian", "uniform", "laplace", "gumbel"])
def test_a_linear_chain_is_directed_only_if_its_noise_is_not_gaussian(noise):
    data = cc.simulate("chain", variables=4, noise=noise, rows=3000)
    statuses = set(cc.compare(cc.discover(data), data.truth).edges["status"])
    assert statuses == {"undecided" if noise == "gaussian" else "correct"}


def test_many_genes_and_few_samples_get_a_ranking():
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 60))).add_prefix("gene")
    genes["gene1"] += 3 * genes["gene0"]
    result = cc.discover(genes)
    assert result.chosen == "regulators"
    assert set(result.ranking.iloc[0, :2]) == {"gene0", "gene1"}


def test_raw_sachs_needs_no_transform():
    sachs = cc.load_example("sachs")
    found = {method: cc.compare(cc.discover(sachs, method), sachs.truth).metrics for method in ("auto", "pc", "ges")}
    assert found["auto"]["skeleton_f1"] >= max(0.6, *(metrics["skeleton_f1"] for metrics in found.values()))
