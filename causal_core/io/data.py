"""`read_data`: any data file as a Dataset. Reading never changes a value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import permutations
from os.path import isdir, isfile
from pathlib import Path
from typing import IO

import pandas as pd

from causal_core.data.columns import CellRules
from causal_core.data.dataset import ColumnType, Dataset, from_expression, from_table, with_design
from causal_core.data.expression import split_table, tidy_facts
from causal_core.data.numbers import Decimal
from causal_core.errors import InputError, counted, quoted
from causal_core.io.archive import Members, archive_members, folder_members
from causal_core.io.expression.gct import is_gct, read_gct
from causal_core.io.expression.geo import is_geo, read_geo
from causal_core.io.expression.soft import is_soft, read_soft
from causal_core.io.expression.tenx import find_matrices, read_tenx
from causal_core.io.sample_sheet import TableLike, join_sample_sheet, table_reference
from causal_core.io.separators import SEPARATORS
from causal_core.io.tables.delimited import Dialect, RawTable, read_delimited
from causal_core.io.tables.margins import trim
from causal_core.io.tables.table import is_binary_table, read_table
from causal_core.io.text import (
    Source,
    Upload,
    decoded_lines,
    open_source,
    read_bytes,
    source_name,
    source_size,
    source_suffix,
)

_HDF5 = b"\x89HDF"
_FOREIGN = {
    **dict.fromkeys((".pkl", ".pickle", ".npy", ".npz", ".pt"), "Python"),
    **dict.fromkeys((".sas7bdat", ".mat", ".json", ".loom"), "the program that wrote it"),
}


@dataclass(frozen=True, kw_only=True)
class _Wishes:
    """The user's overrides."""

    genes_in_rows: bool | None
    sheet: str | int | None
    layer: str | None
    encoding: str | None
    dialect: Dialect
    rules: CellRules


def read_data(
    source: Source,
    *,
    genes_in_rows: bool | None = None,
    sheet: str | int | None = None,
    layer: str | None = None,
    types: Mapping[str, ColumnType] | None = None,
    missing: Sequence[str] | None = None,
    separator: str | None = None,
    decimal: Decimal | None = None,
    header: bool | None = None,
    not_missing: Sequence[str] | None = None,
    encoding: str | None = None,
    sample_sheet: TableLike | None = None,
) -> Dataset:
    """Read a table or an expression matrix.

    The format is told from the content. Each decision is in the data set's `notes`, and each keyword overrides one.

    Args:
        source: The path of a file, which may be gzipped, or of a folder or zip that holds
            10x Genomics' three files, or counts and their sample sheet.
        genes_in_rows: True if each row is a gene and each column a sample, False for the other way round.
        sheet: The sheet of a workbook, by name or by position from 0.
        layer: The matrix of an h5ad file ("X", "raw" or a layer's name), or of another file that holds several.
        types: A type for some columns or sample annotations. "continuous" and "categorical" are variables, and a
            "label" is left out. "perturbed", "condition", "time" and "unit" say how the rows came about.
        missing: Further texts or codes that mark a missing cell, such as "n.d." or -999.
        not_missing: Texts or codes that are values although they look like gaps, such as "NA" or 99.
        encoding: The encoding of a text file that is not Unicode, such as "cp1251".
        separator: What stands between cells: a comma, semicolon, tab, bar or space.
        decimal: The decimal mark, "." or ",".
        header: Whether the first row names the columns.
        sample_sheet: A file or DataFrame with a row for each sample, whose columns become the annotations.

    Raises:
        InputError: The file cannot be read, or could mean two things. The message says what to do.
    """
    name = source_name(source)
    if separator is not None and separator not in SEPARATORS:
        raise InputError(f"The separator must be one of these: {', '.join(SEPARATORS.values())}.")
    if decimal not in (None, ".", ","):
        raise InputError('The decimal mark must be "." or ",".')
    missing, not_missing = _texts(missing), _texts(not_missing)
    reading: dict[str, object] = {"genes_in_rows": genes_in_rows, "sheet": sheet, "layer": layer, "encoding": encoding}
    reading |= {"types": dict(types or {}) or None, "missing": missing or None, "not_missing": not_missing or None}
    reading |= {"separator": separator, "decimal": decimal, "header": header}
    wishes = _Wishes(
        genes_in_rows=genes_in_rows,
        sheet=sheet,
        layer=layer,
        encoding=encoding,
        dialect=Dialect(separator=separator, decimal=decimal, header=header),
        rules=CellRules(types=types or {}, missing=missing, not_missing=not_missing),
    )
    data = _read(source, wishes)
    for option, value in (("sheet", sheet), ("layer", layer)):
        if value is not None and option not in data.origin.get("choices", {}):
            raise InputError(f'"{name}" has no {option}s to choose from. Leave that option out.')
    if sample_sheet is not None:
        data = join_sample_sheet(data, sample_sheet)
        reading["sample_sheet"] = table_reference(sample_sheet)
    data = with_design(data, types or {})
    given = {option: value for option, value in reading.items() if value is not None}
    return replace(data, name=name, origin={"file": name, "reading": given, **data.origin})


def _texts(given: Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else [str(text) for text in given or ()]


def _read(source: Source, wishes: _Wishes, nested: bool = False) -> Dataset:
    name, suffix = source_name(source), source_suffix(source)
    if suffix in _FOREIGN:
        raise InputError(f'"{name}" is not in a format that can be read. Save it from {_FOREIGN[suffix]} as CSV.')
    if not isinstance(source, Upload) and (data := _read_in_place(Path(source), wishes)):
        return data
    upload = Upload(name, read_bytes(source))
    if upload.content.startswith(_HDF5):
        return _read_hdf5(BytesIO(upload.content), name, wishes)
    if is_binary_table(upload):
        return _from_table(read_table(upload, wishes.dialect, wishes.sheet), wishes)
    if not nested and (upload.content.startswith(b"PK\x03\x04") or upload.content[257:262] == b"ustar"):
        return _read_members(archive_members(upload), name, wishes)
    if upload.content.startswith((b"\xfd7zXZ", b"BZh91AY")):
        raise InputError(f'"{name}" is packed with xz or bzip2. Unpack it, or save it with gzip, as saveRDS() does.')
    text, notes = decoded_lines(upload, wishes.encoding)
    del upload
    return _read_text(text, wishes).with_notes(*notes)


def _read_in_place(path: Path, wishes: _Wishes) -> Dataset | None:
    """What only a path allows: a folder, the files beside a matrix, and an h5ad file too large to hold as bytes."""
    if isdir(path):  # noqa: PTH112  Path.is_dir raises on a name that is too long.
        return _read_members(folder_members(path), source_name(path), wishes)
    if not isfile(path):  # noqa: PTH113
        return None
    if source_suffix(path) == ".mtx":
        return from_expression(read_tenx(folder_members(path.parent), path.name))
    with open_source(path) as stream:
        return _read_hdf5(stream, path.name, wishes) if stream.read(4) == _HDF5 else None


def _read_members(members: Members, name: str, wishes: _Wishes) -> Dataset:
    if not (matrices := find_matrices(members)):
        if len(members) == 1:
            return _read(next(iter(members.values()))(), wishes, nested=True)
        if len(members) == 2 and (data := _read_with_sheet([member() for member in members.values()], wishes)):
            return data
        raise InputError(
            f'"{name}" holds {quoted(members, 4) or "nothing"}. Open one table, counts together with a sample sheet '
            "that names the same samples, or 10x's matrix, features and barcodes together."
        )
    chosen = wishes.layer or matrices[0]
    if chosen not in matrices:
        raise InputError(f'"{name}" has no matrix "{chosen}". Choose from {quoted(matrices)}.')
    data = from_expression(read_tenx(members, chosen))
    notes = [f'Read "{chosen}", one of {len(matrices)} matrices.'] if len(matrices) > 1 else []
    return replace(data.with_notes(*notes), origin={"choices": {"layer": list(dict.fromkeys([chosen, *matrices]))}})


def _read_with_sheet(files: list[Source], wishes: _Wishes) -> Dataset | None:
    """Counts and their sample sheet, in either order. The sheet is the one that names the other's samples."""
    refusals = []
    for counts, sheet in permutations(sorted(files, key=source_size, reverse=True)):
        try:
            data = _read(counts, wishes, nested=True)
            if data.is_expression:
                return join_sample_sheet(data, sheet)
        except InputError as error:
            refusals.append(error)
    if refusals:
        raise refusals[0]
    return None


def _read_hdf5(stream: IO[bytes], name: str, wishes: _Wishes) -> Dataset:
    from causal_core.io.expression.h5ad import read_hdf5

    expression, layers = read_hdf5(stream, name, wishes.layer)
    return replace(from_expression(expression), origin={"choices": {"layer": layers}} if layers else {})


def _read_text(text: str, wishes: _Wishes) -> Dataset:
    if text.startswith("%%MatrixMarket"):
        raise InputError(
            "A 10x matrix has no names. Open it together with its features and barcodes, or zip the three."
        )
    if is_soft(text):
        expression, platforms = read_soft(text, wishes.layer, wishes.rules)
        return replace(from_expression(expression), origin={"choices": {"layer": platforms}} if platforms else {})
    if is_geo(text):
        table, samples = read_geo(text)
        return _from_table(table, wishes, samples)
    if is_gct(text):
        table, samples, gene_facts = read_gct(text)
        rules = replace(wishes.rules, types={**wishes.rules.types, **dict.fromkeys(gene_facts, "label")})
        return _from_table(table, replace(wishes, rules=rules), samples)
    return _from_table(trim(read_delimited(text, wishes.dialect)), wishes)


def _from_table(table: RawTable, wishes: _Wishes, samples: pd.DataFrame | None = None) -> Dataset:
    """Facts about `samples` come with the formats that keep genes in rows."""
    in_rows = True if wishes.genes_in_rows is None and samples is not None else wishes.genes_in_rows
    rules = replace(wishes.rules, decimal=table.decimal)
    if samples is not None and not in_rows:
        data = from_expression(split_table(table.frame, False, rules), "in columns")
    else:
        data = from_table(table.frame, rules, in_rows)
    notes = list(table.notes)
    if data.origin.get("genes_in_rows") and (samples is not None or table.subheaders):
        data = replace(data, annotations=_sample_facts(table, samples, data.frame.index))
    elif table.subheaders:
        first = quoted(filter(None, table.subheaders[0]), 3)
        notes.append(f"Skipped {counted(len(table.subheaders), 'row')} of words below the header: {first}.")
    origin = {"genes_in_rows": False, **data.origin} | ({"choices": table.choices} if table.choices else {})
    return replace(data.with_notes(*notes), origin=origin)


def _sample_facts(table: RawTable, samples: pd.DataFrame | None, names: pd.Index) -> pd.DataFrame | None:
    """Rows of words below the header, such as "batch", describe the samples above them."""
    if samples is None:
        rows = pd.DataFrame(
            {row[0] or f"row {i + 2}": row for i, row in enumerate(table.subheaders)}, table.frame.columns
        )
        samples = rows[~rows.index.duplicated()].reindex(names)
    return tidy_facts(samples, names) if samples.shape[1] and len(samples) == len(names) else None
