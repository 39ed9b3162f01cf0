"""Tests on contingency tables, for data with categories. Entry [i, j] is about i as a parent of j."""

import math

import numpy as np
from numba import njit
from scipy.special import gammaln, xlogy

from causal_core.methods.paire.statistics.table import CanonicalTable

MOST_LEVELS = 8
BINS = 4
MOST_STRATA = 512
MOST_POSSIBLE = 6
COMMON_NEIGHBOURS = 5
PRIOR = 0.9
"""The Dirichlet prior's count for each cell."""


class Counts:
    """Numbers are cut at their quartiles, and the rarest of many categories are merged."""

    def __init__(self, table: CanonicalTable) -> None:
        self.codes = ((table.ranks + 1) * (BINS / 2)).astype(np.uint8)
        for v in np.flatnonzero(table.levels):
            _, first, codes, sizes = np.unique(table.scores[v], True, True, True)
            self.codes[v] = np.minimum(np.argsort(np.lexsort((first, -sizes))), MOST_LEVELS - 1)[codes]
        self.levels = self.codes.max(axis=1).astype(np.int64) + 1
        count = np.arange(table.rows + 1)
        priors = PRIOR * np.maximum(np.arange(MOST_LEVELS + 1), 1)[:, None]
        # Row 0 holds n log n, and row k the log of the rising factorial of k prior counts.
        self.logs = gammaln(count + priors) - gammaln(priors)
        self.logs[0] = xlogy(count, count)
        self._tests = np.zeros((2, 2, table.size, table.size))
        self._given: list[np.ndarray | int] = [-2, -2]

    def first_tests(self) -> np.ndarray:
        """G statistics: alone, and the weakest given one and given two of the likeliest common neighbours."""
        return _first_tests(self.codes, self.levels, self.logs)

    def tests_given(self, parents: np.ndarray, belief: np.ndarray) -> np.ndarray:
        """A G statistic and a log Bayes factor given j's other parents, i's parents too, and j's possible parents."""
        possible = (belief + 0.3 * belief.T).T
        ranked = np.argsort(-possible, axis=1, kind="stable")[:, :MOST_POSSIBLE]
        ranked = np.where(np.take_along_axis(possible, ranked, axis=1) > 0.12, ranked, -1)
        for kind, given in enumerate((parents, ranked)):
            members = np.sort(given, axis=1)
            changed, self._given[kind] = np.flatnonzero((members != self._given[kind]).any(axis=1)), members
            _parent_tests(self.codes, self.levels, self.logs, given, changed, self._tests[kind])
        given_both = _union_tests(self.codes, self.levels, self.logs, parents)
        return np.concatenate([self._tests[0], given_both, self._tests[1]])


@njit(cache=True, nogil=True)
def _first_tests(codes: np.ndarray, levels: np.ndarray, logs: np.ndarray) -> np.ndarray:
    size = len(codes)
    tests, given = np.zeros((3, size, size)), np.full(2, -1)
    for j in range(size):
        cells, strata = _stratify(codes, levels, given, j, j)
        for i in range(j):
            tests[0, i, j] = tests[0, j, i] = _test(codes[i], levels[i], cells, strata, levels[j], logs)[0]
    for j in range(size):
        for i in range(j):
            near = _common_neighbours(tests[0], i, j)
            least = tests[0, i, j]
            for order in (1, 2):
                for t in range(len(near)):
                    for other in range(1 if order == 1 else t):
                        given[0], given[1] = near[t], -1 if order == 1 else near[other]
                        if least > 2:
                            cells, strata = _stratify(codes, levels, given, i, j)
                            least = min(least, _test(codes[i], levels[i], cells, strata, levels[j], logs)[0])
                tests[order, i, j] = tests[order, j, i] = least
    return tests


@njit(cache=True, nogil=True)
def _common_neighbours(strength: np.ndarray, i: int, j: int) -> np.ndarray:
    """The few variables that depend most on both, padded with -1."""
    near = np.full(COMMON_NEIGHBOURS, -1)
    best = 0.0
    for t in range(COMMON_NEIGHBOURS):
        best, last = 0.0, np.inf if t == 0 else best
        for k in range(len(strength)):
            both = min(strength[i, k], strength[j, k])
            if best < both < last:
                near[t], best = k, both
    return near


@njit(cache=True, nogil=True)
def _parent_tests(
    codes: np.ndarray, levels: np.ndarray, logs: np.ndarray, parents: np.ndarray, changed: np.ndarray, tests: np.ndarray
) -> None:
    """Write the tests of the variables whose parents have changed."""
    for j in changed:
        cells, strata = _stratify(codes, levels, parents[j], j, j)
        for i in range(len(codes)):
            if i != j:
                tests[0, i, j], tests[1, i, j] = _test(codes[i], levels[i], cells, strata, levels[j], logs)
        for i in parents[j]:
            if i >= 0:
                cells, strata = _stratify(codes, levels, parents[j], i, j)
                tests[0, i, j], tests[1, i, j] = _test(codes[i], levels[i], cells, strata, levels[j], logs)


@njit(cache=True, nogil=True)
def _union_tests(codes: np.ndarray, levels: np.ndarray, logs: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Each edge given the parents of both ends."""
    size, most = parents.shape
    tests, union = np.zeros((2, size, size)), np.full(2 * most, -1)
    for j in range(size):
        for i in parents[j]:
            if i >= 0:
                for t in range(most):
                    union[t], union[most + t] = parents[j, t], parents[i, t]
                cells, strata = _stratify(codes, levels, union, i, j)
                tests[0, i, j], tests[1, i, j] = _test(codes[i], levels[i], cells, strata, levels[j], logs)
    return tests


@njit(cache=True, nogil=True)
def _stratify(codes: np.ndarray, levels: np.ndarray, given: np.ndarray, i: int, j: int) -> tuple[np.ndarray, int]:
    """Number each row's combination of j and as many of `given`, apart from i, as the rows can fill."""
    rows = codes.shape[1]
    cells, strata, taken = np.zeros(rows, np.uint32), 1, np.zeros(len(codes), np.bool_)
    for r in range(rows):
        cells[r] = codes[j, r]
    for k in given:
        if k >= 0 and k != i and k != j and not taken[k] and strata * levels[k] <= min(MOST_STRATA, rows // 3):
            step = np.uint32(strata * levels[j])
            for r in range(rows):
                cells[r] += step * codes[k, r]
            strata, taken[k] = strata * levels[k], True
    return cells, strata


@njit(cache=True, nogil=True)
def _test(
    cause: np.ndarray, causes: int, cells: np.ndarray, strata: int, effects: int, logs: np.ndarray
) -> tuple[float, float]:
    """The G statistic, rescaled to one degree of freedom, and the log Bayes factor for dependence."""
    counts = np.zeros((causes, strata * effects), np.int32)
    for r in range(len(cause)):
        counts[cause[r], cells[r]] += 1
    information, bayes, freedom = 0.0, 0.0, 0
    for start in range(0, strata * effects, effects):
        total, causes_seen, effects_seen = 0, 0, 0
        for c in range(causes):
            margin = 0
            for cell in range(start, start + effects):
                margin += counts[c, cell]
                information += logs[0, counts[c, cell]]
                bayes += logs[1, counts[c, cell]]
            information, bayes = information - logs[0, margin], bayes - logs[effects, margin]
            total, causes_seen = total + margin, causes_seen + (margin > 0)
        for cell in range(start, start + effects):
            margin = 0
            for c in range(causes):
                margin += counts[c, cell]
            information, bayes = information - logs[0, margin], bayes - logs[1, margin]
            effects_seen += margin > 0
        information, bayes = information + logs[0, total], bayes + logs[effects, total]
        freedom += max(causes_seen - 1, 0) * max(effects_seen - 1, 0)
    return max(1 + (2 * information - freedom) / math.sqrt(max(freedom, 1)), 0.0), bayes
