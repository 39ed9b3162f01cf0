"""A quick look at whether any effect is curved."""

import numpy as np

from causal_core.methods.order.scores import standardised

MOST_COLUMNS = 400
MOST_ROWS = 20_000


def shows_curvature(values: np.ndarray, levels: np.ndarray) -> bool:
    """Whether a bend in one column predicts another column, or what the rest leave of it, beyond chance.

    Jointly Gaussian data show none, and then no time is spent on curves.
    """
    numbers = np.flatnonzero(levels == 0)
    if not len(numbers):
        return False
    values = values[:: 1 + (len(values) - 1) // MOST_ROWS]
    rows = len(values)
    effects = standardised(values)
    causes = effects[:, numbers[:: 1 + (len(numbers) - 1) // MOST_COLUMNS]]
    z = causes * np.sqrt(rows)
    bell = np.exp(-z * z / 2)
    bends = np.hstack([standardised(bend - causes * np.einsum("ij,ij->j", bend, causes)) for bend in (bell, z * bell)])
    largest = np.abs(effects.T @ bends).max()
    if 4 * len(levels) <= min(rows, 4 * MOST_COLUMNS):
        precision = np.linalg.inv(effects.T @ effects + 1e-12 * np.eye(len(levels)))
        largest = max(largest, np.abs(standardised(effects @ precision).T @ bends).max())
    tests = 2 * len(levels) * bends.shape[1]
    return bool(-rows * np.log1p(-min(largest**2, 0.999)) > 2 * np.log(tests) + 3)
