"""Whether each target really moved."""

import numpy as np
from numpy.typing import ArrayLike

LEAST_SHIFT, LEAST_Z = 0.25, 2.5


def has_moved(shift: ArrayLike, rows: ArrayLike) -> np.ndarray:
    """From a shift in standard deviations, which must be both beyond chance and large enough to matter."""
    return np.asarray(np.abs(shift) > np.maximum(LEAST_SHIFT, LEAST_Z / np.sqrt(rows)))
