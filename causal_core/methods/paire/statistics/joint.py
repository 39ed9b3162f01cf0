"""Curved fits of each variable on its believed parents together, kept up to date over the rounds."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit

from causal_core.methods.paire.statistics.kernel import fit_kernel
from causal_core.methods.paire.statistics.linear import chi_squared
from causal_core.methods.paire.statistics.table import BASIS_SIZE, CanonicalTable, spread
from causal_core.methods.paire.statistics.variogram import MOST_TESTED, WIDTH, fit_variogram
from causal_core.stats.transforms import standardised

STATISTICS, FEATURES = 9, 8
MOST_ROWS = 5000
MOST_INPUTS = 12
INPUT_BELIEF = 0.25
CANDIDATES = 6
SQUARED_SCALES = 2.0
"""The sum of a kernel's squared inverse length scales."""


class JointFits:
    """Each fit's slopes set the next one's metric, as in recursive feature machines, so idle inputs fade."""

    def __init__(self, table: CanonicalTable, threads: int) -> None:
        self.threads = threads
        self.basis = table.basis.take(spread(table.rows, MOST_ROWS), axis=2)
        self.basis[:, 0] = self.basis[:, 0].clip(-6, 6)
        self.residuals = self.basis[:, 0].copy()
        # Ties multiply the variogram's pairs, and beside categories the contingency tests see interactions.
        self.orders = np.argsort(self.residuals[: 0 if table.levels.any() else None], axis=1)
        size = table.size
        self.used, self.repeats = np.zeros((size, size), bool), np.zeros(size, int)
        self.kernels, self.variograms = np.zeros((size, 5, size)), np.zeros((size, 2, size))
        self.nuggets = np.ones(size)

    def tests(self, belief: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Chi-squared statistics and plain features. Entry [i, j] is about i as a parent of j."""
        self._refit(belief)
        size, _, rows = self.basis.shape
        residuals = standardised(self.residuals.T).T
        sizes = np.abs(residuals)
        both = np.vstack([residuals, standardised(sizes.T).T])
        on_basis = np.square(self.basis.reshape(-1, rows) @ both.T).reshape(size, BASIS_SIZE, -1)
        (slopes, *kernel_tests), (gap_slopes, z) = self.kernels.transpose(1, 2, 0), self.variograms.transpose(1, 2, 0)
        statistics = [
            *(*kernel_tests, np.maximum(z, 0) ** 2),
            *np.hsplit(on_basis.sum(axis=1) / rows, 2),
            *(chi_squared(half @ half.T / rows, rows) for half in np.vsplit(both, 2)),
        ]
        features = [
            *(self.used.T, kernel_tests[2] > 0, np.log1p(2 * np.sqrt(slopes))),
            *(np.arcsinh(z / 2), np.tanh(gap_slopes / (np.abs(gap_slopes).max(axis=0) + 1e-9) * 3)),
            np.log(self.residuals.var(axis=1) + 1e-6) / 3,
            *(np.log(self.nuggets.clip(1e-2, 2)) / 2, 5 * sizes.mean(axis=1) - 4),
        ]
        return statistics, features

    def _refit(self, belief: np.ndarray) -> None:
        """Only the variables whose inputs changed, or whose metric has not settled."""
        size, rows = self.residuals.shape
        ranked = np.argsort(2 * np.eye(size) - belief.T, axis=1, kind="stable")[:, : min(size - 1, MOST_TESTED)]
        counts = np.minimum((belief > INPUT_BELIEF).sum(axis=0), min(MOST_INPUTS, rows // 10))
        used = np.zeros_like(self.used)
        np.put_along_axis(used, ranked, np.arange(ranked.shape[1]) < counts[:, None], axis=1)
        self.repeats = np.where((used == self.used).all(axis=1), self.repeats, 0) + 1
        stale = np.flatnonzero(self.repeats <= np.clip(counts, 1, 3))
        self.used, ranked = used, ranked.copy()

        def refit(share: np.ndarray) -> None:
            state = (self.residuals, self.kernels, self.variograms, self.nuggets)
            _refit(self.basis, self.orders, share.copy(), ranked, counts, self.repeats, *state)

        stale = stale[np.argsort(counts[stale])]
        with ThreadPoolExecutor(self.threads) as pool:
            others = pool.map(refit, [stale[first :: self.threads] for first in range(1, self.threads)])
            refit(stale[:: self.threads])
            list(others)


@njit(cache=True, nogil=True, error_model="numpy")
def _refit(
    basis: np.ndarray,
    orders: np.ndarray,
    stale: np.ndarray,
    ranked: np.ndarray,
    counts: np.ndarray,
    repeats: np.ndarray,
    residuals: np.ndarray,
    kernels: np.ndarray,
    variograms: np.ndarray,
    nuggets: np.ndarray,
) -> None:
    for j in stale:
        count, near = counts[j], ranked[j, : counts[j] + CANDIDATES]
        if repeats[j] <= 2:
            scales = _kernel_scales(kernels[j, 0], near[:count])
            kernels[j] = 0
            fit_kernel(basis, j, near, count, scales, residuals[j], kernels[j])
        metric, heaviest = _metric(kernels[j, 0], variograms[j], near, count)
        variograms[j], nuggets[j] = 0, 1
        if count and len(orders):
            nuggets[j] = fit_variogram(basis, orders[heaviest], j, ranked[j], metric, variograms[j])


@njit(cache=True, nogil=True, error_model="numpy")
def _kernel_scales(slopes: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """In proportion to the last fit's squared slopes. A new input gets half of their mean."""
    scales, known, total = np.empty(len(inputs)), 1e-6, 0.0
    for v in inputs:
        known += slopes[v]
    for t in range(len(inputs)):
        scales[t] = slopes[inputs[t]] if slopes[inputs[t]] > 0 else known / len(inputs) / 2
        total += scales[t]
    for t in range(len(inputs)):
        scales[t] *= SQUARED_SCALES / total
    return scales


@njit(cache=True, nogil=True, error_model="numpy")
def _metric(slopes: np.ndarray, variogram: np.ndarray, near: np.ndarray, count: int) -> tuple[np.ndarray, int]:
    """Weights for the inputs and for the candidates that the last variogram found, and the heaviest variable."""
    metric, heaviest, fitted = np.zeros(WIDTH, np.float32), 0, False
    for v in near[:count]:
        fitted |= variogram[0, v] > 0
    for t in range(len(near)):
        if t < count or variogram[1, near[t]] > 2.5:
            metric[t] = max(variogram[0, near[t]] if fitted else np.sqrt(slopes[near[t]]), 1e-9)
            heaviest = t if metric[t] > metric[heaviest] else heaviest
    largest = metric[heaviest]
    for t in range(len(near)):
        metric[t] = max(metric[t] / largest, 0.02) if metric[t] > 0 else 0
    return metric, near[heaviest]
