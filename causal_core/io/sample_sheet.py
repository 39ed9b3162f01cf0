"""Join a second table, such as a sample sheet, to data by name."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import pandas as pd

from causal_core.data.cells import as_levels
from causal_core.data.dataset import Dataset
from causal_core.data.expression import tidy_facts
from causal_core.errors import InputError, counted, quoted
from causal_core.io.expression.geo import is_geo, read_geo, sample_facts_only
from causal_core.io.tables.delimited import Dialect, table_text
from causal_core.io.tables.table import is_binary_table, read_table
from causal_core.io.text import MAX_TEXT_BYTES, Source, Upload, read_bytes, source_name

TableLike: TypeAlias = Source | pd.DataFrame


def join_sample_sheet(data: Dataset, sheet: TableLike) -> Dataset:
    """The sheet's columns become annotations. Its rows are matched to the samples, whatever their order."""
    name, samples = table_name(sheet), data.frame.index.astype(str)
    key_of: Callable[[str], str] = _sample_key if samples.map(_sample_key).is_unique else str
    keys = samples.map(key_of)
    listed, facts = split_keys(sheet, samples, key_of, "sample")
    used = facts.index.isin(keys)
    distinct = used & ~facts.reset_index(allow_duplicates=True).duplicated().to_numpy()
    if len(twice := listed[distinct][facts.index[distinct].duplicated()]):
        raise InputError(f'"{name}" lists {quoted(twice, 5)} more than once, with different facts. Keep one row each.')
    notes = [f'Joined "{name}" to {counted(int(distinct.sum()), "sample")}, adding {quoted(facts.columns)}.']
    if len(absent := samples[~keys.isin(facts.index)]):
        notes.append(f'"{name}" does not list {quoted(absent, 20)}.')
    if not used.all():
        notes.append(f'Of the rows of "{name}", {(~used).sum():,} matched no sample: {quoted(listed[~used], 20)}.')
    facts = facts[distinct].reindex(keys).set_axis(data.frame.index)
    if data.annotations is not None:
        facts = pd.concat([data.annotations.drop(columns=facts.columns, errors="ignore"), facts], axis=1)
    return replace(data, annotations=facts).with_notes(*notes)


def table_name(table: TableLike) -> str:
    return "the given table" if isinstance(table, pd.DataFrame) else source_name(table)


def table_reference(table: TableLike) -> str:
    """What a record of the reading keeps of it: its path, or else its name."""
    return os.fspath(table) if isinstance(table, str | os.PathLike) else table_name(table)


def _load(table: TableLike) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table if isinstance(table.index, pd.RangeIndex) else table.reset_index(allow_duplicates=True)
    upload = Upload(source_name(table), read_bytes(table, MAX_TEXT_BYTES))
    if not is_binary_table(upload) and is_geo(text := table_text(upload)):
        return sample_facts_only(text) if "!series_matrix_table_begin" in text else read_geo(text)[0].frame
    return read_table(upload, Dialect(header=True)).frame


def _sample_key(name: str) -> str:
    """featureCounts names a sample by its BAM file's path, and R turns "-" into "."."""
    return re.sub(r"[\W_]+", ".", re.sub(r".*/(?=[^/]+\.[bs]am$)|\.([bs]am|cel)(\.gz)?$", "", name.casefold()))


def split_keys(
    table: TableLike, names: pd.Index, key_of: Callable[[str], str], noun: str
) -> tuple[pd.Index, pd.DataFrame]:
    """The column that matches most of `names`, and the other columns indexed by its keys."""
    file, cells, wanted = table_name(table), _load(table), names.astype(str).map(key_of)
    if cells.shape[1] < 2:
        raise InputError(f'"{file}" needs a column of {noun} names and at least one more.')
    glimpse = cells.iloc[:: 1 + len(cells) // 20_000]
    hits = [wanted.isin({key_of(cell[:200]) for cell in as_levels(column)}).sum() for _, column in glimpse.items()]
    key = hits.index(max(hits))
    listed = pd.Index(as_levels(cells.iloc[:, key]))
    keys = listed.map(key_of)
    if not wanted.isin(keys).any():
        raise InputError(
            f'No column of "{file}" names these {noun}s, which are called {quoted(names[:3])}. '
            f"Its first column has {quoted(cells.iloc[:3, 0])}. Use the same names in both."
        )
    return listed, tidy_facts(cells.iloc[:, [j for j in range(cells.shape[1]) if j != key]], keys)
