"""Numbers and missing cells as people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Decimal = Literal[".", ","]

_EXCEL_ERRORS = ("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!")
MISSING = frozenset({"", "NA", "N/A", "na", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *_EXCEL_ERRORS})
MISSING_NUMBER = MISSING | {"-", "--", "–", "—", "?", ".", "missing", "Na", "N/a", "NAN", "n.a.", "N.A."}
"""Among words, these could be categories. Among numbers they are gaps."""
NONE = frozenset({"none", "None", "NONE"})
"""A gap to Python, but an answer in a survey."""

_PLAIN = r"^-?(0|[1-9]\d*)$|^-?(0|[1-9]\d*)\.(\d{1,2}|\d{4,})([eE][+-]?\d+)?$"
_NO_NUMBER = r"[:/_]|\d-\d|[A-Za-z]{9}"
"""A quick way to pass over dates, IDs and free text."""
_CURRENCY = (
    r"[A-Z]{0,3}\$|[¢-¥֏؋৳฿\u20a0-\u20c0円元]|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK"
    r"|HUF|RUB|TRY|KRW|SGD|HKD|IDR|NGN|KES|AED|Rs\.?|Rp|Fr\.|kr\.?|zł|Kč|Ft"
)
_SIGN = re.compile(rf"^(\(?-?)({_CURRENCY}) ?| ?({_CURRENCY}|%)$")
_ACCOUNTING = re.compile(r"^\((\d[\d.,]*)\)$|^(\d[\d.,]*\d)-$")
_SPELLED = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}})"
        rf"([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?"
        r"|[+-]?[Ii]nf(inity)?",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number. "1,234" has two."""
    text = _SIGN.sub(r"\1", unicodedata.normalize("NFKC", cell).strip().replace("−", "-"))
    text = _ACCOUNTING.sub(r"-\1\2", text)
    return {
        mark: float(re.sub(rf"[^\w+{mark}-]", "", text).replace(",", "."))
        for mark, spelled in _SPELLED.items()
        if spelled.fullmatch(text)
    }


def unit_sign(cell: str) -> str:
    """The currency or percent sign that a number is written with, or ""."""
    found = _SIGN.search(unicodedata.normalize("NFKC", cell).strip().replace("−", "-"))
    return (found[2] or found[3]) if found else ""


def is_number(cell: str) -> bool:
    return bool(readings(cell))


def decimal_mark(cells: Iterable[str]) -> Decimal | None:
    """The mark of most numbers that can be read only one way."""
    return _usual_mark(map(readings, cells))


def _usual_mark(cells: Iterable[dict[str, float]]) -> Decimal | None:
    marks = [mark for found in cells if len(found) == 1 for mark in found]
    if not marks:
        return None
    return "," if marks.count(",") > marks.count(".") else "."


def parse_numbers(cells: pd.Series, decimal: Decimal, missing: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
    """Cells as numbers with NaN elsewhere, and a mask of those that are neither a number nor a gap."""
    text = pc.utf8_trim_whitespace(pa.array(cells.astype("string[pyarrow]"))).fill_null("")
    plain = pc.match_substring_regex(text, _PLAIN)
    values = pc.if_else(plain, text, None).cast(pa.float64()).to_numpy(zero_copy_only=False).copy()
    rest = np.flatnonzero(np.isnan(values))
    codes, spellings = pd.factorize(np.array(text.take(rest), object))
    hopeless = pc.match_substring_regex(pa.array(spellings, pa.string()), _NO_NUMBER).to_pylist()
    found = [
        {} if no or spelling in missing else readings(spelling)
        for spelling, no in zip(spellings, hopeless, strict=True)
    ]
    decimal = _usual_mark(found) or decimal
    values[rest] = np.array([ways.get(decimal, next(iter(ways.values()), np.nan)) for ways in found], float)[codes]
    gaps = np.array(
        [spelling in MISSING_NUMBER or spelling in NONE or spelling in missing for spelling in spellings], bool
    )
    words = np.isnan(values)
    words[rest[gaps[codes]]] = False
    return values, words
