"""Find what separates the cells of delimited text, in tables and graphs alike."""

import csv
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from causal_core.data.numbers import is_number
from causal_core.errors import InputError
from causal_core.io.tables.layout import SAMPLED_COLUMNS, Row, is_blank, usual_width

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_HEAD_LINES = 100
_HEAD_CHARACTERS = 20_000_000


def first_lines(text: str) -> list[str]:
    return [line.group() for line in islice(re.finditer(r".*\n?", text[:_HEAD_CHARACTERS]), _HEAD_LINES)]


def find_separator(lines: list[str], otherwise: str = ",") -> str:
    """The one that gives rows of equal width, and leaves the fewest other separators inside cells."""
    if declared := re.fullmatch(r'"?sep=([\t;,| ])"?\s*', lines[0], re.I):
        return declared[1]
    longest = max(map(len, lines))
    lines = [line for line in lines if not line.startswith("#")][: 100 if longest < 5_000 else 12] or lines

    def fit(separator: str) -> float:
        if longest > 100_000 and max(line.count(separator) for line in lines) < longest / 1000:
            return 0
        rows = [row for row in split_lines(lines, separator)[0] if not is_blank(row)]
        if (width := usual_width(rows)) < 2:
            return 0
        cells = [cell for row in rows[-20:] for cell in row[:SAMPLED_COLUMNS]]
        split = sum(not re.search("[\t;,|]", cell) or is_number(cell) for cell in cells)
        return sum(len(row) == width for row in rows) / len(rows) + split / len(cells)

    fits = {separator: fit(separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > (1.5 if best == " " else 0) else otherwise


def row_reader(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def split_lines(lines: Iterable[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and the number of the line on which each ends."""
    reader, rows, ends = row_reader(lines, separator), [], []
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        raise unclosed_quote(ends[-1] + 1 if ends else 1) from None
    return rows, ends


def unclosed_quote(line: int) -> InputError:
    return InputError(f"Line {line:,} has a cell that never ends, most likely after a stray quotation mark. Remove it.")
