"""Tables whose obvious reading is wrong."""

from io import BytesIO

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
from scipy import sparse

import causal_core as cc
from tests.files import TENX, counts, read, zipped

rng = np.random.default_rng(0)
ROWS = 36
TABLE = pd.DataFrame(rng.normal([5, 50, 10], [1, 8, 2], (ROWS, 3)).round(2), columns=["x", "y", "z"])
AMOUNTS = TABLE["y"]


def column(cells, name="p", **options):
    data = read(TABLE.assign(**{name: np.resize(cells, ROWS)}).to_csv(index=False), **options)
    return data.frame[name], data.types[name], " ".join(data.notes)


def test_na_is_a_place_among_places_and_a_gap_elsewhere_and_either_can_be_overridden():
    assert set(column(["EU", "NA", "APAC"])[0]) == {"EU", "NA", "APAC"}
    assert column(["DE", "NA", "ZA"], "country")[0].count() == ROWS
    assert column(["EU", "NA", "APAC"], missing=["NA"])[0].count() == 24
    cells, _, notes = column(["AML", "NA", "ALL"])
    assert cells.count() == 24 and 'Read "NA" as a missing cell in "p"' in notes
    assert column(["AML", "NA", "ALL"], not_missing=["NA"])[0].count() == ROWS


def test_none_is_an_answer_among_counts_and_a_gap_among_measurements():
    assert set(column(["none", "1", "2", "3"])[0]) == {"none", "1", "2", "3"}
    assert column(["none", *range(1, 12)])[0].tolist() == [*range(12)] * 3
    assert column(["None", *AMOUNTS[1:]])[0].count() == ROWS - 1


@pytest.mark.parametrize("label", ["Summe", "合計", "Total", ""])
@pytest.mark.parametrize("on_top", [False, True])
def test_a_total_is_known_by_its_numbers(label, on_top):
    rows = [TABLE.rename("p{}".format), TABLE.sum().round(1).to_frame(label).T]
    assert read(pd.concat(rows[:: -1 if on_top else 1]).to_csv()).frame.to_numpy().tolist() == TABLE.to_numpy().tolist()


def test_statistics_below_a_table_are_dropped_but_a_rating_of_average_stays():
    below = TABLE.agg(["mean", "std", "sum"]).round(2).set_axis(["Mittelwert", "SD", "Somme"])
    assert len(read(pd.concat([TABLE.rename("p{}".format), below]).to_csv()).frame) == ROWS
    rated = TABLE.set_axis(pd.Index(np.repeat(["good", "total", "average"], 12), name="rating"))
    assert len(read(rated.to_csv()).frame) == ROWS


def test_no_row_of_small_random_tables_passes_for_a_total():
    for seed in range(30):
        values = np.random.default_rng(seed).poisson(0.4 + seed % 3, (6, 2 + seed % 4))
        assert len(read(pd.DataFrame(values).rename(index="p{}".format, columns="v{}".format).to_csv()).frame) == 6


def test_a_column_called_gene_does_not_turn_an_ordinary_table_round():
    plants = TABLE.set_axis(pd.MultiIndex.from_arrays([TABLE.index.map("A{}".format), ["wt", "mut"] * 18]))
    assert read(plants.rename_axis(["plant", "gene"]).to_csv()).variables == ["gene", "x", "y", "z"]
    with pytest.raises(cc.InputError, match="genes or samples"):
        read(TABLE.rename("line{}".format).rename_axis("gene").to_csv())


@pytest.mark.parametrize("spelling", ["₹{}", "R$ {}", "CHF {}", "{} zł", "{}%"])
def test_one_currency_throughout_is_read_as_numbers(spelling):
    assert column(AMOUNTS.map(spelling.format))[0].tolist() == AMOUNTS.tolist()


def test_percentages_meet_their_bare_neighbours_on_one_scale():
    odd = TABLE.index % 2 == 1
    assert np.allclose(column(np.where(odd, AMOUNTS.map("{}%".format), AMOUNTS / 100))[0], AMOUNTS / 100)
    assert np.allclose(column(np.where(odd, AMOUNTS.map("{}%".format), AMOUNTS))[0], AMOUNTS)


@pytest.mark.parametrize("spellings", [("${}", "¥{}"), ("{} kg", "{} lb")])
def test_mixed_units_are_refused(spellings):
    with pytest.raises(cc.InputError, match='"p" mixes the units or currencies'):
        column([spellings[row % 2].format(amount) for row, amount in AMOUNTS.items()])


def test_a_column_mostly_below_its_limit_of_detection_is_named_and_can_be_read_at_the_limit():
    cells = ["<0.01"] * 26 + AMOUNTS[:10].tolist()
    with pytest.raises(cc.InputError, match="limits of detection"):
        column(cells)
    assert column(cells, types={"p": "continuous"})[0].tolist() == [0.01] * 26 + AMOUNTS[:10].tolist()


def test_codes_are_categories_and_keep_their_zeros():
    assert column(range(1, 9), "region")[1] == "categorical"
    assert column(range(1, 9), "visits")[1] == column(range(1, 9), "years_in_region")[1] == "continuous"
    assert column(["01234", "98101"])[0].tolist()[:2] == ["01234", "98101"]
    assert column([f"{month:02}" for month in range(1, 13)])[0].sum() == 3 * 78
    assert read("x,zip\n" + "1.5,98101\n" * 200 + "2.5,01234\n").frame["zip"].iloc[-1] == "01234"


def test_a_repeating_pandas_index_is_no_variable():
    assert list(read(pd.concat([TABLE, TABLE + 1]).to_csv()).frame) == ["x", "y", "z"]


def test_a_merged_cell_holds_for_each_of_its_rows():
    book, content = openpyxl.Workbook(), BytesIO()
    for row in [[], [None, "group", "x"], *([None, "AB"[i // 3] if i % 3 == 0 else None, i + 0.5] for i in range(6))]:
        book.active.append(row)
    for cells in ("B3:B5", "B6:B8"):
        book.active.merge_cells(cells)
    book.save(content)
    assert "".join(read(content.getvalue()).frame["group"]) == "AAABBB"


@pytest.mark.parametrize(
    "text",
    [TABLE.cov().to_csv(), TABLE.corr().to_csv(index=False), "72\na b c\n1.0\n-.2 1.0\n.4 .3 1.0\n"],
    ids=range(3),
)
def test_a_covariance_matrix_is_refused(text):
    with pytest.raises(cc.InputError, match="covariances"):
        read(text)


def test_an_encoding_that_is_not_unicode_is_named_and_can_be_chosen():
    text = TABLE.set_axis(["возраст", "вес", "рост"], axis=1).to_csv(index=False)
    assert "Windows-1252" in read(text.encode("cp1251")).notes[-1]
    assert list(read(text.encode("cp1251"), encoding="cp1251").frame) == ["возраст", "вес", "рост"]
    assert not read(text).notes and not read(text.encode("utf-16")).notes
    with pytest.raises(cc.InputError, match='cannot be read as "klingon"'):
        read(text, encoding="klingon")


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_stata_and_spss_give_labels_where_every_code_has_one(tmp_path, write):
    labels = {"sex": {1: "male", 2: "female"}, "age": {99: "refused"}}
    write(TABLE.assign(sex=[1, 2] * 18, age=range(64, 100)), path := tmp_path / "file", variable_value_labels=labels)
    data = cc.read_data(path)
    assert data.frame[["x", "y", "z"]].equals(TABLE) and data.frame["sex"].tolist() == ["male", "female"] * 18
    assert data.types["age"] == "continuous" and "99 = refused" in data.notes[0]
    with pytest.raises(cc.InputError, match="damaged"):
        read(path.read_bytes()[:300])


def test_sas_transport_files_and_r_files_give_their_table(tmp_path):
    pyreadstat.write_xport(TABLE, tmp_path / "a.xpt")
    rdata.write_rds(tmp_path / "a.rds", TABLE)
    rdata.write_rda(tmp_path / "a.rda", {"table": TABLE, "note": "text"})
    for name in ("a.xpt", "a.rds", "a.rda"):
        pd.testing.assert_frame_equal(cc.read_data(tmp_path / name).frame, TABLE)
    rdata.write_rds(tmp_path / "list.rds", [1.5, "a"])
    with pytest.raises(cc.InputError, match="no data frame"):
        cc.read_data(tmp_path / "list.rds")


def test_counts_and_their_sample_sheet_can_be_given_together():
    table = counts()
    sheet = pd.DataFrame({"sample": table.columns, "sex": ["f", "m"] * 12})[::-1].to_csv(index=False)
    data = read(zipped({"a.csv": sheet, "b.csv": table.to_csv()}))
    assert data.frame.shape == (24, 30) and data.annotations["sex"].tolist() == ["f", "m"] * 12
    with pytest.raises(cc.InputError, match=r'No column of "a\.csv" names these samples'):
        read(zipped({"a.csv": sheet.replace("S", "T"), "b.csv": table.to_csv()}))


def test_10x_files_may_have_different_prefixes():
    names = ["GSM1-matrix.mtx", "GSE1_genes.tsv", "GSM1-barcodes.tsv"]
    assert read(zipped(dict(zip(names, TENX.values(), strict=True)))).frame.equals(read(zipped(TENX)).frame)


def test_cell_ranger_2_has_a_group_for_each_genome():
    matrix, content = sparse.csc_array(np.array([[1, 0, 2], [0, 3, 0]])), BytesIO()
    with h5py.File(content, "w") as file:
        parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": matrix.shape}
        parts |= {"genes": [b"E1", b"E2"], "gene_names": [b"TP53", b"MYC"], "barcodes": [b"A", b"C", b"G"]}
        for name, part in parts.items():
            file[f"GRCh38/{name}"] = np.array(part)
    assert read(content.getvalue()).frame.to_dict("list") == {"TP53": [1, 0, 2], "MYC": [0, 3, 0]}


GDS = """^DATABASE = Geo
^DATASET = GDS1
^SUBSET = GDS1_1
!subset_description = liver
!subset_sample_id = GSM1
!subset_type = tissue
^SUBSET = GDS1_2
!subset_description = lung
!subset_sample_id = GSM2
!subset_type = tissue
^DATASET = GDS1
#ID_REF = Platform reference identifier
!dataset_table_begin
ID_REF\tIDENTIFIER\tGSM1\tGSM2
1_at\tTP53\t1.500\t2.5
2_at\tMYC\tnull\t4.5
!dataset_table_end
"""
FAMILY = """^DATABASE = GeoMiame
^PLATFORM = GPL1
!platform_table_begin
ID\tGene Symbol
2_at\tMYC
1_at\tTP53
!platform_table_end
""" + "".join(
    f"^SAMPLE = {name}\n!Sample_characteristics_ch1 = tissue: {tissue}\n!Sample_platform_id = GPL1\n"
    f"!sample_table_begin\nID_REF\tVALUE\tCALL\n1_at\t{first}\tP\n2_at\t{second}\tA\n!sample_table_end\n"
    for name, tissue, first, second in (("GSM1", "liver", 1.5, "null"), ("GSM2", "lung", 2.5, 4.5))
)


@pytest.mark.parametrize("text", [GDS, FAMILY], ids=["data set", "family"])
def test_a_soft_file_gives_values_annotations_and_symbols(text):
    data = read(text)
    assert data.frame.fillna(-1).to_dict("list") == {"1_at": [1.5, 2.5], "2_at": [-1, 4.5]}
    assert data.annotations["tissue"].to_dict() == {"GSM1": "liver", "GSM2": "lung"}
    assert data.genes.iloc[:, 0].tolist() == ["TP53", "MYC"]
    with pytest.raises(cc.InputError, match="Download it again"):
        read(text.rpartition("2_at")[0])
