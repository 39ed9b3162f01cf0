"""One wrong edge with all that is known about it, and the words that explanations share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from causal_core.evaluate.relations import Relation, Relations
from causal_core.evaluate.report import Report
from causal_core.graphs.edits import edits_of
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
    relations: Relations

    @property
    def truth(self) -> Graph:
        return self.report.truth

    @cached_property
    def found(self) -> Graph | None:
        """What the method had in hand here, whatever the slider hides. None if the user has changed it."""
        touched = {end for edge in edits_of(self.result) for end in edge}
        return self.result.graph if touched.isdisjoint((self.source, self.target)) else None

    @cached_property
    def true_edge(self) -> Edge:
        is_true = self.target in self.truth.children[self.source]
        return (self.source, self.target) if is_true else (self.target, self.source)

    @cached_property
    def fellow_parents(self) -> list[str]:
        """The other true parents of the true edge's target."""
        return [name for name in self.truth.parents[self.true_edge[1]] if name not in self.true_edge]

    @cached_property
    def true_relation(self) -> Relation | None:
        return self.relations.between(*self.true_edge, self.fellow_parents)

    @cached_property
    def is_curved(self) -> bool:
        return self.relations.is_curved(*self.true_edge, self.fellow_parents)

    @cached_property
    def straight_method(self) -> str | None:
        """The method's name, if it assumed straight lines."""
        method = METHODS.get(self.result.chosen or self.result.method)
        if method is None:
            return None
        return method.label if not method.fits_curves or self.result.options.get("effects") == "linear" else None

    def curved(self) -> Iterator[Explanation]:
        if self.straight_method and self.is_curved:
            yield Explanation("curved", f"The relation is curved, and {self.straight_method} assumes straight lines.")

    def forbidden(self) -> Iterator[Explanation]:
        if self.result.knowledge and not self.result.knowledge.allows(*self.true_edge):
            yield Explanation("forbidden", f"Prior knowledge rules out {arrows(self.true_edge)}.")

    def hidden_cause(self) -> Iterator[Explanation]:
        """A true hidden cause of both ends, which the result does not give them."""
        ends, found = {self.source, self.target}, self.result.graph.hidden
        causes = [cause for cause, children in self.truth.hidden.items() if ends <= set(children)]
        if causes and not any(ends <= set(children) for children in found.values()):
            sentence = f"A hidden cause acts on both {self.source} and {self.target}, and the result lacks that."
            yield Explanation("hidden cause", sentence, tuple((causes[0], end) for end in sorted(ends)))


def arrows(path: Sequence[str]) -> str:
    return " → ".join(path if len(path) <= 7 else [*path[:3], "…", *path[-3:]])


def percent(share: float) -> str:
    return "less than 0.1%" if share < 0.001 else f"{share:.1%}" if share < 0.1 or share > 0.99 else f"{share:.0%}"
