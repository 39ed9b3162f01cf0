import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.data.orientation import UnclearOrientationError
from tests.files import SYMBOLS, counts, read

PATIENTS = [f"P{number:03}" for number in range(30)]
LINES = [
    "A549",
    "HELA",
    "MCF7",
    "HCT116",
    "K562",
    "U2OS",
    "PC3",
    "HT29",
    "T47D",
    "SW480",
    "H1299",
    "DU145",
    "HL60",
    "U87",
    "A375",
    "RKO",
    "SKBR3",
    "BT474",
]


def table(corner, rows, columns):
    values = np.random.default_rng(0).normal(8, 1, (len(rows), len(columns)))
    return pd.DataFrame(values, pd.Index(rows, name=corner), columns)


@pytest.mark.parametrize(
    ("corner", "rows", "columns"),
    [
        ("", SYMBOLS, list("abcd")),
        ("sample", SYMBOLS, [f"TCGA-02-{number}" for number in range(4)]),
        ("id", [f"ENSG{number:011}.4" for number in range(5)], ["ctrl_1", "ctrl_2", "treated_1"]),
        ("ID_REF", [f"{number}_s_at" for number in range(5)], ["GSM1", "GSM2", "GSM3"]),
        ("entrez_id", [7157, 4609, 1956], list("abcd")),
        ("", [f"gene{number}" for number in range(5)], PATIENTS),
    ],
)
def test_genes_in_rows_are_turned_into_columns(corner, rows, columns):
    lying = table(corner, rows, columns)
    data = read(lying.to_csv())
    assert np.array_equal(data.frame, lying.T)
    assert f"{len(rows)} genes × {len(columns)} samples" in data.notes[0]
    assert len(read(lying.to_csv(), genes_in_rows=False).frame) == len(rows)


@pytest.mark.parametrize(
    ("corner", "rows", "columns"),
    [
        ("patient_id", PATIENTS, ["age", "bmi", "ldl"]),
        ("", PATIENTS, SYMBOLS),
        ("ID", [f"X{number}" for number in range(3000)], ["t1", "t2", "t3", "t4"]),
        ("sample", [f"A{number}" for number in range(9)], ["S1", "S2", "S3"]),
        ("cell_line", LINES, SYMBOLS),
        ("", ["USA", "DEU", "FRA", "JPN"], ["gdp", "debt"]),
    ],
)
def test_a_table_that_starts_with_sample_ids_is_not_flipped(corner, rows, columns):
    lying = table(corner, rows, columns)
    assert np.array_equal(read(lying.to_csv()).frame, lying)


def test_split_evidence_is_a_question_that_either_answer_settles():
    text = table("", SYMBOLS[:20], SYMBOLS[5:]).to_csv()
    with pytest.raises(UnclearOrientationError, match="genes or samples"):
        read(text)
    assert read(text, genes_in_rows=True).frame.shape == (25, 20)
    assert read(text, genes_in_rows=False).frame.shape == (20, 25)


def test_gene_names_are_found_in_an_index_behind_a_counter_and_in_the_last_column():
    lying = counts()
    ways = [lying.reset_index().to_csv(), lying.assign(gene=lying.index).to_csv(index=False), lying.to_parquet()]
    for data in (as_dataset(lying), *map(read, ways)):
        assert np.array_equal(data.frame, lying.T)
        assert list(data.frame) == SYMBOLS


def test_annotation_columns_and_summary_rows_are_not_values():
    lying = counts(3)
    lying.loc["__no_feature"] = 99999
    data = read(lying.assign(Length=1500, chromosome=7, description="a gene").to_csv(sep="\t"))
    assert (list(data.frame.index), list(data.frame)) == (["S0", "S1", "S2"], SYMBOLS)
    assert set(data.types.values()) == {"continuous"}


def test_a_row_of_words_below_the_header_describes_the_samples():
    header, body = counts(4).to_csv().split("\n", 1)
    assert read(f"{header}\nbatch,a,a,b,b\n{body}").annotations["batch"].tolist() == list("aabb")


def test_the_stronger_duplicate_is_kept_and_excels_dates_are_pointed_out_and_kept_apart():
    data = read("gene,S1,S2\nTP53,1,2\nMYC,3,4\nTP53,50,60\n1-Mar,5,6\n1-Mar,7,8\n")
    assert data.frame.to_dict("list") == {"MYC": [3, 4], "TP53": [50, 60], "1-Mar": [5, 6], "1-Mar (2)": [7, 8]}
    assert any("Excel" in note and "1-Mar" in note for note in data.notes)
    assert "01.09.2023" in " ".join(read("gene,S1,S2\nTP53,1,2\nMYC,3,4\n01.09.2023,5,6\n").notes)
    assert any("highest mean" in note and "TP53" in note for note in data.notes)


@pytest.mark.parametrize("method", ["auto", "regulators", "pc"])
def test_no_method_infers_a_gene_network_from_fewer_than_20_samples(method):
    with pytest.raises(cc.InputError, match="at least 20 samples"):
        cc.discover(cc.prepare(read(counts(19).to_csv())), method)
