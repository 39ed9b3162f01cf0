"""Give each column a type, and turn its cells into what the type needs."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from causal_core.data.cells import (
    MOST_NUMBERED_LEVELS,
    as_amounts,
    as_words,
    holds_numbers,
    unify_spellings,
)
from causal_core.data.labels import names_a_code, names_an_id
from causal_core.data.missing_codes import mask_missing_codes
from causal_core.data.numbers import Decimal, parse_numbers
from causal_core.errors import quoted

ColumnType = Literal["continuous", "categorical", "label", "perturbed", "condition", "time", "unit"]
"""A label (an ID, a date, free text) describes a row and is never modelled."""
VARIABLE_TYPES = ("continuous", "categorical")
DESIGN_TYPES = ("perturbed", "condition", "time", "unit")
"""These say how the rows came about. Such a column is no variable of the graph."""

MOST_NAMED_LEVELS = 50
_DATE_HEADER = re.compile(r"(.*[ _.-])?date", re.I)


@dataclass(frozen=True, kw_only=True)
class CellRules:
    """What is known about the cells, from the user or from the file as a whole."""

    types: Mapping[str, ColumnType] = field(default_factory=dict)
    missing: Collection[str] = ()
    not_missing: Collection[str] = ()
    decimal: Decimal = "."


def type_columns(table: pd.DataFrame, rules: CellRules) -> tuple[pd.DataFrame, dict[str, ColumnType], list[str]]:
    """The table with numbers in its number columns, each column's type, and notes."""
    read, table, notes = table, _mask_codes(table, rules.missing), list[str]()
    spelled = [name for name, dtype in table.dtypes.items() if not holds_numbers(dtype)]
    for name in spelled:
        table[name] = _convert(table[name], rules.types.get(name), rules, notes)
    if "NA" not in (*rules.missing, *rules.not_missing):
        notes += _describe_na(read[spelled], table[spelled])
    kept = {*rules.types, *filter(names_an_id, table.columns)}
    if codes := _number_codes(rules.not_missing):
        kept |= {*table.columns[table.isin(codes).any()]}
    table, code_notes = mask_missing_codes(table, kept)
    types = {name: rules.types.get(name) or infer_type(column) for name, column in table.items()}
    guessed = (name for name, kind in types.items() if kind == "continuous" and name not in rules.types)
    if coded := [name for name in guessed if names_a_code(name) and _holds_codes(table[name])]:
        types |= dict.fromkeys(coded, "categorical")
        notes.append(f"Read the numbers in {quoted(coded)} as codes for categories, not as amounts.")
    return table, types, notes + code_notes


def _describe_na(read: pd.DataFrame, typed: pd.DataFrame) -> list[str]:
    """Among words, "NA" could be either, so say which it was."""
    names = [name for name, column in read.items() if typed[name].dtype.kind == "O" and column.isin(["NA"]).any()]
    words = [name for name in names if typed[name].isin(["NA"]).any()]
    readings = {"a missing cell": [name for name in names if name not in words], "a category": words}
    return [f'Read "NA" as {reading} in {quoted(found)}.' for reading, found in readings.items() if found]


def infer_type(column: pd.Series) -> ColumnType:
    """Numbers are typed by how many values they take, never by their size, so that units cannot matter."""
    if holds_numbers(column.dtype):
        return _number_type(str(column.name), column.to_numpy())
    if column.dtype.kind in "mM" or names_an_id(str(column.name)):
        return "label"
    levels = column.nunique()
    return "categorical" if levels <= min(MOST_NAMED_LEVELS, max(2, column.count() / 2)) else "label"


def _number_type(name: str, values: np.ndarray) -> ColumnType:
    values = values[np.isfinite(values)]
    counts_rows = len(values) > 20 and values[0] in (0, 1) and (np.diff(values) == 1).all()
    if counts_rows or ((names_an_id(name) or _DATE_HEADER.fullmatch(name)) and (values % 1 == 0).all()):
        return "label"
    if len(set(values[:50].tolist())) > MOST_NUMBERED_LEVELS:
        return "continuous"
    return "categorical" if 2 <= len(np.unique(values)) <= min(MOST_NUMBERED_LEVELS, len(values) / 3) else "continuous"


def _holds_codes(column: pd.Series) -> bool:
    """Only its header tells region 8 from 8 visits."""
    if not (column.dropna() % 1 == 0).all():
        return False
    return bool(2 <= column.nunique() <= min(MOST_NAMED_LEVELS, column.count() / 3))


def _mask_codes(table: pd.DataFrame, missing: Collection[str]) -> pd.DataFrame:
    """A copy without the numbers, such as -999, that the user marked as missing."""
    return table.mask(table.isin(codes)) if (codes := _number_codes(missing)) else table.copy()


def _number_codes(texts: Collection[str]) -> list[float]:
    return list(pd.to_numeric(pd.Series(list(texts), dtype=object), errors="coerce").dropna())


def _convert(column: pd.Series, wanted: ColumnType | None, rules: CellRules, notes: list[str]) -> pd.Series:
    """A column that is not plain numbers, as numbers if it is meant to be, or else as tidy text."""
    if column.dtype.kind in "iuf":
        plain = column.to_numpy(float, na_value=np.nan)
        whole = column.dtype.kind != "f" and not column.hasnans
        return pd.Series(plain.astype(np.int64) if whole else plain, column.index, name=column.name)
    if column.dtype.kind == "b" and wanted == "continuous":
        return column.astype(float)
    if wanted != "continuous" and (column.dtype.kind in "bmM" or isinstance(column.dtype, pd.CategoricalDtype)):
        return column
    if _may_be_amounts(column, wanted):
        amounts = as_amounts(column, rules.decimal, rules.missing, notes, surely=wanted == "continuous")
        if amounts is not None:
            return amounts
    text = as_words(column, rules.missing, rules.not_missing)
    return (text if wanted or infer_type(text) == "label" else unify_spellings(text, notes)).infer_objects()


def _may_be_amounts(column: pd.Series, wanted: ColumnType | None) -> bool:
    """Codes such as 01234 keep their zeros. A month such as 01 is a number."""
    if wanted == "continuous":
        return True
    name = str(column.name)
    if wanted in ("label", "perturbed", "condition", "unit") or (wanted is None and names_an_id(name)):
        return False
    text = column.astype("string[pyarrow]").str.strip()
    if wanted == "time":
        return not text.dropna().iloc[:100].str.contains(r"[^-+.,0-9eE]|^0[0-9]{3}").any()
    if (padded := text[text.str.fullmatch(r"0[0-9]+").fillna(False)]).size:
        digits = padded.str.len().max()
        if wanted or names_a_code(name) or digits > 3 or (digits == 3 and text.nunique() <= MOST_NAMED_LEVELS):
            return False
    return wanted is None or not parse_numbers(text, ".", ())[1].any()


def as_numbers(table: pd.DataFrame, rules: CellRules) -> pd.DataFrame:
    """A table that must hold nothing but numbers."""
    if rules.missing:
        table = _mask_codes(table, rules.missing)
    spelled = [j for j, dtype in enumerate(table.dtypes) if not holds_numbers(dtype)]
    if not spelled:
        return table
    columns = {j: column for j, (_, column) in enumerate(table.items())}
    columns |= {j: _convert(columns[j], "continuous", rules, []) for j in spelled}
    return pd.DataFrame({j: column.to_numpy() for j, column in columns.items()}, table.index).set_axis(
        table.columns, axis=1
    )


def make_unique(names: Iterable[str], noun: str) -> tuple[list[str], list[str]]:
    """Name the blanks and number the repeats. Returns the names and a note."""
    given = [name or f"{noun} {position + 1}" for position, name in enumerate(names)]
    taken, seen, unique = set(given), Counter[str](), []
    for name in given:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    if not (repeated := [name for name, times in seen.items() if times > 1]):
        return unique, []
    renamed = [new for old, new in zip(given, unique, strict=True) if old != new]
    return unique, [f"Duplicate names: more than one {noun} is {quoted(repeated, 4)}. Renamed to {quoted(renamed, 4)}."]
