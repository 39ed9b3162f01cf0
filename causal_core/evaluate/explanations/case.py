"""One wrong edge with all that is known about it, and the words that explanations share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from causal_core.evaluate.relations import Effect, Effects
from causal_core.evaluate.report import Report
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.result import Result
from causal_core.methods.registry import METHODS


@dataclass(frozen=True)
class Explanation:
    kind: str
    sentence: str
    evidence: tuple[Edge, ...] = ()
    """The other edges that the sentence speaks of."""


@dataclass(frozen=True, eq=False)
class Case:
    source: str
    target: str
    report: Report
    result: Result
    effects: Effects

    @property
    def truth(self) -> Graph:
        return self.report.truth

    @cached_property
    def true_edge(self) -> Edge:
        is_true = self.target in self.truth.children[self.source]
        return (self.source, self.target) if is_true else (self.target, self.source)

    @cached_property
    def true_effect(self) -> Effect | None:
        return self.effects.effect(*self.true_edge, self.truth.parents[self.true_edge[1]])

    @cached_property
    def straight_method(self) -> str | None:
        """The method's name, if it assumed straight lines."""
        method = METHODS.get(self.result.chosen or self.result.method)
        if method is None or self.result.edited:
            return None
        return method.label if not method.fits_curves or self.result.options.get("effects") == "linear" else None

    def curved(self) -> Iterator[Explanation]:
        if self.straight_method and self.true_effect and self.true_effect.is_curved:
            yield Explanation("curved", f"The relation is curved, and {self.straight_method} assumes straight lines.")

    def forbidden(self) -> Iterator[Explanation]:
        if self.result.knowledge and not self.result.knowledge.allows(*self.true_edge):
            yield Explanation("forbidden", f"Prior knowledge rules out {arrows(self.true_edge)}.")


def arrows(path: Sequence[str]) -> str:
    return " → ".join(path if len(path) <= 7 else [*path[:3], "…", *path[-3:]])


def percent(share: float) -> str:
    return "less than 0.1%" if share < 0.001 else f"{share:.1%}" if share < 0.1 or share > 0.99 else f"{share:.0%}"
