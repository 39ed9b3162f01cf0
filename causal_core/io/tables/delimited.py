"""CSV, TSV and their kin. Arrow parses the body, which is quick and keeps every digit."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from io import StringIO
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from causal_core.data.limits import check_shape
from causal_core.data.numbers import MISSING_NUMBER, Decimal, decimal_mark, is_number, readings
from causal_core.data.orientation import COVARIANCES
from causal_core.errors import InputError, counted, quoted
from causal_core.io.export import unescape_cell
from causal_core.io.separators import SEPARATORS, find_separator, first_lines, row_reader, split_lines, unclosed_quote
from causal_core.io.tables.layout import SAMPLED_COLUMNS, Row, find_layout, is_blank, is_comment, usual_width
from causal_core.io.text import Upload, decoded_lines

_MOST_CODE_COLUMNS = 1_000
"""A table with more columns of whole numbers holds counts, and is not read twice to look for codes."""


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """None leaves the choice to the reader."""

    separator: str | None = None
    decimal: Decimal | None = None
    header: bool | None = None


@dataclass(frozen=True, kw_only=True)
class RawTable:
    """Cells under their headers, before anyone has asked what they mean."""

    frame: pd.DataFrame
    subheaders: list[Row] = field(default_factory=list)
    decimal: Decimal = "."
    notes: tuple[str, ...] = ()
    choices: dict[str, list[str]] = field(default_factory=dict)
    """What else the file offers, such as its sheets, with the one that was read first."""


def table_text(upload: Upload) -> str:
    return decoded_lines(upload)[0]


def read_delimited(text: str, dialect: Dialect) -> RawTable:
    """`text` is as `table_text` gives it."""
    lines = first_lines(text)
    _refuse_triangle(lines)
    separator = dialect.separator or find_separator(lines)
    rows, ends = split_lines(lines, separator)
    if all(map(is_blank, rows)):
        raise InputError("The file is empty. It needs a header with the variables' names, and a row for each sample.")
    layout = find_layout(rows, dialect.header)
    body = rows[layout.body :]
    names = _names(None if layout.header is None else rows[layout.header], body)
    check_shape(text.count("\n"), len(names))
    decimal = dialect.decimal or _find_decimal(body, separator)
    skipped = ends[layout.body - 1] if layout.body else 0
    start = sum(map(len, lines[:skipped]))
    notes = _describe(separator, decimal, rows[: layout.body if layout.header is None else layout.header])
    if layout.header is None:
        notes.append("The file has no header, so its columns are named X1, X2 and so on.")
    cells = _parse_body(text, start, skipped, separator, decimal, names, notes)
    return RawTable(
        frame=_to_frame(cells, names),
        subheaders=[rows[i] for i in layout.subheaders],
        decimal=decimal,
        notes=tuple(notes),
    )


def _refuse_triangle(lines: list[str]) -> None:
    """Tetrad and LISREL write covariances in lines of one number, two, three and so on."""
    rows = [line[:200].replace(",", " ").split() for line in lines[:12]]
    widths = "".join(str(len(row)) if len(row) < 5 and all(map(is_number, row)) else "-" for row in rows if row)
    if "1234" in widths or (widths.endswith("-123") and len(rows) < 12):
        raise InputError(COVARIANCES)


def _find_decimal(rows: list[Row], separator: str) -> Decimal:
    cells = [cell for row in rows for cell in row[:SAMPLED_COLUMNS]]
    if mark := decimal_mark(cells):
        return mark
    decimal: Decimal = "."
    for column in islice(zip(*(row for row in rows if len(row) > 1), strict=False), SAMPLED_COLUMNS):
        unclear = [cell for cell in column if len(set(readings(cell).values())) == 2]
        if not unclear or separator == ",":
            continue
        mark = "," if "," in unclear[0] else "."
        # Beside whole numbers such as 987, "1.234" may well be a thousand and more.
        beside_whole = len(unclear) > 1 and any(re.fullmatch(r"\d\d\d?", cell) for cell in column)
        if beside_whole or (mark == "," and separator != ";"):
            raise InputError(
                f'In "{unclear[0]}", "{mark}" could mark decimals or thousands. Say which is the decimal mark.'
            )
        decimal = mark
    return decimal


def _names(header: Row | None, body: list[Row]) -> list[str]:
    width = usual_width(body)
    if header is None:
        return [f"X{number + 1}" for number in range(width)]
    names = [unescape_cell(cell.strip()) for cell in header]
    names[0] = names[0].removeprefix("# ")
    full = [row for row in body if len(row) == width]
    if len(names) == width - 1 and any(row[-1].strip() for row in full):
        if len({row[0] for row in full}) < 0.5 * len(full) or re.search(r"^-?\d*\.\d+$", full[0][0]):
            raise InputError(
                f"The header has {counted(len(names), 'name')}, but the rows have {width} cells. Name each column."
            )
        return ["", *names]  # R writes no header above the row names.
    return names + [""] * (width - len(names))


def _describe(separator: str, decimal: str, above: list[Row]) -> list[str]:
    notes = []
    if separator not in ",\t" or decimal == ",":
        marks = " and with decimal commas" if decimal == "," else ""
        notes.append(f"Read as separated by {SEPARATORS[separator]}{marks}.")
    if titles := [" ".join(filter(None, row))[:40] for row in above if not is_blank(row)]:
        notes.append(f"Skipped {counted(len(titles), 'line')} above the table: {quoted(titles, 2)}.")
    return notes


def _parse_body(
    text: str, start: int, skipped: int, separator: str, decimal: str, names: list[str], notes: list[str]
) -> pa.Table:
    """Rows of equal width go straight to Arrow. Others are first evened out, row by row."""
    has_quotes = text.find('"', start) >= 0
    irregular = separator == " " or (has_quotes and (text.count('"', start) % 2 or f'{separator} "' in text))
    if not irregular:
        try:
            body = pa.py_buffer(text.encode())[len(text[:start].encode()) :]
            return _arrow(body, separator, decimal, len(names), has_quotes)
        except pa.ArrowInvalid:
            pass
    even = write_rows(_even_rows(text[start:], skipped, separator, len(names), notes))
    if not even:
        raise InputError("The file has a header but no rows. Add a row for each sample.")
    return _arrow(pa.py_buffer(even.encode()), "\t", decimal, len(names), has_quotes=True)


def write_rows(rows: Iterable[Iterable[object]]) -> str:
    text = StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _even_rows(body: str, skipped: int, separator: str, width: int, notes: list[str]) -> Iterator[Row]:
    reader, short, line = row_reader(StringIO(body), separator), [], skipped + 1
    try:
        for row in reader:
            if not is_blank(row[width:]) and not is_comment(row):
                raise InputError(
                    f"Line {line:,} has {len(row):,} cells, but the table has {counted(width, 'column')}. "
                    f"Put quotation marks around cells that hold {SEPARATORS[separator]}, or remove the extra cells."
                )
            if row and "\n" in row[-1] and body.count('"') % 2:
                raise unclosed_quote(line)
            if not is_blank(row) and not (is_comment(row) and len(row) != width):
                short += [line] if 1 < len(row) < width else []
                yield row[:width] + [""] * (width - len(row))
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise unclosed_quote(line) from None
    if short:
        notes.append(f"{counted(len(short), 'line')} had too few cells, first line {short[0]:,}. The rest are missing.")


def _arrow(body: pa.Buffer, separator: str, decimal: str, width: int, has_quotes: bool) -> pa.Table:
    # Arrow's cost grows with blocks times columns, so a wide table gets few blocks.
    block_size = min(max(8_000_000, width * 10_000), 1_000_000_000)
    read = partial(
        pyarrow.csv.read_csv,
        read_options=pyarrow.csv.ReadOptions(column_names=list(map(str, range(width))), block_size=block_size),
        parse_options=pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
    )
    options = pyarrow.csv.ConvertOptions(
        column_types={"0": pa.string()},
        null_values=sorted(MISSING_NUMBER),
        true_values=[],
        false_values=[],
        decimal_point=decimal,
    )
    cells = read(pa.BufferReader(body), convert_options=options)
    whole = [field.name for field in cells.schema if pa.types.is_integer(field.type)]
    if not 0 < len(whole) <= _MOST_CODE_COLUMNS or not _has_padded_number(body, separator):
        return cells
    options = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(whole, pa.string()), include_columns=whole)
    for name, column in zip(whole, read(pa.BufferReader(body), convert_options=options).columns, strict=True):
        if pc.any(pc.match_substring_regex(column, "^ *0[0-9]")).as_py():
            cells = cells.set_column(int(name), name, column)
    return cells


def _has_padded_number(body: pa.Buffer, separator: str) -> bool:
    """Arrow reads the code 01234 as 1234."""
    text = pa.Array.from_buffers(pa.large_binary(), 1, [None, pa.array([0, body.size]).buffers()[1], body])
    return bool(pc.match_substring_regex(text, f'[{separator}][ "]*0[0-9]')[0].as_py())


def _to_frame(cells: pa.Table, names: list[str]) -> pd.DataFrame:
    def plain(kind: pa.DataType) -> pa.DataType:
        numbers = pa.types.is_integer(kind) or pa.types.is_floating(kind)
        return kind if numbers else pa.float64() if pa.types.is_null(kind) else pa.string()

    columns = [
        column if column.type == plain(column.type) else column.cast(plain(column.type)) for column in cells.columns
    ]
    frame = pa.table(columns, cells.column_names).to_pandas(types_mapper={pa.string(): pd.StringDtype("pyarrow")}.get)
    frame.columns = pd.Index(names)
    return frame
