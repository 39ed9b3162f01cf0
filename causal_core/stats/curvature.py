"""Quick looks at whether any effect is curved. If none is, no time is spent on curves."""

import numpy as np

from causal_core.graphs.paths import ancestor_matrix
from causal_core.stats.regression import AdditiveModel
from causal_core.stats.transforms import thinned, unit_length

MOST_ROWS = 20_000
MOST_COLUMNS = 400


def shows_curvature(values: np.ndarray, levels: np.ndarray) -> bool:
    """Whether a bend in one column predicts another column, or what the rest leave of it."""
    effects = unit_length(thinned(values, MOST_ROWS))
    rows, (_, bends) = len(effects), _bends(effects, levels)
    shared = [effects.T @ bends]
    if 4 * len(levels) <= min(rows, 4 * MOST_COLUMNS):
        precision = np.linalg.inv(effects.T @ effects + 1e-12 * np.eye(len(levels)))
        shared.append(unit_length(effects @ precision).T @ bends)
    return _beyond_chance(shared, rows)


def leaves_curvature(lines: AdditiveModel, dag: np.ndarray) -> bool:
    """Whether a bend in a column predicts the residual of one that it does not descend from.

    A line with skewed noise looks curved backwards, and a curve may then fit as well. The line should win.
    """
    parents = [np.flatnonzero(column).tolist() for column in dag.T]
    numbers = np.flatnonzero(lines.levels == 0).tolist()
    residuals = unit_length(np.transpose([lines.residual(j, set(parents[j])) for j in numbers]))
    causes, bends = _bends(unit_length(lines.values), lines.levels)
    dependent = ancestor_matrix(parents) | np.eye(len(dag), dtype=bool)
    return _beyond_chance([residuals.T @ bends * ~dependent[numbers][:, causes]], len(residuals))


def _bends(columns: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which column each bend belongs to, and the bends: an even and an odd one, free of the column's own line."""
    numbers = np.flatnonzero(levels == 0)
    numbers = thinned(numbers, MOST_COLUMNS)
    causes = columns[:, numbers]
    z = causes * np.sqrt(len(causes))
    bell = np.exp(-z * z / 2)
    bends = [unit_length(bend - causes * np.einsum("ij,ij->j", bend, causes)) for bend in (bell, z * bell)]
    return np.tile(numbers, 2), np.hstack(bends)


def _beyond_chance(correlations: list[np.ndarray], rows: int) -> bool:
    largest = max(np.abs(each).max() for each in correlations)
    return bool(-rows * np.log1p(-min(largest**2, 0.999)) > 2 * np.log(2 * correlations[0].size) + 3)
