"""Least squares, and additive models of one table's columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from causal_core.stats.bases import basis
from causal_core.stats.noise import negentropy


def least_squares(target: np.ndarray, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of a fit with an intercept, and its residual. `target` may have several columns."""
    target, design = target - target.mean(0), design - design.mean(0)
    gram = design.T @ design
    # A trace of ridge lets redundant and constant columns through.
    gram[np.diag_indices_from(gram)] += 1e-13 * gram.diagonal() + np.finfo(float).tiny
    weights = np.linalg.solve(gram, design.T @ target)
    return weights, target - design @ weights


def residual(target: np.ndarray, design: np.ndarray) -> np.ndarray:
    return least_squares(target, design)[1]


@dataclass(eq=False)
class AdditiveModel:
    """Each column as a sum of its parents' effects, plus noise of any shape. It remembers what it has fitted."""

    values: np.ndarray
    levels: np.ndarray
    splines: int
    usable: np.ndarray | None = None
    """Rows × variables: the rows that count for each child."""
    _bases: dict[int, np.ndarray] = field(default_factory=dict)
    _fits: dict[tuple[int, frozenset[int]], tuple[float, float]] = field(default_factory=dict)

    def basis(self, j: int) -> np.ndarray:
        if j not in self._bases:
            self._bases[j] = basis(self.values[:, j], self.levels[j], self.splines)
        return self._bases[j]

    def design(self, parents: Iterable[int]) -> np.ndarray:
        return np.hstack([self.values[:, :0], *(self.basis(j) for j in sorted(parents))])

    def residual(self, child: int, parents: Iterable[int]) -> np.ndarray:
        """It is 0 in the rows that do not count for the child."""
        rows, left = self._rows(child), np.zeros(len(self.values))
        left[rows] = residual(self.values[rows, child], self.design(parents)[rows])
        return left

    def log_likelihood(self, child: int, parents: Iterable[int]) -> tuple[float, float]:
        """The Gaussian log likelihood, and what the residual's shape adds to it."""
        key = (child, frozenset(parents))
        if key not in self._fits:
            left = self.residual(*key)[self._rows(child)]
            spread = max(float(left.std()), np.finfo(float).tiny)
            self._fits[key] = -len(left) * np.log(spread), len(left) * negentropy(left)
        return self._fits[key]

    def cost(self, child: int, parents: Iterable[int]) -> float:
        return -2 * sum(self.log_likelihood(child, parents))

    def _rows(self, child: int) -> np.ndarray | slice:
        return slice(None) if self.usable is None else self.usable[:, child]
