"""AnnData's h5ad, and Cell Ranger's h5. Only the chosen matrix is read, a piece at a time."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, TypeAlias

import h5py
import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from causal_core.data.expression import Expression
from causal_core.data.limits import MAX_CELLS, MAX_COLUMNS, check_shape
from causal_core.data.matrix import sparse_frame
from causal_core.errors import InputError, quoted
from causal_core.io.expression.tenx import name_features

Stored: TypeAlias = h5py.Dataset | h5py.Group
_PIECE = 8_000_000


def read_hdf5(stream: IO[bytes], name: str, layer: str | None) -> tuple[Expression, list[str]]:
    """The expression, and the file's matrices with the one that was read first."""
    try:
        with h5py.File(stream, "r") as file:
            _refuse_links(file)
            # Cell Ranger 3 has one group "matrix", and version 2 a group for each genome.
            if groups := [
                name
                for name, item in file.items()
                if isinstance(item, h5py.Group) and "barcodes" in item and "indptr" in item
            ]:
                return _read_cell_ranger(file, groups, layer)
            return _read_anndata(file, layer)
    except InputError:
        raise
    except Exception as error:  # h5py and anndata raise all kinds of errors on a damaged file.
        raise InputError(f'"{name}" is damaged, or is no h5ad file. Write it again with anndata.') from error


def _refuse_links(file: h5py.File) -> None:
    """HDF5 can point into other files, and an upload must not read this machine's."""

    def leaves(name: str, link: object) -> bool | None:
        item = file[name] if isinstance(link, h5py.HardLink) else None
        outside = isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)
        return True if outside or isinstance(link, h5py.ExternalLink) else None

    if file.visititems_links(leaves):
        raise InputError("This file points into other files. Write it again as one h5ad file.")


def _read_anndata(file: h5py.File, layer: str | None) -> tuple[Expression, list[str]]:
    places = {"X": "X", "raw": "raw/X" if "raw" in file else "raw.X"}
    places |= {name: f"layers/{name}" for name in file.get("layers", ()) if name not in places}
    matrices = {name: file[place] for name, place in places.items() if place in file and len(_shape(file[place])) == 2}
    kinds = {name: _kind(matrix) for name, matrix in matrices.items()}
    chosen = _choose(kinds) if layer is None else layer
    if chosen not in matrices:
        raise InputError(f'The file has no matrix "{chosen}". Choose from {quoted(matrices)}.')
    rows, columns = _shape(matrices[chosen])
    check_shape(rows, columns, stored=0)
    samples = _facts(file, "obs")
    genes = _facts(file, places["raw"][:-1] + "var" if chosen == "raw" else "var")
    others = ", ".join(f'"{name}" holds {kind}' for name, kind in kinds.items() if name != chosen)
    note = f'Read the matrix "{chosen}", which holds {kinds[chosen]}.' + (
        f" Of the others, {others}." if others else ""
    )
    values = _values(matrices[chosen], samples.index, genes.index)
    return Expression(values=values, samples=samples, genes=genes, notes=(note,)), list(dict.fromkeys([chosen, *kinds]))


def _kind(matrix: Stored) -> str:
    if isinstance(matrix, h5py.Group):
        values = matrix["data"][:100_000]
    else:
        values = matrix[: max(1, 100_000 // max(matrix.shape[1], 1)), :MAX_COLUMNS]
    if (values < 0).any():
        return "scaled or centred values"
    return "counts" if (values == np.round(values)).all() else "unscaled values"


def _choose(kinds: dict[str, str]) -> str:
    """Counts, else unscaled values. Other layers, such as "unspliced", come last whatever they hold."""
    main = [name for name in kinds if name in ("X", "raw") or "count" in name.lower()]
    wishes = ((main, "counts"), (main, "unscaled values"), (kinds, "counts"), (kinds, "unscaled values"))
    return next((name for names, kind in wishes for name in names if kinds[name] == kind), next(iter(kinds)))


def _facts(file: h5py.File, place: str) -> pd.DataFrame:
    from anndata.io import read_elem

    element = file[place]
    parts = [element] if isinstance(element, h5py.Dataset) else []
    if not parts:
        element.visititems(lambda _, item: parts.append(item) if isinstance(item, h5py.Dataset) else None)
    check_shape(max(part.size for part in parts), len(parts))
    with warnings.catch_warnings(action="ignore"):
        facts = read_elem(element)
    if isinstance(facts, pd.DataFrame):
        return facts
    # Before anndata 0.7, these were record arrays that began with the names.
    return pd.DataFrame(facts).set_index(facts.dtype.names[0])


def _shape(matrix: Stored) -> tuple[int, ...]:
    if isinstance(matrix, h5py.Dataset):
        return tuple(matrix.shape or ())
    return tuple(map(int, matrix.attrs.get("shape", matrix.attrs.get("h5sparse_shape", ()))))


def _values(matrix: Stored, rows: pd.Index, columns: pd.Index) -> pd.DataFrame:
    shape = _shape(matrix)
    if shape != (len(rows), len(columns)):
        raise ValueError(shape)
    if isinstance(matrix, h5py.Dataset):
        if matrix.size <= MAX_CELLS:
            return pd.DataFrame(matrix[()], rows, columns)
        return sparse_frame(_by_column(matrix, shape), rows, columns)
    check_shape(shape[0], shape[1], stored=max(matrix[part].size for part in ("data", "indices", "indptr")))
    if "csr" in str(matrix.attrs.get("encoding-type", matrix.attrs.get("h5sparse_format"))):
        return sparse_frame(_by_column(matrix, shape), rows, columns)
    parts = matrix["data"][()], matrix["indices"].astype(np.int32)[()], matrix["indptr"].astype(np.int32)[()]
    by_column = csc_array(parts, shape=shape)
    by_column.check_format()
    return sparse_frame(by_column, rows, columns)


def _row_pieces(matrix: Stored, shape: tuple[int, ...]) -> Iterator[csr_array]:
    ends = matrix["indptr"][()] if isinstance(matrix, h5py.Group) else np.arange(shape[0] + 1) * shape[1]
    step = max(1, _PIECE * shape[0] // max(int(ends[-1]), 1))
    for start in range(0, shape[0], step):
        if isinstance(matrix, h5py.Dataset):
            yield csr_array(matrix[start : start + step])
            continue
        bounds = ends[start : start + step + 1]
        values, columns = (matrix[part][bounds[0] : bounds[-1]] for part in ("data", "indices"))
        piece = csr_array((values, columns, (bounds - bounds[0]).astype(np.int32)), shape=(len(bounds) - 1, shape[1]))
        piece.check_format()
        yield piece


def _by_column(matrix: Stored, shape: tuple[int, ...]) -> csc_array:
    """Turn rows into columns in two passes, counting and then filling, so that the matrix is never held twice."""
    counts = np.zeros(shape[1], np.int64)
    for piece in _row_pieces(matrix, shape):
        counts += np.bincount(piece.indices, minlength=shape[1])
        check_shape(shape[0], shape[1], stored=int(counts.sum()))
    starts = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
    values = np.empty(starts[-1], (matrix["data"] if isinstance(matrix, h5py.Group) else matrix).dtype)
    rows, free, first_row = np.empty(starts[-1], np.int32), starts[:-1].copy(), 0
    for piece in map(csc_array, _row_pieces(matrix, shape)):
        lengths = np.diff(piece.indptr)
        places = np.repeat(free - piece.indptr[:-1], lengths) + np.arange(piece.nnz)
        values[places], rows[places] = piece.data, piece.indices + first_row
        free, first_row = free + lengths, first_row + piece.shape[0]
    return csc_array((values, rows, starts), shape=shape)


def _read_cell_ranger(file: h5py.File, groups: list[str], layer: str | None) -> tuple[Expression, list[str]]:
    """Its columns are cells, so read as rows they are the matrix that we want."""
    if (chosen := layer or groups[0]) not in groups:
        raise InputError(f'The file has no matrix "{chosen}". Choose from {quoted(groups)}.')
    matrix = file[chosen]
    genes, cells = map(int, matrix["shape"][:2])
    places = (
        ("features/id", "features/name", "features/feature_type") if "features" in matrix else ("genes", "gene_names")
    )
    check_shape(max(cells, matrix["indptr"].size), genes, stored=matrix["data"].size)
    features = pd.DataFrame({j: matrix[place].asstr()[:genes] for j, place in enumerate(places)})
    expression = name_features(_by_column(matrix, (cells, genes)), list(matrix["barcodes"].asstr()[:cells]), features)
    if len(groups) == 1:
        return expression, []
    note = f'Read the genome "{chosen}", of {quoted(groups)}.'
    return replace(expression, notes=(*expression.notes, note)), list(dict.fromkeys([chosen, *groups]))
