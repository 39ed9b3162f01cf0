"""What to adjust for, under each way that the open directions may run.

It is everything that the treatment cannot have moved, and not only what the graph shows to be a confounder: a link
that is too weak to be drawn still biases the estimate.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.effects.order import Order
from causal_core.effects.question import Question
from causal_core.effects.study import variable
from causal_core.errors import listed
from causal_core.graphs.graph import Graph
from causal_core.graphs.paths import reachable
from causal_core.graphs.separation import d_separated
from causal_core.stats.transforms import thinned, unit_length

MOST_ADJUSTED = 200
ROWS_PER_ADJUSTED = 8
EVERY_CASE = 4
"""Up to so many open directions, every combination is tried."""
MOST_SINGLE_CASES = 12
STRONG = 0.3
"""A variable without edges that goes with the treatment or the outcome this closely was not really in the search."""
RESTATES = 0.99
CHECKED_ROWS = 5_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Case:
    assumes: str
    """How it differs from the likeliest case, for which this is empty."""
    turned: frozenset[str]
    """The variables that lie on the other side of the treatment than in the likeliest case."""
    adjust_for: frozenset[str]
    graph: Graph
    colliders: frozenset[str]
    """Earlier variables that would open a path between two hidden causes."""
    hidden: tuple[str, ...]
    """The hidden causes on a path that no adjustment blocks."""


class Adjustment:
    def __init__(self, data: Dataset, question: Question, order: Order) -> None:
        self.order, self.notes, graph = order, list[str](), order.graph
        self.candidates = set(data.variables) - {order.treatment, order.outcome}
        self.likely = order.likely_before()
        self._limit(data, question)
        placed = {end for edge in (*graph.edges, *graph.hidden_links) for end in edge} | order.before | order.after
        closeness = _closeness(data, question, sorted(self.candidates & order.untouched(self.likely)), placed)
        self.restating = frozenset(name for name, size in closeness.items() if size > RESTATES)
        """Variables that are the treatment or the outcome in other words, such as a total."""
        self.unplaced = frozenset(name for name, size in closeness.items() if size > STRONG) - self.restating
        self.likeliest = self.case(())

    def case(self, turned: Collection[str], *, leaning: bool = False) -> Case:
        order = self.order
        before = self.likely.symmetric_difference(set(turned) - self.unplaced)
        untouched = order.untouched(before, leaning=leaning)
        graph = order.oriented(untouched)
        chosen = (untouched & self.candidates) - self.restating - self.unplaced.difference(turned)
        safe, hidden = _beside_hidden_causes(graph, order.treatment, order.outcome, chosen)
        sides = {"before": set(turned) - self.likely, "after": self.likely.intersection(turned)}
        assumes = [
            f"{listed(sorted(names), 3)} came {side} {order.treatment}" for side, names in sides.items() if names
        ]
        return Case(
            assumes=", and ".join(assumes),
            turned=frozenset(turned),
            adjust_for=frozenset(safe),
            graph=graph,
            colliders=frozenset(chosen - safe),
            hidden=hidden,
        )

    def other_cases(self) -> list[Case]:
        """Each open direction turned alone, then several together."""
        order = self.order
        doubts = sorted(
            [*order.open, *self.unplaced], key=lambda name: (abs(order.chance(name, order.treatment) - 0.5), name)
        )
        sizes = range(2, len(doubts) + 1) if len(doubts) <= EVERY_CASE else ()
        together = [turned for size in sizes for turned in combinations(doubts, size)]
        cases = [self.case([name]) for name in doubts[:MOST_SINGLE_CASES]]
        cases += [self.case(turned) for turned in (*together, self.likely, set(doubts) - self.likely)]
        leaning = self.case((), leaning=True)
        added = leaning.adjust_for - self.likeliest.adjust_for
        assumes = f"{listed(sorted(added), 3)} came before {order.treatment}"
        return [*cases, replace(leaning, assumes=assumes, turned=added)]

    def _limit(self, data: Dataset, question: Question) -> None:
        """Of a wide table, keep the neighbours in the graph, then what goes most closely with the treatment."""
        order, most = self.order, min(MOST_ADJUSTED, len(data.frame) // ROWS_PER_ADJUSTED)
        possible = sorted(self.candidates - order.after)
        if len(possible) <= most:
            return
        near = {
            name
            for end in (order.treatment, order.outcome)
            for name in order.pattern.parents[end] | order.pattern.neighbours[end]
        }
        columns = _columns([question.treatment.values, *(variable(data, name).values for name in possible)])
        closeness = dict(zip(possible, np.abs(columns[:, 0] @ columns[:, 1:]), strict=True))
        ranked = sorted(possible, key=lambda name: (name not in near, -closeness[name]))
        self.candidates = set(ranked[: max(most, len(near.intersection(possible)))])
        self.notes.append(
            f"There are too many variables to adjust for all. The estimate considers {len(self.candidates)}: "
            f"the neighbours in the graph, and those that go most closely with {order.treatment}."
        )


def _columns(values: list[np.ndarray]) -> np.ndarray:
    table = pd.DataFrame(thinned(np.column_stack(values), CHECKED_ROWS))
    return unit_length(table.fillna(table.mean()).fillna(0).to_numpy())


def _closeness(data: Dataset, question: Question, names: list[str], placed: set[str]) -> dict[str, float]:
    """For each name that is not placed, its larger partial correlation with the treatment or the outcome."""
    if placed.issuperset(names):
        return {}
    ends = [question.treatment.values, question.outcome.values]
    columns = _columns([*ends, *(variable(data, name).values for name in names)])
    precision = np.linalg.inv(columns.T @ columns + 1e-6 * np.eye(len(names) + 2))
    partial = np.abs(precision[:2, 2:]) / np.sqrt(np.outer(precision.diagonal()[:2], precision.diagonal()[2:]))
    return {name: float(size) for name, size in zip(names, partial.max(0), strict=True) if name not in placed}


def _beside_hidden_causes(
    graph: Graph, treatment: str, outcome: str, chosen: set[str]
) -> tuple[set[str], tuple[str, ...]]:
    """The part of `chosen` that blocks every back-door path, or else all of it and the hidden causes to blame."""
    if not graph.hidden:
        return chosen, ()
    back_doors = graph.with_edges(edge for edge in graph.edges if edge[0] != treatment).with_hidden_nodes()

    def blocks(names: Collection[str]) -> bool:
        return d_separated(back_doors, treatment, outcome, names)

    if blocks(chosen):
        return chosen, ()
    # If any part blocks them, the ancestors do (Tian, Paz and Pearl 1998).
    safe = chosen & reachable(graph.parents, [treatment, outcome])
    if not blocks(safe):
        direct = [cause for cause, children in graph.hidden.items() if treatment in children]
        return chosen, tuple([cause for cause in direct if outcome in graph.hidden[cause]] or direct)
    for name in sorted(chosen - safe):
        safe |= {name} if blocks(safe | {name}) else set()
    return safe, ()
