"""All statistics of one table as network inputs: once at the start, then anew for each belief."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from causal_core.methods.paire.statistics import curves, factors, joint, linear
from causal_core.methods.paire.statistics.counts import Counts
from causal_core.methods.paire.statistics.table import CanonicalTable

FIRST_FEATURES = 77
ROUND_FEATURES = 84
MOST_PARENTS = 24
PARENT_BELIEF = 0.35
MOST_SIBLINGS = 3
SIBLING_BELIEF = 0.25


class Evidence:
    """Joint fits are skipped where no pair shows a bend, and contingency tables where there are no categories."""

    def __init__(self, table: CanonicalTable, threads: int = 1) -> None:
        self.table = table
        self.vectors = linear.factor(table.scores / np.sqrt(table.rows), 1e-18)
        self.stable = self.vectors if table.rows >= 2 * table.size else linear.factor(self.vectors, 0.03)
        normal = table.normal_scores
        self.ranked = (normal @ normal.T).astype(float) / table.rows
        # The ridge outweighs the rounding errors of single precision.
        self.ranked_vectors = np.linalg.cholesky(self.ranked + 1e-5 * table.size * np.eye(table.size))
        self.joint = joint.JointFits(table, threads) if curves.needs_curves(table) else None
        self.counts = Counts(table) if table.levels.any() else None

    def first(self) -> np.ndarray:
        """Variables × variables × FIRST_FEATURES, before anything is believed."""
        table, rows, size = self.table, self.table.rows, self.table.size
        freedom = max(rows - size, rows // 2)
        correlation, inverse = self.vectors @ self.vectors.T, np.linalg.inv(self.stable)
        partial = linear.normalised(inverse.T @ inverse)
        ranked = self.ranked
        ridged = [linear.normalised(np.linalg.inv(each + 0.02 * np.eye(size))) for each in (correlation, ranked)]
        given_one, separates = linear.third_variable_tests(correlation, rows)
        without_one, marries = linear.third_variable_tests(partial, freedom)
        blankets, entry = linear.forward_selection(correlation, rows, min(MOST_PARENTS, rows // 5 + 1))
        statistics = [
            *(linear.chi_squared(each, rows) for each in (correlation, ranked)),
            *(linear.chi_squared(each, freedom) for each in (partial, *ridged)),
            *(given_one, without_one, entry, curves.bends(table.blocks, rows)),
            *linear.parent_tests(self.vectors, blankets, rows)[0][:2],
            *(factors.tetrad_tests(each, rows) for each in (ranked, ridged[1])),
            *curves.additive_tests(table.blocks, rows),
            *(self.counts.first_tests() if self.counts else np.zeros((3, size, size))),
        ]
        squares = table.scores**2
        features = [
            *(np.log1p(separates), np.log1p(marries), np.sign(correlation) * np.tanh(partial * rows**0.5 / 3)),
            np.log(np.square(inverse).sum(axis=0)) / 5,
            np.log1p(np.abs((squares * table.scores).mean(axis=1))),
            np.log((squares * squares).mean(axis=1) / 3 + 1e-9) / 2,
            *(*factors.triangles(ranked, rows), *factors.triangles(-ridged[1], freedom)),
            *_ties(table),
            *(table.levels > 0, np.log1p(np.minimum(table.levels, 10)) / 2, np.eye(size)),
            *(np.log(min(rows, 20_000) / 1000) / 2, np.log(size / 20), bool(self.joint), bool(self.counts)),
        ]
        return self._encode(statistics, features, FIRST_FEATURES)

    def given(self, belief: np.ndarray, confounded: np.ndarray) -> np.ndarray:
        """Variables × variables × ROUND_FEATURES, from the probabilities of i → j and of a shared hidden cause."""
        rows, size = self.table.rows, self.table.size
        order, parents, edges = _believed_graph(belief, min(MOST_PARENTS, rows // 5 + 1))
        given_parents, residuals = linear.parent_tests(self.vectors, parents, rows)
        given_earlier, *moves = linear.order_tests(self.stable, order, max(rows - size // 2, rows // 2))
        covariance, place = residuals @ residuals.T, np.argsort(order)
        left = linear.normalised(covariance)
        as_ranks = linear.parent_tests(self.ranked_vectors, parents, rows)[0][0]
        given_siblings = as_ranks
        if confounded.max() > SIBLING_BELIEF:
            given_siblings = linear.parent_tests(self.ranked_vectors, _with_siblings(parents, confounded), rows)[0][0]
        counted = self.counts.tests_given(parents, belief) if self.counts else np.zeros((6, size, size))
        curve_statistics, curve_features = (
            self.joint.tests(belief) if self.joint else ([0] * joint.STATISTICS, [0] * joint.FEATURES)
        )
        statistics = [
            *(*given_parents, given_earlier, linear.chi_squared(left, rows)),
            *(as_ranks, given_siblings, factors.tetrad_tests(left, rows)),
            *(*counted[::2], *curve_statistics),
        ]
        features = [
            *(belief, belief.T, edges, np.sign(place - place[:, None]), np.log(np.diag(covariance) + linear.TINY) / 5),
            *(np.arcsinh(moves[0]), np.arcsinh(moves[1]), np.arcsinh(moves[1].max(axis=1))),
            *(np.arcsinh(counted[1::2] / 2) / 2),
            np.arcsinh((counted[1] - counted[1].T) / 2) / 2,
            np.arcsinh((given_parents[0] - given_parents[0].T) / 10) / 3,
            *(confounded, *factors.triangles(left, rows), *curve_features),
        ]
        return self._encode(statistics, features, ROUND_FEATURES)

    def _encode(self, statistics: Sequence, features: Sequence, width: int) -> np.ndarray:
        """Each chi-squared statistic enters by its size, its significance and its effect. Vectors describe j."""
        size, count = self.table.size, len(statistics)
        encoded = np.empty((width, size, size), np.float32)
        for channel, value in zip(encoded[2 * count :], [*statistics, *features], strict=True):
            channel[:] = value
        chi = np.clip(encoded[2 * count : 3 * count], 0, 1e7)
        chi[:, range(size), range(size)] = 0
        encoded[:count] = np.log1p(chi) / 4
        encoded[count : 2 * count] = chi / (chi + linear.SIGNIFICANT)
        encoded[2 * count : 3 * count] = np.sqrt(chi / (chi + self.table.rows))
        return encoded.transpose(1, 2, 0)


def _ties(table: CanonicalTable) -> list[np.ndarray]:
    """For each variable: the shares of rows at its floor and at its cap, and how much it ties at all."""
    ranks, untied = table.ranks, (1 - table.rows**-2.0) / 3
    ends = [np.sqrt(np.maximum(1 - 1 / table.rows - end, 0)) for end in (-ranks.min(axis=1), ranks.max(axis=1))]
    return [*ends, np.log10(np.maximum(1 - (ranks * ranks).mean(axis=1) / untied, 1e-4)) / 4 + 1]


def _with_siblings(parents: np.ndarray, confounded: np.ndarray) -> np.ndarray:
    """Add the variables that likeliest share a hidden cause with each one. They stand in for that cause."""
    siblings = np.argsort(-confounded, axis=1, kind="stable")[:, :MOST_SIBLINGS]
    likely = np.take_along_axis(confounded, siblings, axis=1) > SIBLING_BELIEF
    new = (siblings[:, :, None] != parents[:, None]).all(axis=2)
    both = np.hstack([parents, np.where(likely & new, siblings, -1)])
    return np.take_along_axis(both, np.argsort(both < 0, axis=1, kind="stable"), axis=1)


@njit(cache=True, nogil=True)
def _believed_graph(belief: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A causal order, each variable's likeliest earlier neighbours padded with -1, and those edges as a matrix."""
    size = len(belief)
    order, parents, edges = np.zeros(size, np.int64), np.full((size, most), -1), np.zeros((size, size))
    left, outflow = np.ones(size, np.bool_), np.zeros(size)
    for i in range(size):
        for j in range(size):
            outflow[i] += belief[i, j] - 0.1 * belief[j, i]
    for place in range(size - 1, -1, -1):
        sink = -1
        for v in range(size):
            if left[v] and (sink < 0 or outflow[v] < outflow[sink]):
                sink = v
        order[place], left[sink] = sink, False
        for v in range(size):
            outflow[v] -= belief[v, sink] - 0.1 * belief[sink, v]
        for t in range(most):
            strongest = PARENT_BELIEF
            for v in range(size):
                if left[v] and not edges[v, sink] and belief[v, sink] + belief[sink, v] > strongest:
                    parents[sink, t], strongest = v, belief[v, sink] + belief[sink, v]
            if parents[sink, t] < 0:
                break
            edges[parents[sink, t], sink] = 1
    return order, parents, edges
