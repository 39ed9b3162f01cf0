"""Allow for many tests."""

import numpy as np


def q_values(chances: np.ndarray, tests: int | None = None) -> np.ndarray:
    """Benjamini and Hochberg's. `tests` is how many there were, if `chances` holds only the promising ones."""
    order, q = np.argsort(chances, kind="stable"), np.empty(len(chances))
    scaled = chances[order] * (tests or len(chances)) / np.arange(1, len(chances) + 1)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return q
