"""The overall shape of a variable's noise, as a map to and from normal scores."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import ndtr, ndtri

FIRST_KNOTS = 13
TOLERANCE = 1.4


@dataclass(frozen=True, eq=False)
class Quantiles:
    """A broken line with no more knots than the data call for, so that it does not remember single rows."""

    scores: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, noise: np.ndarray) -> Quantiles:
        rows = len(noise)
        values = np.sort(noise) + np.linspace(0, 1e-9, rows)  # strictly rising, so that the line has an inverse
        # The median of each order statistic. The normal scores of ranks lie further in, and would fatten the tails.
        scores = ndtri((np.arange(rows) + 0.6) / (rows + 0.2))
        wanted = np.linspace(scores[0], scores[-1], min(FIRST_KNOTS, 2 + math.isqrt(rows) // 2))
        knots = np.unique(np.searchsorted(scores, wanted).clip(max=rows - 1)).tolist()
        pending = list(pairwise(knots))
        while pending:
            start, end = pending.pop()
            ends, inside = [start, end], slice(start, end + 1)
            straight = np.interp(values[inside], values[ends], scores[ends])
            rows_off = rows * np.abs(ndtr(straight) - ndtr(scores[inside]))
            # Kolmogorov's test: by chance, m rows seldom stray further than 1.4 √m rows from their true quantiles.
            if rows_off.max() > TOLERANCE * math.sqrt(end - start + 1):
                knots.append(middle := start + int(rows_off.argmax()))
                pending += [(start, middle), (middle, end)]
        knots.sort()
        return cls(scores[knots], values[knots])

    def to_scores(self, noise: np.ndarray) -> np.ndarray:
        return np.interp(noise, self.values, self.scores)

    def from_scores(self, scores: np.ndarray) -> np.ndarray:
        """Beyond the data the line goes on, but one outlier cannot make it steeper than it is overall."""
        overall = np.ptp(self.values) / np.ptp(self.scores)
        lower, upper = np.minimum((np.diff(self.values) / np.diff(self.scores))[[0, -1]], overall)
        beyond = scores - scores.clip(self.scores[0], self.scores[-1])
        return np.interp(scores, self.scores, self.values) + beyond * np.where(beyond < 0, lower, upper)
