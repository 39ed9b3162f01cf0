"""What kind of values a matrix holds, and how to put them on a scale where effects add up."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from causal_core.data.matrix import Block, Moments, column_blocks, stored_values
from causal_core.errors import InputError

LARGEST_LOGGED_VALUE = 50
"""No measurement reaches 2 to this power, so values beyond it have not been logged."""


@dataclass(frozen=True, kw_only=True)
class Survey:
    smallest: float
    largest: float
    whole: bool
    totals: np.ndarray
    """Each sample's sum over all genes."""

    @property
    def counts(self) -> bool:
        """Values of 0, 1 and 2 alone are calls or genotypes."""
        return self.whole and self.smallest >= 0 and self.largest > 2

    @property
    def unlogged(self) -> bool:
        return self.counts or (self.smallest >= 0 and self.largest > LARGEST_LOGGED_VALUE)


def survey(frame: pd.DataFrame) -> Survey:
    smallest, largest, whole, totals = 0.0, 0.0, True, np.zeros(len(frame))
    for block in column_blocks(frame):
        values = np.nan_to_num(stored_values(block), copy=False, posinf=0, neginf=0)
        smallest, largest = min(smallest, values.min(initial=0)), max(largest, values.max(initial=0))
        whole = whole and bool((values == np.rint(values)).all())
        totals += block.sum(axis=1)
    return Survey(smallest=smallest, largest=largest, whole=whole, totals=totals)


@dataclass(frozen=True, kw_only=True)
class Transform:
    rows: np.ndarray
    """A mask of the samples that stay."""
    factors: np.ndarray | None
    """What each of them is multiplied by."""
    log: bool

    def blocks(self, frame: pd.DataFrame) -> Iterator[Block]:
        for block in column_blocks(frame, self.rows):
            values = stored_values(block)
            if self.factors is not None:
                values *= self.factors[:, None] if isinstance(block, np.ndarray) else self.factors[block.indices]
            if self.log:
                np.log2(np.add(values, 1, out=values), out=values)
            yield block


def plan_transform(
    found: Survey, rows: np.ndarray, normalise: bool | None, log: bool | None
) -> tuple[Transform, list[str]]:
    """None means: as suits the values."""
    if normalise and not found.counts:
        raise InputError("Only counts (non-negative whole numbers) have a library size. Turn normalising off.")
    if log and found.smallest < 0:
        raise InputError(f"Values go down to {found.smallest:g}, and have no logarithm. Turn the log off.")
    factors, steps = None, []
    if found.counts if normalise is None else normalise:
        if empty := int((rows & (found.totals == 0)).sum()):
            steps.append(f"Dropped the samples without any counts: {empty:,}.")
        rows = rows & (found.totals > 0)
        if not rows.any():
            raise InputError("None of the chosen samples has any counts. Choose others.")
        size = np.median(found.totals[rows])
        factors = size / found.totals[rows]
        steps.append(f"The values are counts. Normalised each sample to the median library size, {size:,.0f}.")
    log = found.unlogged if log is None else log
    if log:
        steps.append(f"Took log2(value + 1) of values that reach {found.largest:,.0f}.")
    return Transform(rows=rows, factors=factors, log=log), steps


def are_scaled(moments: Moments, samples: int) -> bool:
    """Whether each gene was divided by its spread, after which variance says nothing about it."""
    varying = moments.variance > 0
    if not varying.any():
        return False
    spread = np.sqrt(moments.variance[varying])
    low, middle, high = np.quantile(spread, [0.25, 0.5, 0.75])
    # Sampling alone would make equal spreads differ by about 1 / sqrt(samples).
    if high - low < 0.1 * middle / np.sqrt(samples):
        return True
    # Clipping, or taking some of the samples, blurs z-scores.
    return bool(np.median(np.abs(moments.mean[varying]) / spread) < 0.3 and 0.7 < middle < 1.2 and high - low < 0.35)
