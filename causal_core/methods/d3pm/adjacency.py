"""The paper's A, held as one family for each variable, and the changes to it that are worth training."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from causal_core.graphs.paths import ancestor_matrix
from causal_core.methods.d3pm.model import JOINT_PARENTS, Family, Model
from causal_core.methods.d3pm.review import Offer, Review, review
from causal_core.methods.protocol import Problem

LEAST_GAIN = 0.1
"""Nats that a change must save, so that rounding cannot decide one."""
DOUBT = 3.0
"""Nats by which an estimate may be wrong. A change estimated to lose less than this is tried."""
THIN_SUPPORT = 50.0
"""Below this squared t statistic, an edge under spiky noise gets a real trial without it."""
MOST_CUTS = 3
"""How many edges may go to make room for one that would close a cycle."""


Change = tuple[Family, ...]
"""New families for one or more variables, to be taken together or not at all."""


class Dag:
    """The masks hold [i, j] for i → j. With `resize` off, the edges keep their widths."""

    def __init__(self, model: Model, families: list[Family], problem: Problem, *, resize: bool = True) -> None:
        self.model, self.families, self.resize = model, list(families), resize
        self.allowed = problem.allowed()
        self.required = np.zeros_like(self.allowed) if problem.required is None else problem.required
        self.prices: list[float] = []
        """What a variable with k parents pays for one more, in nats."""
        self.reviews: dict[Family, Review] = {}
        self.surpluses: dict[tuple[int, int], float] = {}
        """Remembered for one round of proposals, which asks for each many times."""
        self._review()

    def loss(self, family: Family) -> float:
        return self.model.losses[family] + sum(self.prices[: len(family.edges)])

    def gain(self, change: Change) -> float:
        """Of a trained change."""
        return sum(self.loss(self.families[family.child]) - self.loss(family) for family in change)

    def worth(self, parent: int, child: int) -> float:
        """What the loss would rise by without this edge: exact where that was trained, or else estimated."""
        if self.required[parent, child]:
            return np.inf
        family = self.families[child]
        without = self.model.losses.get(family.changed({parent: 0}))
        return self.reviews[family].worth[parent] if without is None else without - self.model.losses[family]

    def surplus(self, parent: int, child: int) -> float:
        """An edge's worth beyond its price."""
        if (parent, child) not in self.surpluses:
            price = self.prices[len(self.families[child].edges) - 1]
            self.surpluses[parent, child] = self.worth(parent, child) - price
        return self.surpluses[parent, child]

    def resizings(self, family: Family) -> dict[int, Offer]:
        return self.reviews[family].resized if self.resize else {}

    def refresh(self, variables: Iterable[int]) -> None:
        """Forget what is known of these variables, whose decoders have changed."""
        stale = set(variables)
        self.reviews = {family: known for family, known in self.reviews.items() if family.child not in stale}
        self._review()

    def apply(self, families: Iterable[Family]) -> None:
        for family in families:
            self.families[family.child] = family
        self._review()

    def improve(self, changes: list[Change]) -> bool:
        """Train the changes, and apply the best of them that share no variable and close no cycle."""
        self.model.train([family for change in changes for family in change])
        gains = {change: self.gain(change) for change in changes}
        worthwhile = (change for change in gains if gains[change] > LEAST_GAIN)
        touched: set[int] = set()
        for change in sorted(worthwhile, key=gains.__getitem__, reverse=True):
            changed = {family.child: family for family in change}
            if touched.isdisjoint(changed) and not self._closes_cycle(changed):
                touched.update(changed)
                for family in change:
                    self.families[family.child] = family
        if touched:
            self._review()
        return bool(touched)

    def _review(self) -> None:
        """Bring the losses, the reviews and each variable's ancestors up to date."""
        self.ancestors = ancestor_matrix([family.parents for family in self.families])
        stale = [family for family in self.families if family not in self.reviews]
        children = [family.child for family in stale]
        allowed = self.allowed.T[children]
        for row, family in zip(allowed, stale, strict=True):
            row[family.parents] = False
        self.reviews |= review(self.model, stale, allowed, ~self.ancestors[children])
        self.model.train(self.families)

    def _closes_cycle(self, changed: dict[int, Family]) -> bool:
        grown = (child for child, family in changed.items() if set(family.parents) - set(self.families[child].parents))
        return any(path_between(child, child, self.families, changed) for child in grown)


def changes_to(dag: Dag, families: Iterable[Family]) -> list[Change]:
    dag.surpluses.clear()
    kinds = (_prunings, _growths, _even_turns)
    return [change for family in families for kind in kinds for change in kind(dag, family)]


def _prunings(dag: Dag, family: Family) -> Iterator[Change]:
    """Remove parents, or give them another width: singly, and all at once."""
    offers = dag.resizings(family)
    resized = {parent: offer.width for parent, offer in offers.items()}
    if resized:
        best = max(offers, key=offers.__getitem__)
        yield (family.changed({best: resized[best]}),)
    surplus = {parent: dag.surplus(parent, family.child) for parent in family.parents}
    for parent in sorted(surplus, key=surplus.__getitem__)[:JOINT_PARENTS]:
        if surplus[parent] < DOUBT:
            yield (family.changed({parent: 0}),)
    if not dag.reviews[family].normal:
        # Under very spiky noise the estimates run far too high, so the least supported edges get a real trial.
        support = dag.reviews[family].support
        weak = sorted(
            (p for p in surplus if surplus[p] < np.inf and support[p] < THIN_SUPPORT), key=support.__getitem__
        )
        yield from ((family.changed(dict.fromkeys(removed, 0)),) for removed in (weak[:1], weak))
    yield (family.changed(resized),)
    yield (family.changed(resized | {parent: 0 for parent in surplus if surplus[parent] < 0}),)


def _growths(dag: Dag, family: Family) -> Iterator[Change]:
    """Add parents. Adding a descendant means cutting the paths to it, and the simplest case turns an edge."""
    child, price = family.child, dag.prices[len(family.edges)]
    ranked = sorted(dag.reviews[family].offers.items(), key=lambda item: item[1], reverse=True)
    free = [(source, offer) for source, offer in ranked if not dag.ancestors[child, source]]
    for source, offer in free[:2]:
        if offer.gain > price - DOUBT:
            yield (family.changed({source: offer.width}),)
    wanted = dag.resizings(family) | {source: offer for source, offer in free if offer.gain > price}
    yield (family.changed({source: offer.width for source, offer in wanted.items()}),)
    for source, offer in ranked:
        if dag.ancestors[child, source] and (cut := _cut(dag, child, source, 1.3 * offer.gain - price)):
            yield (family.changed({source: offer.width}), *cut)


def _even_turns(dag: Dag, effect: Family) -> Iterator[Change]:
    """Turn edges where the noise decides, which no estimate sees.

    That is where an end's noise is uneven, or where it is not normal and the ends have nearly the same parents.
    """
    for parent, width in effect.edges:
        cause, rest = dag.families[parent], effect.changed({parent: 0})
        ends = dag.reviews[cause], dag.reviews[effect]
        alike = len(set(cause.parents) ^ set(rest.parents)) <= 1
        if (
            any(not end.even or (alike and not end.normal) for end in ends)
            and dag.allowed[effect.child, parent]
            and not dag.required[parent, effect.child]
            and not dag.ancestors[parent, rest.parents].any()
        ):
            shared = {other: 1 for other in rest.parents if dag.allowed[other, parent]} | dict(cause.edges)
            offered = ends[0].offers.get(effect.child, Offer(0, width)).width
            for added in ({effect.child: 1}, {effect.child: offered}):
                yield cause.changed(added), rest
            if alike:
                yield cause.changed({effect.child: 1} | shared), rest


def _cut(dag: Dag, top: int, bottom: int, budget: float) -> Change:
    """The families that lose an edge so that no path leads from top to bottom, if the budget pays for that."""
    cut: dict[int, Family] = {}
    for _ in range(MOST_CUTS + 1):
        if budget < -4 * DOUBT:
            break
        path = path_between(top, bottom, dag.families, cut, dag.ancestors[top])
        if not path:
            return tuple(cut.values())
        surplus, parent, child = min((dag.surplus(*edge), *edge) for edge in path)
        budget -= surplus
        cut[child] = cut.get(child, dag.families[child]).changed({parent: 0})
    return ()


def path_between(
    top: int, bottom: int, families: Sequence[Family], changed: Mapping[int, Family], within: np.ndarray | None = None
) -> list[tuple[int, int]]:
    """The edges of a shortest path from `top` down to `bottom`, or none. `changed` overrides `families`."""
    below, queue = {bottom: bottom}, [bottom]
    for node in queue:
        for parent, _ in changed.get(node, families[node]).edges:
            if parent == top:
                path = [(top, node)]
                while node != bottom:
                    path.append((node, node := below[node]))
                return path
            if parent not in below and (within is None or within[parent]):
                below[parent] = node
                queue.append(parent)
    return []
