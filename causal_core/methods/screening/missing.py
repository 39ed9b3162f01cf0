"""Missing cells: drop a few rows where that changes nothing, and otherwise fill the cells in."""

import numpy as np

from causal_core.errors import InputError, counted, quoted
from causal_core.methods.screening.table import FEWEST_ROWS, Screened
from causal_core.stats.transforms import normal_scores

MOST_MODELLED_COLUMNS = 1000
WORK = 2e10
FEW_ROWS_LOST = 0.1
TELLING = 3.5
"""The z-score from which the rows with gaps differ from the rest."""


def leave_out_gaps(table: Screened) -> None:
    missing = np.isnan(table.values)
    if not missing.any():
        return
    if (empty := missing.all(1)).any():
        table.notes.append(f"Left out {counted(empty.sum(), 'empty row')}.")
        table.keep_rows(~empty)
    if len(table.values) < FEWEST_ROWS:
        raise InputError(
            f"Only {counted(len(table.values), 'row')} hold values, and finding a graph takes at least {FEWEST_ROWS}."
        )
    table.leave_out(np.isnan(table.values).mean(0) > 0.5, "more than half of the cells are missing")
    missing = np.isnan(table.values)
    gaps = missing.any(1)
    if gaps.any() and (~gaps).sum() >= max(len(gaps) / 2, FEWEST_ROWS) and _is_safe_to_drop(table.values, missing):
        table.notes.append(
            f"Left out {gaps.sum():,} of {len(gaps):,} rows for missing cells in {quoted(table.names[missing.any(0)])}."
        )
        table.keep_rows(~gaps)


def _is_safe_to_drop(values: np.ndarray, missing: np.ndarray) -> bool:
    """Dropping rows that differ from the rest would hold a common effect fixed, which joins its causes.

    Nor should one column's gaps cost all the others many rows.
    """
    gaps = missing.sum(1) > 0
    if missing.mean(0).max() > max(FEW_ROWS_LOST, gaps.mean() / 2):
        return False
    if gaps.mean() < 0.01:
        return True
    seen, scores = ~missing, np.nan_to_num(normal_scores(values))
    share = np.average(np.broadcast_to(gaps[:, None], seen.shape), axis=0, weights=seen)
    contrast = (gaps[:, None] - share) * seen
    for trait in (scores, scores**2):
        trait = (trait - np.average(trait, axis=0, weights=seen)) * seen
        chance = np.sqrt(np.square(trait).sum(0) * share * (1 - share))
        if (np.abs((contrast * trait).sum(0)) > TELLING * chance + 1e-9).any():
            return False
    return True


def fill_gaps(table: Screened, rng: np.random.Generator) -> float:
    """Fill every missing cell, and return the factor by which the filled table overstates its evidence."""
    missing = np.isnan(table.values)
    if not missing.any():
        return 1.0
    if np.maximum(table.levels, 1).sum() <= min(MOST_MODELLED_COLUMNS, len(missing) / 2):
        _draw_given_the_row(table, missing, rng)
        how = "draws that fit the rest of each row"
    else:
        for j in np.flatnonzero(missing.any(0)):
            table.values[missing[:, j], j] = rng.choice(table.values[~missing[:, j], j], missing[:, j].sum())
        how = "values drawn from the same column"
    table.notes.append(
        f"Filled {counted(missing.sum(), 'missing cell')} ({missing.mean():.1%}) in "
        f"{quoted(table.names[missing.any(0)])} with {how}, because {missing.any(1).sum():,} of {len(missing):,} rows "
        "have a gap. Edges at those columns are less sure."
    )
    # A test of one edge involves about three columns, and a draw adds as much noise as the gap took away.
    lost = 1 - (1 - missing.mean()) ** 3
    return float(1 / (1 - lost) + lost)


def _draw_given_the_row(table: Screened, missing: np.ndarray, rng: np.random.Generator) -> None:
    """Stochastic EM for a joint Gaussian, in which a category is its indicators.

    Filling in means would blur each mediator, and so join its causes to its effects.
    """
    owner = np.repeat(np.arange(len(table.levels)), np.maximum(table.levels, 1))
    level = np.arange(len(owner)) - np.searchsorted(owner, owner)
    wide = np.where(table.levels[owner] > 0, table.values[:, owner] == level, table.values[:, owner])
    gaps = missing[:, owner]
    centre, spread = wide.mean(0, where=~gaps), wide.std(0, where=~gaps)
    wide = np.where(gaps, 0, (wide - centre) / spread)
    # A category's indicators add up to one, so their covariance is singular.
    batches, ridge = _batches(gaps), np.where(table.levels[owner] > 0, 1e-3, 1e-8)
    work = wide.size * len(owner) + 30 * (gaps.sum(1) ** 3.0).sum() + 1000 * gaps.sum()
    for _ in range(int(np.clip(WORK / work, 4, 40))):
        expected = _redraw(wide, batches, ridge, rng)
    for j in np.flatnonzero(missing.any(0)):
        rows, own = missing[:, j], owner == j
        if table.levels[j]:
            chances = np.maximum(expected[rows][:, own] * spread[own] + centre[own], 1e-9).cumsum(1)
            table.values[rows, j] = (chances < rng.random((rows.sum(), 1)) * chances[:, -1:]).sum(1)
        else:
            drawn, seen = wide[rows, own.argmax()] * spread[own] + centre[own], np.unique(table.values[~rows, j])
            if len(seen) < (~rows).sum() / 2:  # Counts stay whole, and a floor stays a floor.
                drawn = seen[np.searchsorted((seen[1:] + seen[:-1]) / 2, drawn)]
            table.values[rows, j] = drawn


def _batches(gaps: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows with equally many gaps, and the columns of those gaps, in pieces of bounded memory."""
    counts, batches = gaps.sum(1), []
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for rows in np.array_split(alike, 1 + len(alike) * count**2 // 4_000_000):
            batches.append((rows[:, None], np.nonzero(gaps[rows])[1].reshape(len(rows), count)))
    return batches


def _redraw(
    wide: np.ndarray, batches: list[tuple[np.ndarray, np.ndarray]], ridge: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw each row's gaps anew, in place, and return the table of their expected values."""
    centred = wide - wide.mean(0)
    root = np.linalg.inv(np.linalg.cholesky(centred.T @ centred / len(wide) + np.diag(ridge)))
    precision = root.T @ root  # Unlike a plain inverse, this is positive definite in spite of rounding.
    pull, expected = centred @ precision, wide.copy()
    for rows, columns in batches:
        block = precision[columns[:, :, None], columns[:, None, :]]
        shake = np.linalg.cholesky(block) @ rng.normal(size=(*columns.shape, 1))
        steps = np.linalg.solve(block, np.concatenate([-pull[rows, columns][..., None], shake], axis=2))
        expected[rows, columns] += steps[..., 0]
        wide[rows, columns] += steps.sum(2)
    return expected
