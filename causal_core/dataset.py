"""A table, its column types and its notes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from causal_core.errors import InputError, quoted
from causal_core.graphs.graph import Graph

ColumnType = Literal["continuous", "categorical", "label"]
"""A label (an ID, a date, free text) describes a row and is never modelled."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Samples in rows and variables in columns. Column names are unique strings."""

    frame: pd.DataFrame
    types: Mapping[str, ColumnType]
    name: str = "Data"
    truth: Graph | None = None
    notes: tuple[str, ...] = ()
    annotations: pd.DataFrame | None = None
    """Facts about the samples, such as the batch, with the index of `frame`."""
    genes: pd.DataFrame | None = None
    """Facts about the genes, such as their symbols, indexed by column name. Only expression data have it."""
    untransformed: pd.DataFrame | None = None
    """The rows and columns of `frame` with the values that were read, if `prepare` changed them."""
    origin: Mapping[str, Any] = field(default_factory=dict)
    """JSON that makes this data again: {"example": name}, {"scenario": {...}} or {"file": name, ...}."""

    @property
    def is_expression(self) -> bool:
        return self.genes is not None

    def original_frame(self) -> pd.DataFrame:
        """`frame` in the units of the file."""
        return self.frame if self.untransformed is None else self.untransformed

    def with_notes(self, *notes: str) -> Dataset:
        return replace(self, notes=(*self.notes, *notes))


DataLike = Dataset | pd.DataFrame


def as_dataset(data: DataLike) -> Dataset:
    """Accept a DataFrame wherever data is taken."""
    if isinstance(data, Dataset):
        return data
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"Data must be a Dataset or a pandas DataFrame, not {type(data).__name__}.")
    frame = data.rename(columns=str)
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise InputError(f"More than one column is named {quoted(repeated)}. Give each its own name.")
    return Dataset(frame=frame, types={name: infer_type(frame[name]) for name in frame})


def infer_type(column: pd.Series) -> ColumnType:
    if column.dtype.kind in "iuf":
        few_whole_values = column.nunique() <= 5 and (column.dropna() % 1 == 0).all()
        return "categorical" if few_whole_values else "continuous"
    return "categorical" if column.nunique() <= 50 else "label"
