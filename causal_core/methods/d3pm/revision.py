"""Learn A: in rounds, grow, prune and turn edges, keeping each change only if the retrained loss is lower."""

from collections.abc import Iterable, Iterator

import numpy as np

from causal_core.methods.d3pm.encoder import CHANNELS
from causal_core.methods.d3pm.family import Family, Offer, Review, allowed_edges
from causal_core.methods.d3pm.model import JOINT_PARENTS, Model
from causal_core.methods.d3pm.paths import ancestors, path_between
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.d3pm.review import review
from causal_core.methods.protocol import Problem

Change = tuple[Family, ...]

DOUBT = 3.0
"""Nats by which an estimate may be wrong. A change estimated to lose less than this is tried."""
LEAST_GAIN = 0.1
LEAST_SUPPORT = 10.0
MOST_CUTS = 3
MOST_SUSPECTS = 30


class Revision:
    """A DAG under training. The masks hold [i, j] for i → j."""

    def __init__(
        self, model: Model, families: list[Family], problem: Problem, reporter: Reporter, *, resize: bool = True
    ) -> None:
        self.model, self.families, self.reporter, self.resize = model, list(families), reporter, resize
        self.allowed = allowed_edges(problem)
        self.required = np.zeros_like(self.allowed) if problem.required is None else problem.required
        self.reviews: dict[Family, Offer, Review] = {}

    def run(self, prices: list[float], rounds: int) -> None:
        """Revise until nothing changes. A variable with k parents pays `prices[k]` nats for one more."""
        self.prices = prices
        self._review()
        self._report()
        for _ in range(rounds):
            if not self._improve(self._changes(self.families)):
                return
            self._report()

    def escape(self, rounds: int) -> bool:
        """Try a few variables as the effect of all their neighbours, and keep each trial that ends lower.

        A start that adds up effects often takes a joint effect for a cause, and no single change undoes that.
        Returns whether any edge changed.
        """
        first = list(self.families)
        for suspect in self._suspects():
            before, effects = list(self.families), [family for family in self.families if suspect in family.parents]
            turned = {effect.child: 2 for effect in effects if self.allowed[effect.child, suspect]}
            if not turned or len(turned) + len(before[suspect].edges) > JOINT_PARENTS:
                continue
            self._apply([before[suspect].changed(turned), *(effect.changed({suspect: 0}) for effect in effects)])
            for _ in range(rounds):
                moved = [now for now, then in zip(self.families, before, strict=True) if now != then]
                near = {variable for family in moved for variable in (family.child, *family.parents)}
                if not self._improve(self._changes([self.families[variable] for variable in sorted(near)])):
                    break
            if sum(map(self.loss, self.families)) > sum(map(self.loss, before)) - LEAST_GAIN:
                self._apply(before)
            self._report()
        self.run(self.prices, rounds)
        return any(now.parents != then.parents for now, then in zip(self.families, first, strict=True))

    def drop_flukes(self) -> None:
        """Remove the edges that rest on a few extreme rows, which coincide by chance where tails are long."""
        sound = []
        for family in self.families:
            reviewed = self.reviews[family]
            # Joint units hold a part of each effect, so the edge's own curve says little.
            weak = () if reviewed.decoder == "joint" else (p for p, t in reviewed.support.items() if t < LEAST_SUPPORT)
            sound.append(family.changed({parent: 0 for parent in weak if not self.required[parent, family.child]}))
        self._apply(sound)
        self._report()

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

    def _review(self) -> None:
        """Bring the reviews, and each variable's ancestors, up to date."""
        self.ancestors = ancestors(self.families)
        stale = [family for family in self.families if family not in self.reviews]
        children = [family.child for family in stale]
        allowed = self.allowed.T[children]
        for row, family in zip(allowed, stale, strict=True):
            row[family.parents] = False
        self.reviews |= review(self.model, stale, allowed, ~self.ancestors[children])

    def _apply(self, families: Iterable[Family]) -> None:
        for family in families:
            self.families[family.child] = family
        self._review()

    def _report(self) -> None:
        total = sum(self.model.losses[family] for family in self.families)
        edges = ((parent, family.child) for family in self.families for parent in family.parents)
        self.reporter.record(total / (self.model.rows * self.model.variables), edges)

    def _suspects(self) -> list[int]:
        """None unless joint effects are common. Odd noise comes first: it is what an effect taken for a cause has."""
        reviews = [self.reviews[family] for family in self.families]
        if sum(reviewed.decoder == "joint" for reviewed in reviews) < len(reviews) / 20:
            return []
        causes = {parent for family in self.families for parent in family.parents if not self.required[parent].any()}
        return sorted(causes, key=lambda cause: (reviews[cause].normal, cause))[:MOST_SUSPECTS]

    def _changes(self, families: Iterable[Family]) -> list[Change]:
        kinds = (self._prunings, self._growths, self._even_turns)
        return [change for family in families for kind in kinds for change in kind(family)]

    def _resizings(self, family: Family) -> dict[int, Offer]:
        return self.reviews[family].resized if self.resize else {}

    def _prunings(self, family: Family) -> Iterator[Change]:
        """Remove parents, or give them another width: singly, and all at once."""
        offers = self._resizings(family)
        resized = {parent: offer.width for parent, offer in offers.items()}
        if resized:
            best = max(offers, key=offers.__getitem__)
            yield (family.changed({best: resized[best]}),)
        surplus = {parent: self.surplus(parent, family.child) for parent in family.parents}
        for parent in sorted(surplus, key=surplus.__getitem__)[:JOINT_PARENTS]:
            if surplus[parent] < DOUBT:
                yield (family.changed({parent: 0}),)
        if not self.reviews[family].normal:
            # Under very spiky noise the estimates run far too high, so the least supported edges get a real trial.
            support = self.reviews[family].support
            weak = sorted(
                (p for p in surplus if surplus[p] < np.inf and support[p] < 5 * LEAST_SUPPORT), key=support.__getitem__
            )
            yield from ((family.changed(dict.fromkeys(removed, 0)),) for removed in (weak[:1], weak))
        yield (family.changed(resized),)
        yield (family.changed(resized | {parent: 0 for parent in surplus if surplus[parent] < 0}),)

    def _growths(self, family: Family) -> Iterator[Change]:
        """Add parents. Adding a descendant means cutting the paths to it, and the simplest case turns an edge."""
        child, price = family.child, self.prices[len(family.edges)]
        ranked = sorted(self.reviews[family].offers.items(), key=lambda item: item[1], reverse=True)
        free = [(source, offer) for source, offer in ranked if not self.ancestors[child, source]]
        for source, offer in free[:2]:
            if offer.gain > price - DOUBT:
                yield (family.changed({source: offer.width}),)
        wanted = self._resizings(family) | {source: offer for source, offer in free if offer.gain > price}
        yield (family.changed({source: offer.width for source, offer in wanted.items()}),)
        for source, offer in ranked:
            if self.ancestors[child, source] and (cut := self._cut(child, source, 1.3 * offer.gain - price)):
                yield (family.changed({source: offer.width}), *cut)

    def _even_turns(self, effect: Family) -> Iterator[Change]:
        """Turn edges whose ends have nearly the same parents. The noise's shape decides, and no estimate sees it."""
        for parent, width in effect.edges:
            cause, rest = self.families[parent], effect.changed({parent: 0})
            if (
                not (self.reviews[cause].normal and self.reviews[effect].normal)
                and len(set(cause.parents) ^ set(rest.parents)) <= 1
                and self.allowed[effect.child, parent]
                and not self.required[parent, effect.child]
            ):
                shared = {other: 1 for other in rest.parents if self.allowed[other, parent]} | dict(cause.edges)
                for added in ({effect.child: 1}, {effect.child: width}, {effect.child: 1} | shared):
                    yield cause.changed(added), rest

    def _cut(self, top: int, bottom: int, budget: float) -> Change:
        """The families that lose an edge so that no path leads from top to bottom, if the budget pays for that."""
        cut: dict[int, Family] = {}
        for _ in range(MOST_CUTS + 1):
            if budget < -4 * DOUBT:
                break
            path = path_between(top, bottom, self.families, cut, self.ancestors[top])
            if not path:
                return tuple(cut.values())
            surplus, parent, child = min((self.surplus(*edge), *edge) for edge in path)
            budget -= surplus
            cut[child] = cut.get(child, self.families[child]).changed({parent: 0})
        return ()

    def _improve(self, changes: list[Change]) -> bool:
        """Train the changes, and apply the best of them that share no variable and close no cycle."""
        self.model.train([family for change in changes for family in change])
        gains = {
            change: sum(self.loss(self.families[family.child]) - self.loss(family) for family in change)
            for change in changes
        }
        touched: set[int] = set()
        for change in sorted(
            (change for change in gains if gains[change] > LEAST_GAIN), key=gains.__getitem__, reverse=True
        ):
            changed = {family.child: family for family in change}
            if touched.isdisjoint(changed) and not self._closes_cycle(changed):
                touched.update(changed)
                for family in change:
                    self.families[family.child] = family
        if touched:
            self._review()
        return bool(touched)

    def _closes_cycle(self, changed: dict[int, Family]) -> bool:
        grown = (child for child, family in changed.items() if set(family.parents) - set(self.families[child].parents))
        return any(path_between(child, child, self.families, changed) for child in grown)
