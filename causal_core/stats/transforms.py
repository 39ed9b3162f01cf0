"""Columns on a common scale."""

import numpy as np
import pandas as pd
from scipy.special import ndtri


def unit_length(values: np.ndarray) -> np.ndarray:
    """Centred columns whose products are correlations. A constant column becomes zero."""
    centred = values - values.mean(0)
    return centred / np.maximum(np.sqrt(np.einsum("i...,i...->...", centred, centred)), np.finfo(centred.dtype).tiny)


def standardised(values: np.ndarray) -> np.ndarray:
    """Columns of mean 0 and variance 1."""
    return unit_length(values) * len(values) ** 0.5


def rank_scores(ranks: np.ndarray, rows: int | np.ndarray) -> np.ndarray:
    """Van der Waerden's score for each rank from 1 to `rows`: that quantile of the standard normal."""
    return ndtri(ranks / (rows + 1))


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Each value's rank in its column, on a normal scale. Ties share a score, and gaps stay gaps."""
    ranks = pd.DataFrame(values).rank().to_numpy().reshape(values.shape)
    return rank_scores(ranks, (~np.isnan(values)).sum(0))


def tamed(values: np.ndarray) -> np.ndarray:
    """The same columns, with normal scores in place of those whose tails would let a few rows decide a fit."""
    ordered, last = np.sort(values, axis=0), np.maximum((~np.isnan(values)).sum(0) - 1, 0)
    least, low, high, most = np.take_along_axis(ordered, np.outer([0, 0.1, 0.9, 1], last).round().astype(int), 0)
    # Three times this range is nine standard deviations for a Gaussian, and is seldom reached by exponential noise.
    wild = (high > low) & (np.maximum(most - high, low - least) > 3 * (high - low))
    if not wild.any():
        return values
    values = values.copy()
    values[:, wild] = normal_scores(values[:, wild])
    return values


def thinned(values: np.ndarray, most: int) -> np.ndarray:
    """At most so many rows, evenly spaced."""
    return values[:: 1 + (len(values) - 1) // most]
