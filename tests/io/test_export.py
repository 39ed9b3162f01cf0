import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causal_core as cc
from causal_core.data.matrix import is_sparse
from causal_core.io.export import csv_bytes, parquet_bytes, table_from_parquet, write_atomically
from causal_core.io.text import decode
from tests.files import TENX, read, zipped

names = st.text("=+-@'\",; xβ→", min_size=1, max_size=6).map(lambda text: f"{text.strip()}x")


@given(st.lists(names, min_size=2, max_size=4, unique=True))
def test_names_survive_a_csv_file(columns):
    table = pd.DataFrame(
        [[row + column / 8 + 0.01 for column in range(len(columns))] for row in range(4)], columns=columns
    )
    assert read(csv_bytes(table)).frame.equals(table)


def test_no_cell_of_a_csv_file_starts_a_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"=SUM(A1)": ["@cmd", "-1.5", "+"], "b": [-1.5, 2, 3]})
    assert csv_bytes(table).decode().splitlines() == ["'=SUM(A1),b", "'@cmd,-1.5", "-1.5,2.0", "+,3.0"]


@given(st.text("−→βµé1.,\nRaf", min_size=1))
def test_valid_utf8_is_always_read_as_utf8(text):
    assert decode(text.encode(), "file") == (text, [])


def test_a_sparse_table_comes_back_from_parquet_sparse_and_equal():
    frame = read(zipped(TENX)).frame
    back = table_from_parquet(parquet_bytes(frame))
    assert is_sparse(back)
    assert back.equals(frame)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "table.csv"
    write_atomically(path, b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(cc.InputError, match="No space left"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
