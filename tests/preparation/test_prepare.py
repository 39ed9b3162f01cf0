import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_array

import causal_core as cc
from causal_core.data.matrix import sparse_frame
from causal_core.io.text import Upload
from tests.files import SYMBOLS, counts, read

COUNTS = counts(40).T


def steps(data):
    return " ".join(data.origin["preparation"]["steps"])


def test_counts_are_normalised_logged_and_ranked_alike_whether_dense_or_sparse():
    table = COUNTS.where(COUNTS > 30, 0).assign(ZNF99=0)
    sparse = sparse_frame(csc_array(table.to_numpy()), table.index, table.columns)
    one, other = (cc.prepare(given, top_genes=10) for given in (table, sparse))
    pd.testing.assert_frame_equal(one.frame, other.frame)
    for data in (one, other):
        assert data.original_frame().equals(table[data.variables])
        assert "Dropped" in steps(data)
    deeper = cc.prepare(pd.concat([table, 3 * table[:1].rename(index={"S0": "deep"})])).frame
    assert np.allclose(deeper.loc["deep"], deeper.loc["S0"])


def test_negative_values_are_no_counts():
    assert "library size" not in steps(cc.prepare(COUNTS - 50))
    with pytest.raises(cc.InputError, match="Only counts"):
        cc.prepare(COUNTS - 50, normalise=True)
    assert "library size" in steps(cc.prepare(COUNTS + 0.5, normalise=True))


def test_every_step_can_be_turned_off_and_the_input_is_never_changed():
    source = read(COUNTS.T.to_csv())
    cc.prepare(source, top_genes=5)
    plain = cc.prepare(source, normalise=False, log=False, top_genes="all", drop_unexpressed=False, adjust_for=[])
    assert np.array_equal(plain.frame, COUNTS)
    assert np.array_equal(source.frame, COUNTS)


def test_the_record_is_json_that_prepares_the_same_data_again():
    data = cc.prepare(COUNTS, top_genes=np.int64(5), genes="tp53, MYC", log=False)
    again = cc.prepare(COUNTS, **json.loads(json.dumps(data.origin))["preparation"]["options"])
    assert again.frame.equals(data.frame)
    assert {"TP53", "MYC"} < set(data.frame)


def test_an_ordinary_table_is_left_alone():
    sachs = cc.load_example("sachs")
    assert cc.prepare(sachs) is sachs


def test_scaled_genes_are_never_ranked_by_variance(shared_data):
    clipped = cc.read_data(shared_data / "formats/h5ad/10x_pbmc68k_reduced.h5ad", layer="X")
    for data in (clipped, (COUNTS - COUNTS.mean()) / COUNTS.std(), COUNTS / COUNTS.std()):
        with pytest.raises(cc.InputError, match="already scaled"):
            cc.prepare(data, top_genes=10, log=False)
    assert cc.prepare(clipped).frame.shape == clipped.frame.shape


def test_a_list_keeps_its_genes_and_shows_what_matched_nothing():
    data = cc.prepare(COUNTS, genes=["myc", "TP53", "NOPE1"])
    assert list(data.frame) == ["TP53", "MYC"]
    assert '1 matched nothing: "NOPE1"' in steps(data)


def test_a_gpl_table_names_the_probes_and_the_strongest_probe_stands_for_its_gene():
    probes = read("ID_REF,GSM1,GSM2,GSM3\n1_at,1.5,2,3\n2_at,7.5,8,9\n3_at,4.5,5,7\n4_at,1.5,5,2\n")
    gpl = (
        "^Annotation\n#ID = probe\n!platform_table_begin\nID\tGene title\tGene symbol\n4_at\tunknown\t\n"
        "1_at\ttumor protein\tTP53\n2_at\ttumor protein\tTP53\n3_at\tdiscoidin domain\tDDR1 /// MIR4640\n"
        "!platform_table_end\n"
    )
    truth = cc.Graph.from_edges([("TP53", "3_at")])
    data = cc.prepare(replace(probes, truth=truth), symbols=Upload("GPL.annot", gpl.encode()))
    assert data.frame.iloc[0].to_dict() == {"TP53": 7.5, "DDR1": 4.5, "4_at": 1.5}
    assert data.truth.edges == (("TP53", "DDR1"),)


def test_symbols_come_from_a_column_of_the_file_or_a_table_of_unversioned_ids():
    ids = [f"ENSG{number:011}" for number in range(len(SYMBOLS))]
    lying = COUNTS.T.set_axis(pd.Index([f"{name}.7" for name in ids], name="gene_id"))
    assert list(cc.prepare(read(lying.assign(gene_name=SYMBOLS).to_csv())).frame) == SYMBOLS
    assert list(cc.prepare(read(lying.to_csv()), symbols=pd.DataFrame({"x": SYMBOLS, "y": ids})[::-1]).frame) == SYMBOLS


def test_a_sample_sheet_is_joined_by_name_and_filters():
    sheet = pd.DataFrame({"site": ["lung", "skin"] * 20 + ["lung"], "name": [*COUNTS.index.str.lower(), "S99"]})
    data = cc.prepare(
        COUNTS, sample_sheet=Upload("s.csv", sheet[::-1].to_csv(index=False).encode()), keep={"site": "Skin"}
    )
    assert list(data.frame.index) == list(COUNTS.index[1::2])
    assert any('matched no sample: "S99"' in note for note in data.notes)
    with pytest.raises(cc.InputError, match="more than once"):
        cc.prepare(COUNTS, sample_sheet=pd.concat([sheet, sheet[:1].assign(site="bone")], ignore_index=True))
    with pytest.raises(cc.InputError, match="names these samples"):
        cc.prepare(COUNTS, sample_sheet=sheet.assign(name="other"))


@pytest.mark.parametrize("name", ["cell_type", "batch", "Sex"])
def test_groups_are_centred_by_default_also_with_missing_cells(name):
    rng, groups = np.random.default_rng(0), np.repeat(list("abcd"), 10)
    table = pd.DataFrame(rng.normal(size=(40, 30)) + np.repeat(rng.normal(0, 2, (4, 30)), 10, axis=0), columns=SYMBOLS)
    table.iloc[:2, 0] = np.nan
    data = cc.prepare(table.assign(**{name: groups}))
    assert np.allclose(data.frame, table - table.groupby(groups).transform("mean") + table.mean(), equal_nan=True)
    assert f'Adjusted for "{name}"' in steps(data)


def test_cell_type_does_not_pass_for_regulation(shared_data):
    """With each gene shuffled within cell type, every edge is false."""
    data = cc.read_data(shared_data / "formats/h5ad/10x_pbmc68k_reduced.h5ad")
    values, rng = data.frame.to_numpy(float), np.random.default_rng(0)
    for cells in data.annotations.groupby("bulk_labels").indices.values():
        values[cells] = rng.permuted(values[cells], axis=0)
    shuffled = replace(data, frame=pd.DataFrame(values, data.frame.index, data.frame.columns))

    def edges(data):
        return len(cc.discover(data, "regulators").edges)

    assert edges(cc.prepare(shuffled, top_genes=200, adjust_for=[])) > 300
    assert edges(cc.prepare(shuffled, top_genes=200)) <= 10
    unprepared = shuffled.frame.columns[:100]
    assert (
        edges(replace(shuffled, frame=shuffled.frame[unprepared], types=dict.fromkeys(unprepared, "continuous"))) <= 10
    )
