"""Statistics of curved dependence. Entry [i, j] is about i as a parent of j."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from causal_core.methods.paire.statistics.linear import chi_squared
from causal_core.methods.paire.statistics.table import BASIS_SIZE, Table, spread, standardised

MOST_ROWS = 4000
MOST_INPUTS = 10
INPUT_BELIEF = 0.25
CANDIDATES = 8
CANDIDATE_BASIS = 3
RIDGE = 1e-5
SQUARED_SCALES = 2.0
"""The sum of a kernel's squared inverse length scales."""


def basis_correlations(table: Table) -> np.ndarray:
    """[i, a, j, b] is the correlation of basis function a of i with basis function b of j."""
    flat = table.basis.reshape(-1, table.rows)
    return (flat @ flat.T / table.rows).reshape(table.size, BASIS_SIZE, table.size, BASIS_SIZE)


def bends(blocks: np.ndarray, rows: int) -> np.ndarray:
    """What a curve in i adds to a straight line as a predictor of j."""
    unexplained = np.maximum(1 - blocks[:, 0, :, 0] ** 2, 1e-4)
    return rows * np.square(blocks[:, 1:, :, 0]).sum(axis=1) / unexplained


def additive_tests(blocks: np.ndarray, rows: int) -> list[np.ndarray]:
    """Dependence between any two basis functions: alone, given all other variables, and on j itself."""
    size = len(blocks)
    width, each = size * BASIS_SIZE, np.arange(size)
    ridge = 1e-3 + 0.2 * min(width / rows, 3) ** 2
    precision = np.linalg.inv(blocks.reshape(width, width) + ridge * np.eye(width)).reshape(blocks.shape)
    whiten = np.linalg.inv(np.linalg.cholesky(precision[each, :, each]))
    half = (whiten @ precision.reshape(size, BASIS_SIZE, width)).reshape(width, width)
    partial = (whiten @ half.T.reshape(size, BASIS_SIZE, width)).reshape(blocks.shape)
    own = whiten[:, :, 0] / np.linalg.norm(whiten[:, :, 0], axis=1, keepdims=True)
    freedom = max(rows - width, rows / 4)
    return [
        rows * np.einsum("iajb,iajb->ij", blocks, blocks) / BASIS_SIZE,
        freedom * np.einsum("iajb,iajb->ij", partial, partial) / BASIS_SIZE,
        freedom * np.square(np.einsum("iajb,jb->iaj", partial, own)).sum(axis=1),
    ]


class KernelFits:
    """A kernel ridge regression of each variable on its believed parents together, kept up to date.

    Each fit sets the next one's length scales from its gradients, as in recursive feature machines
    (Radhakrishnan et al. 2024), so inputs that do not matter fade over the rounds.
    """

    def __init__(self, table: Table) -> None:
        self.basis = table.basis.take(spread(table.rows, MOST_ROWS), axis=2)
        size, _, self.rows = self.basis.shape
        self.targets = np.clip(self.basis[:, 0], -6, 6)
        self.residuals = self.targets.copy()
        self.used = np.zeros((size, size), bool)
        self.repeats = np.zeros(size, int)
        self.slopes = np.zeros((size, size), np.float32)
        self.fit_tests = np.zeros((5, size, size))

    def tests(self, belief: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Refit where the inputs changed or have not settled. Returns chi-squared statistics and plain features."""
        ranked = np.argsort(-belief - 2 * ~np.eye(len(belief), dtype=bool), axis=0, kind="stable")[:-1]
        counts = np.minimum((belief > INPUT_BELIEF).sum(axis=0), min(MOST_INPUTS, self.rows // 10))
        for j, count in enumerate(counts):
            inputs = ranked[:count, j]
            if self.used[:, j].sum() != count or not self.used[inputs, j].all():
                self.repeats[j] = 0
            if self.repeats[j] < (2 if count > 1 else 1):
                self.repeats[j] += 1
                self._fit(j, inputs, ranked[count : count + CANDIDATES, j])
        residuals = standardised(self.residuals)
        sizes = np.abs(residuals)
        both = np.vstack([residuals, standardised(sizes)])
        on_basis = np.square(self.basis.reshape(-1, self.rows) @ both.T).reshape(len(belief), BASIS_SIZE, -1)
        statistics = [
            *self.fit_tests,
            *np.hsplit(on_basis.sum(axis=1) / self.rows, 2),
            *(chi_squared(half @ half.T / self.rows, self.rows) for half in np.vsplit(both, 2)),
        ]
        unexplained = np.log(self.residuals.var(axis=1) + 1e-6) / 3
        return statistics, [self.used, self.fit_tests[2] > 0, np.sqrt(self.slopes), unexplained, 5 * sizes.mean(1) - 4]

    def _fit(self, j: int, inputs: np.ndarray, candidates: np.ndarray) -> None:
        count, rows = len(inputs), self.rows
        values, scales = self.targets[inputs], self._scales(j, inputs)
        centre_count = min(rows // 6, int(min(14 * count, 64) * (rows / 1000) ** 0.25))
        width = centre_count + count + 1
        design = np.empty((width + len(candidates) * CANDIDATE_BASIS + 1, rows), np.float32)
        design[centre_count : width - 1], design[width - 1], design[-1] = values, 1, self.targets[j]
        design[width:-1] = self.basis[candidates, :CANDIDATE_BASIS].reshape(-1, rows)
        points = values * scales
        centres = _write_kernel(points, design[:centre_count])

        gram = (design @ design.T).astype(float)
        gram.flat[:: len(gram) + 1] += RIDGE * rows
        lower, failed = dpotrf(gram[:width, :width], lower=True)
        if failed:
            return
        whiten = dtrtri(lower, lower=True)[0]
        explained = whiten @ gram[:width, width:]
        weights = (explained.T[::CANDIDATE_BASIS] @ whiten).astype(np.float32)
        left = design[width::CANDIDATE_BASIS] - weights @ design[:width]
        residual = self.residuals[j] = left[-1]
        noise = max(residual @ residual, RIDGE * rows) / max(rows - width, 1)
        self.used[:, j], self.slopes[:, j], self.fit_tests[:, :, j] = False, 0, 0

        pulls = (centres * weights[-1, :centre_count]) @ design[:centre_count]
        gradients = (pulls - points * (weights[-1, :centre_count] @ design[:centre_count])) * scales
        gradients += weights[-1, centre_count:-1, None]
        slopes = np.einsum("ij,ij->i", gradients, gradients) / rows
        distinct = 1 / np.square(dtrtri(dpotrf(gram[centre_count:width, centre_count:width])[0])[0][:-1]).sum(axis=1)
        self.used[inputs, j], self.slopes[inputs, j] = True, slopes
        self.fit_tests[:2, inputs, j] = slopes * rows / noise, slopes * distinct / noise

        unexplained = np.diag(gram)[width:-1] - np.square(explained[:, :-1]).sum(axis=0)
        gains = (design[width:-1] @ residual) ** 2 / (np.abs(unexplained) + 1e-3 * rows) / noise
        gains = gains.reshape(-1, CANDIDATE_BASIS)
        # Where a candidate interacts with the inputs, the product of the two residuals varies with the inputs.
        products = left[:-1] * residual
        varying = np.square(whiten @ (design[:width] @ products.T)).sum(axis=0)
        varying /= np.einsum("ij,ij->i", products, products) / rows + 1e-12
        freedom = max(width - RIDGE * rows * np.square(whiten).sum(), 1)
        self.fit_tests[2:, candidates, j] = gains[:, 0], gains[:, 1:].sum(axis=1), 4 * varying / freedom

    def _scales(self, j: int, inputs: np.ndarray) -> np.ndarray:
        slopes, known = self.slopes[inputs, j] + 1e-6, self.used[inputs, j]
        if known.any():
            slopes[~known] = slopes[known].mean() / 2
        return np.sqrt(SQUARED_SCALES * slopes / (slopes.sum() + 1e-12))[:, None]


def _write_kernel(points: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Fill `kernel` with Gaussian bumps around some of the points, and return those centres."""
    count, rows = points.shape
    lifted = np.ones((count + 2, rows), np.float32)
    lifted[:count], lifted[count] = points, -0.5 * np.einsum("ij,ij->j", points, points)
    centres = lifted[:, spread(rows, len(kernel))]
    np.matmul(centres[[*range(count), count + 1, count]].T, lifted, out=kernel)
    # The floor keeps products clear of subnormal numbers, which are slow.
    np.exp(np.maximum(kernel, -20, out=kernel), out=kernel)
    return centres[:count]
