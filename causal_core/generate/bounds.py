"""Hard bounds, such as ages from 18 to 65, and inequalities between columns that hold in every row."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from causal_core.generate.columns import Column
from causal_core.generate.training_data import TrainingData
from causal_core.graphs.equivalence import Pdag

FEWEST_ROWS = 50
OUTER_ROWS = 10
CLIFF = 1.9
"""An end is hard if the outer 5% of the rows lie at most so many times further apart than those from there to the
median. Evenly spread values give 1, and normal ones about 4 in 100 rows and 7 in 500."""
CROSSINGS = 7
"""An inequality is a rule if independent columns would have broken it so often."""
TIGHT = 1.5
"""Without a path between two columns, their least difference must also be within so many of its standard deviations."""


class Inequality(NamedTuple):
    """`smaller` + `gap` ≤ `larger`."""

    smaller: str
    larger: str
    gap: float


@dataclass(frozen=True, eq=False)
class Bounds:
    ranges: Mapping[str, tuple[float, float]]
    inequalities: Collection[Inequality] = ()

    def of(self, name: str, drawn: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and highest value in each row, given the variables that are drawn already."""
        low, high = map(np.asarray, self.ranges.get(name, (-np.inf, np.inf)))
        for smaller, larger, gap in self.inequalities:
            if name == larger and smaller in drawn:
                low = np.maximum(low, drawn[smaller] + gap)
            if name == smaller and larger in drawn:
                high = np.minimum(high, drawn[larger] - gap)
        return low, high


def find_bounds(table: TrainingData, graph: Pdag, derived: Collection[str]) -> Bounds:
    """The two sides of an inequality get an edge in `graph`, unless a path joins them."""
    names = sorted(name for name, column in table.columns.items() if column.body and name not in derived)
    ranges = {name: list(_range(table.columns[name], table.values[name])) for name in names}
    values, inequalities = np.array([table.values[name] for name in names]), []
    for at, smaller in enumerate(names):
        for other in np.flatnonzero(~(values[:, :200] < values[at, :200]).any(1)):
            larger = names[other]
            joined = other != at and (graph.reaches(smaller, larger) or graph.reaches(larger, smaller))
            if other != at and (gap := _gap(values[at], values[other], joined)) is not None:
                inequalities.append(Inequality(smaller, larger, gap))
                if not joined:
                    graph.orient(larger, smaller)
    # Whichever is drawn first must leave room for the other.
    for smaller, larger, gap in inequalities * 2:
        ranges[smaller][1] = min(ranges[smaller][1], ranges[larger][1] - gap)
        ranges[larger][0] = max(ranges[larger][0], max(ranges[smaller][0], _floor(table.columns[smaller])) + gap)
    return Bounds({name: (low, high) for name, (low, high) in ranges.items()}, inequalities)


def _floor(column: Column) -> float:
    return column.body.limits[0] if column.body else -np.inf


def _range(column: Column, values: np.ndarray) -> tuple[float, float]:
    """A cliff, the 100 of a percentage, or the zero above a column of negative numbers."""
    values = values[~np.isnan(values)]
    low, high = column.low if _starts_abruptly(values) else -np.inf, column.high
    if _starts_abruptly(-values):
        return low, high
    if column.low >= 0 and 100 - 0.03 * (high - column.low) <= high <= 100:
        return low, 100
    if high <= 0:
        return low, max(-column.step, high) if column.step else high / 2
    return low, np.inf


def _starts_abruptly(values: np.ndarray) -> bool:
    """In few rows, any tail may look cut off."""
    if len(values) < 10 * OUTER_ROWS:
        return False
    share = max(0.05, OUTER_ROWS / len(values))
    first, outer, middle = np.quantile(values, [0, share, 0.5])
    return bool((outer - first) / share < CLIFF * (middle - outer) / (0.5 - share))


def _gap(smaller: np.ndarray, larger: np.ndarray, joined: bool) -> float | None:
    known = ~np.isnan(smaller + larger)
    smaller, larger = smaller[known], larger[known]
    if len(smaller) < FEWEST_ROWS or (difference := larger - smaller).min() < 0:
        return None
    gap = float(difference.min()) if _starts_abruptly(difference) else 0.0
    crossings = np.searchsorted(np.sort(larger), smaller + gap).mean()
    return gap if crossings >= CROSSINGS and (joined or difference.min() - gap < TIGHT * difference.std()) else None
