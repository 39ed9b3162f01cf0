"""How well each way round fits a pair. In the causal one, the residual tends to be free of the predictor."""

import numpy as np
from numba import njit

from causal_core.methods.paire.statistics.kernel import ridged_gram, sweep
from causal_core.methods.paire.statistics.table import BASIS_SIZE, CanonicalTable, spread

MOST_ROWS = 1200
MOST_GIVEN = 5
GIVEN_BELIEF = 0.4
GIVEN_TERMS = (0, 1, BASIS_SIZE)
"""A third variable acts through itself, its squared rank and its normal score."""
FITS, MEASURES = 6, 8
BINS = 48
ASYMMETRY_FEATURES = 3 * FITS * MEASURES


def asymmetries(table: CanonicalTable, pairs: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """Pairs × 2 × ASYMMETRY_FEATURES for rows of (i, j): seen as i → j, and seen as j → i.

    Each way is fitted as a line, as a curve, and as a curve for the effect's normal score. That is done alone, and
    again given the believed parents of both.
    """
    kept = spread(table.rows, MOST_ROWS)
    terms = np.concatenate([table.basis.take(kept, axis=2), table.normal_scores.take(kept, axis=1)[:, None]], axis=1)
    terms = terms.clip(-8, 8) - terms.mean(axis=2, keepdims=True)
    of_either = np.maximum(belief.T[pairs[:, 0]], belief.T[pairs[:, 1]])
    np.put_along_axis(of_either, pairs, 0, axis=1)
    given = np.argsort(-of_either, axis=1, kind="stable")[:, : min(MOST_GIVEN, len(kept) // 20)]
    given = np.where(np.take_along_axis(of_either, given, axis=1) > GIVEN_BELIEF, given, -1)
    found = _measure_pairs(terms, np.ascontiguousarray(pairs), given).reshape(len(pairs), 2, FITS * MEASURES)
    own, gap = np.arcsinh(8 * found) / 2, np.arcsinh((found - found[:, ::-1]) * 2 * len(kept) ** 0.5) / 2
    return np.concatenate([own, own[:, ::-1], gap], axis=2)


@njit(cache=True, nogil=True)
def _measure_pairs(terms: np.ndarray, pairs: np.ndarray, given: np.ndarray) -> np.ndarray:
    each, rows = terms.shape[1:]
    found = np.zeros((len(pairs), 2, FITS, MEASURES), np.float32)
    design = np.empty((2 * each + MOST_GIVEN * len(GIVEN_TERMS), rows), np.float32)
    for p in range(len(pairs)):
        width = 0
        for place in range(2 + given.shape[1]):
            v = pairs[p, place] if place < 2 else given[p, place - 2]
            for t in range(each):
                if place < 2 or (v >= 0 and t in GIVEN_TERMS):
                    for r in range(rows):
                        design[width, r] = terms[v, t, r]
                    width += 1
        gram, others = ridged_gram(design[:width], 1e-6 * rows), width - 2 * each
        for way in range(2):
            _measure_way(design, gram, way * each, (1 - way) * each, others, found[p, way, FITS // 2 :])
            _measure_way(design, gram, way * each, (1 - way) * each, 0, found[p, way, : FITS // 2])
    return found


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _measure_way(design: np.ndarray, gram: np.ndarray, cause: int, effect: int, others: int, found: np.ndarray) -> None:
    """`cause` and `effect` are the first rows of their terms in `design`, whose last `others` rows are held fixed."""
    residual, log_spread, shape = np.empty(design.shape[1], np.float32), 0.0, 0.0
    for fit in range(3):
        target = effect + (BASIS_SIZE if fit == 2 else 0)
        if fit != 1:
            log_spread = _regress(design, gram, target, cause, 0, others, residual)
            shape = _negentropy(residual)
        measures = found[fit]
        measures[0] = log_spread - _regress(design, gram, target, cause, BASIS_SIZE if fit else 1, others, residual)
        measures[1] = _negentropy(residual)
        measures[2] = measures[0] + measures[1] - shape
        _dependence(residual, design[cause : cause + BASIS_SIZE], measures[3:])


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _regress(
    design: np.ndarray, gram: np.ndarray, target: int, cause: int, terms: int, others: int, residual: np.ndarray
) -> float:
    """Write the standardised residual, and return the log of its spread."""
    count, rows = terms + others, len(residual)
    used, small = np.empty(count + 1, np.int64), np.empty((count + 1, count + 1))
    for a in range(count + 1):
        used[a] = cause + a if a < terms else len(gram) - 1 - (a - terms) if a < count else target
        for b in range(a + 1):
            small[a, b] = small[b, a] = gram[used[a], used[b]]
    sweep(small, count)
    for r in range(rows):
        residual[r] = design[target, r]
    for a in range(count):
        weight, term = np.float32(small[a, count]), design[used[a]]
        for r in range(rows):
            residual[r] -= weight * term[r]
    total = np.float32(0)
    for r in range(rows):
        total += residual[r] * residual[r]
    deviation = np.sqrt(total / rows + 1e-6)
    scale = np.float32(1 / deviation)
    for r in range(rows):
        residual[r] *= scale
    return np.log(deviation)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _negentropy(residual: np.ndarray) -> float:
    """From a histogram, which unlike a moment formula also sees several peaks."""
    counts, per_unit, entropy = np.zeros(BINS + 1, np.float32), np.float32(BINS / 10), 0.0
    for value in residual:
        place = min(max(value * per_unit + np.float32(BINS / 2), np.float32(0)), np.float32(BINS - 0.01))
        below = np.uint32(place)
        counts[below] += np.float32(1) - (place - np.float32(below))
        counts[below + np.uint32(1)] += place - np.float32(below)
    for count in counts:
        if count > 0:
            entropy -= count / len(residual) * np.log(count / len(residual) * per_unit)
    return 0.5 * np.log(2 * np.pi * np.e) - entropy


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _dependence(residual: np.ndarray, basis: np.ndarray, found: np.ndarray) -> None:
    """How much the residual's size, sign and peak follow the cause, then its skew and its tails."""
    rows, one = len(residual), np.float32(1)
    views, size, skew = np.empty((3, rows), np.float32), np.float32(0), np.float32(0)
    for r in range(rows):
        value = residual[r]
        peak = one / (one + np.float32(3) * value * value)
        views[0, r], views[1, r], views[2, r] = abs(value), np.float32(3) * value * peak, np.float32(2) * peak
        size += abs(value)
        skew += value * abs(value)
    for k in range(3):
        square, view = 0.0, views[k]
        for function in basis:
            total = np.float32(0)
            for r in range(rows):
                total += view[r] * function[r]
            square += float(total / rows) ** 2
        found[k] = np.sqrt(square)
    found[3], found[4] = abs(skew) / rows / 2, size / rows - np.sqrt(2 / np.pi)
