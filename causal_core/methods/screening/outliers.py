"""Wild values, which would make or break an edge on their own."""

import numpy as np

from causal_core.errors import counted, quoted
from causal_core.methods.screening.table import FEWEST_ROWS, Screened
from causal_core.methods.screening.tails import tail_quantiles

FENCE = 2.0
"""A wild value lies this many times q95 - q5 beyond either of them: 8 standard deviations, for a Gaussian."""
SPAN = 3.29
"""q95 - q5 of a standard normal."""
LEAST_LEVERAGE = 16
FEW_ROWS = 0.02
FEWEST_EXPLAINED = 4
BY_CHANCE = 1e-4


def tame_outliers(table: Screened) -> None:
    """Drop the few rows with a wild value. Where many rows have one, pull the values in instead."""
    low, middle, high = tail_quantiles(table.usual())
    levelled, free = table.levelled(), ~table.perturbed()[:, None]
    span = np.where((high > low) & (table.levels == 0), high - low, np.inf)
    wild = (levelled < low - FENCE * span) | (levelled > high + FENCE * span)
    wild = (wild | _wild_together(np.nan_to_num(np.abs(levelled - middle)) * (SPAN / span))) & free
    calm = np.where(wild, np.nan, table.values) if wild.any() else table.values
    for j in np.flatnonzero(wild.sum(0) >= FEWEST_EXPLAINED):
        wild[:, j] &= not _is_explained(np.delete(calm, j, axis=1), wild[:, j])
    if not wild.any():
        return
    rows, columns = wild.any(1), quoted(table.names[wild.any(0)])
    if rows.mean() <= 0.1 and (~rows).sum() >= FEWEST_ROWS:
        table.notes.append(f"Left out {counted(rows.sum(), 'row')} with an outlier far from all others in {columns}.")
        table.keep_rows(~rows)
    else:
        table.notes.append(f"Pulled {counted(wild.sum(), 'outlier')} in {columns} back to the column's usual range.")
        np.copyto(table.values, np.clip(levelled, low, high) + (table.values - levelled), where=wild)


def _wild_together(distance: np.ndarray) -> np.ndarray:
    """The far cells of the few rows in which two lie so far out that they alone shift a correlation."""
    leverage = max(LEAST_LEVERAGE, 0.7 * len(distance) ** 0.5)
    rows = np.partition(distance, -2, axis=1)[:, -2] ** 2 > leverage
    return rows[:, None] & (distance**2 > leverage) & (rows.mean() <= FEW_ROWS or rows.sum() <= 3)


def _is_explained(others: np.ndarray, rows: np.ndarray) -> bool:
    """Whether nearly all of these rows share a rare category, or a narrow range, of some other column."""
    theirs, spare = np.sort(others[rows], axis=0), int(rows.sum()) // 10
    low, high = theirs[spare], theirs[-1 - spare]
    share = np.maximum(((others >= low) & (others <= high)).mean(0), rows.mean())
    chance = share ** (len(theirs) - 2 * spare - 1) * others.shape[1]
    return bool((np.isfinite(high) & (share < 0.5) & (chance < BY_CHANCE)).any())
