"""Tables as files: CSV that a spreadsheet cannot run, Parquet, and writes that never leave half a file."""

import json
import os
import re
import secrets
from io import BytesIO
from pathlib import Path

import pandas as pd

from causal_core.data.matrix import is_sparse, sparse_entries, sparse_frame_from_entries
from causal_core.errors import InputError

# A bare sign or a signed number is no formula. Apostrophes count, so that escaping can be undone exactly.
_FORMULA = re.compile(r"'*(?![+-](\d+\.?\d*([eE][+-]?\d+)?)?\Z)[=+\-@\t\r]")
_SPARSE_KEY = "sparse_layout"


def escape_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    """Undo `escape_cell`. Every reader of names from CSV calls this."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_text(table: pd.DataFrame, separator: str = ",") -> str:
    """The table without its index. Numbers keep every digit."""
    safe = table.rename(columns=lambda name: escape_cell(str(name)))
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            cells = safe.iloc[:, position].astype(object)
            safe.isetitem(position, cells.map(lambda cell: escape_cell(cell) if isinstance(cell, str) else cell))
    return safe.to_csv(index=False, sep=separator, lineterminator="\n")


def csv_bytes(table: pd.DataFrame, separator: str = ",") -> bytes:
    """UTF-8, marked as such where Excel would otherwise garble it."""
    text = csv_text(table, separator)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def parquet_bytes(table: pd.DataFrame) -> bytes:
    """The table with its index. Parquet has no sparse type, so a sparse table is stored as its entries."""
    if is_sparse(table):
        layout = {"rows": table.index.tolist(), "columns": table.columns.tolist()}
        table = sparse_entries(table)
        table.attrs[_SPARSE_KEY] = json.dumps(layout)
    content: bytes = table.to_parquet()
    return content


def table_from_parquet(content: bytes) -> pd.DataFrame:
    """Undo `parquet_bytes`."""
    table = pd.read_parquet(BytesIO(content))
    if _SPARSE_KEY in table.attrs:
        return sparse_frame_from_entries(table, **json.loads(table.attrs[_SPARSE_KEY]))
    return table


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Afterwards the file holds all of `content`, or whatever it held before."""
    target = Path(path).expanduser()
    try:
        if target.is_char_device() or target.is_fifo():
            target.write_bytes(content)
        else:
            _replace(target.resolve(), content)
    except OSError as error:
        raise InputError(f'"{path}" cannot be written: {error.strerror}. Choose another place.') from None


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
