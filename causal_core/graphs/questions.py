"""What follows from knowing a line's direction, and the question whose answer would direct the most lines.

Meek's rules assume that every edge and every collider was found. On real data that often fails, so only two of
them are used, and only from the new arrows. An arrow that avoids a cycle needs nothing more. An arrow that avoids
a collider a → b ← c needs evidence that b really passes a's effect on to c.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from causal_core.errors import InputError
from causal_core.graphs.edits import add_edge, direct_lines
from causal_core.graphs.equivalence import Pdag
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.reasons import direction_reasons
from causal_core.graphs.result import ARROW, Result

PassesOn = Callable[[str, str, str], bool]
"""Whether the data show that a link between the first and the last of three variables runs through the middle one."""

CONTRARY = 0.3
"""A line does not follow a way to which the data give less than this probability."""
_MOST_CANDIDATES, _MOST_CHECKED = 300, 4
"""They bound the time on a large graph: the lines that are counted, and those then checked against the data."""


@dataclass(frozen=True)
class Question:
    """Which of the pair comes first? Each answer has the other lines that it would direct."""

    pair: Edge
    if_forward: tuple[Edge, ...]
    if_backward: tuple[Edge, ...]

    @property
    def worth(self) -> int:
        return len(self.if_forward) + len(self.if_backward)


class Consequences:
    """Ask what would follow from directing some lines of a result, as often as you like.

    Without `passes_on`, only a line that is open because both directions fit equally is trusted to have no collider.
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
            if self.passes_on is None:
                yield from [(b, c)] * (self.reasons.get((b, c), "equivalent") == "equivalent")
            elif not checked or self.passes_on(a, b, c):
                yield b, c

    def _confidence(self, edge: Edge) -> float:
        return self.graph.confidence.get(edge, self.graph.confidence.get(edge[::-1], 1.0))

    def _is_plausible(self, arrow: Edge) -> bool:
        chance = self.graph.direction.get(arrow, 1 - self.graph.direction.get(arrow[::-1], 0.5))
        return chance >= CONTRARY and self.reasons.get(arrow) != "hidden"


def best_question(result: Result, passes_on: PassesOn | None = None, skipped: Collection[Edge] = ()) -> Question | None:
    """The line whose two answers direct the most others, apart from those `skipped`. None if no line is left."""
    follows = Consequences(result, passes_on)
    neighbours, confidence = follows.pdag.neighbours, follows.graph.confidence

    def ask(pair: Edge, checked: bool) -> Question:
        return Question(pair, *(tuple(follows.of([way], checked=checked)) for way in (pair, pair[::-1])))

    lines = [line for line in follows.graph.undirected if line not in skipped and line[::-1] not in skipped]
    # No order in time would tell an edge from a hidden cause, or settle a line between age and sex.
    lines = [line for line in lines if follows.reasons.get(line) != "hidden" and not set(line) <= set(result.fixed)]
    lines.sort(key=lambda line: (-sum(len(neighbours[end]) for end in line), -confidence.get(line, 1), line))
    free = (line for line in lines[:_MOST_CANDIDATES] if follows.is_possible(line) and follows.is_possible(line[::-1]))
    best = None
    for hoped in sorted((ask(line, False) for line in free), key=lambda question: -question.worth)[:_MOST_CHECKED]:
        if best is None or hoped.worth > best.worth:
            best = max(filter(None, (best, ask(hoped.pair, True))), key=lambda question: question.worth)
    return best


def comes_before(knowledge: Knowledge | None, first: str, then: str) -> Knowledge:
    """The knowledge with one more fact. It rules out the reverse edge, and leaves to the data whether there is one."""
    knowledge = knowledge or Knowledge()
    if not knowledge.allows(first, then):
        raise InputError(f"Prior knowledge rules out {first} → {then}. Change it on the Discover page first.")
    return replace(knowledge, forbidden=[*knowledge.forbidden, (then, first)])


def without_answers(knowledge: Knowledge | None, result: Result, earlier: Result) -> Knowledge | None:
    """The knowledge less the answers that were given between the `earlier` result and this one."""
    now, before = (set(each.knowledge.forbidden if each.knowledge else ()) for each in (result, earlier))
    if not knowledge or now <= before:
        return knowledge
    return replace(knowledge, forbidden=[edge for edge in knowledge.forbidden if edge not in now - before]) or None


def answer(result: Result, first: str, then: str, passes_on: PassesOn | None = None, threshold: float = 0.0) -> Result:
    """The result once it is known that `first` comes before `then`, with all that safely follows."""
    knowledge = comes_before(result.knowledge, first, then)
    directed = add_edge(result, first, then, threshold)
    follows = Consequences(result, passes_on)
    further = follows.of([(first, then)]) if follows.is_possible((first, then)) else []
    directed = direct_lines(
        direct_lines(directed, {(first, then): 1.0}, "answered"), dict.fromkeys(further, ARROW), "followed"
    )
    return replace(directed, knowledge=knowledge)
