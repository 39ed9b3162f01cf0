"""Give each column a type, and turn its cells into what the type needs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from causal_core.data.labels import names_an_id
from causal_core.data.numbers import MISSING, Decimal, parse_numbers
from causal_core.errors import InputError, counted, quoted

ColumnType = Literal["continuous", "categorical", "label", "perturbed", "condition", "time", "unit"]
"""A label (an ID, a date, free text) describes a row and is never modelled."""
VARIABLE_TYPES = ("continuous", "categorical")
DESIGN_TYPES = ("perturbed", "condition", "time", "unit")
"""These say how the rows came about. Such a column is no variable of the graph."""

MOST_NUMBERED_LEVELS = 5
MOST_NAMED_LEVELS = 50
_AMOUNT = re.compile(r"-?[\d.,]*\d( [^\W\d]{1,6}(/\w{1,4})?| ?°[CF]|[kmµ]?g|[cmk]m|m[lLs])")
_DATE_HEADER = re.compile(r"(.*[ _.-])?date", re.I)
_GENOTYPE = re.compile(r"((\w)\2)+")


class TextAmongNumbersError(InputError):
    """Carries what the app needs to offer both remedies as buttons."""

    column: str
    texts: list[str]


@dataclass(frozen=True, kw_only=True)
class CellRules:
    """What is known about the cells, from the user or from the file as a whole."""

    types: Mapping[str, ColumnType] = field(default_factory=dict)
    missing: Collection[str] = ()
    decimal: Decimal = "."


def type_columns(table: pd.DataFrame, rules: CellRules) -> tuple[pd.DataFrame, dict[str, ColumnType], list[str]]:
    """The table with numbers in its number columns, each column's type, and notes."""
    table, notes = _mask_codes(table, rules.missing), list[str]()
    types: dict[str, ColumnType] = {}
    for name, dtype in table.dtypes.items():
        column, wanted = table[name], rules.types.get(name)
        if not holds_numbers(dtype):
            table[name] = column = _convert(column, wanted, rules, notes)
        types[name] = wanted or infer_type(column)
    return table, types, notes


def holds_numbers(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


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


def _mask_codes(table: pd.DataFrame, missing: Collection[str]) -> pd.DataFrame:
    """A copy without the numbers, such as -999, that the user marked as missing."""
    codes = pd.to_numeric(pd.Series(list(missing), dtype=object), errors="coerce").dropna().tolist()
    return table.mask(table.isin(codes)) if codes else table.copy()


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
    if wanted not in ("label", "perturbed", "condition", "unit") and not (
        wanted is None and names_an_id(str(column.name))
    ):
        values, words = parse_numbers(_without_unit(column, notes), rules.decimal, rules.missing)
        numbers = values[~np.isnan(values)]
        measured = 2 * len(numbers) > words.sum() and len(np.unique(numbers)) > min(
            MOST_NUMBERED_LEVELS, len(numbers) / 3
        )
        if wanted == "continuous" or not words.any() or (measured and wanted is None):
            _check_no_words(column, words)
            return pd.Series(_whole_if_written_so(values, column), column.index, name=column.name)
        if len(numbers) > words.sum() and wanted is None:
            notes.append(f'"{column.name}" mixes numbers with {quoted(column[words].unique(), 3)}: read as categories.')
    text = as_text(column)
    text = text.mask(text.isin({*MISSING, *rules.missing}))
    return (text if wanted or infer_type(text) == "label" else _unify_spellings(text, notes)).infer_objects()


def _without_unit(column: pd.Series, notes: list[str]) -> pd.Series:
    """Read "66.1 kg" as 66.1, if many amounts all have that one unit. A few, such as "24 h", are categories."""
    first = as_text(column.iloc[:100]).unique()
    units = [found[1] for cell in first if (found := _AMOUNT.fullmatch(cell))]
    if len(units) <= MOST_NUMBERED_LEVELS or len(set(units)) > 1:
        return column
    notes.append(f'Read "{column.name}" as numbers in {units[0].strip()}.')
    return as_text(column).str.removesuffix(units[0])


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


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed strings, with "" for a missing cell."""
    return column.astype("string[pyarrow]").str.strip().fillna("").astype(object)


def as_levels(column: pd.Series) -> pd.Series:
    """The same, with 3.0 written as "3"."""
    text = as_text(column)
    return text.str.removesuffix(".0").astype(object) if column.dtype.kind == "f" else text


def _whole_if_written_so(values: np.ndarray, column: pd.Series) -> np.ndarray:
    whole = (np.abs(values) < 2**53).all() and (values % 1 == 0).all()
    return values.astype(np.int64) if whole and not as_text(column[:100]).str.contains(r"[.,]0$").any() else values


def _check_no_words(column: pd.Series, words: np.ndarray) -> None:
    if not words.any():
        return
    texts = as_text(column[words]).unique().tolist()
    error = TextAmongNumbersError(
        f'Column "{column.name}" has text in {words.sum():,} of {counted(len(column), "row")}, first in row '
        f'{words.argmax() + 1:,} ("{texts[0][:40]}"). Mark {quoted((text[:40] for text in texts), 3)} as missing, '
        "or treat the column as categories."
    )
    error.column, error.texts = str(column.name), texts
    raise error


def _unify_spellings(text: pd.Series, notes: list[str]) -> pd.Series:
    """Make "Yes" and "yes" one category, spelled the commoner way. The genotypes "AA" and "Aa" stay apart."""
    usual: dict[str, str] = {}
    spellings = text.value_counts().index
    same = {
        word: usual.setdefault(unicodedata.normalize("NFKC", word).casefold().rstrip("."), word) for word in spellings
    }
    changed = {old: new for old, new in same.items() if old != new and not _GENOTYPE.fullmatch(old.casefold())}
    if not changed or len(usual) < 2:
        return text
    notes.append(f'In "{text.name}", read {quoted(changed, 3)} as {quoted(changed.values(), 3)}.')
    return text.replace(changed)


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
