import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway, false_discovery_control

import causal_core as cc

PRIOR = pd.DataFrame(
    [("GENE0", f"gene{n}", 1 if n < 8 else -1) for n in range(2, 10)]
    + [("absent", f"gene{n}", 1) for n in range(20, 26)],
    columns=["source", "target", "sign"],
)


def study(samples, seed=0, only_in_treated=False):
    """The treatment raises gene0, which raises genes 2 to 7 and lowers 8 and 9. gene1 raises gene10."""
    rng, treated = np.random.default_rng(seed), np.arange(samples) % 2
    values = rng.normal(size=(samples, 40))
    values[:, 0] += 2 * treated
    values[:, 2:10] += 2 * values[:, [0]] * ([1] * 6 + [-1] * 2)
    values[:, 10] += 2 * values[:, 1] * (treated if only_in_treated else 1)
    return pd.DataFrame(values).add_prefix("gene").assign(treatment=np.where(treated, "drug", "none"))


def test_twenty_samples_find_a_strong_regulator_with_its_sign():
    candidates = [f"gene{n}" for n in (0, 1, *range(11, 40))]
    answer = cc.regulators_of(study(20), "GENE8", regulators=candidates, prior=PRIOR, preparation={"top_genes": 3})
    best = answer.table.iloc[0]
    assert (best["regulator"], best["sign"], best["known"]) == ("gene0", -1, True)
    assert best["chance"] < 0.01 < answer.table["chance"][1]
    assert best["stability"] > 0.9
    assert answer.summary.startswith("gene8 falls with gene0")


def test_a_gene_without_regulators_seldom_gets_one():
    data = cc.prepare(study(20), top_genes="all")
    answers = [cc.regulators_of(data, f"gene{n}") for n in range(20, 28)]
    assert sum(not answer.summary.startswith("None") for answer in answers) <= 1


def test_a_gene_that_only_follows_the_treatment_is_said_to():
    table = study(60)
    table[["gene30", "gene31"]] += 6 * (table[["treatment"]] == "drug").to_numpy()
    assert "responding to the treatment" in cc.regulators_of(table, "gene30").summary


def test_a_misspelt_gene_gets_a_suggestion():
    with pytest.raises(cc.InputError, match='Did you mean "gene39"'):
        cc.regulators_of(study(20), "gene399")


def test_eight_samples_get_activities_from_a_prior():
    table = study(8)
    found = cc.regulons(table, PRIOR, by="treatment")
    z = table.iloc[:, 2:10].apply(lambda gene: (gene - gene.mean()) / gene.std())
    assert np.allclose(found.activity["gene0"], z @ ([1] * 6 + [-1] * 2) / 8**0.5)
    assert found.differences[["regulator", "targets"]].to_numpy().tolist() == [["gene0", 8], ["absent", 6]]
    assert found.differences["highest"][0] == "drug"
    chances = f_oneway(found.activity[::2], found.activity[1::2]).pvalue
    assert np.allclose(found.differences["q"], false_discovery_control(chances))
    assert "gene0(-)\tFall with gene0\tgene8\tgene9" in found.gmt().splitlines()


def test_regulons_differ_between_cell_types_although_the_network_was_learned_within_them():
    table = study(100).rename(columns={"treatment": "cell_type"})
    data = cc.prepare(table, top_genes="all", regulators=["gene0", "gene1", "gene39"])
    result = cc.discover(data)
    for given in (table, data):
        found = cc.regulons(given, result, by="cell_type")
        assert set(found.targets["target"]) >= {f"gene{n}" for n in range(2, 10)}
        assert found.differences["q"][0] < 1e-6


def test_only_the_edge_that_one_group_lacks_differs_between_networks():
    found = cc.networks_by(study(200, only_in_treated=True), "treatment", regulators=["gene0", "gene1", "gene39"])
    differing = found.edges[found.edges["q"] <= 0.05]
    assert differing[["source", "target", "found_in"]].to_numpy().tolist() == [["gene1", "gene10", "drug"]]
    assert found.shared.loc["drug", "none"] >= 8
    with pytest.raises(cc.InputError, match="two groups of 20"):
        cc.networks_by(study(30), "treatment")
