"""Columns that are a sum of multiples of others, exactly or but for rounding."""

from typing import NamedTuple

import numpy as np

from causal_core.stats.regression import least_squares
from causal_core.stats.transforms import unit_length

NEARLY = 0.05
"""Rounding may leave at most this share of a column's spread unexplained."""
EXACT = 2e-6
"""What single precision leaves of an exact relation, in standard deviations."""


class Identity(NamedTuple):
    columns: np.ndarray
    shares: np.ndarray
    """The size of each column's term. In a sum, the total's is the largest."""


def first_identity(values: np.ndarray, steps: np.ndarray) -> Identity | None:
    """The columns of the first relation that holds in every row. `steps` is what each column was rounded to, or 0."""
    spread, unit = values.std(0), unit_length(values)
    # Row j of the inverse root is the regression of column j on those before it.
    inverse = np.linalg.inv(np.linalg.cholesky(unit.T @ unit + 1e-13 * len(spread) * np.eye(len(spread))))
    left, slack = 1 / inverse.diagonal(), steps / spread / 2 + EXACT
    terms = np.abs(inverse) * left[:, None]
    for last in np.flatnonzero(left <= np.minimum(terms @ slack, NEARLY)):
        # A term counts if it stands six standard errors from zero.
        errors = left[last] * np.linalg.norm(inverse[:last, :last], axis=0) / np.sqrt(len(values) - last)
        parts = np.flatnonzero(terms[last, :last] > 6 * errors + EXACT)
        weights, misfit = least_squares(values[:, last] / spread[last], values[:, parts] / spread[parts])
        # Least squares misses the true weights a little, hence the fifth more.
        if len(parts) and np.abs(misfit).max() <= 1.2 * (slack[last] + np.abs(weights) @ slack[parts]):
            return Identity(np.append(parts, last), np.append(np.abs(weights), 1))
    return None
