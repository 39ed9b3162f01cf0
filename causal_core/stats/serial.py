"""Columns whose rows have an order: how neighbours go together, and smooth or stepwise fits along the rows."""

import numpy as np

from causal_core.stats.transforms import standardised, unit_length


def group_means(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Groups × columns. The codes run from 0, and a group with no row gets 0."""
    groups = int(codes.max()) + 1
    sums = np.array([np.bincount(codes, column, groups) for column in values.T]).reshape(-1, groups)
    return sums.T / np.bincount(codes).clip(1)[:, None]


def centred_within(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return values - group_means(values, codes)[codes]


def autocorrelation(values: np.ndarray) -> np.ndarray:
    """Each column's correlation with itself, one row on."""
    return np.einsum("ij,ij->j", unit_length(values[1:]), unit_length(values[:-1]))


def saturated(values: np.ndarray, width: float) -> np.ndarray:
    """Columns that level off at about `width` standard deviations from their means."""
    return np.tanh(standardised(values) / width)


def polynomials(position: np.ndarray, degree: int) -> np.ndarray:
    """Rows × `degree` Chebyshev polynomials. Unlike splines, they span the same curves after a shift in time."""
    scaled = 2 * (position - position.min()) / max(np.ptp(position), np.finfo(float).tiny) - 1
    return np.polynomial.chebyshev.chebvander(scaled, degree)[:, 1:]


def stepwise_gains(values: np.ndarray, cuts: int) -> np.ndarray:
    """The sum of squares that each further cut explains, when the rows are split in two again and again."""
    totals = np.vstack([np.zeros(values.shape[1]), values.cumsum(0)])

    def best_cut(start: int, end: int) -> tuple[float, int, int, int]:
        left, size = np.arange(1, end - start), end - start
        excess = totals[start + 1 : end] - totals[start] - np.outer(left / size, totals[end] - totals[start])
        gains = np.append(np.square(excess).sum(1) * size / left / (size - left), 0)
        return float(gains.max()), start, start + 1 + int(gains.argmax()), end

    pieces, gains = [best_cut(0, len(values))], []
    for _ in range(cuts):
        pieces.sort()
        gain, start, cut, end = pieces.pop()
        gains.append(gain)
        pieces += [best_cut(*ends) for ends in ((start, cut), (cut, end)) if ends[0] < ends[1]]
    return np.array(gains)
