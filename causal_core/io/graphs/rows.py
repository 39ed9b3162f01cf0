"""Delimited text as numbered rows of cells, without titles, comments or empty rows."""

import re
from io import StringIO
from typing import NamedTuple

from causal_core.io.export import unescape_cell
from causal_core.io.separators import find_separator, first_lines, split_lines


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(text: str) -> list[Row]:
    # The rows of SIF differ in length, so spaces need not give an even table.
    separator = find_separator(first_lines(text), otherwise=" ")
    text = re.sub(r'\A"?sep=."?[ \t]*(?=\n)', "", text)
    rows: list[Row] = []
    for raw, line in zip(*split_lines(StringIO(text), separator), strict=True):
        cells = [unescape_cell(cell.strip()) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not _is_comment(cells, rows, separator):
            rows.append(Row(line, cells))
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [Row(row.line, row.cells[margin:]) for row in rows] if margin else rows


def _is_comment(cells: list[str], above: list[Row], separator: str) -> bool:
    """A name may start with "#" too, as in "# of cells". Then its row is as wide as the one above."""
    if len(cells) == 1:
        return cells[0].startswith("#")
    fits = separator != " " and bool(above) and len(cells) == len(above[-1].cells)
    return cells[0].partition(" ")[0] == "#" and not fits
