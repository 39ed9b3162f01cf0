"""Dense and sparse tables of numbers behind one face, so that sparse data stay sparse."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

if TYPE_CHECKING:
    from scipy.sparse import csc_array

BLOCK_CELLS = 1_000_000
Block: TypeAlias = "np.ndarray | csc_array"


def is_sparse(frame: pd.DataFrame) -> bool:
    return frame.shape[1] > 0 and all(isinstance(d, pd.SparseDtype) and d.fill_value == 0 for d in frame.dtypes)


def sparse_frame(matrix: csc_array, rows: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """A table that shares the matrix's memory."""
    matrix.sum_duplicates()
    frame = pd.DataFrame.sparse.from_spmatrix(matrix, pd.Index(rows))
    if not is_sparse(frame):  # From version 3, pandas fills a table of floats with NaN.
        dtype = pd.SparseDtype(matrix.dtype, 0)
        stored = (column.array for _, column in frame.items())
        arrays = (pd.arrays.SparseArray(array.sp_values, array.sp_index, dtype=dtype) for array in stored)
        frame = pd.DataFrame(dict(enumerate(arrays)), frame.index, copy=False)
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


class Moments(NamedTuple):
    """One entry per column. Missing cells do not count."""

    mean: np.ndarray
    variance: np.ndarray
    nonzero: np.ndarray


def column_blocks(frame: pd.DataFrame, rows: np.ndarray | None = None) -> Iterator[Block]:
    """Copies of a few columns at a time, as float64, sparse if the table is. `rows` is a mask."""
    every_row = rows is None or rows.all()
    for block in _sparse_blocks(frame) if is_sparse(frame) else _dense_blocks(frame):
        yield block if every_row else block[rows]


def _dense_blocks(frame: pd.DataFrame) -> Iterator[np.ndarray]:
    width = max(1, BLOCK_CELLS // max(len(frame), 1))
    for start in range(0, frame.shape[1], width):
        yield frame.iloc[:, start : start + width].to_numpy(float, copy=True)


def _sparse_blocks(frame: pd.DataFrame) -> Iterator[csc_array]:
    from scipy.sparse import csc_array

    columns = [column.array for _, column in frame.items()]
    width = max(1, 10 * BLOCK_CELLS // max(len(frame), 1))
    for start in range(0, len(columns), width):
        group = columns[start : start + width]
        values = np.concatenate([column.sp_values for column in group], dtype=float)
        rows = np.concatenate([column.sp_index.indices for column in group])
        ends = np.cumsum([0, *(column.npoints for column in group)], dtype=np.int32)
        yield csc_array((values, rows, ends), shape=(len(frame), len(group)))


def dense(blocks: Iterable[Block], shape: tuple[int, int], dtype: DTypeLike = float) -> np.ndarray:
    """The blocks side by side."""
    values, start = np.empty(shape, dtype, order="F"), 0
    for block in blocks:
        values[:, start : start + block.shape[1]] = block if isinstance(block, np.ndarray) else block.toarray()
        start += block.shape[1]
    return values


def stored_values(block: Block) -> np.ndarray:
    """The block's own array of values, which for a sparse block leaves out the zeros."""
    return block if isinstance(block, np.ndarray) else block.data


def column_moments(blocks: pd.DataFrame | Iterable[Block]) -> Moments:
    parts = [_moments(block) for block in (column_blocks(blocks) if isinstance(blocks, pd.DataFrame) else blocks)]
    return Moments(*map(np.concatenate, zip(*parts, strict=True)))


def _moments(block: Block) -> Moments:
    values = stored_values(block)
    gaps = ~np.isfinite(values)
    values[gaps] = 0
    if isinstance(block, np.ndarray):
        present = np.maximum(len(block) - gaps.sum(axis=0), 1)
        mean, nonzero = block.sum(axis=0) / present, np.count_nonzero(block, axis=0)
        block -= mean
        block[gaps] = 0
        return Moments(mean, np.einsum("ij,ij->j", block, block) / present, nonzero)
    block.eliminate_zeros()
    mean = block.sum(axis=0) / block.shape[0]
    block.data **= 2
    return Moments(mean, np.maximum(block.sum(axis=0) / block.shape[0] - mean**2, 0), np.diff(block.indptr))
