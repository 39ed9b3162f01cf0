"""Rows that stand more than once, as after a careless join. Each would count as fresh evidence."""

import numpy as np
import pandas as pd

from causal_core.errors import counted
from causal_core.methods.screening.table import FEWEST_ROWS, Screened

MOST_COLUMNS = 60
RARE = 0.1


def leave_out_repeats(table: Screened) -> None:
    """Rows that agree by chance, as in a table of a few categories, are kept.

    Chance makes many near misses for each repeat: rows that differ in just one column. Copying makes none.
    """
    columns = table.values.T[:: 1 + table.values.shape[1] // MOST_COLUMNS]
    if not pd.Series(columns[0]).duplicated().any():
        return
    codes = np.array([pd.factorize(column, use_na_sentinel=False)[0] for column in columns], np.uint64)
    terms = codes * np.random.default_rng(0).integers(1 << 63, size=(len(codes), 1), dtype=np.uint64)
    rows = terms.sum(0)
    if not (repeats := _agreeing_pairs(rows)):
        return
    pairs = len(rows) * (len(rows) - 1) / 2
    agreement = np.array([_agreeing_pairs(column) for column in codes]) / pairs
    if pairs * agreement.prod() > RARE * repeats:
        return
    near_misses = np.array([1 - repeats / _agreeing_pairs(rows - term) for term in terms])
    if (near_misses > RARE * (1 - agreement)).any():
        return
    again = pd.DataFrame(table.values).duplicated().to_numpy()
    if again.any() and (~again).sum() >= FEWEST_ROWS:
        table.notes.append(f"Left out {counted(again.sum(), 'repeated row')}, far more than chance would repeat.")
        table.keep_rows(~again)


def _agreeing_pairs(keys: np.ndarray) -> int:
    counts = np.unique(keys, return_counts=True)[1]
    return int(counts @ (counts - 1) // 2)
