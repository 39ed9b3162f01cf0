"""What happens to values on their way into a table. Each flaw changes variables × rows in place."""

from collections.abc import Callable

import numpy as np

from causal_core.simulation import columns
from causal_core.stats.transforms import rank_scores, standardised

Generator = np.random.Generator
Flaw = Callable[[np.ndarray, Generator], None]


def is_smooth(values: np.ndarray) -> bool:
    """Whether a variable has no ties, going by its first rows."""
    return len(set(values[:60].tolist())) == len(values[:60])


def on_a_smooth_scale(values: np.ndarray, change: Callable[[np.ndarray], np.ndarray], rng: Generator) -> np.ndarray:
    """Apply `change` to a variable's standard scores. One with ties keeps its values, which change rows."""
    if is_smooth(values):
        return values.mean() + values.std() * change(standardised(values))
    shuffled = rng.permutation(len(values))
    order, score, changed = shuffled[np.argsort(values[shuffled])], np.empty(len(values)), np.empty(len(values))
    score[order] = rank_scores(np.arange(len(values)) + 1, len(values))
    changed[np.argsort(change(score))] = values[order]
    return changed


def add_error(values: np.ndarray, rng: Generator) -> None:
    most = rng.uniform(0.1, 0.7)
    for variable in values:
        error = most * rng.uniform(0.2, 1) * rng.normal(size=len(variable))
        variable[:] = on_a_smooth_scale(variable, error.__add__, rng)


def record_as_everyday(values: np.ndarray, rng: Generator) -> None:
    """Here the effects see the score behind a column, where in `everyday` they see the column."""
    share = rng.uniform(0.3, 1.2)
    for variable in values:
        if is_smooth(variable) and rng.random() < share:
            variable[:] = columns.draw_kind(rng)(standardised(variable), rng)


def skew(values: np.ndarray, rng: Generator) -> None:
    for variable in filter(is_smooth, values):
        variable[:] = columns.amount(standardised(variable), rng)


def coarsen(values: np.ndarray, rng: Generator) -> None:
    levels = rng.choice([2, 3, 3, 3, 4, 5])
    for variable in values:
        if len(np.unique(variable)) > levels:
            variable[:] = columns.cut(variable, levels, rng)


def add_outliers(values: np.ndarray, rng: Generator) -> None:
    """Wild cells or whole wild rows, mostly too mild for screening to be sure of."""
    rate, whole_rows = rng.uniform(0.002, 0.02), rng.random() < 0.4
    wild = np.less(rng.random(values.shape[1]), rate)
    for variable in values:
        wild = wild if whole_rows else np.less(rng.random(len(variable)), rate)
        if len(np.unique(variable)) > 12:
            variable[wild] += variable.std() * rng.normal(0, 5, wild.sum())


def fill_gaps(values: np.ndarray, rng: Generator) -> None:
    """Lose some cells, and fill them as screening does: from the rest of the row, or else from the column."""
    scores = standardised(values.T).T
    precision = np.linalg.inv(scores @ scores.T / scores.shape[1] + 1e-3 * np.eye(len(scores)))
    modelled, most = rng.random() < 0.8, rng.uniform(0.05, 0.4)
    for v in np.flatnonzero(rng.random(len(values)) < rng.uniform(0.2, 1)):
        variable, gaps = values[v], np.flatnonzero(rng.random(values.shape[1]) < most * rng.random())
        if not modelled:
            variable[gaps] = rng.choice(variable, len(gaps))
            continue
        variance, seen = 1 / precision[v, v], np.unique(variable)
        drawn = scores[v, gaps] - variance * precision[v] @ scores[:, gaps] + rng.normal(0, variance**0.5, len(gaps))
        drawn = variable.mean() + variable.std() * drawn
        variable[gaps] = (
            drawn if len(seen) > columns.MOST_LEVELS else seen[np.abs(drawn[:, None] - seen).argmin(axis=1)]
        )


FLAWS: dict[str, Flaw] = {
    "error": add_error,
    "recorded": record_as_everyday,
    "skewed": skew,
    "coarse": coarsen,
    "outliers": add_outliers,
    "gaps": fill_gaps,
}
"""In the order in which they happen."""
