"""The graph under training: each variable's family, and what its edges are worth."""

from collections.abc import Iterable

import numpy as np

from causal_core.graphs.paths import ancestor_matrix
from causal_core.methods.d3pm.encoder import CHANNELS
from causal_core.methods.d3pm.family import Change, Family, Offer, Review, allowed_edges
from causal_core.methods.d3pm.model import Model
from causal_core.methods.d3pm.paths import path_between
from causal_core.methods.d3pm.review import review
from causal_core.methods.protocol import Problem

LEAST_GAIN = 0.1


class Dag:
    """The masks hold [i, j] for i → j. With `resize` off, the edges keep their widths."""

    def __init__(self, model: Model, families: list[Family], problem: Problem, *, resize: bool = True) -> None:
        self.model, self.families, self.resize = model, list(families), resize
        self.allowed = allowed_edges(problem)
        self.required = np.zeros_like(self.allowed) if problem.required is None else problem.required
        self.prices: list[float] = []
        """What a variable with k parents pays for one more, in nats."""
        self.reviews: dict[Family, Review] = {}
        self._review()

    def loss(self, family: Family) -> float:
        return self.model.losses[family] + sum(self.prices[: len(family.edges)])

    def worth(self, parent: int, child: int) -> float:
        """What the loss would rise by without this edge: exact where that was trained, or else estimated."""
        if self.required[parent, child]:
            return np.inf
        family = self.families[child]
        without = self.model.losses.get(family.changed({parent: 0}))
        return self.reviews[family].worth[parent] if without is None else without - self.model.losses[family]

    def surplus(self, parent: int, child: int) -> float:
        """An edge's worth beyond its price."""
        return self.worth(parent, child) - self.prices[len(self.families[child].edges) - 1]

    def margin(self, parent: int, child: int) -> float:
        """What the loss would rise by if this edge were turned: exact where that was trained, or else estimated."""
        cause, losses = self.families[parent], self.model.losses
        turned = (cause.changed({child: width}) for width in range(1, CHANNELS + 1))
        gains = [losses[cause] - losses[family] for family in turned if family in losses]
        offer = self.reviews[cause].offers.get(child, Offer(0.0, 1))
        return self.worth(parent, child) - max(gains, default=offer.gain)

    def resizings(self, family: Family) -> dict[int, Offer]:
        return self.reviews[family].resized if self.resize else {}

    def apply(self, families: Iterable[Family]) -> None:
        for family in families:
            self.families[family.child] = family
        self._review()

    def improve(self, changes: list[Change]) -> bool:
        """Train the changes, and apply the best of them that share no variable and close no cycle."""
        self.model.train([family for change in changes for family in change])
        gains = {
            change: sum(self.loss(self.families[family.child]) - self.loss(family) for family in change)
            for change in changes
        }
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
        """Bring the reviews, and each variable's ancestors, up to date."""
        self.ancestors = ancestor_matrix([family.parents for family in self.families])
        stale = [family for family in self.families if family not in self.reviews]
        children = [family.child for family in stale]
        allowed = self.allowed.T[children]
        for row, family in zip(allowed, stale, strict=True):
            row[family.parents] = False
        self.reviews |= review(self.model, stale, allowed, ~self.ancestors[children])

    def _closes_cycle(self, changed: dict[int, Family]) -> bool:
        grown = (child for child, family in changed.items() if set(family.parents) - set(self.families[child].parents))
        return any(path_between(child, child, self.families, changed) for child in grown)
