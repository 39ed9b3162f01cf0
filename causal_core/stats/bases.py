"""The columns through which a variable acts as a cause: a line, splines, or a category's indicators."""

from typing import Any

import numpy as np

from causal_core.stats.transforms import standardised, unit_length


def natural_bends(x: Any, knots: Any) -> Any:
    """The natural cubic splines beyond the straight line: … × (knots - 2) × rows, from … × rows and … × knots.

    It takes numpy arrays and torch tensors alike. The knots must rise.
    """
    past = (x[..., None, :] - knots[..., None]).clip(min=0)
    cubes = past * past * past
    slopes = (cubes[..., :-1, :] - cubes[..., -1:, :]) / (knots[..., -1:] - knots[..., :-1])[..., None]
    return slopes[..., :-1, :] - slopes[..., -1:, :]


def quantile_knots(column: np.ndarray, size: int) -> np.ndarray:
    """The knots of at most `size` functions, the line included. Tied values give fewer."""
    return np.unique(np.quantile(column, np.linspace(0.02, 0.98, size + 1)))


def spline_basis(column: np.ndarray, size: int) -> np.ndarray:
    """Rows × functions: the standardised column, then up to `size` - 1 natural cubic splines."""
    x = standardised(column)
    return np.vstack([x, natural_bends(x, quantile_knots(x, size))]).T


def indicators(codes: np.ndarray, levels: int) -> np.ndarray:
    """A column for each category but the first."""
    return (codes[:, None] == np.arange(1, levels)).astype(float)


def orthonormal(block: np.ndarray) -> np.ndarray:
    """Centred orthonormal columns with the same span. The first keeps its direction, and redundant ones go."""
    q, r = np.linalg.qr(unit_length(block))
    return (q * np.sign(r.diagonal()))[:, np.abs(r.diagonal()) > 1e-7]


def basis(column: np.ndarray, levels: int, splines: int) -> np.ndarray:
    """Orthonormal indicators of `levels` categories, or where that is 0, `splines` functions (1 is a line)."""
    if not levels and splines == 1:
        return unit_length(column[:, None])
    return orthonormal(indicators(column, levels) if levels else spline_basis(column, splines))
