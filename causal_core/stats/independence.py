"""Tests of independence."""

import math

import numpy as np

from causal_core.stats.regression import residual
from causal_core.stats.transforms import unit_length


def partial_correlation(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[float, float]:
    """With the columns of `given` held fixed, and the chance of one as large where there is none (Fisher's z)."""
    left = unit_length(residual(np.column_stack([x, y]), given))
    correlation = float(left[:, 0] @ left[:, 1])
    z = math.atanh(min(abs(correlation), 1 - 1e-12)) * math.sqrt(max(len(x) - given.shape[1] - 3, 0))
    return correlation, math.erfc(z / math.sqrt(2))
