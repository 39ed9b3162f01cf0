import gzip

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data import limits
from causal_core.io.text import Upload, read_bytes
from tests.files import read, workbook, zipped

RIGHT = pd.DataFrame(
    {
        "Größe": [1.5, -2.25, 1234.5, 0.1, 7.0, 8.5, 9.5, 10.5],
        "age": [31, 45, 52, 28, 39, 61, 47, 33],
        "dose": [0.5, np.nan, 1.25, 2.5, 3.5, 4.5, 5.5, 6.5],
        "smoker": ["yes", "no"] * 4,
    }
)
CLEAN = RIGHT.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": RIGHT.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": RIGHT.to_csv(index=False, decimal=","),
    "spaces": RIGHT.to_csv(index=False, sep=" ", na_rep="NA"),
    "a space after each comma": CLEAN.replace(",", ", "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Clinic export, 2024\n\n" + CLEAN,
    "padded title": "Clinic export,,,\n,,,\n" + CLEAN,
    "comments": "# made by a script\n" + CLEAN + "# end\n",
    "units": f"{HEADER}\ncm,years,mg,\n{BODY}",
    "blank rows and columns": CLEAN.replace("no\n", "no\n\n,,,\n").replace("\n", ",,\n"),
    "repeated header": CLEAN.replace("1234.5", f"{HEADER}\n1234.5"),
    "total and footnote": CLEAN + "Total,336,24.25,\nSource: the clinic\n",
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "minus sign": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "unit in cells": RIGHT.assign(age=RIGHT["age"].astype(str) + " years").to_csv(index=False),
    "letter case": CLEAN.replace("yes", "Yes", 1),
    **{marker: RIGHT.to_csv(index=False, na_rep=marker) for marker in ("NA", "N/A", "#N/A", "-")},
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped({"folder/data.csv": CLEAN, "__MACOSX/._data.csv": "x"}),
    "Excel behind a cover sheet": workbook(About=pd.DataFrame({"Read me": ["first"]}), Data=RIGHT),
    "Parquet": RIGHT.to_parquet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(way):
    data = read(SAVED[way])
    pd.testing.assert_frame_equal(data.frame, RIGHT, check_dtype=False)
    assert list(data.types.values()) == ["continuous", "continuous", "continuous", "categorical"]


def test_reading_keeps_every_digit():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)) * [1e-9, 1, 1e9], columns=list("abc"))
    assert read(table.to_csv(index=False)).frame.equals(table)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 cells"),
        ('a,b\n1,2\n3,"4\n5,6\n7,8\n', "Line 3 .* quotation mark"),
        ("a,b,c\n1.5,2,3,4\n2.5,6,7,8\n", "3 names, but the rows have 4"),
        ("a\tb\n1,234\t5\n987\t6\n2,345\t7\n", "decimals or thousands"),
        (b"\x00\x01\x02", "not a text file"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged or incomplete gzip"),
        (RIGHT.to_parquet()[:-20], "damaged or incomplete Parquet"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "Open one table"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(cc.InputError, match=message):
        read(content)


def test_each_override_settles_what_the_file_leaves_open():
    text = "a\tb\n1,234\t5\n987\t-999\n2,345\t7\n"
    assert read(text, decimal=".").frame["a"].tolist() == [1234, 987, 2345]
    assert read(text, decimal=",").frame["a"].tolist() == [1.234, 987, 2.345]
    assert read(text, decimal=",", missing=["-999"]).frame["b"].isna().tolist() == [False, True, False]
    assert read("5,9\n6,7\n", header=True).frame.to_dict("list") == {"5": [6], "9": [7]}


def test_a_first_row_of_measurements_is_not_taken_for_names():
    assert read("1.5,2.5\n3.5,4.5\n").frame.to_dict("list") == {"X1": [1.5, 3.5], "X2": [2.5, 4.5]}
    assert list(read("0,1,2\n1.5,2.5,3.5\n4.5,5.5,6.5\n").frame) == ["0", "1", "2"]


def test_a_short_row_is_filled_with_gaps_and_named():
    data = read("a,b,c\n1.5,2.5,3.5\n4.5,5.5,6.5\n7.5,8.5")
    assert np.isnan(data.frame["c"][2])
    assert "first line 4" in data.notes[0]


def test_a_sheet_is_chosen_by_name_or_position():
    book = workbook(First=RIGHT, Second=RIGHT[["age", "dose"]])
    assert read(book).frame.shape == (8, 4)
    assert read(book, sheet="second").frame.shape == read(book, sheet=1).frame.shape == (8, 2)
    with pytest.raises(cc.InputError, match='Choose from "First" and "Second"'):
        read(book, sheet="Third")


def test_files_past_a_limit_are_refused(monkeypatch):
    with pytest.raises(cc.InputError, match="limit of 1 MB"):
        read_bytes(Upload("zeros.gz", gzip.compress(bytes(3_000_000))), limit=1_000_000)
    assert len(read_bytes(Upload("zeros.gz", gzip.compress(bytes(900_000))), limit=1_000_000)) == 900_000
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    for content in (CLEAN, SAVED["Parquet"], workbook(Data=RIGHT)):
        with pytest.raises(cc.InputError, match="rows, and the limit is 5"):
            read(content)


def test_a_wrong_path_or_a_pickle_is_refused(tmp_path):
    with pytest.raises(cc.InputError, match="There is no file"):
        cc.read_data(tmp_path / "nothing.csv")
    with pytest.raises(cc.InputError, match="as CSV"):
        read(b"anything", "table.pkl")


def test_a_file_of_several_blocks_reads_whole(tmp_path):
    (tmp_path / "long.csv").write_text("a,b\n" + "0.123456789012,2.5\n1.75,0.1234567890123\n" * 250_000)
    frame = cc.read_data(tmp_path / "long.csv").frame
    assert frame.mean().tolist() == pytest.approx([(0.123456789012 + 1.75) / 2, (2.5 + 0.1234567890123) / 2])
