"""What follows from knowing a line's direction, and the question whose answer would direct the most lines.

Meek's rules assume that every edge and every collider was found. On real tables they are no better than a coin,
so only two are used, and only from the new arrows. An arrow that avoids a cycle needs nothing more. An arrow that
avoids a collider a → b ← c needs a line whose model fits, and evidence that b passes a's effect on to c.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from causal_core.errors import InputError
from causal_core.graphs.edits import add_edge, at_threshold, direct_lines
from causal_core.graphs.equivalence import Pdag
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.reasons import direction_reasons
from causal_core.graphs.result import ARROW, Result

PassesOn = Callable[[str, str, str], bool]
"""Whether the data show that a link between the first and the last of three variables runs through the middle one."""

CONTRARY = 0.3
"""A line does not follow a way to which the data give less than this probability."""
MOST_OTHERS = 8
"""A question with more names is hard to read."""
_MOST_CANDIDATES, _MOST_CHECKED = 100, 4
"""They bound the time on a large graph: the questions of each kind that are counted, and then put to the data."""


@dataclass(frozen=True)
class Question:
    """Does the variable come before all of the others, or after them all? It has a line to each."""

    variable: str
    others: tuple[str, ...]
    if_first: int = 0
    """How many lines that answer directs."""
    if_last: int = 0

    @property
    def topic(self) -> frozenset[str]:
        """It stays the same while other answers take lines away."""
        return frozenset([self.variable, *self.others] if len(self.others) == 1 else [self.variable])

    @property
    def worth(self) -> tuple[int, int]:
        return self.if_first + self.if_last, -len(self.others)

    def arrows(self, first: bool) -> list[Edge]:
        return [(self.variable, other) if first else (other, self.variable) for other in self.others]


class Consequences:
    """Ask what would follow from directing some lines of a result, as often as you like.

    Only a line that is open because both directions fit equally is trusted to hide no collider, and with
    `passes_on`, only if the data agree.
    """

    def __init__(self, result: Result, passes_on: PassesOn | None = None) -> None:
        self.graph: Graph = result.graph.same_step()
        self.reasons, self.pdag, self.passes_on = direction_reasons(result), Pdag.of(self.graph), passes_on

    def is_possible(self, arrow: Edge) -> bool:
        return not self.pdag.reaches(*arrow[::-1])

    def of(self, arrows: Iterable[Edge], *, checked: bool = True) -> list[Edge]:
        """The further lines that become arrows. Unless `checked`, the data are not asked, which gives a superset."""
        drawn = [(a, b) for a, b in arrows if b in self.pdag.neighbours[a]]
        given = len(drawn)
        for arrow in drawn:
            self.pdag.orient(*arrow)
        for a, b in drawn:
            for arrow in self._forced(a, b, checked):
                if arrow[1] in self.pdag.neighbours[arrow[0]] and self._is_plausible(arrow) and self.is_possible(arrow):
                    self.pdag.orient(*arrow)
                    drawn.append(arrow)
        for arrow in drawn:
            self.pdag.undirect(*arrow)
        return drawn[given:]

    def _forced(self, a: str, b: str, checked: bool) -> Iterator[Edge]:
        pdag = self.pdag
        yield from ((a, c) for c in sorted(pdag.children[b] & pdag.neighbours[a]))
        yield from ((c, b) for c in sorted(pdag.parents[a] & pdag.neighbours[b]))
        for c in sorted(pdag.neighbours[b]):
            if pdag.adjacent(a, c) or min(self._confidence((a, b)), self._confidence((b, c))) < ARROW:
                continue
            if self.reasons.get((b, c), "equivalent") != "equivalent":
                continue
            if not (checked and self.passes_on) or self.passes_on(a, b, c):
                yield b, c

    def _confidence(self, edge: Edge) -> float:
        return self.graph.confidence.get(edge, self.graph.confidence.get(edge[::-1], 1.0))

    def _is_plausible(self, arrow: Edge) -> bool:
        chance = self.graph.direction.get(arrow, 1 - self.graph.direction.get(arrow[::-1], 0.5))
        return chance >= CONTRARY and self.reasons.get(arrow) != "hidden"


def best_question(
    result: Result, passes_on: PassesOn | None = None, skipped: Collection[frozenset[str]] = ()
) -> Question | None:
    """The one whose two answers direct the most lines, apart from the topics `skipped`. None if none is left."""
    follows = Consequences(result, passes_on)
    degree, confidence = Counter(chain(*follows.graph.undirected)), follows.graph.confidence
    # No order in time would tell an edge from a hidden cause, or settle a line between age and sex.
    lines = [
        line
        for line in sorted(follows.graph.undirected, key=lambda line: (-confidence.get(line, 1), line))
        if follows.reasons.get(line) != "hidden"
        and not set(line) <= set(result.fixed)
        and frozenset(line) not in skipped
    ]
    around: dict[str, list[str]] = {}
    for a, b in (way for line in lines for way in (line, line[::-1])):
        around.setdefault(a, []).append(b)
    pairs = [Question(a, (b,)) for a, b in sorted(lines, key=lambda line: -degree[line[0]] - degree[line[1]])]
    hubs = [Question(name, tuple(around[name][:MOST_OTHERS])) for name in sorted(around, key=lambda n: -degree[n])]
    hubs = [hub for hub in hubs if len(hub.others) > 1 and hub.topic not in skipped]

    def counted(question: Question, checked: bool) -> Question:
        first, last = (len(way) + len(follows.of(way, checked=checked)) for way in map(question.arrows, (True, False)))
        return replace(question, if_first=first, if_last=last)

    hoped = [
        counted(question, False)
        for question in (*pairs[:_MOST_CANDIDATES], *hubs[:_MOST_CANDIDATES])
        if all(map(follows.is_possible, question.arrows(True) + question.arrows(False)))
    ]
    hoped.sort(key=lambda question: question.worth, reverse=True)
    # Asking the data can only lower a count, so it matters only for those that promise more than their own lines.
    sure = [each for each in hoped if each.if_first == each.if_last == len(each.others)][:1]
    unsure = [each for each in hoped[:_MOST_CHECKED] if not sure or each.worth > sure[0].worth]
    return max([*sure, *(counted(each, True) for each in unsure)], key=lambda question: question.worth, default=None)


def with_answers(knowledge: Knowledge | None, arrows: Sequence[Edge]) -> Knowledge:
    """An answer rules out the reverse edge, and leaves it to the data whether there is an edge at all."""
    knowledge = knowledge or Knowledge()
    if refused := [arrow for arrow in arrows if not knowledge.allows(*arrow)]:
        raise InputError(f"Prior knowledge rules out {' → '.join(refused[0])}. Change it on the Discover page first.")
    return replace(knowledge, forbidden=[*knowledge.forbidden, *((then, first) for first, then in arrows)])


def without_answers(knowledge: Knowledge | None, result: Result, earlier: Result) -> Knowledge | None:
    """The knowledge less the answers that were given between the `earlier` result and this one."""
    now, before = (set(each.knowledge.forbidden if each.knowledge else ()) for each in (result, earlier))
    if not knowledge or now <= before:
        return knowledge
    return replace(knowledge, forbidden=[edge for edge in knowledge.forbidden if edge not in now - before]) or None


def answer(result: Result, arrows: Sequence[Edge], passes_on: PassesOn | None = None, threshold: float = 0.0) -> Result:
    """The result once the first of each pair is known to come before the second, with all that safely follows."""
    knowledge, directed = with_answers(result.knowledge, arrows), result
    further = Consequences(at_threshold(result, threshold), passes_on).of(arrows)
    for arrow in (*arrows, *further):
        directed = add_edge(directed, *arrow, threshold)
    directed = direct_lines(directed, dict.fromkeys(arrows, 1.0), "answered")
    return replace(direct_lines(directed, dict.fromkeys(further, ARROW), "followed"), knowledge=knowledge)
