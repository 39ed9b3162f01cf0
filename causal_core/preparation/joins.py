"""Join a sample sheet or a table of gene symbols to expression data, by name."""

import re
from dataclasses import replace

import pandas as pd

from causal_core.data.dataset import Dataset, with_design
from causal_core.errors import InputError, counted
from causal_core.io.sample_sheet import TableLike, join_sample_sheet, split_keys, table_name
from causal_core.preparation.symbols import find_symbol_column


def add_sample_sheet(data: Dataset, sheet: TableLike) -> Dataset:
    """The sheet's columns become annotations, and those that plainly say how the rows came about get their type."""
    settled = [*data.frame.columns, *(() if data.annotations is None else data.annotations.columns)]
    return with_design(join_sample_sheet(data, sheet), {}, settled)


def add_symbols(data: Dataset, table: TableLike) -> Dataset:
    """The table's symbols become a column of `data.genes` that bears the table's name."""
    name, ids = table_name(table), data.frame.columns
    _, facts = split_keys(table, ids, _gene_key, "gene")
    column = facts.columns[0] if facts.shape[1] == 1 else find_symbol_column(facts)
    if column is None:
        raise InputError(f'No column of "{name}" holds gene symbols. Give the right one the header "symbol".')
    symbols = facts[column][~facts.index.duplicated()].reindex(ids.map(_gene_key))
    genes = pd.DataFrame(index=ids) if data.genes is None else data.genes
    note = f'"{name}" has symbols, in "{column}", for {symbols.count():,} of {counted(len(ids), "ID")}.'
    return replace(data, genes=genes.assign(**{name: symbols.to_numpy()})).with_notes(note)


def _gene_key(name: str) -> str:
    """Ensembl and RefSeq IDs may carry a version."""
    return re.sub(r"^((?:ens[a-z]+|[nx][mr]_)\d+)\.\d+$", r"\1", name.casefold())
