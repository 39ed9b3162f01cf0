"""The marks that a hidden cause leaves in a matrix of correlations."""

import numpy as np
from numba import njit

from causal_core.methods.paire.statistics.linear import SIGNIFICANT

WITNESSES = 4


def triangles(correlation: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """How many triangles of dependence each pair lies on, and by how many those with a positive product prevail.

    Among partial correlations, the children of one cause give positive products, and a collider negative ones.
    """
    statistic = rows * correlation**2
    signed = np.sign(correlation) * statistic**2 / (statistic**2 + SIGNIFICANT**2)
    np.fill_diagonal(signed, 0)
    present = np.abs(signed)
    return np.log1p(present @ present) / 2, np.arcsinh(signed * (signed @ signed)) / 2


@njit(cache=True, nogil=True, fastmath=True)
def tetrad_tests(correlation: np.ndarray, rows: int) -> np.ndarray:
    """What is left of each pair's dependence beside one factor, which the pair's common neighbours measure.

    Four children of one cause have r(i, j) r(k, m) = r(i, k) r(j, m) (Spearman 1904).
    """
    size = len(correlation)
    tests, near, strength = np.zeros((size, size)), np.zeros(WITNESSES, np.int64), np.zeros(WITNESSES)
    for i in range(size):
        for j in range(i):
            for t in range(WITNESSES):
                near[t], strength[t] = -1, 4 / rows
            weakest = 0
            for k in range(size):
                both = min(correlation[i, k] ** 2, correlation[j, k] ** 2)
                if both > strength[weakest] and k != i and k != j:
                    near[weakest], strength[weakest] = k, both
                    for t in range(WITNESSES):
                        weakest = t if strength[t] < strength[weakest] else weakest
            product, square = 0.0, 4 / rows
            for first in near:
                for second in near:
                    if first >= 0 and second >= 0 and first != second:
                        product += correlation[i, first] * correlation[first, second] * correlation[j, second]
                        square += correlation[first, second] ** 2
            left = correlation[i, j] - product / square
            tests[i, j] = tests[j, i] = rows * left**2 / max(1 - correlation[i, j] ** 2, 0.01)
    return tests
