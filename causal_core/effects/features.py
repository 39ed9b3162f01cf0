"""What the regressions see of each column: lines, curves, and the products that matter most."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from causal_core.effects.regression import Design
from causal_core.stats.transforms import standardised
from causal_core.stats.waves import WAVE_BANDS, Scale, is_skewed, waves

MOST_WAVES = 14
ALL_WAVES = 200
"""For all columns together, which bounds the time."""
SPIKE = 0.1
"""The share of rows from which a column's lowest or highest value, such as no earnings, gets a feature."""
INTERACTING = 5
"""So many columns, those that matter most alone, are also tried in pairs."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves:
    """The features of a number, at the values that were seen or at others."""

    plain: Scale
    log: Scale | None
    wave_count: int

    @classmethod
    def of(cls, values: np.ndarray, most_waves: int) -> Curves:
        count = min(most_waves, len(np.unique(values)) // 2)
        log = Scale.of(values, log=True) if is_skewed(values) else None
        return cls(plain=Scale.of(values), log=log, wave_count=count)

    def bends(self, values: np.ndarray) -> list[np.ndarray]:
        """Blocks of features beyond the straight line, the smoothest first."""
        scaled = (self.log or self.plain).apply(values)
        bands = np.split(waves(scaled, self.wave_count), np.flatnonzero(np.diff(WAVE_BANDS[: self.wave_count])) + 1)
        return [scaled[None], *bands] if self.log else bands


@dataclass(frozen=True, eq=False)
class Covariate:
    name: str
    lines: np.ndarray
    """Features × rows: the standardised number, or an indicator for each category but the commonest."""
    bends: Sequence[np.ndarray]

    @classmethod
    def of(cls, name: str, values: np.ndarray, categorical: bool, most_waves: int) -> Covariate:
        """A gap counts as the median or the commonest category, and has an indicator of its own."""
        gaps = np.isnan(values)
        levels, counts = np.unique(values[~gaps], return_counts=True)
        marks = [gaps] if 0 < gaps.sum() < len(gaps) else []
        if categorical or len(levels) <= 2:
            others = levels[np.argsort(-counts, kind="stable")[1:]]
            lines = np.vstack([values == others[:, None], *marks], dtype=float)
            return cls(name, lines - lines.mean(1, keepdims=True), ())
        values = np.where(gaps, np.median(values[~gaps]), values)
        curves = Curves.of(values, most_waves)
        spikes = [(values == levels[end])[None] for end in (0, -1) if counts[end] >= SPIKE * len(values)]
        return cls(name, np.vstack([curves.plain.apply(values), *marks]), [*curves.bends(values), *spikes])

    @property
    def factor(self) -> np.ndarray:
        """Its part in a product. Outliers are pulled in, or a few rows would decide every product's weight."""
        return self.lines[:3].clip(-3, 3)


def waves_for_each(columns: int, rows: int) -> int:
    return min(MOST_WAVES, max(min(ALL_WAVES, rows // 4) // max(columns, 1), 3 * (12 * columns < rows)))


def covariate_design(
    covariates: Sequence[Covariate], target: np.ndarray, beside: Design | None = None
) -> tuple[Design, list[Covariate]]:
    """The features that help to predict `target`, and the covariates that help most, the first foremost.

    `beside` holds further features, which take part in the choice and are not returned.
    """
    rows = len(target)
    bends = [(at, block) for at, covariate in enumerate(covariates) for block in covariate.bends]
    design = Design.of([np.ones((1, rows)), *(each.lines for each in covariates)], [block for _, block in bends], rows)
    design, weights = design.pruned(standardised(target), beside)
    owners = np.array([-1, *range(len(covariates)), *(at for at, _ in bends)])[design.groups]
    sizes = np.array([(weights[owners == at] @ design.values[owners == at]).std() for at in range(len(covariates))])
    ranked = [covariates[at] for at in np.argsort(-sizes, kind="stable")]
    pairs = combinations(ranked[: min(INTERACTING, rows // 40)], 2)
    return design + Design.of([], [products(a.factor, b.factor) for a, b in pairs], rows), ranked


def products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a[:, None] * b).reshape(-1, a.shape[1])
