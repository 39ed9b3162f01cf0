"""Partial correlations, as chi-squared statistics. Entry [i, j] is about i as a parent of j.

Dense linear systems are nearly singular, so the work is done on a QR factor and not on the correlations.
"""

import numpy as np
from numba import njit

TINY = 1e-20
SIGNIFICANT = 10.0
"""The chi-squared value at which a dependence counts as half an edge."""


def factor(scores: np.ndarray, ridge: float) -> np.ndarray:
    """A square matrix whose rows have the variables' correlations, plus a ridge, as their dot products."""
    stacked = np.hstack([scores, np.sqrt(ridge) * np.eye(len(scores))])
    return np.ascontiguousarray(np.transpose(np.linalg.qr(stacked.T, mode="r")))


def chi_squared(correlation: np.ndarray, rows: float) -> np.ndarray:
    return -rows * np.log(np.maximum(1 - np.square(correlation, dtype=float), 1e-12))


def normalised(covariance: np.ndarray) -> np.ndarray:
    scale = np.sqrt(np.diag(covariance)) + TINY
    return covariance / scale / scale[:, None]


@njit(cache=True, nogil=True, fastmath=True)
def third_variable_tests(correlation: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's weakest dependence given one more variable, and at [i, k] how many of i's k explains away.

    Given the full partial correlations, it does the same for leaving one variable out.
    """
    size = len(correlation)
    weakest, explained = np.zeros((size, size)), np.zeros((size, size))
    for i in range(size):
        for j in range(i):
            both = correlation[i, j]
            least = alone = rows * both**2 / max(1 - both**2, 1e-12)
            for k in range(size):
                if k != i and k != j:
                    left, right = correlation[i, k], correlation[j, k]
                    shared = (both - left * right) ** 2
                    given = rows * shared / max((1 - left**2) * (1 - right**2) - shared, 1e-24)
                    least = min(least, given)
                    lost = max(_edge_share(alone) - _edge_share(given), 0.0) ** 2
                    explained[i, k] += lost
                    explained[j, k] += lost
            weakest[i, j] = weakest[j, i] = least
    return weakest, explained


@njit(cache=True, nogil=True, fastmath=True)
def forward_selection(correlation: np.ndarray, rows: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each variable's best predictors in turn, padded with -1, and the statistic with which each entered."""
    size = len(correlation)
    chosen, entry = np.full((size, most), -1), np.zeros((size, size))
    directions, variance, covariance = np.zeros((most, size)), np.ones(size), np.ones(size)
    for j in range(size):
        for v in range(size):
            variance[v], covariance[v] = 1.0, correlation[j, v]
        for step in range(most):
            best, gain = -1, 0.0
            for v in range(size):
                if v != j and variance[v] > 1e-12 and covariance[v] ** 2 > gain * variance[v]:
                    best, gain = v, covariance[v] ** 2 / variance[v]
            statistic = (rows - step - 2) * gain / max(variance[j] - gain, 1e-12)
            if statistic < 2 * np.log(size) + 1:
                break
            chosen[j, step], entry[best, j] = best, statistic
            norm = np.sqrt(variance[best])
            along = covariance[best] / norm
            for v in range(size):
                left = correlation[best, v]
                for earlier in range(step):
                    left -= directions[earlier, best] * directions[earlier, v]
                directions[step, v] = left / norm
                variance[v] -= directions[step, v] ** 2
                covariance[v] -= directions[step, v] * along
    return chosen, entry


@njit(cache=True, nogil=True, fastmath=True)
def parent_tests(vectors: np.ndarray, parents: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Three tests of each i against j given j's other parents, and each variable's residual vector.

    The first is plain. Where i is a parent, the second also conditions on i's best substitute, and the third on
    i's own parents.
    """
    size, most = parents.shape
    tests, residuals = np.zeros((3, size, size)), np.zeros((size, size))
    variance, covariance, unique = np.zeros(size), np.zeros(size), np.zeros(size)
    for j in range(size):
        left, count = vectors.copy(), 0
        # Row t of `weights` holds parent t's weight in every variable, and `spans` the norms of the inverse.
        weights, spans = np.zeros((most, size)), np.zeros(most)
        while count < most and parents[j, count] >= 0:
            p = parents[j, count]
            square = _project_out(left, p, weights[count])
            spans[count] = 1 / square
            for earlier in range(count):
                overlap = weights[earlier, p]
                spans[earlier] += overlap**2 / square
                for v in range(size):
                    weights[earlier, v] -= overlap * weights[count, v]
            count += 1
        freedom = max(rows - count - 2, 1)
        for v in range(size):
            variance[v], covariance[v], residuals[j, v] = _dot(left[v], left[v]), _dot(left[v], left[j]), left[j, v]
        for v in range(size):
            tests[0, v, j] = _statistic(covariance[v], variance[v], variance[j], freedom)
        for t in range(count):
            p = parents[j, t]
            for v in range(size):
                unique[v] = weights[t, v] / np.sqrt(spans[t])
            least = tests[0, p, j] = freedom * np.log1p(unique[j] ** 2 / (variance[j] + TINY))
            for v in range(size):
                if v != j and variance[v] > TINY:
                    with_p = variance[j] - covariance[v] ** 2 / variance[v]
                    gain = (unique[j] * variance[v] - unique[v] * covariance[v]) ** 2
                    gain /= variance[v] * (variance[v] + unique[v] ** 2)
                    least = min(least, freedom * np.log1p(gain / max(with_p, TINY)))
            tests[1, p, j], tests[2, p, j] = least, _test_given(left, unique, p, j, parents[p], freedom)
    return tests, residuals


def order_tests(vectors: np.ndarray, order: np.ndarray, rows: int) -> np.ndarray:
    """Each pair's test given all that precede the later one, and how much sparser a change of order would be.

    At [k, j], the second matrix is the gain from moving k just past j, and the third from its best move past j.
    """
    innovations = np.ascontiguousarray(np.tril(np.linalg.inv(np.linalg.qr(vectors[order].T, mode="r")).T))
    before = np.vstack([np.zeros(len(order)), np.cumsum(innovations**2, axis=0)])
    plain = rows * np.log1p(np.tril(innovations**2 / (before[:-1] + TINY), -1))
    place = np.argsort(order)
    return np.stack([plain.T, *_move_gains(innovations, before, rows)])[:, place[:, None], place]


@njit(cache=True, nogil=True, fastmath=True)
def _move_gains(innovations: np.ndarray, before: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Swapping two neighbours in the order rotates their two rows of the inverse Cholesky factor."""
    size = len(innovations)
    gains, best, edges = np.zeros((size, size)), np.zeros((size, size)), np.zeros(size)
    early, late, passed = np.zeros(size), np.zeros(size), np.zeros(size)
    for k in range(size):
        edges[k] = _edge_count(innovations[k], before[k], rows)
    for k in range(size):
        moving, seen, saved = innovations[k].copy(), before[k].copy(), edges[k]
        for j in range(k + 1, size):
            _swap(moving, innovations[j], k, seen, early, moving, passed)
            saved += edges[j] - _edge_count(early, seen, rows)
            gains[k, j] = saved - _edge_count(moving, passed, rows)
            for v in range(size):
                seen[v] = passed[v]
        moving, saved = innovations[k].copy(), edges[k]
        for j in range(k - 1, -1, -1):
            _swap(innovations[j], moving, j, before[j], moving, late, passed)
            saved += edges[j] - _edge_count(late, passed, rows)
            gains[k, j] = saved - _edge_count(moving, before[j], rows)
        for j in range(k):
            best[k, j] = gains[k, j] if j == 0 else max(gains[k, j], best[k, j - 1])
        for j in range(size - 1, k, -1):
            best[k, j] = gains[k, j] if j == size - 1 else max(gains[k, j], best[k, j + 1])
    return gains, best


@njit(cache=True, nogil=True, fastmath=True)
def _swap(
    first: np.ndarray,
    second: np.ndarray,
    own: int,
    before: np.ndarray,
    early: np.ndarray,
    late: np.ndarray,
    between: np.ndarray,
) -> None:
    """Write the rows that result when `first`, the row of variable `own`, moves behind `second`."""
    norm = np.sqrt(first[own] ** 2 + second[own] ** 2)
    cosine, sine = first[own] / norm, second[own] / norm
    for v in range(len(first)):
        a, b = first[v], second[v]
        early[v], late[v] = (0.0 if v == own else cosine * b - sine * a), cosine * a + sine * b
        between[v] = before[v] + early[v] ** 2


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _edge_count(row: np.ndarray, before: np.ndarray, rows: int) -> float:
    count = 0.0
    for v in range(len(row)):
        count += _edge_share(rows * row[v] ** 2 / (before[v] + TINY)) * (before[v] > 0)
    return count


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _edge_share(statistic: float) -> float:
    return statistic**2 / (statistic**2 + SIGNIFICANT**2)


@njit(cache=True, nogil=True, fastmath=True)
def _test_given(left: np.ndarray, unique: np.ndarray, p: int, j: int, given: np.ndarray, freedom: int) -> float:
    size, count = len(left), 0
    while count < len(given) and given[count] >= 0:
        count += 1
    few, unused = np.zeros((count + 2, size + 1)), np.zeros(count + 2)
    for t in range(count + 2):
        v = p if t == 0 else j if t == 1 else given[t - 2]
        if t < 2 or v != j:
            few[t, size] = unique[v]
            for c in range(size):
                few[t, c] = left[v, c]
    for t in range(2, count + 2):
        if _dot(few[t], few[t]) > TINY:
            _project_out(few, t, unused)
    return _statistic(_dot(few[0], few[1]), _dot(few[0], few[0]), _dot(few[1], few[1]), freedom)


@njit(cache=True, nogil=True, fastmath=True)
def _project_out(vectors: np.ndarray, chosen: int, weights: np.ndarray) -> float:
    """Regress every vector on the chosen one in place, write the weights, and return its squared norm."""
    direction = vectors[chosen].copy()
    square = _dot(direction, direction) + TINY**2
    for v in range(len(vectors)):
        vector = vectors[v]
        weight = weights[v] = _dot(direction, vector) / square
        for c in range(len(direction)):
            vector[c] -= weight * direction[c]
    return square


@njit(cache=True, nogil=True, fastmath=True)
def _statistic(covariance: float, first: float, second: float, freedom: int) -> float:
    return -freedom * np.log(max(1 - covariance**2 / (first * second + TINY**2), 1e-12))


@njit(cache=True, nogil=True, fastmath=True)
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for c in range(len(first)):
        total += first[c] * second[c]
    return total
