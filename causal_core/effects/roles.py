"""Why each variable is adjusted for or left alone, and which paths that blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from causal_core.effects.adjustment import Adjustment
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.paths import path_to, reachable, walk


@dataclass(frozen=True, eq=False, kw_only=True)
class Paths:
    graph: Graph
    """In the likeliest case, with the treatment before the outcome."""
    outcome: str
    """Its name in the graph, which in a series says how much later it is taken."""
    causal: frozenset[Edge]
    """The edges that carry the effect."""
    blocked: frozenset[Edge]
    """The edges of paths from a common cause, which the adjustment blocks."""


class Roles:
    def __init__(self, adjustment: Adjustment) -> None:
        self.adjustment, self.order, self.case = adjustment, adjustment.order, adjustment.likeliest
        graph, treatment = self.case.graph, self.order.treatment
        beside = {name: [each for each in parents if each != treatment] for name, parents in graph.parents.items()}
        self.to_treatment, self.to_outcome = walk(graph.parents, treatment), walk(beside, self.order.outcome)
        self.moved = walk(graph.children, treatment)
        self.common = (self.to_treatment.keys() & self.to_outcome.keys()) - self.moved.keys()
        self.from_common = self.common | reachable(graph.children, self.common)

    def paths(self) -> Paths:
        graph, treatment = self.case.graph, self.order.treatment
        leading = self.to_treatment.keys() | self.to_outcome.keys()
        causal = {(a, b) for a, b in graph.edges if a in self.moved and b in self.to_outcome}
        blocked = {(a, b) for a, b in graph.edges if a in self.from_common and b in leading and a not in self.moved}
        return Paths(
            graph=graph,
            outcome=self.order.outcome,
            causal=frozenset(causal),
            blocked=frozenset(blocked - {(treatment, self.order.outcome)}),
        )

    def table(self, variables: Sequence[str]) -> pd.DataFrame:
        """variable, adjusted, role, reason: the adjusted first."""
        ends = self.order.treatment, self.order.outcome
        rows = [(name, name in self.case.adjust_for, *self._role(name)) for name in variables if name not in ends]
        rows.sort(key=lambda row: (not row[1], row[2] != "confounder"))
        return pd.DataFrame(rows, columns=["variable", "adjusted", "role", "reason"])

    def _role(self, name: str) -> tuple[str, str]:
        return self._why_adjusted(name) if name in self.case.adjust_for else self._why_left_alone(name)

    def _why_adjusted(self, name: str) -> tuple[str, str]:
        treatment, outcome = self.order.treatment, self.order.outcome
        if name in self.common:
            up, down = path_to(self.to_treatment, name), path_to(self.to_outcome, name)[::-1]
            return "confounder", f"Blocks the path {self._spell(up + down[1:])}."
        if name in self.from_common and (name in self.to_treatment or name in self.to_outcome):
            return "confounder", f"Lies on a path from a common cause of {treatment} and {outcome}."
        if name in self.to_outcome:
            return "cause of the outcome", f"Narrows the interval, and covers a weak link to {treatment}."
        if name in self.to_treatment:
            return "cause of the treatment", f"Covers a link to {outcome} that is too weak for the graph."
        return "precaution", f"{treatment} does not move it, and it may be a confounder too weak for the graph."

    def _why_left_alone(self, name: str) -> tuple[str, str]:
        order, treatment, outcome = self.order, self.order.treatment, self.order.outcome
        if name in self.adjustment.restating:
            return "restatement", f"Follows exactly from {treatment} or {outcome} and other columns."
        if name in self.case.colliders:
            return "collider", "Holding it fixed would open a path through hidden causes."
        if name in self.adjustment.unplaced:
            return "open", f"Goes with {treatment} or {outcome}, but the graph does not place it."
        if name not in order.after and name not in self.adjustment.candidates:
            return "not considered", "There are too many variables to adjust for all."
        if name not in order.after:
            return "open", f"Only lines place it, so {treatment} may have moved it."
        if name in self.moved and name in self.to_outcome:
            path = path_to(self.moved, name) + path_to(self.to_outcome, name)[-2::-1]
            return "mediator", f"Carries part of the effect: {self._spell(path)}."
        causes = self.case.graph.parents[name]
        if len(causes) > 1 and any(cause in self.moved for cause in causes):
            first, second = sorted(causes, key=lambda cause: (cause not in (treatment, outcome), cause))[:2]
            return "collider", f"Holding it fixed would tie its causes together: {self._spell([first, name, second])}."
        return "consequence", f"Comes after {treatment}, so holding it fixed could hide part of the effect."

    def _spell(self, path: Sequence[str]) -> str:
        graph, text = self.case.graph, path[0]
        for a, b in pairwise(path):
            is_line = not graph.undirected.isdisjoint([(a, b), (b, a)])
            text += f" {'–' if is_line else '→' if b in graph.children[a] else '←'} {b}"
        return text
