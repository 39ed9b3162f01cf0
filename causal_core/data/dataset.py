"""A table, its column types and its notes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import pandas as pd

from causal_core.data.columns import (
    VARIABLE_TYPES,
    CellRules,
    ColumnType,
    as_text,
    holds_numbers,
    make_unique,
    type_columns,
)
from causal_core.data.expression import Expression, split_table, tidy
from causal_core.data.labels import names_an_id
from causal_core.data.matrix import is_sparse
from causal_core.data.orientation import ask_orientation, find_orientation, gene_names_first, has_gene_columns
from causal_core.errors import InputError, counted
from causal_core.graphs.graph import Graph

__all__ = ["ColumnType", "DataLike", "Dataset", "as_dataset", "from_expression", "from_table", "retype"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Samples in rows and variables in columns. Column names are unique strings."""

    frame: pd.DataFrame
    types: Mapping[str, ColumnType]
    """Of each column of `frame`, and of each annotation that says how the rows came about."""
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
    """JSON that makes this data again: {"example": name}, {"scenario": {...}} or {"file": name, "reading": {...}},
    and then {"preparation": {"options": {...}, "steps": [...]}}."""

    @property
    def is_expression(self) -> bool:
        return self.genes is not None

    @property
    def variables(self) -> list[str]:
        """The columns that are nodes of a graph."""
        return [name for name in self.frame.columns if self.types[name] in VARIABLE_TYPES]

    def design(self, kind: ColumnType) -> pd.DataFrame:
        """The columns and annotations of one type, such as "time", in the order of `types`. It may have none."""
        names = [name for name, found in self.types.items() if found == kind]
        tables = [self.frame] if self.annotations is None else [self.annotations, self.frame]
        columns = {name: table[name].array for name in names for table in tables if name in table}
        return pd.DataFrame(columns, index=self.frame.index)

    def original_frame(self) -> pd.DataFrame:
        """`frame` in the units of the file."""
        return self.frame if self.untransformed is None else self.untransformed

    def with_notes(self, *notes: str) -> Dataset:
        return replace(self, notes=(*self.notes, *notes))


DataLike: TypeAlias = Dataset | pd.DataFrame


def as_dataset(data: DataLike) -> Dataset:
    """Accept a DataFrame wherever data is taken. It is understood just as a file with its content would be."""
    if isinstance(data, Dataset):
        return data
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"Data must be a Dataset or a pandas DataFrame, not {type(data).__name__}.")
    if is_sparse(data):
        return from_expression(Expression(values=data))
    table = data.set_axis([str(name) for name in data.columns], axis=1)
    if table.empty:
        raise InputError("The table is empty. It needs a row for each sample and a column for each variable.")
    if table.index.inferred_type == "string" and table.index.is_unique:
        labelled = table.reset_index(names=str(table.index.name or ""), allow_duplicates=True)
        if find_orientation(labelled) == "genes in rows":
            return from_table(labelled, CellRules(), genes_in_rows=True)
    return from_table(table, CellRules(), genes_in_rows=find_orientation(gene_names_first(table)) == "genes in rows")


def from_table(table: pd.DataFrame, rules: CellRules, genes_in_rows: bool | None = None) -> Dataset:
    """Understand a table as it lies in a file: an ordinary one, or an expression matrix either way round."""
    table = table if genes_in_rows is False else gene_names_first(table)
    orientation = find_orientation(table)
    if genes_in_rows is None and orientation == "unclear":
        raise ask_orientation(table)
    if orientation == "genes in rows" if genes_in_rows is None else genes_in_rows:
        return replace(from_expression(split_table(table, True, rules), "in rows"), origin={"genes_in_rows": True})
    if has_gene_columns(table):
        return from_expression(split_table(table, False, rules), "in columns")
    table, row_notes = _name_rows(table, rules, surely=orientation != "samples in rows")
    names, name_notes = make_unique(table.columns, "column")
    frame, types, type_notes = type_columns(table.set_axis(names, axis=1), rules)
    return Dataset(frame=frame, types=types, notes=(*row_notes, *name_notes, *type_notes))


def _name_rows(table: pd.DataFrame, rules: CellRules, surely: bool) -> tuple[pd.DataFrame, list[str]]:
    """A first column of IDs names the rows, and is no variable."""
    header, first = table.columns[0], table.iloc[:, 0]
    is_id = surely or (names_an_id(header) and (not holds_numbers(first.dtype) or bool((first % 1 == 0).all())))
    if not is_id or table.shape[1] < 2 or header in rules.types or not (names := as_text(first)).is_unique:
        return table, []
    column = f'"{header}"' if header else "the first column"
    return table.iloc[:, 1:].set_axis(pd.Index(names.to_numpy())), [f"Took {column} as the names of the rows."]


def from_expression(expression: Expression, genes_lay: str = "") -> Dataset:
    expression = tidy(expression)
    samples, genes = expression.values.shape
    decision = f"{counted(genes, 'gene')} × {counted(samples, 'sample')}"
    return Dataset(
        frame=expression.values,
        types=dict.fromkeys(expression.values.columns, "continuous"),
        notes=(f"Read {decision}{f', with genes {genes_lay}' if genes_lay else ''}.", *expression.notes),
        annotations=expression.samples if expression.samples.shape[1] else None,
        genes=expression.genes,
    )


def retype(data: Dataset, types: Mapping[str, ColumnType]) -> Dataset:
    """The same table with some columns' types corrected."""
    frame, every_type, _ = type_columns(data.frame, CellRules(types={**data.types, **types}))
    origin = {**data.origin, "types": {**data.origin.get("types", {}), **types}}
    notes = (f'Set the type of "{name}" to {kind}.' for name, kind in types.items())
    return replace(data, frame=frame, types=every_type, origin=origin).with_notes(*notes)
