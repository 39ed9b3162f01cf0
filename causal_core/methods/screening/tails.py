"""Skewed measurements."""

import numpy as np

from causal_core.errors import quoted
from causal_core.methods.screening.table import FEWEST_ROWS, Screened
from causal_core.stats.transforms import normal_scores

STRONG_SKEW, SOME_SKEW = 0.35, 0.12
"""Of (q95 + q5 - 2 median) / (q95 - q5). Gumbel noise has 0.28, and exponential noise 0.57."""
CLEAR_ADVANTAGE = 0.055
"""Ranks bend effects that were additive, so they must make the scatter clearly more even."""
TRIAL_ROWS, TRIAL_COLUMNS = 2000, 60


def tail_quantiles(values: np.ndarray) -> np.ndarray:
    """Each column's 5%, 50% and 95% points. Sorting puts NaN last, and is far quicker than nanquantile."""
    ordered, last = np.sort(values, axis=0), (~np.isnan(values)).sum(0) - 1
    tail = np.maximum(np.round(0.05 * last).astype(int), np.minimum(2, last // 4))
    low, below, above, high = np.take_along_axis(ordered, np.array([tail, last // 2, (last + 1) // 2, last - tail]), 0)
    return np.array([low, (below + above) / 2, high])


def unskew(table: Screened) -> None:
    """Use normal scores for the skewed columns, unless effects add up better in the units given."""
    usual = table.usual()
    low, middle, high = tail_quantiles(usual)
    skew = np.abs(high + low - 2 * middle) / np.where((high > low) & (table.levels == 0), high - low, np.inf)
    chance = 3 / np.sqrt(len(usual))
    strong, skewed = skew > max(STRONG_SKEW, chance), skew > max(SOME_SKEW, chance / 2)
    if not strong.any():
        return
    numbers = np.flatnonzero(table.levels == 0)
    tried = numbers[np.argsort(-skew[numbers].round(9), kind="stable")][: 5 * TRIAL_COLUMNS]
    if _adds_up_better_as_ranks(usual[:: 1 + len(usual) // TRIAL_ROWS, tried], strong[tried], skewed[tried]):
        for j in np.flatnonzero(skewed):
            column, scores = table.values[:, j], normal_scores(table.values[:, j])
            table.ranked[table.names[j]] = np.unique(scores[~np.isnan(column)]), np.unique(column[~np.isnan(column)])
            table.values[:, j] = scores
        table.notes.append(
            f"Replaced the skewed values of {quoted(table.ranked)} by their ranks on a normal scale, so that a few "
            "large values cannot decide an edge. Ranks bend every curve, so no curve directs an edge at these columns."
        )


def _adds_up_better_as_ranks(values: np.ndarray, strong: np.ndarray, skewed: np.ndarray) -> bool:
    """Regress each strongly skewed column and its closest partner on one another, on both scales.

    Additive noise, skewed or not, leaves a residual that is free of the predictor in one of the two directions.
    """
    scores = normal_scores(values)
    filled = np.nan_to_num(scores)
    closeness = np.abs(filled.T @ filled) / len(filled)
    np.fill_diagonal(closeness, 0)
    advantages = []
    for j in np.flatnonzero(strong)[:TRIAL_COLUMNS]:
        pair = [j, closeness[j].argmax()]
        rows = ~np.isnan(values[:, pair]).any(1)
        if closeness[j].max() > 4 / np.sqrt(len(values)) and rows.sum() >= 3 * FEWEST_ROWS:
            raw = values[rows][:, pair]
            scales = raw.T, np.where(skewed[pair], scores[rows][:, pair], raw).T
            before, after = (min(_uneven_scatter(x, y), _uneven_scatter(y, x)) for x, y in scales)
            advantages.append(before - after)
    if len(advantages) < min(strong.sum(), TRIAL_COLUMNS) / 4:
        # With hardly an effect to bend, ranks are safer: two long tails can meet in one row by chance.
        return bool(strong.mean() >= 0.5)
    return sum(advantages) > CLEAR_ADVANTAGE * (len(advantages) + 1)


def _uneven_scatter(x: np.ndarray, y: np.ndarray) -> float:
    """How much the log of y's scatter about local lines varies from one range of x to the next."""
    order = np.argsort(x, kind="stable")
    scatter = []
    for rows in np.array_split(order, int(np.clip(len(x) // 40, 3, 10))):
        across, up = x[rows] - x[rows].mean(), y[rows] - y[rows].mean()
        residual = up - across * (across @ up) / max(across @ across, np.finfo(float).tiny)
        scatter.append(np.abs(residual - np.median(residual)).mean())
    return float(np.log(np.array(scatter) + 0.05 * np.mean(scatter) + np.finfo(float).tiny).var())
