"""Dense and sparse tables of numbers behind one face, so that sparse data stay sparse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas._libs.sparse import IntIndex

if TYPE_CHECKING:
    from scipy.sparse import csc_array

BLOCK_CELLS = 4_000_000


def is_sparse(frame: pd.DataFrame) -> bool:
    return frame.shape[1] > 0 and all(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)


def sparse_frame(matrix: csc_array, rows: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """A table that shares the matrix's memory. pandas' own `from_spmatrix` fills with NaN from version 3."""
    matrix.sum_duplicates()
    dtype, arrays = pd.SparseDtype(matrix.dtype, 0), {}
    for j, (start, stop) in enumerate(zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True)):
        index = IntIndex(matrix.shape[0], matrix.indices[start:stop], check_integrity=False)
        arrays[j] = pd.arrays.SparseArray(matrix.data[start:stop], sparse_index=index, dtype=dtype)
    frame = pd.DataFrame(arrays, index=pd.Index(rows), copy=False)
    frame.columns = pd.Index(columns)
    return frame


def sparse_entries(frame: pd.DataFrame) -> pd.DataFrame:
    """The stored cells of a sparse table: row, column, value."""
    entries = frame.sparse.to_coo()
    return pd.DataFrame({"row": entries.row, "column": entries.col, "value": entries.data}, copy=False)


def sparse_frame_from_entries(entries: pd.DataFrame, rows: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    from scipy.sparse import csc_array

    matrix = csc_array((entries["value"], (entries["row"], entries["column"])), shape=(len(rows), len(columns)))
    return sparse_frame(matrix, rows, columns)


def dense_blocks(frame: pd.DataFrame) -> Iterator[np.ndarray]:
    """The table's numbers as float64, a few columns at a time."""
    width = max(1, BLOCK_CELLS // max(len(frame), 1))
    for start in range(0, frame.shape[1], width):
        yield frame.iloc[:, start : start + width].to_numpy(float)
