"""Tests of independence."""

import math
from functools import lru_cache

import numpy as np

from causal_core.stats.regression import residual
from causal_core.stats.transforms import unit_length


def partial_correlation(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[float, float]:
    """With the columns of `given` held fixed, and the chance of one as large where there is none (Fisher's z)."""
    left = unit_length(residual(np.column_stack([x, y]), given))
    correlation = float(left[:, 0] @ left[:, 1])
    z = math.atanh(min(abs(correlation), 1 - 1e-12)) * math.sqrt(max(len(x) - given.shape[1] - 3, 0))
    return correlation, math.erfc(z / math.sqrt(2))


def rank_polynomials(values: np.ndarray, degrees: int = 4) -> np.ndarray:
    """Rows × degrees: orthonormal polynomials of the rank. They see a shift, a spread, a skew and so on."""
    polynomials = np.empty((len(values), degrees))
    polynomials[np.argsort(values)] = _legendre(len(values), degrees)
    return polynomials


@lru_cache(maxsize=8)
def _legendre(rows: int, degrees: int) -> np.ndarray:
    return unit_length(np.polynomial.legendre.legvander(np.linspace(-1, 1, rows), degrees)[:, 1:])


def dependence(one: np.ndarray, other: np.ndarray) -> float:
    """A z-score of any dependence between two sets of centred orthonormal columns: Neyman's smooth test."""
    cells = max(one.shape[1] * other.shape[1], 1)
    return float((len(one) * np.square(one.T @ other).sum() - cells) / math.sqrt(2 * cells))
