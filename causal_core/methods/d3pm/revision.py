"""Learn A: in rounds, grow, prune and turn edges, keeping each change only if the retrained loss is lower."""

from collections.abc import Callable, Iterator
from graphlib import TopologicalSorter

import numpy as np

from causal_core.methods.d3pm.family import Family, Review, allowed_edges
from causal_core.methods.d3pm.model import Model
from causal_core.methods.protocol import Problem

Change = tuple[Family, ...]

DOUBT = 3.0
"""Nats by which an estimate may be wrong. A change estimated to lose less than this is tried."""
MOST_CUTS = 3


class Revision:
    """A DAG under training. The masks hold [i, j] for i → j."""

    def __init__(self, model: Model, families: list[Family], problem: Problem) -> None:
        self.model, self.families = model, list(families)
        self.allowed = allowed_edges(problem)
        self.required = np.zeros_like(self.allowed) if problem.required is None else problem.required
        self.reviews: dict[Family, Review, allowed_edges] = {}
        self.edge_cost = 0.0

    def loss(self, family: Family) -> float:
        return self.model.losses[family] + self.edge_cost * len(family.edges)

    def gain(self, change: Change) -> float:
        return sum(self.loss(self.families[family.child]) - self.loss(family) for family in change)

    def run(self, edge_cost: float, rounds: int, report: Callable[[list[Family], float], None]) -> None:
        """Revise until nothing changes. After each round, `report` hears the graph and its loss per cell."""
        self.edge_cost = edge_cost
        for left in range(rounds, -1, -1):
            self.review()
            total = sum(self.model.losses[family] for family in self.families)
            report(self.families, total / (self.model.rows * self.model.variables))
            if not left:
                return
            changes = [change for family in self.families for change in self._propose(family)]
            self.model.train([family for change in changes for family in change])
            if not self._accept(changes):
                return

    def review(self) -> None:
        """Bring the reviews, and each variable's ancestors, up to date."""
        self.ancestors = _ancestors(self.families)
        stale = [family for family in self.families if family not in self.reviews]
        children = [family.child for family in stale]
        allowed = self.allowed.T[children]
        for row, family in zip(allowed, stale, strict=True):
            row[family.parents] = False
        self.reviews |= self.model.review(stale, allowed, ~self.ancestors.T[children])

    def worth(self, parent: int, child: int) -> float:
        """What the loss would rise by without this edge: exact where that was trained, or else estimated."""
        if self.required[parent, child]:
            return np.inf
        family = self.families[child]
        without = self.model.losses.get(family.changed({parent: 0}))
        return self.reviews[family].worth[parent] if without is None else without - self.model.losses[family]

    def _propose(self, family: Family) -> Iterator[Change]:
        review, child = self.reviews[family], family.child
        resized = {parent: offer.width for parent, offer in review.resized.items()}
        if resized:
            yield (family.changed(resized),)
            best = max(resized, key=review.resized.__getitem__)
            yield (family.changed({best: resized[best]}),)
        worth = {parent: self.worth(parent, child) for parent in family.parents}
        for parent in worth:
            if worth[parent] < self.edge_cost + DOUBT:
                yield (family.changed({parent: 0}),)
        yield (family.changed(resized | {parent: 0 for parent in worth if worth[parent] < self.edge_cost}),)
        ranked = sorted(review.offers.items(), key=lambda item: item[1], reverse=True)
        free = [(source, offer) for source, offer in ranked if not self.ancestors[child, source]]
        for source, offer in free[:2]:
            if offer.gain > self.edge_cost - DOUBT:
                yield (family.changed({source: offer.width}),)
        yield (family.changed(resized | {source: o.width for source, o in free if o.gain > self.edge_cost}),)
        for source, offer in ranked:
            if self.ancestors[child, source] and (cut := self._cut(child, source, offer.gain)):
                yield (family.changed({source: offer.width}), *cut)

    def _cut(self, top: int, bottom: int, gain: float) -> Change:
        """The families that lose an edge so that bottom → top closes no cycle, if `gain` can pay for them."""
        budget = gain * 1.3 + 4 * DOUBT - self.edge_cost
        cut: dict[int, Family] = {}
        for _ in range(MOST_CUTS + 1):
            if budget < -self.edge_cost:
                break
            path = self._path(top, bottom, cut, self.ancestors[top])
            if not path:
                return tuple(cut.values())
            cost, parent, child = min((self.worth(*edge), *edge) for edge in path)
            budget -= cost - self.edge_cost
            if budget < 0:
                break
            cut[child] = cut.get(child, self.families[child]).changed({parent: 0})
        return ()

    def _path(
        self, top: int, bottom: int, changed: dict[int, Family], within: np.ndarray | None = None
    ) -> list[tuple[int, int]]:
        """The edges of a shortest path from `top` down to `bottom`, found by climbing, or none."""
        below, queue = {bottom: bottom}, [bottom]
        for node in queue:
            for parent, _ in changed.get(node, self.families[node]).edges:
                if parent == top:
                    path = [(top, node)]
                    while node != bottom:
                        path.append((node, node := below[node]))
                    return path
                if parent not in below and (within is None or within[parent]):
                    below[parent] = node
                    queue.append(parent)
        return []

    def _accept(self, changes: list[Change]) -> int:
        """Apply the best changes that share no variable and close no cycle."""
        touched: set[int] = set()
        for change in sorted((change for change in changes if self.gain(change) > 0.1), key=self.gain, reverse=True):
            changed = {family.child: family for family in change}
            if touched.isdisjoint(changed) and not self._closes_cycle(changed):
                touched.update(changed)
                for family in change:
                    self.families[family.child] = family
        return len(touched)

    def _closes_cycle(self, changed: dict[int, Family]) -> bool:
        grown = (child for child, family in changed.items() if set(family.parents) - set(self.families[child].parents))
        return any(self._path(child, child, changed) for child in grown)


def _ancestors(families: list[Family]) -> np.ndarray:
    """[i, j] is True where a path leads from i to j."""
    above = np.zeros((len(families), len(families)), bool)
    for child in TopologicalSorter({family.child: family.parents for family in families}).static_order():
        if parents := families[child].parents:
            above[child] = above[parents].any(0)
            above[child, parents] = True
    return above.T
