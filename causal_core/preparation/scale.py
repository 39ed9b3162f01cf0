"""What kind of values a matrix holds, and how to put them on a scale where effects add up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causal_core.data.matrix import Block, Moments, column_blocks, column_moments, dense, stored_values
from causal_core.errors import InputError
from causal_core.stats.transforms import thinned

LARGEST_LOGGED_VALUE = 50
"""No measurement reaches 2 to this power, so values beyond it have not been logged."""
WHOLE_SHARE = 0.25
"""RSEM and Salmon give decimals only to genes that share reads. Of values with one decimal, a tenth are whole."""
READS_BEYOND_RATES = 2e6
"""TPM, CPM and FPKM add up to a million at most, so a larger total is one of reads."""
GENOME_WIDE = 200
"""From this many genes on, a shift of all of them is the sample's depth and no biology."""
MOST_TYPICAL = 1000
MOST_PSEUDOCOUNT = 50


@dataclass(frozen=True, kw_only=True)
class Survey:
    """Of the chosen samples."""

    smallest: float
    largest: float
    whole_share: float
    """Of the values other than zero."""
    totals: np.ndarray
    """Each sample's sum over all genes."""
    even_totals: np.ndarray
    """The same with abundant genes weighed down, so that a few cannot set a cell's size."""
    means: np.ndarray
    detected: np.ndarray
    """For each gene, the share of the samples in which it is not zero."""

    @property
    def counts(self) -> bool:
        """Values of 0, 1 and 2 alone are calls or genotypes."""
        if self.smallest < 0 or self.largest <= 2:
            return False
        scaled_up = self.detected.min() < 1 and np.median(self.totals) > READS_BEYOND_RATES
        return self.whole_share == 1 or (
            self.largest > LARGEST_LOGGED_VALUE and bool(self.whole_share > WHOLE_SHARE or scaled_up)
        )

    @property
    def unlogged(self) -> bool:
        return self.counts or (self.smallest >= 0 and self.largest > LARGEST_LOGGED_VALUE)

    @property
    def single_cells(self) -> bool:
        """Even abundant genes have zeros, or the libraries are small and zeros common."""
        abundant = self.detected[self.means >= np.quantile(self.means, 0.75)]
        shallow = self.counts and np.median(self.totals) < 100_000 and self.detected.mean() < 0.9
        return bool(self.smallest >= 0 and len(self.totals) >= 50 and (abundant.mean() < 0.9 or shallow))

    @property
    def typical(self) -> np.ndarray:
        """The positions of some genes from the better measured half, whatever their order in the file."""
        by_mean = np.argsort(-self.means, kind="stable")
        present = max(int((self.detected > 0).sum()), 1)
        return np.sort(thinned(by_mean[: max(present // 2, min(present, GENOME_WIDE))], MOST_TYPICAL))


def survey(frame: pd.DataFrame, rows: np.ndarray) -> Survey:
    samples = int(rows.sum())
    smallest, largest, fractions, (totals, even_totals), means, nonzero = 0.0, 0.0, 0, np.zeros((2, samples)), [], []
    for block in column_blocks(frame, rows):
        values = np.nan_to_num(stored_values(block), copy=False, posinf=0, neginf=0)
        smallest, largest = min(smallest, values.min(initial=0)), max(largest, values.max(initial=0))
        fractions += int(np.count_nonzero(values != np.rint(values)))
        means.append(block.sum(axis=0) / samples)
        nonzero.append(np.count_nonzero(block, axis=0) if isinstance(block, np.ndarray) else np.diff(block.indptr))
        totals += block.sum(axis=1)
        even_totals += block @ (1 / (1 + np.abs(means[-1]) / 3))
    detected = np.concatenate(nonzero)
    return Survey(
        smallest=smallest,
        largest=largest,
        whole_share=1 - fractions / max(detected.sum(), 1),
        totals=totals,
        even_totals=even_totals,
        means=np.concatenate(means),
        detected=detected / samples,
    )


@dataclass(frozen=True, kw_only=True)
class Transform:
    rows: np.ndarray
    """A mask of the samples that stay."""
    factors: np.ndarray | None
    """What each of them is multiplied by."""
    log: bool
    pseudocount: float = 1.0

    def blocks(self, frame: pd.DataFrame) -> Iterator[Block]:
        for block in column_blocks(frame, self.rows):
            values = stored_values(block)
            if self.factors is not None:
                values *= self.factors[:, None] if isinstance(block, np.ndarray) else self.factors[block.indices]
            if self.log:
                values /= self.pseudocount
                np.log2(np.add(values, 1, out=values), out=values)
            yield block

    def table(self, frame: pd.DataFrame, step: int = 1) -> np.ndarray:
        """Every `step`th of the samples that stay."""
        shape = len(range(0, int(self.rows.sum()), step)), frame.shape[1]
        return dense((block[::step] for block in self.blocks(frame)), shape)

    @property
    def step(self) -> int:
        """Thins the samples to as many as a summary needs."""
        return 1 + int(self.rows.sum()) // 2000


def plan_transform(
    frame: pd.DataFrame, found: Survey, rows: np.ndarray, normalise: bool | None, log: bool | None
) -> tuple[Transform, list[str]]:
    """None means: as suits the values."""
    if normalise and found.smallest < 0:
        raise InputError("Only counts and other amounts from 0 up have a library size. Turn normalising off.")
    if log and found.smallest < 0:
        raise InputError(f"Values go down to {found.smallest:g}, and have no logarithm. Turn the log off.")
    transform, steps = Transform(rows=rows, factors=None, log=False), list[str]()
    typical = frame.iloc[:, found.typical]
    uneven = found.unlogged and frame.shape[1] >= GENOME_WIDE and found.totals.std() > 0.01 * found.totals.mean()
    if found.counts or uneven if normalise is None else normalise:
        transform, steps = _normalising(typical, found, rows)
    if not (found.unlogged if log is None else log):
        return transform, steps
    pseudocount = _pseudocount(transform.table(typical, transform.step)) if found.counts else 1
    if pseudocount == 1:
        steps.append(f"Took log2(value + 1) of values that reach {found.largest:,.0f}.")
    else:
        steps.append(f"Took log2(value / {pseudocount} + 1), under which low counts vary no more than high ones.")
    return replace(transform, log=True, pseudocount=pseudocount), steps


def _normalising(typical: pd.DataFrame, found: Survey, rows: np.ndarray) -> tuple[Transform, list[str]]:
    filled, rows, steps = found.totals > 0, rows.copy(), []
    if not filled.any():
        raise InputError("None of the chosen samples has any counts. Choose others.")
    if not filled.all():
        steps.append(f"Dropped the samples without any counts: {(~filled).sum():,}.")
    rows[rows] = filled
    sizes = found.even_totals[filled]
    if not found.single_cells:
        sizes = _median_ratios(Transform(rows=rows, factors=None, log=False).table(typical), sizes)
    kind = "counts" if found.whole_share == 1 else "estimated counts" if found.counts else "amounts"
    size = np.median(found.totals[filled])
    steps.append(f"The values are {kind}. Normalised each sample to the median library size, {size:,.0f}.")
    return Transform(rows=rows, factors=np.median(sizes) / sizes, log=False), steps


def _median_ratios(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Size factors that a minority of changed genes cannot move (Anders and Huber 2010). With few genes, `totals`."""
    logs = np.log(counts[:, ((counts > 0) & np.isfinite(counts)).all(0)])
    return np.exp(np.median(logs - logs.mean(0), axis=1)) if logs.shape[1] >= 20 else totals


def _pseudocount(counts: np.ndarray) -> int:
    """With variance μ + αμ², a logarithm that is shifted by 1 / 4α has about one variance at every mean."""
    mean, variance, _ = column_moments([counts])
    if not (mean > 0).any():
        return 1
    dispersion = np.median((variance - mean)[mean > 0] / mean[mean > 0] ** 2)
    return max(1, round(0.25 / max(dispersion, 0.25 / MOST_PSEUDOCOUNT)))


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
