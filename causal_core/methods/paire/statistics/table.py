"""A table in a form that does not depend on its units or on the order of its rows and columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from causal_core.stats.transforms import rank_scores, standardised

BASIS_SIZE = 5


@dataclass(frozen=True, eq=False)
class CanonicalTable:
    scores: np.ndarray
    """Variables × rows, each variable with mean 0 and variance 1. Rows run from typical to extreme."""
    levels: np.ndarray
    columns: np.ndarray
    """Each variable's place in the caller's table."""

    @classmethod
    def of(cls, values: np.ndarray, levels: np.ndarray) -> "CanonicalTable":
        scores = np.array(values.T, float, order="C")
        scores /= np.maximum(np.abs(scores).max(axis=1, keepdims=True), np.finfo(float).tiny)
        scores = standardised(scores.T).T
        # Fixing each sign by the skew, and sorting by keys that ignore units, makes even the rounding errors repeat.
        squares = scores * scores
        scores[np.einsum("ij,ij->i", squares, scores) < 0] *= -1
        columns = np.argsort(squares @ np.sqrt(squares.sum(axis=0)), kind="stable")
        rows = np.argsort(np.linspace(1, 2, len(columns)) @ squares[columns], kind="stable")
        return cls(scores[columns].take(rows, axis=1), levels[columns], columns)

    @property
    def size(self) -> int:
        return len(self.scores)

    @property
    def rows(self) -> int:
        return self.scores.shape[1]

    @cached_property
    def ranks(self) -> np.ndarray:
        """From -1 to 1, with ties sharing their mean rank."""
        return _mean_ranks(self.scores, np.argsort(self.scores, axis=1))

    @cached_property
    def normal_scores(self) -> np.ndarray:
        """Standardised, and looked up from `ranks`, which saves a second sort."""
        of_half_rank = rank_scores(np.arange(1, 2 * self.rows + 1) / 2, self.rows).astype(np.float32)
        return standardised(of_half_rank[np.rint((self.ranks + 1) * self.rows).astype(int)].T).T

    @cached_property
    def basis(self) -> np.ndarray:
        """Variables × BASIS_SIZE × rows: each variable, then orthonormal polynomials of its rank."""
        ranks = self.ranks
        squares = ranks * ranks
        basis = np.stack([self.scores, squares, squares * ranks, squares * squares, ranks], axis=1, dtype=np.float32)
        _orthonormalise(basis)
        return basis

    @cached_property
    def blocks(self) -> np.ndarray:
        """[i, a, j, b] is the correlation of basis function a of i with basis function b of j."""
        flat = self.basis.reshape(-1, self.rows)
        return (flat @ flat.T / self.rows).reshape(self.size, BASIS_SIZE, self.size, BASIS_SIZE)


def spread(rows: int, count: int) -> np.ndarray:
    """Evenly spaced row numbers. In a `CanonicalTable` they are a stratified sample."""
    count = min(count, rows)
    return (2 * np.arange(count) + 1) * rows // (2 * count)


@njit(cache=True, nogil=True)
def _mean_ranks(scores: np.ndarray, order: np.ndarray) -> np.ndarray:
    size, rows = scores.shape
    ranks = np.empty((size, rows), np.float32)
    for v in range(size):
        start = 0
        for end in range(1, rows + 1):
            if end == rows or scores[v, order[v, end]] != scores[v, order[v, start]]:
                for tied in range(start, end):
                    ranks[v, order[v, tied]] = (start + end - rows) / rows
                start = end
    return ranks


@njit(cache=True, nogil=True, fastmath=True)
def _orthonormalise(basis: np.ndarray) -> None:
    """Gram-Schmidt in place. A function that adds nothing, as on a column with two values, becomes zero."""
    size, count, rows = basis.shape
    for v in range(size):
        for k in range(count):
            function, total = basis[v, k], 0.0
            for r in range(rows):
                total += function[r]
            for r in range(rows):
                function[r] -= total / rows
            for earlier in range(k + 1):
                other, total = basis[v, earlier], 0.0
                for r in range(rows):
                    total += function[r] * other[r]
                total /= rows
                share = total if earlier < k else 1 - total**-0.5 if total > 1e-6 else 1.0
                for r in range(rows):
                    function[r] -= share * other[r]
