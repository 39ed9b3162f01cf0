"""What came before the treatment and what came after it, as far as the knowledge and the graph tell."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from causal_core.errors import InputError, listed
from causal_core.graphs.equivalence import Pdag
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.paths import reachable

SURE = 0.95
"""A 95% interval has to allow for an arrow that is less sure than this."""
LEANING = 0.6
"""From this probability on, a line has a likelier direction."""


class Order:
    """The graph within one time step, with the treatment before the outcome and the knowledge applied."""

    def __init__(
        self,
        graph: Graph,
        knowledge: Knowledge,
        treatment: str,
        outcome: str,
        before: frozenset[str],
        after: frozenset[str],
    ) -> None:
        self.graph, self.treatment, self.outcome = graph, treatment, outcome
        self.notes: list[str] = []
        earlier, later = _tiers_around(knowledge, treatment, outcome)
        self.earlier, self.later = (earlier - after) | before, (later - before) | after
        self.pattern = Pdag(graph.nodes)
        self._chances: dict[Edge, float] = {}
        self.learned: set[Edge] = set()
        """The arrows that rest on the data alone."""
        for a, b in graph.edges:
            if a != b:
                self._add(a, b, knowledge)
        self._put_treatment_first()
        self.after = self._downstream(self.pattern.children, {treatment, outcome} | self.later, self.earlier)
        self.before = self._upstream(self.earlier)
        self.open = sorted(self.pattern.neighbours[treatment] - self.before - self.after)
        """The treatment's neighbours that may lie on either side of it."""

    def chance(self, source: str, target: str) -> float:
        """That a line runs this way."""
        return self._chances.get((source, target), 0.5)

    def likely_before(self) -> frozenset[str]:
        """Where a line is even, a variable counts as earlier, as most columns beside a treatment are."""
        return frozenset(name for name in self.open if self.chance(name, self.treatment) >= 0.5)

    def untouched(self, before: Collection[str], *, leaning: bool = False) -> set[str]:
        """The variables that the treatment cannot have moved, if these of the open ones came before it.

        It may have moved whatever a line leads to. With `leaning`, a line leads only its likelier way.
        """
        onward = {
            name: self.pattern.children[name].union(
                other for other in neighbours if not (leaning and self.chance(other, name) >= LEANING)
            )
            for name, neighbours in self.pattern.neighbours.items()
        }
        early = self._upstream(self.before.union(before))
        return set(self.graph.nodes) - self._downstream(onward, self.after | (set(self.open) - early), early)

    def oriented(self, untouched: Collection[str]) -> Graph:
        """The graph with each line listed away from `untouched` and from the treatment, or else its likelier way."""

        def rank(a: str, b: str) -> tuple[bool, bool, float, bool]:
            return a in untouched, a == self.treatment, self.chance(a, b), (a, b) in listed_edges

        listed_edges = set(self.graph.edges)
        lines = [(a, b) if rank(a, b) >= rank(b, a) else (b, a) for a, b in self.pattern.lines()]
        return replace(self.graph, edges=(*self.pattern.arrows(), *lines), undirected=frozenset(lines))

    def _allows(self, source: str, target: str, knowledge: Knowledge) -> bool:
        def side(name: str) -> int | None:
            if name in self.earlier or name == self.treatment:
                return int(name == self.treatment)
            return 2 if name in self.later or name == self.outcome else None

        start, end = side(source), side(target)
        if (
            start is not None
            and end is not None
            and start != end
            and {source, target} != {self.treatment, self.outcome}
        ):
            return start < end
        return knowledge.allows(source, target) and (target, source) not in knowledge.required

    def _add(self, a: str, b: str, knowledge: Knowledge) -> None:
        forward, backward = self._allows(a, b, knowledge), self._allows(b, a, knowledge)
        is_line = (a, b) in self.graph.undirected
        chance = self.graph.direction.get((a, b), 0.5 if is_line else 1.0)
        if forward != backward:
            self.pattern.orient(*((a, b) if forward else (b, a)))
        elif self.pattern.adjacent(a, b):  # feedback
            self.pattern.undirect(a, b)
        elif is_line or chance < SURE:
            self.pattern.undirect(a, b)
            self._chances |= {(a, b): chance, (b, a): 1 - chance}
        else:
            self.pattern.orient(a, b)
            if min(chance, self.graph.confidence.get((a, b), 1)) < 1:
                self.learned.add((a, b))

    def _put_treatment_first(self) -> None:
        """An arrow on a path from the outcome back to the treatment, or round a cycle, may be the wrong one."""
        pattern, treatment, outcome = self.pattern, self.treatment, self.outcome
        if pattern.reaches(outcome, treatment):
            self.notes.append(
                f"The graph leads from {outcome} to {treatment}. Naming {treatment} as the treatment says that it "
                "came first, so the estimate overrules the graph. If the graph is right, there is no effect."
            )
        pattern.orient(treatment, outcome)
        circle = reachable(pattern.children, [treatment]) & reachable(pattern.parents, [treatment])
        for a, b in pattern.arrows():
            if a in circle and b in circle and (a, b) != (treatment, outcome):
                pattern.undirect(a, b)

    def _upstream(self, names: Collection[str]) -> set[str]:
        return (set(names) | reachable(self.pattern.parents, [self.treatment, *names])) - self.after

    @staticmethod
    def _downstream(links: Mapping[str, set[str]], starts: set[str], barred: set[str]) -> set[str]:
        return starts | reachable({name: others - barred for name, others in links.items()}, starts)

    def learned_note(self) -> list[str]:
        """Real tables fool every method now and then, so the arrows that decide the answer are named."""
        pairs = (edge for edge in self.pattern.arrows() if self.treatment in edge and self.outcome not in edge)
        if not (arrows := [f"{a} → {b}" for a, b in pairs if (a, b) in self.learned]):
            return []
        return [
            f"The answer trusts {listed(arrows, 4)}, learned from the data alone. If you know what came before "
            f"{self.treatment}, say so, or give tiers."
        ]


def _tiers_around(knowledge: Knowledge, treatment: str, outcome: str) -> tuple[set[str], set[str]]:
    """The variables in tiers before the treatment's, and those in tiers after the treatment's or the outcome's."""
    tier = {name: number for number, names in enumerate(knowledge.tiers) for name in names}
    if treatment in tier and tier.get(outcome, len(tier)) < tier[treatment]:
        raise InputError(
            f'The tiers put "{outcome}" before "{treatment}", which therefore cannot affect it. '
            "Swap the treatment and the outcome, or change the tiers."
        )
    start = tier.get(treatment, tier.get(outcome, len(knowledge.tiers)))
    earlier = {name for name in tier if treatment in tier and tier[name] < start}
    return earlier, {name for name in tier if tier[name] > start}
