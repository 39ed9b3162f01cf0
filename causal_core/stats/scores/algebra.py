"""The regression algebra that the linear and the block score share."""

import numpy as np

from causal_core.stats.scores.kernel import Regression, kernel

SMALLEST_VARIANCE = 1e-15


@kernel
def factorise(gram: np.ndarray, columns: np.ndarray, size: int, factor: np.ndarray) -> None:
    """Write the upper Cholesky factor of the Gram matrix of `columns`, as a flat size × size array."""
    for a in range(size):
        row, source = factor[a * size + a : (a + 1) * size], gram[columns[a]]
        for b in range(size - a):
            row[b] = source[columns[a + b]]
        for above in range(a):
            subtract(row, factor[above * size + a], factor[above * size + a :])
        pivot = np.sqrt(max(row[0], SMALLEST_VARIANCE))
        scale(row, 1 / pivot)
        row[0] = pivot


@kernel
def whiten(factor: np.ndarray, size: int, solved: np.ndarray, width: int) -> None:
    """Turn covariances with the factor's columns (flat, size × width) into ones with their successive residuals."""
    for a in range(size):
        row = solved[a * width : (a + 1) * width]
        for b in range(0, a - 3, 4):
            w0, w1 = factor[b * size + a], factor[(b + 1) * size + a]
            w2, w3 = factor[(b + 2) * size + a], factor[(b + 3) * size + a]
            r0, r1 = solved[b * width :], solved[(b + 1) * width :]
            r2, r3 = solved[(b + 2) * width :], solved[(b + 3) * width :]
            for c in range(width):
                row[c] = row[c] - w0 * r0[c] - w1 * r1[c] - w2 * r2[c] - w3 * r3[c]
        for b in range(a - a % 4, a):
            subtract(row, factor[b * size + a], solved[b * width :])
        scale(row, 1 / factor[a * size + a])


@kernel
def subtract(row: np.ndarray, weight: float, other: np.ndarray) -> None:
    for c in range(len(row)):
        row[c] -= weight * other[c]


@kernel
def scale(row: np.ndarray, weight: float) -> None:
    for c in range(len(row)):
        row[c] *= weight


@kernel
def clear(row: np.ndarray) -> None:
    for c in range(len(row)):
        row[c] = 0


@kernel
def penalty(score: Regression, edges: int, columns: int, effects: int) -> float:
    """It rises faster as the columns use up the rows, since chance then explains more."""
    plain = score.per_edge * edges + score.per_parameter * columns * effects
    return plain * score.rows / max(score.rows - 2 - columns / 2, 0.5)
