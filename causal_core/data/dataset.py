"""A table, its column types and its notes."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, get_args

import pandas as pd

from causal_core.data.cells import as_text, holds_numbers
from causal_core.data.columns import DESIGN_TYPES, VARIABLE_TYPES, CellRules, ColumnType, make_unique, type_columns
from causal_core.data.expression import Expression, split_table, tidy
from causal_core.data.labels import names_an_id
from causal_core.data.matrix import is_sparse
from causal_core.data.orientation import (
    ask_orientation,
    find_orientation,
    gene_names_first,
    has_gene_columns,
    refuse_covariances,
)
from causal_core.data.proposals import propose
from causal_core.data.row_order import FOLLOWING, ROW, follows_neighbours
from causal_core.data.times import as_dates, as_times
from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Graph

__all__ = ["ColumnType", "DataLike", "Dataset", "as_dataset", "from_expression", "from_table", "retype", "with_design"]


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

    @property
    def design_types(self) -> dict[str, ColumnType]:
        """The types of the columns and annotations that say how the rows came about."""
        return {name: kind for name, kind in self.types.items() if kind in DESIGN_TYPES}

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
    return with_design(_from_frame(data, CellRules()), {})


def _from_frame(data: pd.DataFrame, rules: CellRules) -> Dataset:
    if is_sparse(data):
        return from_expression(Expression(values=data))
    table = data.set_axis([str(name) for name in data.columns], axis=1)
    if table.empty:
        raise InputError("The table is empty. It needs a row for each sample and a column for each variable.")
    if table.index.inferred_type == "string" and table.index.is_unique:
        labelled = table.reset_index(names=str(table.index.name or ""), allow_duplicates=True)
        if find_orientation(labelled) == "genes in rows":
            return from_table(labelled, rules, genes_in_rows=True)
    return from_table(table, rules, genes_in_rows=find_orientation(gene_names_first(table)) == "genes in rows")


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
    refuse_covariances(frame)
    return Dataset(frame=frame, types=types, notes=(*row_notes, *name_notes, *type_notes))


def _name_rows(table: pd.DataFrame, rules: CellRules, surely: bool) -> tuple[pd.DataFrame, list[str]]:
    """A first column of IDs names the rows, and is no variable."""
    header, first = table.columns[0], table.iloc[:, 0]
    is_id = surely or (names_an_id(header) and (not holds_numbers(first.dtype) or bool((first % 1 == 0).all())))
    if not is_id or table.shape[1] < 2 or header in rules.types:
        return table, []
    if not (names := as_text(first)).is_unique:
        # Tables that pandas has stacked repeat their row numbers.
        if header.lower() in ("", "unnamed: 0") and holds_numbers(first.dtype):
            return table.iloc[:, 1:], ["Left out the first column, which numbers the rows."]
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


def with_design(data: Dataset, types: Mapping[str, ColumnType], settled: Collection[str] = ()) -> Dataset:
    """Give freshly read data the user's design types, and propose others. The `settled` names stay as they are."""
    indexed = _with_index_as_annotations(data)
    unused = {name for name, kind in types.items() if data.is_expression and kind not in DESIGN_TYPES}
    typed = _with_types(indexed, {name: kind for name, kind in types.items() if name not in unused})
    tables = [typed.annotations, None if data.is_expression else typed.frame]
    columns = pd.concat([table for table in tables if table is not None] or [typed.frame.iloc[:, :0]], axis=1)
    decided: dict[str, ColumnType] = dict.fromkeys(settled, "label")
    decided |= {**typed.design_types, **types}
    values = typed.frame if data.is_expression else typed.frame[typed.variables]
    for names, kind, note in list(propose(columns, decided, values, data.genes)):
        typed = _with_types(typed, dict.fromkeys(names, kind)).with_notes(note)
        decided |= dict.fromkeys(names, kind)
    if indexed is not data and typed.annotations is not None:
        idle = [name for name in typed.annotations if name not in typed.types and not _annotates(data, name)]
        facts = typed.annotations.drop(columns=idle)
        typed = replace(typed, annotations=facts if facts.shape[1] else None)
    if ROW not in decided and _rows_are_a_series(typed):
        typed = _with_types(typed, {ROW: "time"}).with_notes(FOLLOWING)
    if labels := [name for name, kind in typed.types.items() if kind == "label" and name not in decided]:
        return typed.with_notes(
            f"Set aside as labels (IDs, dates or free text), which no method models: {quoted(labels)}."
        )
    return typed


def _rows_are_a_series(data: Dataset) -> bool:
    if data.is_expression or ROW in data.frame or {"time", "perturbed"} & set(data.types.values()):
        return False
    numbers, units = [name for name in data.frame if data.types[name] == "continuous"], data.design("unit")
    codes = units.groupby(list(units), dropna=False, observed=True).ngroup().to_numpy() if units.shape[1] else None
    return follows_neighbours(data.frame[numbers], data.frame.drop(columns=numbers), codes)


def _with_row_numbers(data: Dataset) -> Dataset:
    facts = pd.DataFrame(index=data.frame.index) if data.annotations is None else data.annotations
    return replace(data, annotations=facts.assign(**{ROW: range(1, len(facts) + 1)}))


def _with_index_as_annotations(data: Dataset) -> Dataset:
    """pandas keeps a series' dates, and a panel's units, in the index."""
    index = data.frame.index
    if index.nlevels == 1 and index.name is None and as_dates(index[:5].to_series()) is None:
        return data
    levels = {str(name or "date"): index.get_level_values(j).to_numpy() for j, name in enumerate(index.names)}
    levels = {name: cells for name, cells in levels.items() if name not in data.frame and not _annotates(data, name)}
    facts = pd.DataFrame(index=index) if data.annotations is None else data.annotations
    spelled = {name: as_text(pd.Series(cells)).to_numpy() for name, cells in levels.items() if cells.dtype == object}
    return replace(data, annotations=facts.assign(**levels | spelled))


def _annotates(data: Dataset, name: str) -> bool:
    return data.annotations is not None and name in data.annotations


def _with_types(data: Dataset, types: Mapping[str, ColumnType]) -> Dataset:
    """An annotation has a type only if that says how the rows came about."""
    if wrong := [kind for kind in types.values() if kind not in get_args(ColumnType)]:
        raise InputError(f"There is no type {quoted(wrong)}. Choose from {quoted(get_args(ColumnType))}.")
    if ROW in types and ROW not in data.frame and not _annotates(data, ROW):
        data = _with_row_numbers(data)
    if unknown := [name for name in types if name not in data.frame and not _annotates(data, name)]:
        facts = [] if data.annotations is None else list(data.annotations)
        known = f"the columns are {quoted([*facts, *data.frame.columns])}"
        advice = " If it is in a sample sheet, give the sheet as well." if data.is_expression else ""
        raise InputError(f"A type was given for {quoted(unknown)}, but {known}.{advice}")
    every_type = {
        name: kind for name, kind in {**data.types, **types}.items() if name in data.frame or kind in DESIGN_TYPES
    }
    typed = replace(data, types=every_type)
    if "time" in types.values():
        as_times(typed.design("time"))  # Refuse now what could not be read later.
    return typed


def retype(data: DataLike, types: Mapping[str, ColumnType]) -> Dataset:
    """The same data with some types corrected.

    Args:
        data: A Dataset or a DataFrame.
        types: The new type of each column or sample annotation, as for `read_data`. An annotation that is given
            "label" no longer says how the rows came about.
    """
    if isinstance(data, pd.DataFrame):
        return with_design(_from_frame(data, CellRules(types=types)), types)
    typed, frame = _with_types(as_dataset(data), types), data.frame.copy(deep=False)
    changed = [name for name, kind in types.items() if name in frame and kind != data.types[name]]
    for name, column in type_columns(frame[changed], CellRules(types=types))[0].items():
        frame[name] = column
    origin = {**data.origin, "types": {**data.origin.get("types", {}), **types}}
    notes = (f'Set the type of "{name}" to {kind}.' for name, kind in types.items())
    return replace(typed, frame=frame, origin=origin).with_notes(*notes)
