"""Remove what lies in a table's cells without being data: blank rows and columns, repeated headers, footers."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.data.columns import CellRules, as_numbers, as_text, holds_numbers
from causal_core.data.numbers import parse_numbers
from causal_core.errors import InputError, counted, quoted
from causal_core.io.export import unescape_cell
from causal_core.io.tables.delimited import RawTable

_SUMMARY = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?", re.I)


def trim(table: RawTable) -> RawTable:
    frame, notes = table.frame, list(table.notes)
    empty = _empty_cells(frame)
    used = np.flatnonzero((frame.columns != "") | ~empty.all(axis=0))
    if not len(used) or empty.all():
        raise InputError("The file has a header but no rows. Add a row for each sample.")
    if len(used) < frame.shape[1]:
        frame, empty = frame.iloc[:, used], empty[:, used]
    stray = _stray_rows(frame, empty)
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
        if not (
            (alone[i] and re.search(r"[^\W\d].*[ :]| [^\W\d]", first.iloc[i])) or _SUMMARY.fullmatch(first.iloc[i])
        ):
            break
        stray[i] = True
    return stray


def _restore(frame: pd.DataFrame, table: RawTable) -> pd.DataFrame:
    """Undo our own escaping, and let a first column of numbers be numbers. IDs such as 007 stay text."""
    frame = frame.copy(deep=False)
    for j, dtype in enumerate(frame.dtypes):
        if not holds_numbers(dtype) and frame.iloc[:, j].str.startswith("'").any():
            frame.isetitem(j, frame.iloc[:, j].map(unescape_cell, na_action="ignore"))
    first = frame.iloc[:, 0]
    if holds_numbers(first.dtype) or first.str.match(r"0\d").any():
        return frame
    if not any(parse_numbers(cells, table.decimal, ())[1].any() for cells in (first.iloc[:20], first)):
        frame.isetitem(0, as_numbers(frame.iloc[:, :1], CellRules(decimal=table.decimal)).iloc[:, 0])
    return frame
