"""A table that a library has already read."""

from collections.abc import Iterable

import pandas as pd

from causal_core.errors import InputError
from causal_core.io.tables.delimited import RawTable


def frame_as_table(frame: pd.DataFrame, notes: Iterable[str] = ()) -> RawTable:
    """An index that names the rows becomes the first column, as in a text file."""
    if frame.empty:
        raise InputError("The file is empty. It needs a row for each sample and a column for each variable.")
    if frame.index.nlevels > 1 or frame.index.name or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names=[str(name or "") for name in frame.index.names], allow_duplicates=True)
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1).reset_index(drop=True)
    return RawTable(frame=frame, notes=tuple(notes))
