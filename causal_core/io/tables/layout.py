"""Find a table's header among the titles, comments and blank rows that people put around it."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from causal_core.data.labels import GENE_HEADER, names_an_id
from causal_core.data.numbers import MISSING_NUMBER, NONE, readings

Row = list[str]
SAMPLED_COLUMNS = 40


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Positions among the first rows of a file."""

    header: int | None
    subheaders: range
    """Rows of words between the header and the numbers, such as units or groups."""
    body: int


def is_blank(row: Row) -> bool:
    return not any(cell.strip() for cell in row)


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith("#") and row[0] not in MISSING_NUMBER


def usual_width(rows: list[Row]) -> int:
    """The commonest number of fields. The longer wins a tie, since titles are short."""
    widths = Counter(len(row) for row in rows if not is_blank(row) and not is_comment(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_layout(rows: list[Row], has_header: bool | None) -> Layout:
    rows = [[cell.strip() for cell in row[:SAMPLED_COLUMNS]] for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    sample = [row for row in rows if any(row) and not is_comment(row)] or rows
    sample = sample[len(sample) // 2 :]
    used = sorted({j for row in sample for j, cell in enumerate(row) if cell})
    numeric = [j for j in used if _count(sample, j, "number") > _count(sample, j, "word")]
    wide = [i for i, count in enumerate(filled) if count and 2 * (count + (not rows[i][0])) > len(used)]
    wide = wide or [i for i, count in enumerate(filled) if count]
    kinds = {i: Counter(_kind(rows[i], j) for j in numeric) for i in wide}
    numbers = [i for i in wide if kinds[i]["number"] >= max(kinds[i]["word"], 1) and not is_comment(rows[i])]
    # A title can hold a number too, so the body starts only where numbers go on.
    body = next((i for i in numbers if i + 1 in numbers), numbers[-1] if numbers else len(rows))
    if headings := [i for i in wide if i < body and kinds[i]["word"] > kinds[i]["number"]]:
        plain = [i for i in headings if not is_comment(rows[i])] or headings[-1:]
        header = max(plain, key=lambda i: (min(filled[i] + _lacks_corner(rows, i, body), len(used)), -i))
    else:
        header = next((i for i in wide if not is_comment(rows[i])), wide[0])
    if has_header is False or (has_header is None and not headings and _is_data(rows[header], sample, numeric)):
        return Layout(header=None, subheaders=range(0), body=header)
    end = header + 1
    while len(numeric) > 1 and end in kinds and end < body and _is_subheader(rows[end], numeric):
        end += 1
    return Layout(header=header, subheaders=range(header + 1, end), body=end)


def _is_subheader(row: Row, numeric: list[int]) -> bool:
    """No number, and some word or unit. A dash stands for "no unit"."""
    cells = [row[j] for j in numeric if j < len(row)]
    return "number" not in map(_cell_kind, cells) and any(cell == "-" or _cell_kind(cell) == "word" for cell in cells)


def _lacks_corner(rows: list[Row], i: int, body: int) -> bool:
    """Row names have a blank above them or, from R, no field at all."""
    from_r = i + 1 == body < len(rows) and len(rows[i]) + 1 == len(rows[body]) and _kind(rows[i], 0) != "gap"
    return not rows[i][0] or from_r


@lru_cache(maxsize=4096)
def _cell_kind(cell: str) -> str:
    return "gap" if cell in MISSING_NUMBER or cell in NONE else "number" if readings(cell) else "word"


def _kind(row: Row, column: int) -> str:
    return _cell_kind(row[column][:60]) if column < len(row) else "gap"


def _count(rows: list[Row], column: int, kind: str) -> int:
    return sum(_kind(row, column) == kind for row in rows)


def _is_data(first: Row, sample: list[Row], numeric: list[int]) -> bool:
    """Whether a first row of numbers is data. Years, gene IDs and 0, 1, 2 are names."""
    cells = [first[j] for j in numeric if j < len(first) and first[j]]
    corner = first[0]
    if not cells or not corner or names_an_id(corner) or GENE_HEADER.fullmatch(corner):
        return False
    if len(set(cells)) < len(cells) or not all(cell.isascii() and cell.isdecimal() for cell in cells):
        return True
    if not all(cell.isdecimal() or not cell for row in sample for cell in (row[j] for j in numeric if j < len(row))):
        return False
    return len(cells) < 3 or [int(cell[:18]) for cell in cells] != list(
        range(int(cells[0][:18]), int(cells[0][:18]) + len(cells))
    )
