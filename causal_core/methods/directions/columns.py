"""One column, in each form that the models of a family need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causal_core.stats.bases import basis
from causal_core.stats.noise import entropy
from causal_core.stats.transformation import Ordered
from causal_core.stats.transforms import normal_scores, standardised

TRAITS = 9
MOST_CONTRASTS = 4
FEW_VALUES = 8
"""A cause with at most so many values may have any effect at each."""


@dataclass(eq=False)
class Column:
    values: np.ndarray
    is_nominal: bool
    jitter: np.ndarray
    """Uniform from 0 to 1. It spreads rounded values over what they may have been."""

    def __post_init__(self) -> None:
        self.distinct, self.codes, self.counts = np.unique(self.values, return_inverse=True, return_counts=True)
        if self.is_nominal:
            # From here on a category's code is its rank by size, so that its name cannot matter.
            by_size = np.argsort(-self.counts, kind="stable")
            self.codes, self.counts = np.argsort(by_size)[self.codes], self.counts[by_size]
            self.values, self.distinct = self.codes * 1.0, np.arange(len(by_size)) * 1.0

    @property
    def is_smooth(self) -> bool:
        return len(self.counts) > 3 * FEW_VALUES and self.counts.max() < 0.08 * len(self.values)

    @cached_property
    def number(self) -> np.ndarray:
        """Standardised, and without ties."""
        step = np.median(np.diff(self.distinct)) if 1 < len(self.distinct) < len(self.values) else 0
        return standardised(self.values + step * (self.jitter - 0.5))

    @cached_property
    def entropy(self) -> float:
        return entropy(self.number)

    @cached_property
    def scores(self) -> np.ndarray:
        return standardised(normal_scores(self.values))

    @cached_property
    def responses(self) -> list[tuple[np.ndarray | slice, Ordered]]:
        """Rows, and an ordered response in them. Categories without order are each set against all smaller ones."""
        if not self.is_nominal:
            return [(slice(None), Ordered.of(self.values))]
        splits = range(min(len(self.counts) - 1, MOST_CONTRASTS))
        return [(self.codes >= code, Ordered.of(self.codes[self.codes >= code] == code)) for code in splits]

    @cached_property
    def line(self) -> np.ndarray:
        return self.curves if self.is_nominal else basis(self.values, 0, 1)

    @cached_property
    def curves(self) -> np.ndarray:
        return self._basis(self.values, int(np.clip(len(self.values) ** 0.5 / 3.5, 3, 9)))

    @cached_property
    def rank_curves(self) -> np.ndarray:
        return self._basis(self.scores, 4)

    def _basis(self, values: np.ndarray, splines: int) -> np.ndarray:
        if self.is_nominal:
            return basis(np.where(self.codes < 2 * FEW_VALUES, self.codes, 0), 2 * FEW_VALUES, 1)
        return basis(self.codes, len(self.counts), 1) if len(self.counts) <= FEW_VALUES else basis(values, 0, splines)

    @cached_property
    def traits(self) -> np.ndarray:
        """What kind of column this is. A change of units or of sign changes none of them."""
        shares = self.counts / len(self.values)
        variety = -shares @ np.log(shares)
        kind = [self.is_nominal, len(shares) == 2, min(float(variety), 4) / 2, np.exp(variety) / len(shares)]
        if self.is_nominal or len(shares) < 3:
            return np.array([*kind, shares.max(), 0, 0, 0, 0])
        z = standardised(self.values)
        heaps = max(shares[0], shares[-1]), shares[1:-1].max()
        squares = z * z
        shape = abs(squares @ z) / len(z), np.log(squares @ squares / len(z) / 3)
        return np.array([*kind, *heaps, *np.arcsinh(shape), np.arcsinh(10 * (1.4 - self.entropy)) / 2])
