"""Turn a column of text into numbers or into tidy categories, with a note for each guess."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from causal_core.data.numbers import MISSING, NONE, Decimal, parse_numbers, unit_sign
from causal_core.errors import InputError, counted, quoted

MOST_NUMBERED_LEVELS = 5
_AMOUNT = re.compile(r"-?[\d.,]*\d( [^\W\d]{1,6}(/\w{1,4})?| ?°[CF]|[kmµ]?g|lbs?|[cmk]m|m[lLs])")
_LIMIT = r"^(?:[<>]=?|[≤≥]) ?(?=[-.\d])"
_GENOTYPE = re.compile(r"((\w)\2)+")
_PLACE = re.compile(r"region|continent|country|market|territory|geo|iso", re.I)
_WORLD_REGIONS = frozenset({"EU", "EMEA", "APAC", "APJ", "LATAM", "MENA", "ANZ"})


class TextAmongNumbersError(InputError):
    """Carries what the app needs to offer the remedies as buttons."""

    column: str
    texts: list[str]
    limits: bool
    """Whether the texts are all limits of detection, which the type "continuous" reads as numbers."""


def holds_numbers(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed strings, with "" for a missing cell."""
    return column.astype("string[pyarrow]").str.strip().fillna("").astype(object)


def as_levels(column: pd.Series) -> pd.Series:
    """The same, with 3.0 written as "3"."""
    text = as_text(column)
    return text.str.removesuffix(".0").astype(object) if column.dtype.kind == "f" else text


def as_amounts(
    column: pd.Series, decimal: Decimal, missing: Collection[str], notes: list[str], *, surely: bool
) -> pd.Series | None:
    """The column as numbers, or None if it holds categories. With `surely`, it must hold numbers."""
    text = as_text(column)
    text = _without_unit(text.mask(text.isin(missing), "") if missing else text, notes)
    values, words = parse_numbers(text, decimal, ())
    if surely and words.any() and (limited := words & text.str.contains(_LIMIT).to_numpy()).any():
        notes.append(
            f'In "{column.name}", read {counted(limited.sum(), "cell")} such as "{text[limited].iloc[0]}" at the limit.'
        )
        text = text.str.replace(_LIMIT, "", regex=True)
        values, words = parse_numbers(text, decimal, ())
    numbers, nones = values[~np.isnan(values)], text.isin(NONE).to_numpy()
    levels = len(np.unique(numbers))
    varied = levels > min(MOST_NUMBERED_LEVELS, len(numbers) / 3)
    # A few words may fill most cells, as "<0.01" does.
    measured = varied and (
        2 * len(numbers) > words.sum() or levels > max(MOST_NUMBERED_LEVELS, 2 * text[words].nunique())
    )
    if not (surely or measured) and (words | nones).any():
        if len(numbers) > (words | nones).sum():
            notes.append(
                f'"{column.name}" mixes numbers with {quoted(text[words | nones].unique(), 3)}: read as categories.'
            )
        return None
    _check_no_words(text, words)
    if nones.any():
        counts = len(numbers) > 0 and numbers.min() == 1 and (numbers % 1 == 0).all()
        values[nones] = 0 if counts else np.nan
        notes.append(f'In "{column.name}", read "{text[nones].iloc[0]}" as {"0" if counts else "missing"}.')
    return pd.Series(_whole_if_written_so(_in_one_unit(values, text, notes), text), column.index, name=column.name)


def _without_unit(text: pd.Series, notes: list[str]) -> pd.Series:
    """Read "66.1 kg" as 66.1, if many amounts all have that one unit. A few, such as "24 h", are categories."""
    first = text.iloc[:100].unique()
    units = pd.Series([found[1] for cell in first if (found := _AMOUNT.fullmatch(cell))]).value_counts()
    if units.sum() <= MOST_NUMBERED_LEVELS or len(units) > 3:
        return text
    if len(units) == 1:
        notes.append(f'Read "{text.name}" as numbers in {units.index[0].strip()}.')
        return text.str.removesuffix(units.index[0])
    if units.sum() > 20:
        raise _mixed_units(text, [unit.strip() for unit in units.index])
    return text


def _in_one_unit(values: np.ndarray, text: pd.Series, notes: list[str]) -> np.ndarray:
    """0.461 beside 39.5% is a fraction, and 46.1 beside it a percentage that lacks its sign."""
    known = ~np.isnan(values)
    signed = known & text.astype("string[pyarrow]").str.contains(r"[^-+.,0-9eE]").to_numpy(bool)
    signs = np.full(len(text), "", object)
    signs[signed] = text[signed].map(unit_sign)
    if len(used := sorted(set(signs[signed]) - {""})) > 1:
        raise _mixed_units(text, used)
    bare = known & (signs == "") & (values != 0)
    if used != ["%"] or not bare.any():
        return values
    if np.abs(values[signs == "%"]).mean() < 10 * np.abs(values[bare]).mean():
        notes.append(f'"{text.name}" has numbers with and without "%". Read them all as percentages.')
        return values
    notes.append(f'"{text.name}" mixes fractions with percentages. Read them all as fractions, so 50% is 0.5.')
    return np.where(signs == "%", np.round(values / 100, 14), values)


def _mixed_units(text: pd.Series, units: list[str]) -> InputError:
    return InputError(
        f'Column "{text.name}" mixes the units or currencies {quoted(units, 4)}. Convert its cells to one of them, '
        'or give it the type "label" to leave it out.'
    )


def _whole_if_written_so(values: np.ndarray, text: pd.Series) -> np.ndarray:
    whole = (np.abs(values) < 2**53).all() and (values % 1 == 0).all()
    return values.astype(np.int64) if whole and not text.iloc[:100].str.contains(r"[.,]0$").any() else values


def _check_no_words(text: pd.Series, words: np.ndarray) -> None:
    if not words.any():
        return
    texts = text[words].unique().tolist()
    limits = all(re.search(_LIMIT, cell) for cell in texts)
    advice = ' These are limits of detection: give the column the type "continuous" to read them at the limit.'
    error = TextAmongNumbersError(
        f'Column "{text.name}" has text in {words.sum():,} of {counted(len(text), "row")}, first in row '
        f'{words.argmax() + 1:,} ("{texts[0][:40]}"). Mark {quoted((cell[:40] for cell in texts), 3)} as missing, '
        f"or treat the column as categories.{advice if limits else ''}"
    )
    error.column, error.texts, error.limits = str(text.name), texts, limits
    raise error


def as_words(column: pd.Series, missing: Collection[str] = (), not_missing: Collection[str] = ()) -> pd.Series:
    """Trimmed text, with NaN for gaps."""
    text = as_text(column)
    kept = {*not_missing, *(["NA"] if _na_is_a_place(text) else [])}
    return text.mask(text.isin({*MISSING - kept, *missing}))


def _na_is_a_place(text: pd.Series) -> bool:
    """Among codes for regions or countries, NA is North America or Namibia."""
    others = set(text.unique()) - MISSING
    if not others or not all(cell.isupper() and cell.isalpha() and 2 <= len(cell) <= 5 for cell in others):
        return False
    return bool(_PLACE.search(str(text.name)) or others & _WORLD_REGIONS)


def unify_spellings(text: pd.Series, notes: list[str]) -> pd.Series:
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
