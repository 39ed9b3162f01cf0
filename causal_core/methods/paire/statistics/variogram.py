"""A test for parents that act only together, which a regression with few terms cannot see.

Take the pairs of rows that are closest in a variable's believed parents. If the variable differs more in those
pairs where another one differs more, then it depends on that one too, in whatever way.
"""

import numpy as np
from numba import njit

from causal_core.methods.paire.statistics.kernel import ridged_gram, sweep

WIDTH = 32
MOST_TESTED = WIDTH - 2
"""The regression's last two columns are the constant and the response."""
WINDOW = 256
PAIRS_PER_ROW = 4


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def fit_variogram(
    basis: np.ndarray, order: np.ndarray, target: int, ranked: np.ndarray, metric: np.ndarray, found: np.ndarray
) -> float:
    """Write each ranked variable's slope and z score to `found`, and return what differs at distance zero.

    `metric` weighs the ranked variables, and `order` sorts the rows by the heaviest.
    """
    rows = len(order)
    values = np.zeros((rows, WIDTH), np.float32)
    for t in range(len(ranked) + 1):
        column, place = (basis[ranked[t], 0], t) if t < len(ranked) else (basis[target, 0], WIDTH - 1)
        for r in range(rows):
            values[r, place] = column[order[r]]
    pairs = _close_pairs(values, metric)
    gaps, distances = np.empty((len(pairs), WIDTH), np.float32), np.empty(len(pairs))
    for p in range(len(pairs)):
        first, second, gap, distance = values[pairs[p, 0]], values[pairs[p, 1]], gaps[p], np.float32(0)
        for t in range(WIDTH):
            square = (first[t] - second[t]) ** 2
            gap[t] = square / (np.float32(1) + np.float32(0.5) * square)
            distance += metric[t] * gap[t]
        distances[p] = distance
    gram = ridged_gram(_weighted(gaps, distances), 1e-3)
    sweep(gram, WIDTH - 1)
    noise = max(gram[-1, -1], 1e-3) / max(len(pairs) - len(ranked), 1)
    for t in range(len(ranked)):
        found[0, ranked[t]], found[1, ranked[t]] = gram[t, -1], gram[t, -1] / np.sqrt(noise * abs(gram[t, t]))
    return gram[-2, -1]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _weighted(gaps: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Terms × pairs. A pair counts most where the response is expected to differ least."""
    count, x, y, xx, xy, farthest = len(gaps) + 1e-9, 0.0, 0.0, 0.0, 0.0, 0.0
    for p in range(len(gaps)):
        distance, response = distances[p], gaps[p, WIDTH - 1]
        x, y, xx, xy = x + distance, y + response, xx + distance**2, xy + distance * response
        farthest = max(farthest, distance)
    slope = max(xy - x * y / count, 0) / (xx - x * x / count + 1e-9)
    base = max((y - slope * x) / count, 0) + 1e-3
    weights, design = np.empty(len(gaps), np.float32), np.empty((WIDTH, len(gaps)), np.float32)
    for p in range(len(gaps)):
        expected = base + slope * distances[p]
        weights[p] = (1.1 - expected / (base + slope * farthest)) / np.sqrt(max(expected, 0.05))
        gaps[p, WIDTH - 2] = 1
    # Transposing in blocks keeps the reads in the cache.
    for start in range(0, len(gaps), 128):
        block, shares = gaps[start : start + 128], weights[start:]
        for t in range(WIDTH):
            term = design[t, start:]
            for p in range(len(block)):
                term[p] = block[p, t] * shares[p]
    return design


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _close_pairs(values: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """About PAIRS_PER_ROW pairs a row. Only rows near each other in the order are compared, so the cost is linear."""
    rows, used = len(values), 0
    points = np.full((np.count_nonzero(metric), rows + WINDOW), np.float32(1e6))
    for t in range(WIDTH):
        if metric[t] > 0:
            for r in range(rows):
                points[used, r] = values[r, t] * np.sqrt(metric[t])
            used += 1
    sample = np.empty(((rows + 15) // 16, WINDOW), np.float32)
    for s in range(len(sample)):
        _distances(points, 16 * s, sample[s])
    low, high, flat = np.float32(1e-7), np.float32(100), sample.reshape(-1)
    for _ in range(12):
        radius, inside = np.sqrt(low * high), np.int32(0)
        for s in range(len(flat)):
            inside += np.int32(flat[s] < radius)
        low, high = (radius, high) if inside < PAIRS_PER_ROW * len(sample) else (low, radius)
    # The cap on a row's pairs matters where many rows tie.
    most, count, ahead = 6 * PAIRS_PER_ROW, 0, np.empty(WINDOW, np.float32)
    pairs, close = np.empty((rows * most + 8, 2), np.int32), np.empty(WINDOW, np.uint8)
    words = close.view(np.uint64)
    for r in range(rows):
        _distances(points, r, ahead)
        for step in range(WINDOW):
            close[step] = ahead[step] < high
        full = count + most
        for word in range(len(words)):
            if words[word] and count < full:
                for step in range(8 * word, 8 * word + 8):
                    pairs[count, 0], pairs[count, 1] = r, r + 1 + step
                    count += close[step]
        count = min(count, full)
    return pairs[:count]


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _distances(points: np.ndarray, row: int, ahead: np.ndarray) -> None:
    for step in range(WINDOW):
        ahead[step] = 0
    for t in range(len(points)):
        own, others = points[t, row], points[t, row + 1 :]
        for step in range(WINDOW):
            ahead[step] += (others[step] - own) ** 2
