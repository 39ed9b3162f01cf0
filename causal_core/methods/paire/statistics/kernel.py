"""Kernel ridge regression of one variable on several inputs together, through a few Gaussian bumps."""

import numpy as np
from numba import njit

RIDGE = 4e-6
ROUNDING = 2e-5
"""A bound on the relative error of a sum in single precision."""
CANDIDATE_BASIS = 3


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def fit_kernel(
    basis: np.ndarray,
    target: int,
    ranked: np.ndarray,
    count: int,
    scales: np.ndarray,
    residual: np.ndarray,
    found: np.ndarray,
) -> None:
    """Regress `target` on the first `count` of `ranked`, and test the others as additions.

    It writes the residual, and in the rows of `found`: each input's mean squared slope, that slope as two
    chi-squared statistics, and each candidate's gain as a straight line and as a curve.
    """
    rows = basis.shape[2]
    bumps = min(rows // 6, int(min(12 * count, 60) * (rows / 1000) ** 0.25))
    width = bumps + count + 1
    design = np.empty((width + (len(ranked) - count) * CANDIDATE_BASIS + 1, rows), np.float32)
    for t in range(count):
        _copy(basis[ranked[t], 0], design[bumps + t])
    for extra in range(len(design) - width - 1):
        _copy(basis[ranked[count + extra // CANDIDATE_BASIS], extra % CANDIDATE_BASIS], design[width + extra])
    _copy(basis[target, 0], design[-1])
    design[width - 1] = 1
    centres = _write_bumps(design, bumps, scales)
    gram = ridged_gram(design, RIDGE * rows)
    inputs = gram[bumps:width, bumps:width].copy()
    sweep(inputs, count + 1)
    sweep(gram, width)
    # One product gives the fit, its kernel part, and that part weighted by each coordinate of the centres.
    mixes = np.zeros((count + 2, width), np.float32)
    for b in range(width):
        mixes[count + 1, b] = gram[b, -1]
        for t in range(count + 1 if b < bumps else 0):
            mixes[t, b] = gram[b, -1] * (centres[t, b] if t < count else 1)
    mixed = np.dot(mixes, design[:width])
    for r in range(rows):
        residual[r] = design[-1, r] - mixed[count + 1, r]
    noise = max(gram[-1, -1], RIDGE * rows) / max(rows - width, 1)
    for t in range(count):
        total, scale, line = np.float32(0), np.float32(scales[t]), mixes[count + 1, bumps + t]
        for r in range(rows):
            total += (scale * (mixed[t, r] - design[bumps + t, r] * mixed[count, r]) + line) ** 2
        slope = found[0, ranked[t]] = total / rows
        found[1, ranked[t]], found[2, ranked[t]] = slope * rows / noise, slope / abs(inputs[t, t]) / noise
    for extra in range(len(design) - width - 1):
        gain = gram[width + extra, -1] ** 2 / (abs(gram[width + extra, width + extra]) + 1e-3 * rows) / noise
        found[4 if extra % CANDIDATE_BASIS else 3, ranked[count + extra // CANDIDATE_BASIS]] += gain


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _write_bumps(design: np.ndarray, bumps: int, scales: np.ndarray) -> np.ndarray:
    """Fill the first rows with bumps around evenly spaced points of the inputs below, and return those points."""
    rows, centres = design.shape[1], np.empty((len(scales), bumps), np.float32)
    for b in range(bumps):
        bump = design[b]
        for r in range(rows):
            bump[r] = 1
        for t in range(len(scales)):
            values, scale = design[bumps + t], np.float32(scales[t] / 512)
            centre = centres[t, b] = values[(2 * b + 1) * rows // (2 * bumps)]
            for r in range(rows):
                bump[r] -= scale * (values[r] - centre) ** 2
        # (1 - x / 256) ** 256 stands in for exp(-x) because it vectorises. The floor avoids slow subnormals.
        for r in range(rows):
            value = max(bump[r], np.float32(0.92))
            for _ in range(8):
                value *= value
            bump[r] = value
    return centres


@njit(cache=True, nogil=True, fastmath=True)
def ridged_gram(design: np.ndarray, ridge: float) -> np.ndarray:
    """The products of all pairs of rows. At these sizes, blocks held in registers are three times as fast as BLAS."""
    last = len(design) - 1
    gram = np.empty((last + 4, last + 4))
    for a in range(0, last + 1, 2):
        x, y = design[a], design[min(a + 1, last)]
        for b in range(0, a + 1, 4):
            p, q, s, t = design[b], design[min(b + 1, last)], design[min(b + 2, last)], design[min(b + 3, last)]
            xp = xq = xs = xt = yp = yq = ys = yt = np.float32(0)
            for r in range(len(x)):
                xp, xq, xs, xt = xp + x[r] * p[r], xq + x[r] * q[r], xs + x[r] * s[r], xt + x[r] * t[r]
                yp, yq, ys, yt = yp + y[r] * p[r], yq + y[r] * q[r], ys + y[r] * s[r], yt + y[r] * t[r]
            for place, product in enumerate((xp, xq, xs, xt, yp, yq, ys, yt)):
                gram[a + place // 4, b + place % 4] = gram[b + place % 4, a + place // 4] = product
    for a in range(last + 1):
        gram[a, a] += ridge + ROUNDING * gram[a, a]
    return gram[: last + 1, : last + 1].copy()


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sweep(gram: np.ndarray, count: int) -> None:
    """Regress the later columns on the first `count`, in place (Goodnight 1979).

    The top left becomes their inverse, the top right the coefficients, and the bottom right the residual products.
    """
    size, pivot_row, floors = len(gram), np.empty(len(gram)), np.empty(count)
    for p in range(count):
        floors[p] = ROUNDING / 2 * gram[p, p]
    for p in range(count):
        # A huge pivot leaves out a column of which only rounding error remains.
        pivot = gram[p, p] if gram[p, p] > floors[p] else 1e30
        gram[p, p] = 1
        for b in range(size):
            pivot_row[b] = gram[p, b] = gram[p, b] / pivot
        for a in range(size):
            if a != p:
                row = gram[a]
                share, row[p] = row[p], 0
                for b in range(size):
                    row[b] -= share * pivot_row[b]


@njit(cache=True, nogil=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for r in range(len(source)):
        target[r] = source[r]
