"""Smooth curves of any roughness, as cosines of a standardised number. Unlike splines, they need no knots."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

WAVE_BANDS = np.repeat(np.arange(4), [3, 4, 7, 10])
"""Cosines of similar frequency share a prior, so each parent's curve finds its own smoothness."""
FARTHEST = 1e12
"""Inputs are cut off at this many standard deviations, which keeps single precision finite."""


def is_skewed(values: np.ndarray) -> bool:
    """Whether a logarithm is possible and worth a try."""
    return bool(values.min() >= 0 and ((values - values.mean()) ** 3).mean() > 0.7 * values.std() ** 3)


def waves(standard: np.ndarray, count: int) -> np.ndarray:
    """Cosines over the whole number line. They level off far from the data, leaving the straight line."""
    position = (np.arctan(standard / 2) + np.pi / 2).astype(np.float32)
    return np.cos(np.arange(1, count + 1, dtype=np.float32)[:, None] * position)


@dataclass(frozen=True, kw_only=True)
class Scale:
    """Standardises a number, after a logarithm of the number plus `offset` if there is one."""

    centre: float = 0.0
    unit: float = 1.0
    offset: float | None = None
    low: float = 0.0
    high: float = 0.0
    """With `low`, the observed range after standardising."""

    @classmethod
    def of(cls, values: np.ndarray, *, log: bool = False) -> Scale:
        offset = None
        if log:
            offset = 0.0 if values.min() > 0 else float(values[values > 0].min())
            values = np.log(values + offset)
        centre, unit = values.mean(), values.std() or 1.0
        low, high = (values.min() - centre) / unit, (values.max() - centre) / unit
        return cls(centre=centre, unit=unit, offset=offset, low=low, high=high)

    def apply(self, values: np.ndarray) -> np.ndarray:
        if self.offset is not None:
            values = np.log(np.maximum(values + self.offset, np.exp(self.centre + self.unit * (self.low - 1))))
        return ((values - self.centre) / self.unit).clip(-FARTHEST, FARTHEST)

    def undo(self, standard: np.ndarray) -> np.ndarray:
        if self.offset is None:
            return self.centre + self.unit * standard
        # Far above the data, growth turns linear: exponentials would compound from parent to child.
        excess = np.maximum(standard - self.high - 1, 0)
        return np.exp(self.centre + self.unit * (standard - excess)) * (1 + self.unit * excess) - self.offset
