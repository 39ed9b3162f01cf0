import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import causal_core as cc
from causal_core.cli.main import app
from tests.simulated_counts import simulate_counts

SEX_LINKED = {"Xist", "Ddx3y", "Eif2s3y", "Kdm5d", "Uty"}


@pytest.fixture(scope="module")
def cerebellum(shared_data):
    folder = shared_data / "genes"
    return cc.read_data(folder / "cerebellum_counts.csv.gz", sample_sheet=folder / "cerebellum_samples.csv")


def adjusted(data):
    return data.origin["preparation"]["adjusted_for"]


def test_the_cerebellum_keeps_well_counted_genes_and_its_treatment(cerebellum):
    data = cc.prepare(cerebellum)
    assert (data.original_frame().mean() < 10).mean() <= 0.05
    assert {"Fkbp5", "Sgk1", "Nr3c1"} <= set(data.frame)
    assert not SEX_LINKED & set(data.frame)
    assert adjusted(data) == adjusted(cc.prepare(cerebellum, top_genes=50)) == ["sex"]
    shares = data.origin["preparation"]["explained"]
    assert shares["time"] > shares["infection"] > shares["sex"]


def test_the_cerebellum_gives_lines_and_shows_its_choroid_plexus(cerebellum):
    result = cc.discover(cc.prepare(cerebellum, top_genes=300))
    assert len(result.edges) > 0
    assert not result.edges["directed"].any()
    plexus = {"Ttr", "Folr1", "Kcne2", "Tmem72", "Col8a1", "Slc4a5", "Cldn2"}
    assert len(plexus & set(result.hidden["target"])) >= 3
    assert not (result.edges["source"].isin(plexus) & result.edges["target"].isin(plexus)).any()


def test_without_a_sheet_the_sex_is_read_from_the_genes(cerebellum):
    data = cc.prepare(cerebellum.frame[[*cerebellum.frame.columns[:300], *sorted(SEX_LINKED)]])
    assert list(data.annotations[adjusted(data)[0]]) == list(cerebellum.annotations["sex"].str.lower())


def test_the_logarithm_gives_low_counts_the_variance_of_high_ones():
    rng, means = np.random.default_rng(0), np.repeat([20, 5000], 150)
    table = pd.DataFrame(rng.poisson(rng.gamma(100, means / 100, (60, 300)))).add_prefix("gene")
    low, high = cc.prepare(table).frame.var().to_numpy().reshape(2, -1).mean(1)
    assert 0.5 < low / high < 2  # log2(value + 1) gives 6.


def test_counts_with_decimals_give_what_whole_ones_give(shared_data):
    data = cc.read_data(shared_data / "faults/rsem.csv.gz")
    decimals, whole = (cc.prepare(each, top_genes="all").frame for each in (data, data.frame.round()))
    assert (decimals - whole).abs().mean().mean() < 0.01


def test_a_batch_within_a_treatment_is_removed_and_the_treatment_is_not():
    rng, batch = np.random.default_rng(0), np.repeat(np.arange(4), 10)
    values = rng.normal(size=(40, 30)) + rng.normal(0, 2, (4, 30))[batch]
    table = pd.DataFrame(values).add_prefix("gene").assign(donor=np.array(list("abcd"))[batch], treatment=batch // 2)
    data = cc.prepare(table, top_genes="all")
    assert adjusted(data) == ["donor"]
    by_treatment = pd.DataFrame(values).groupby(batch // 2).transform("mean")
    assert np.allclose(data.frame.groupby(batch).transform("mean"), by_treatment)


def test_one_cell_type_is_not_centred_on_its_clusters(shared_data):
    data = cc.read_data(shared_data / "formats/h5ad/10x_pbmc68k_reduced.h5ad")
    dendritic = cc.prepare(data, keep={"bulk_labels": "Dendritic"}, top_genes=300)
    assert adjusted(dendritic) == []
    assert len(cc.discover(dendritic).edges) > 50


def test_the_command_keeps_the_listed_regulators_under_the_default_method(tmp_path):
    table, truth = simulate_counts(0, cells=60, genes=120, regulators=12, types=1, batch=0, bulk=True)
    table.to_csv(tmp_path / "counts.csv")
    (tmp_path / "list.txt").write_text("\n".join(regulators := set(truth["source"])))
    arguments = [str(tmp_path / "counts.csv"), "--top-genes", "30", "--regulators", str(tmp_path / "list.txt")]
    done = CliRunner().invoke(app, ["discover", *arguments], catch_exceptions=False)
    assert f"Only the {len(regulators)} listed genes may regulate" in done.stderr
    assert "matched nothing" not in done.stderr
