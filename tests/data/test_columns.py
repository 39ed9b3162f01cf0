import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.dataset import as_dataset, retype
from tests.files import read

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "height": rng.normal(size=40),
        "children": rng.integers(9, size=40),
        "grade": rng.integers(3, size=40),
        "sex": rng.choice(["f", "m"], 40),
        "genotype": rng.choice(["AA", "Aa", "aa"], 40),
        "insured": rng.random(40) < 0.5,
        "number": np.arange(1, 41),
        "patient_id": rng.integers(100, 110, 40),
        "visit": pd.date_range("2024-01-01", periods=40),
        "remark": [f"seen on day {day}" for day in range(40)],
    }
)
TYPES = dict(zip(TABLE, ["continuous"] * 2 + ["categorical"] * 4 + ["label", "unit", "time", "label"], strict=True))


def test_a_dataframe_is_typed_like_its_file():
    for data in (as_dataset(TABLE), as_dataset(TABLE.convert_dtypes()), read(TABLE.to_csv()), read(TABLE.to_parquet())):
        assert data.types == TYPES
        assert data.frame["genotype"].nunique() == 3


def test_types_do_not_depend_on_units():
    assert as_dataset(TABLE.iloc[:, :3] * 0.37 + 5).types == as_dataset(TABLE.iloc[:, :3]).types


def test_typing_leaves_the_callers_dataframe_alone():
    table = pd.DataFrame({"a": ["1.5", "2.5", "NA"], "b": [" x", "y ", "x"]})
    before = table.copy()
    assert as_dataset(table).frame["a"].sum() == 4
    assert table.equals(before)


def test_text_among_numbers_names_the_column_the_row_and_two_remedies_that_work():
    table = pd.DataFrame({"a": range(2, 22), "dose": [*np.arange(16) / 4, "n.d.", 5.5, "n.d.", 6.5]})
    text = table.to_csv(index=False)
    for attempt in (lambda: read(text), lambda: as_dataset(table)):
        with pytest.raises(cc.InputError, match=r'"dose" has text in 2 of 20 rows, first in row 17 \("n.d."\)'):
            attempt()
    assert read(text, missing=["n.d."]).frame["dose"].sum() == 42
    assert read(text, types={"dose": "categorical"}).frame["dose"][16] == "n.d."


def test_duplicate_column_names_are_numbered_with_a_note():
    data = read("a,a,a (2)\n1.5,2.5,3.5\n")
    assert data.frame.to_dict("list") == {"a": [1.5], "a (3)": [2.5], "a (2)": [3.5]}
    assert "Duplicate names" in data.notes[0]


@pytest.mark.parametrize("text", ["a\n1.5\n2.5\n3.5\n", "a,b\n1.5,2.5\n"], ids=["one column", "one row"])
def test_too_small_a_table_reads_and_discovery_says_what_it_lacks(text):
    with pytest.raises(cc.InputError, match="at least"):
        cc.discover(read(text), "pc")


def test_a_type_can_be_corrected_unless_the_cells_forbid_it():
    data = as_dataset(TABLE)
    assert retype(data, {"grade": "continuous"}).types == TYPES | {"grade": "continuous"}
    with pytest.raises(cc.InputError, match='"sex" has text'):
        retype(data, {"sex": "continuous"})
