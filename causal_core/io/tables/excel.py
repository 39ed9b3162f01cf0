"""Excel workbooks. A sheet is read as the text that it would be saved as, so both give one result."""

import re
from collections.abc import Iterable
from dataclasses import replace
from io import BytesIO
from itertools import pairwise
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from causal_core.data.limits import check_shape
from causal_core.errors import InputError, counted, quoted
from causal_core.io.archive import open_zip
from causal_core.io.tables.delimited import Dialect, RawTable, read_delimited, write_rows
from causal_core.io.text import Upload

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def is_workbook(upload: Upload) -> bool:
    if not upload.content.startswith(b"PK\x03\x04"):
        return upload.content.startswith(_OLD_EXCEL)
    with open_zip(upload) as archive:
        return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def read_excel(upload: Upload, sheet: str | int | None, dialect: Dialect) -> tuple[RawTable, list[str], str]:
    """The table, the names of the sheets, and the one that was read."""
    _check_dimensions(upload)
    merges = upload.content.startswith(_OLD_EXCEL) or b"xl/workbook" in upload.content  # OpenDocument's are not known.
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(upload.content))
        sheets = [about for about in workbook.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        names = [about.name for about in sheets]
        visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
        candidates = (visible or names) if sheet is None else [_find(sheet, names)]
        chosen = _first_table(workbook.get_sheet_by_name(name, load_merged_cells=merges) for name in candidates)
        rows = chosen.to_python()
        merged = _fill_merged_cells(rows, chosen)
        text = write_rows(map(_spell, row) for row in rows)
    except CalamineError:
        raise InputError(f'"{upload.name}" is damaged or locked by a password. Save it again from Excel.') from None
    table = read_delimited(text, replace(dialect, separator="\t"))
    note = [f'Read the sheet "{chosen.name}", of {quoted(names)}.'] if len(names) > 1 else []
    note += [f"Gave the value of {counted(merged, 'merged cell')} to each row that it spans."] if merged else []
    return replace(table, notes=(*note, *table.notes)), names, chosen.name


def _fill_merged_cells(rows: list[list[Any]], sheet: CalamineSheet) -> int:
    """Fill them downwards, and count them. One that only runs across is a title."""
    top, left = sheet.start or (0, 0)
    tall = [
        (start, end) for start, end in sheet.merged_cell_ranges or () if end[0] > start[0] >= top and start[1] >= left
    ]
    for (first, column), (last, _) in tall:
        for above, row in pairwise(rows[first - top : last - top + 1]):
            row[column - left : column - left + 1] = above[column - left : column - left + 1]
    return len(tall)


def _first_table(sheets: Iterable[CalamineSheet]) -> CalamineSheet:
    """The first sheet that is no mere cover page beside the largest."""
    filled = [(sheet.height * sheet.width, sheet) for sheet in sheets]
    if not filled:
        raise InputError("The workbook has no sheet with cells. Put the table on a sheet.")
    largest = max(cells for cells, _ in filled)
    return next(sheet for cells, sheet in filled if 5 * cells >= largest and (sheet.width > 1 or cells == largest))


def _find(sheet: str | int, names: list[str]) -> str:
    """A sheet by its name or, as in pandas, by its position from 0."""
    by_key = {str(i): name for i, name in enumerate(names)} | {name.casefold(): name for name in names}
    if (found := by_key.get(str(sheet).casefold())) is None:
        raise InputError(f'The workbook has no sheet "{sheet}". Choose from {quoted(names)}.')
    return names[sheet] if isinstance(sheet, int) and 0 <= sheet < len(names) else found


def _spell(cell: object) -> object:
    """A number is never written like 1.234, which as text could also be a thousand and more."""
    if not isinstance(cell, float):
        return cell
    if cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    text = repr(cell)
    return f"{text}0" if text[-4:-3] == "." else text


def _check_dimensions(upload: Upload) -> None:
    """One stray cell in a far corner would make the reader fill all the space up to it."""
    if upload.content.startswith(_OLD_EXCEL):
        return
    with open_zip(upload) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner:
                check_shape(int(corner[2]), sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1])))
