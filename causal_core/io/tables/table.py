"""Any file that holds one table."""

from dataclasses import replace

from causal_core.io.tables.delimited import Dialect, RawTable, read_delimited, table_text
from causal_core.io.tables.excel import is_workbook, read_excel
from causal_core.io.tables.margins import trim
from causal_core.io.tables.parquet import read_parquet
from causal_core.io.tables.statistical import read_statistical, statistical_format
from causal_core.io.text import Upload


def is_binary_table(upload: Upload) -> bool:
    return upload.content.startswith(b"PAR1\x15") or is_workbook(upload) or bool(statistical_format(upload))


def read_table(upload: Upload, dialect: Dialect, sheet: str | int | None = None) -> RawTable:
    """The format is told from the content, since file endings often mislead."""
    if is_workbook(upload):
        table, sheets, chosen = read_excel(upload, sheet, dialect)
        return replace(trim(table), choices={"sheet": [chosen, *(name for name in sheets if name != chosen)]})
    if statistical_format(upload):
        return read_statistical(upload)
    if is_binary_table(upload):
        return read_parquet(upload)
    return trim(read_delimited(table_text(upload), dialect))
