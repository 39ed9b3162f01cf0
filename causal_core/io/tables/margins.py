"""Remove what lies in a table's cells without being data: blank rows and columns, repeated headers, footers."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.data.cells import as_text, holds_numbers
from causal_core.data.columns import CellRules, as_numbers
from causal_core.data.numbers import MISSING_NUMBER, Decimal, is_number, parse_numbers
from causal_core.errors import InputError, counted, quoted
from causal_core.io.export import unescape_cell
from causal_core.io.summaries import MOST_SUMMARY_ROWS, summary_rows
from causal_core.io.tables.delimited import RawTable
from causal_core.io.tables.layout import SAMPLED_COLUMNS


def trim(table: RawTable) -> RawTable:
    frame, notes = table.frame, list(table.notes)
    empty = _empty_cells(frame)
    used = np.flatnonzero((frame.columns != "") | ~empty.all(axis=0))
    if not len(used) or empty.all():
        raise InputError("The file has a header but no rows. Add a row for each sample.")
    if len(used) < frame.shape[1]:
        frame, empty = frame.iloc[:, used], empty[:, used]
    stray = _stray_rows(frame, empty)
    stray[_summaries(frame, np.flatnonzero(~stray & ~empty.all(axis=1)), table.decimal)] = True
    if stray.any():
        texts = as_text(frame.iloc[stray, 0]).str[:40]
        notes.append(f"Skipped {counted(int(stray.sum()), 'row')} of headers, totals or remarks: {quoted(texts, 3)}.")
    if (dropped := stray | empty.all(axis=1)).any():
        frame = frame[~dropped].reset_index(drop=True)
    if frame.empty:
        raise InputError("The file has a header but no rows. Add a row for each sample.")
    subheaders = [[row[j] if j < len(row) else "" for j in used] for row in table.subheaders]
    return replace(table, frame=_restore(frame, table), subheaders=subheaders, notes=tuple(notes))


def _empty_cells(frame: pd.DataFrame) -> np.ndarray:
    empty: np.ndarray = frame.isna().to_numpy(copy=True)
    for j, dtype in enumerate(frame.dtypes):
        if not holds_numbers(dtype):
            empty[:, j] = (frame.iloc[:, j].str.strip() == "").to_numpy(bool, na_value=True)
    return empty


def _stray_rows(frame: pd.DataFrame, empty: np.ndarray) -> np.ndarray:
    first = frame.iloc[:, 0].astype("string[pyarrow]").str.strip().fillna("")
    stray: np.ndarray = (first == frame.columns[0]).to_numpy(bool)
    for i in np.flatnonzero(stray)[:1000]:
        stray[i] = as_text(frame.iloc[i, :5]).tolist() == frame.columns[:5].tolist()
    stray[np.flatnonzero(stray)[1000:]] = False
    if frame.shape[1] < 2:
        return stray
    alone = ~empty[:, 0] & empty[:, 1:].all(axis=1)
    stray |= alone & first.str.startswith("#").to_numpy(bool)
    for i in np.flatnonzero(~empty.all(axis=1))[:-11:-1]:
        if not (alone[i] and re.search(r"[^\W\d].*[ :]| [^\W\d]", first.iloc[i])):
            break
        stray[i] = True
    return stray


def _summaries(frame: pd.DataFrame, rows: np.ndarray, decimal: Decimal) -> np.ndarray:
    """The positions of totals and means among `rows`, at the foot of the table or at its head."""
    columns = [column for _, column in frame.iloc[rows, :SAMPLED_COLUMNS].items()]
    if len(columns) < 2 or len(rows) < 3:
        return rows[:0]
    ends = [*range(min(len(rows), MOST_SUMMARY_ROWS)), *range(-min(len(rows), MOST_SUMMARY_ROWS), 0)]
    numbers = [
        column.to_numpy(float) if holds_numbers(column.dtype) else parse_numbers(column, decimal, ())[0]
        for column in columns
        if holds_numbers(column.dtype) or 2 * sum(map(is_number, as_text(column.iloc[ends]))) > len(ends)
    ]
    if not numbers:
        return rows[:0]
    labels = [_own_label(columns, at) for at in ends]
    values, half = np.column_stack(numbers), len(ends) // 2
    kept = len(rows) - summary_rows(values, labels[half:])
    return np.r_[rows[kept:], rows[: summary_rows(values[:kept][::-1], labels[:1])]]


def _own_label(columns: list[pd.Series], row: int) -> str:
    """The row's first word, unless other rows have it too, as a rating of "average" does."""
    for column in columns[:3]:
        if isinstance(cell := column.iloc[row], str) and cell.strip() and not is_number(cell):
            return cell.strip() if (column == cell).sum() == 1 else ""
    return ""


def _restore(frame: pd.DataFrame, table: RawTable) -> pd.DataFrame:
    """Undo our own escaping, and let a first column of numbers be numbers. 007 and 5% stay text for now."""
    frame = frame.copy(deep=False)
    for j, dtype in enumerate(frame.dtypes):
        if not holds_numbers(dtype) and frame.iloc[:, j].str.startswith("'").any():
            frame.isetitem(j, frame.iloc[:, j].map(unescape_cell, na_action="ignore"))
    first = frame.iloc[:, 0]
    if holds_numbers(first.dtype) or first[~first.isin(MISSING_NUMBER)].str.contains(r"^0\d|[^-+−.,\s\deE]").any():
        return frame
    if not any(parse_numbers(cells, table.decimal, ())[1].any() for cells in (first.iloc[:20], first)):
        frame.isetitem(0, as_numbers(frame.iloc[:, :1], CellRules(decimal=table.decimal)).iloc[:, 0])
    return frame
