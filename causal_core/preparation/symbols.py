"""Name probes and Ensembl IDs by their gene symbols."""

import re

import numpy as np
import pandas as pd

from causal_core.data.cells import as_text
from causal_core.data.labels import look_like_symbols
from causal_core.data.numbers import MISSING
from causal_core.errors import InputError, counted, quoted

_SYMBOL_HEADER = re.compile(
    r"(.*[ _.-])?(gene[ _.-]?)?symbols?|(.*[ _.-])?(gene|feature)[ _.-]?(names?|assignment)|gene", re.I
)


def find_symbol_column(table: pd.DataFrame) -> str | None:
    """The column that holds gene symbols, by its header or else by its look."""
    filled = {
        name: [cell for cell in first_symbols(table[name].iloc[:: 1 + len(table) // 2000]) if cell] for name in table
    }
    short = [name for name, cells in filled.items() if cells and np.mean([" " in cell for cell in cells]) < 0.2]
    named = sorted(filter(_SYMBOL_HEADER.fullmatch, short), key=lambda name: "symbol" not in name.lower())
    return next(iter(named or [name for name in short if look_like_symbols(filled[name])]), None)


def first_symbols(cells: pd.Series) -> list[str]:
    """One symbol per cell, or "". Affymetrix writes "DDR1 /// MIR4640", or "NM_001954 // DDR1 // ..."."""
    fields = (cell.partition("///")[0].split(" // ") for cell in as_text(cells))
    symbols = (parts[min(1, len(parts) - 1)].strip() for parts in fields)
    return ["" if symbol in MISSING or symbol in ("---", "-666") else symbol for symbol in symbols]


def default_symbol_column(genes: pd.DataFrame) -> str | None:
    return None if look_like_symbols(genes.index) else find_symbol_column(genes)


def rename(genes: pd.DataFrame, column: str | None) -> tuple[pd.Index, list[str]]:
    """Each gene's symbol, or its ID if it has none."""
    if column is None:
        return genes.index, []
    symbols = np.array(first_symbols(genes[column]), object)
    if not (known := symbols != "").any():
        raise InputError(f'The column "{column}" holds no gene symbols. Choose another.')
    step = f'Named {counted(int(known.sum()), "probe")} by the gene symbols in "{column}".'
    if not known.all():
        step += f" Without a symbol, {(~known).sum():,} keep their IDs: {quoted(genes.index[~known], 5)}."
    return pd.Index(np.where(known, symbols, genes.index)), [step]
