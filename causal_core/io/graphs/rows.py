"""Delimited text as numbered rows of cells, without titles, comments or empty rows."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from causal_core.errors import InputError
from causal_core.io.export import unescape_cell

_TRUTH_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)([eE][+-]?\d++)?")
_SAMPLE = 200_000


class Row(NamedTuple):
    line: int
    cells: list[str]


def number(cell: str) -> float | None:
    """The cell as a number, with a decimal comma or as true or false."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else _TRUTH_WORDS.get(cell.lower())


def split_rows(text: str) -> list[Row]:
    text = re.sub(r'\A"?sep=."?[ \t]*(?=[\r\n])', "", text)
    separator = max("\t;,|", key=lambda candidate: _evenness(text[:_SAMPLE], candidate))
    # A title with a comma in it must not make commas the separator of a list that has spaces.
    if _evenness(text[:_SAMPLE], separator) * 2 < max(_evenness(text[:_SAMPLE], " "), 1):
        separator = " "
    try:
        return _split(text, separator)
    except csv.Error:
        raise InputError("It has a quotation mark that is never closed, or a cell far too long to be a name.") from None


def _evenness(text: str, separator: str) -> int:
    """How many rows the separator splits into one and the same number of cells, or into more than that."""
    try:
        widths = Counter(len(row.cells) for row in _split(text, separator) if len(row.cells) > 1)
    except csv.Error:
        return 0
    return widths.total() + max(widths.values(), default=0)


def _split(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    for raw in reader:
        cells = [unescape_cell(cell.strip()) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not _is_comment(cells, rows, separator):
            rows.append(Row(reader.line_num, cells))
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [Row(row.line, row.cells[margin:]) for row in rows] if margin else rows


def _is_comment(cells: list[str], above: list[Row], separator: str) -> bool:
    """A name may start with "#" too, as in "# of cells". Then its row is as wide as the one above."""
    if len(cells) == 1:
        return cells[0].startswith("#")
    fits = separator != " " and bool(above) and len(cells) == len(above[-1].cells)
    return cells[0].partition(" ")[0] == "#" and not fits
