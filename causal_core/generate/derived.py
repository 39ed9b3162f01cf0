"""Columns that others determine: sums, copies and changes of unit. They are recomputed, and have no noise."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from causal_core.generate.columns import Column
from causal_core.generate.training_data import TrainingData
from causal_core.graphs.equivalence import Pdag
from causal_core.stats.identities import first_identity
from causal_core.stats.regression import least_squares

SPARE_ROWS = 10
"""A relation must hold in so many more rows than it has weights."""
CHECKED_ROWS = 5_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Formula:
    """A number as a sum of multiples of its parents."""

    column: Column
    parts: Sequence[Column]
    weights: np.ndarray
    constant: float

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.parts)

    def values(self, parents: np.ndarray) -> np.ndarray:
        amounts = np.array([part.amounts(values) for part, values in zip(self.parts, parents, strict=True)])
        return self.column.rounded(self.constant + self.weights @ amounts)

    def source_of(self, value: float) -> float | None:
        """The value of the one parent that gives this value, if there is such."""
        if len(self.parts) > 1 or self.parts[0].categories is not None:
            return None
        return float((value - self.constant) / self.weights[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class Recoding:
    """Categories that follow from those of one parent."""

    parents: tuple[str, ...]
    positions: np.ndarray

    def values(self, parents: np.ndarray) -> np.ndarray:
        return self.positions[parents[0].astype(int)]

    def source_of(self, value: float) -> float | None:
        return float(np.argmax(self.positions == value))


def find_derived(table: TrainingData, graph: Pdag) -> dict[str, Formula | Recoding]:
    """Each derived column gets its parts as its only parents in `graph`."""
    return _formulas(table, graph) | _recodings(table, graph)


def _formulas(table: TrainingData, graph: Pdag) -> dict[str, Formula | Recoding]:
    columns, found = table.columns, dict[str, Formula | Recoding]()
    amounts = {
        name: columns[name].amounts(table.values[name][:CHECKED_ROWS])
        for name in sorted(columns)
        if columns[name].has_amounts
    }
    complete, names = np.ones(min(table.rows, CHECKED_ROWS), bool), list[str]()
    for name in sorted(amounts, key=lambda name: np.isnan(amounts[name]).sum()):
        if (known := complete & ~np.isnan(amounts[name])).sum() > len(names) + SPARE_ROWS:
            complete, names = known, [*names, name]
    names = [name for name in names if np.ptp(amounts[name][complete])]

    def stacked(names: Sequence[str]) -> np.ndarray:
        return np.column_stack([amounts[name][complete] for name in names])

    while len(names) > 1 and (
        identity := first_identity(stacked(names), np.array([columns[name].step for name in names]))
    ):
        members = dict(zip((names[at] for at in identity.columns), identity.shares.round(2), strict=True))
        total = _most_derived(graph, columns, members)
        names.remove(total or max(members))
        if total and columns[total].body:
            parts, own = [other for other in members if other != total], amounts[total][complete]
            weights = least_squares(own, stacked(parts))[0]
            constant = float((own - stacked(parts) @ weights).mean())
            found[total] = Formula(
                column=columns[total], parts=[columns[part] for part in parts], weights=weights, constant=constant
            )
            _derive(graph, total, parts)
    return found


def _recodings(table: TrainingData, graph: Pdag) -> dict[str, Formula | Recoding]:
    found, columns = dict[str, Formula | Recoding](), table.columns
    names = sorted(name for name, column in columns.items() if column.categories is not None and column.spread)
    for a, b in permutations(names, 2):
        if a in found or b in found or (size := len(columns[a].atoms)) != len(columns[b].atoms):
            continue
        both = np.array([table.values[a], table.values[b]])
        both = both[:, ~np.isnan(both).any(0)]
        positions = np.full(size, -1.0)
        positions[both[0].astype(int)] = both[1]
        # Two rare categories can meet by chance.
        agree = (positions[both[0].astype(int)] == both[1]).all() and (np.sort(positions) == np.arange(size)).all()
        if (
            agree
            and both.shape[1] - np.bincount(both[0].astype(int)).max() >= SPARE_ROWS
            and _most_derived(graph, columns, {a: 1, b: 1}) == b
        ):
            found[b] = Recoding(parents=(a,), positions=positions)
            _derive(graph, b, [a])
    return found


def _most_derived(graph: Pdag, columns: Mapping[str, Column], shares: Mapping[str, float]) -> str | None:
    """Of those that cause none of the others: the total, or of two copies the one that the graph says less about."""

    def preference(name: str) -> tuple[bool, float, int, str]:
        edges = len(graph.parents[name] | graph.children[name])
        return columns[name].body is not None, shares[name], -edges, name

    last = [name for name in shares if not any(graph.reaches(name, other) for other in shares if other != name)]
    return max(last, key=preference, default=None)


def _derive(graph: Pdag, name: str, parts: Sequence[str]) -> None:
    """What acted on the derived column now acts on its parts."""
    for parent in sorted(graph.parents[name].difference(parts)):
        graph.remove(parent, name)
        for part in parts:
            if not graph.reaches(part, parent):
                graph.orient(parent, part)
    for part in parts:
        graph.orient(part, name)
