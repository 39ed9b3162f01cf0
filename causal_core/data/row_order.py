"""Whether rows that name no time follow their neighbours all the same.

Taking a sorted table for a series is the worse mistake, so whatever a sort would explain counts for nothing.
"""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from causal_core.stats.bases import spline_basis
from causal_core.stats.regression import residual
from causal_core.stats.serial import autocorrelation, centred_within, polynomials, stepwise_gains
from causal_core.stats.transforms import normal_scores, standardised

ROW = "row"
"""The annotation that holds the rows' order, where that is the time."""
FOLLOWING = (
    "Each row follows from those before it, so the rows were taken as a series in time. "
    f'If they are separate samples, give "{ROW}" the type label.'
)

FEWEST_ROWS, FEWEST_IN_A_UNIT = 40, 10
MOST_ROWS, MOST_COLUMNS = 5000, 60
SOME, STRONG = 0.25, 0.8
"""Autocorrelations. Tables that are sorted by several columns reach 0.7, and random walks 0.95."""
WIDENING = 1.12
"""How much more rows a few steps apart differ than neighbours do. It is 1.19 at an autocorrelation of 0.3."""
MOST_TERMS = 24


def follows_neighbours(numbers: pd.DataFrame, others: pd.DataFrame, units: np.ndarray | None) -> bool:
    """`numbers` are the continuous variables, and `others` every further column that the rows may be sorted by."""
    if len(numbers) < FEWEST_ROWS or numbers.shape[1] < 2:
        return False
    codes = np.zeros(len(numbers), np.int64) if units is None else units
    if np.median(np.bincount(codes)) < FEWEST_IN_A_UNIT:
        return False
    rows = np.argsort(codes, kind="stable")[:MOST_ROWS]
    tried = numbers[sorted(numbers)[:MOST_COLUMNS]].iloc[rows].astype(float).replace([np.inf, -np.inf], np.nan)
    values, codes = tried.ffill().bfill().dropna(axis=1).to_numpy(), codes[rows]
    values = values[:, (np.diff(values, axis=0) != 0).mean(0) > 0.5]
    least = max(SOME, 3 / np.sqrt(len(values)))
    if units is None and (period := _period(values)):
        # A table that lists its groups in turn has a column that says so.
        cells = pd.concat([numbers.iloc[rows], others.iloc[rows]], axis=1).astype(str).to_numpy()
        repeat = (cells[period:] == cells[:-period]).mean(0) - (cells[1:] == cells[:-1]).mean(0)
        return bool(repeat.max() < 0.5)
    if (autocorrelation(centred_within(values, codes)) > least / 2).sum() < 2:
        return False
    scores = centred_within(normal_scores(values), codes)
    if keys := _sort_keys(pd.concat([numbers.iloc[rows], others.iloc[rows]], axis=1), codes):
        left = residual(scores, np.hstack(keys))
        left = left[:, left.std(0) > 0.02]
        strong = autocorrelation(left) > STRONG
        return bool(strong.sum() >= max(2, 0.5 * len(strong)) and _widens(left[:, strong]))
    alike = autocorrelation(scores)
    following = alike > (least if (alike > least).mean() >= 0.5 else STRONG)
    if following.sum() < 2:
        return False
    scores, values = scores[:, following], centred_within(values[:, following], codes)
    return _widens(scores) or _wanders(values[:, alike[following] > STRONG]) or _drifts(scores, codes)


def _period(values: np.ndarray) -> int | None:
    """The season, such as a week, at which most columns clearly repeat themselves better than after one row."""
    if values.shape[1] < 2:
        return None
    ranks = np.argsort(np.argsort(values, axis=0), axis=0).astype(float)
    gaps = [np.square(ranks[lag:] - ranks[:-lag]).mean(0) for lag in range(1, min(MOST_TERMS, len(ranks) // 8) + 1)]
    repeats = ((gaps < 0.6 * gaps[0]) & (np.array(gaps) < ranks.var(0))).sum(1)
    return int(repeats.argmax()) + 1 if repeats.max() >= max(2, values.shape[1] / 2) else None


def _sort_keys(table: pd.DataFrame, units: np.ndarray) -> list[np.ndarray]:
    """For each column that rises, falls or comes in blocks, the terms through which it can explain the others."""
    same_unit, keys = np.diff(units) == 0, []
    for _, column in sorted(table.items(), key=lambda item: item[0]):
        is_number = column.dtype.kind in "iuf"
        codes = pd.factorize(column, sort=is_number)[0]
        steps = np.diff(codes)[same_unit & (codes[1:] >= 0) & (codes[:-1] >= 0)]
        if len(steps) < FEWEST_IN_A_UNIT or not steps.any():
            continue
        changes, by_chance = (steps != 0).mean(), 1 - np.square(np.bincount(codes + 1) / len(codes)).sum()
        if changes < by_chance / 2 and by_chance > 0.1 and not (is_number and codes.max() > 4 * MOST_TERMS):
            keys.append(1.0 * (codes[:, None] == np.argsort(-np.bincount(codes + 1)[1:])[: 4 * MOST_TERMS]))
        elif is_number and _is_sorted(steps) and not _counts_rows(column):
            keys.append(spline_basis(normal_scores(1.0 * codes), 8))
    return keys[:MOST_TERMS]


def _is_sorted(steps: np.ndarray) -> bool:
    """It goes one way, or starts afresh now and then, as the second key of a sort does. A drifting series dips."""
    back, on = sorted((steps[steps > 0], -steps[steps < 0]), key=len)
    return bool(not len(back) or (len(back) < 0.1 * len(on) and np.median(back) > 5 * np.median(on)))


def _counts_rows(column: pd.Series) -> bool:
    return bool((column.diff().abs() == 1).mean() > 0.9)


def _widens(scores: np.ndarray) -> bool:
    """In a series, rows differ more the further apart they are. In blocks, or along a sort, near rows are all alike."""
    near, *further = (np.median(np.abs(scores[lag:] - scores[:-lag]), axis=0) for lag in (1, 3, 4))
    return bool(np.median(np.mean(further, axis=0) / near) > max(WIDENING, 1 + 2 / np.sqrt(len(scores))))


def _wanders(values: np.ndarray) -> bool:
    """Noisy readings of slow walks part only over many rows. So do blocks, but there all columns jump at once."""
    if values.shape[1] < 3:
        return False
    jumps = np.square(standardised(np.diff(values, axis=0))).sum(1)
    near, far = (np.median(np.abs(values[lag:] - values[:-lag]), axis=0) for lag in (1, 10))
    return bool(np.median(far / near) > WIDENING**2 and jumps.max() < chdtri(values.shape[1], 0.01 / len(jumps)))


def _drifts(scores: np.ndarray, units: np.ndarray) -> bool:
    """Whether a smooth trend explains the likeness of neighbours, and does so better than a few groups would."""
    position = np.arange(len(units)) - np.searchsorted(units, units)
    terms = min(MOST_TERMS, (position.max() + 1) // 4)
    curves = np.linalg.qr(centred_within(polynomials(position, terms), units))[0]
    scores = standardised(scores)
    left = scores - curves @ (curves.T @ scores)
    if np.median(autocorrelation(left)) > SOME / 2:
        return False
    scores = scores / left.std(0).clip(1e-6)
    price = 3 * scores.shape[1] * np.arange(1, terms + 1)
    smooth = np.square(curves.T @ scores).sum(1).cumsum() - price
    return bool(smooth.max() > (stepwise_gains(scores, terms).cumsum() - price).max())
