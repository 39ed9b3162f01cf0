"""The search for hidden causes: propose one, let the graph settle around it, and keep it if the cost falls."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.special import expit

from causal_core.methods.hidden.model import Model
from causal_core.methods.hidden.moves import NOBODY, Moves
from causal_core.methods.hidden.proposals import crowd, grown, promising_triples, with_new_cause

QUICK_LOOK, BUDGET = 0.1, 0.7
"""Of `Moves.effort` at 20 variables. In simulations, the first cause showed within half of the quick look."""
CROWDED = 1.5
"""Triangles for each edge. A broad cause leaves so many, and takes longer to show, so the look lasts longer."""
GENTLY, FIRMLY, SLOWLY = (1.5,), (4, 1), (8, 4, 2, 1)
"""Falling prices of an edge."""
GUIDED = 0.6
"""The share of trials that begin without the edges that need paths to cancel."""
TRIALS_AT_ONCE = 4
WORTH_POLISHING = 2.5
"""A trial goes on if it is behind by less than the price of this many edges."""
WARMTH = 5.0
"""The mean rise in cost that the walk accepts."""
AS_GOOD = 4.4
"""A model that costs this much more has a ninth of the odds."""


class Search:
    def __init__(self, start: Model, moves: Moves) -> None:
        self.moves, self.rng = moves, moves.rng
        self.start = self.best = self.now = moves.reorder(start)
        self.rivals: list[Model] = []
        self.tried: set[bytes] = set()

    def run(self, progress: Callable[[float], None]) -> None:
        """It gives up after a quick look unless that finds a cause."""
        size, moves = len(self.start.dag) / 20, self.moves
        look, budget = QUICK_LOOK * np.clip(size, 0.8, 2.5), BUDGET * np.clip(min(size, size**2), 0.6, 4)
        joined = moves.joined(self.start) * 1.0
        if (joined @ joined * joined).sum() > CROWDED * joined.sum():
            look = max(look, min(budget / 2, 0.5))
        improved = True
        while moves.effort < (budget if len(self.best.links) else look):
            progress(min(moves.effort / budget, 1))
            before = self.now.cost
            trial = min(self._survey() if improved else self._wander(), key=lambda model: model.cost, default=self.now)
            if trial.cost < before + WARMTH * self.rng.exponential():
                self.now = trial
            improved = self.now.cost < before - trial.edge_price / 2
        self._rebuild()
        self.drop_unsupported()

    def offer(self, model: Model) -> None:
        """Let a model from elsewhere compete."""
        self._note(self.moves.polish(model, np.inf))

    def doubts(self, found: Model) -> np.ndarray:
        """For each joined pair, the probability that a hidden cause explains it instead, from the closest rival."""
        chances = np.zeros(found.dag.shape)
        for rival in self.rivals:
            if rival.cost < found.cost + AS_GOOD:
                pairs = rival.siblings & ~(rival.dag | rival.dag.T)
                chances = np.maximum(chances, pairs * expit((found.cost - rival.cost) / 2))
        return chances * (found.dag | found.dag.T)

    def _survey(self) -> Iterator[Model]:
        """Every kind of new cause. Taking the first that pays would patch a broad cause with several narrow ones."""
        model, everyone = self.now, np.arange(len(self.now.dag))
        yield from self._triples(model, False, 2 * TRIALS_AT_ONCE)
        yield from self._triples(self.moves.anneal(model, (1,), self._some(everyone), guided=True), True)
        joined = self.moves.joined(model)
        yield from self._cause(model, self._some(np.flatnonzero(joined.any(0)), 60), SLOWLY, False)
        for _ in range(2):
            yield from self._cause(model, crowd(joined, self.rng), SLOWLY, self.rng.random() < GUIDED)

    def _wander(self) -> Iterator[Model]:
        """Shake a cause's surroundings, make one or two causes anew, or seek a cause from another order."""
        model, causes, chance = self.now, len(self.now.links), self.rng.random()
        guided = self.rng.random() < GUIDED
        if causes and chance < 0.15:
            yield self._settled(model, FIRMLY, _around(model, model.links[self.rng.integers(causes)]), guided)
        elif causes and chance < 0.35:
            gone = np.isin(np.arange(causes), self.rng.integers(causes, size=self.rng.integers(1, 3)))
            yield from self._cause(model.with_causes(~gone), np.flatnonzero(model.links[gone].any(0)), SLOWLY, guided)
        elif chance > 0.88:
            yield from self._triples(model, False)
        else:
            if causes and self.rng.random() < 0.45:
                model = model.with_causes(np.arange(causes) != self.rng.integers(causes))
            model = self.moves.anneal(model, (1,), self._some(np.arange(len(model.dag)), 14), guided)
            if self.rng.random() < 0.5:
                yield from self._triples(model, guided)
            else:
                yield from self._cause(model, crowd(self.moves.joined(model), self.rng), SLOWLY, guided)

    def _rebuild(self) -> None:
        """Make each cause anew, also with one more child. One that was left out passes for a parent of its siblings."""
        model = self.best
        ties = model.links * 1 @ (model.dag & self.moves.joined(model)).T * ~model.links
        for cause in reversed(range(len(ties))):
            if self.best.links.shape != model.links.shape:
                return
            others, children = self.best.with_causes(np.arange(len(ties)) != cause), np.flatnonzero(model.links[cause])
            self._note(self.moves.rebuild(others, children))
            if ties[cause].max() > 1:
                self._note(self.moves.rebuild(others, np.union1d(children, ties[cause].argmax())))

    def _some(self, variables: np.ndarray, most: int = 30) -> np.ndarray:
        return self.rng.permutation(variables)[:most]

    def _triples(self, model: Model, guided: bool, count: int = TRIALS_AT_ONCE) -> Iterator[Model]:
        self.moves.effort += 1e-3 + 4e-6 * len(model.dag) ** 2
        joined = self.moves.joined(model)
        triples = promising_triples(model, joined, self.rng)
        sets = (children for triple in triples for children in (triple, grown(triple, joined, self.rng)))
        for children in islice((children for children in sets if self._is_new(model, children)), count):
            yield from self._cause(model, children, FIRMLY if self.rng.random() < 0.5 else GENTLY, guided)

    def _is_new(self, model: Model, children: np.ndarray) -> bool:
        """Whether these children, with the parents that they have now, were never tried. Now they count as tried."""
        before = len(self.tried)
        self.tried.add(children.tobytes() + model.graph[:, children].tobytes())
        return len(self.tried) > before

    def _cause(self, model: Model, children: np.ndarray, penalties: Sequence[float], guided: bool) -> Iterator[Model]:
        if len(children) > 1:
            bare = len(children) > 6 and self.rng.random() < 0.5
            proposed = with_new_cause(model, children, self.moves.required, bare)
            yield self._settled(proposed, penalties, NOBODY if penalties is GENTLY else children, guided)

    def _settled(self, model: Model, penalties: Sequence[float], movers: np.ndarray, guided: bool) -> Model:
        model, price = self.moves.anneal(model, penalties, movers, guided), model.edge_price
        if model.cost < self.now.cost + price * max(WORTH_POLISHING, len(movers) * (penalties is SLOWLY)):
            model = self.moves.polish(model, self.now.cost + price)
        self._note(model)
        return model

    def _note(self, model: Model) -> None:
        if model.cost < self.best.cost + AS_GOOD:
            self.rivals.append(model)
        if model.cost < self.best.cost:
            self.best = model

    def drop_unsupported(self) -> None:
        """A cause may have won only because its trial came upon a better order, so each is taken out once more."""
        while True:
            model, causes = self.best, len(self.best.links)
            for cause in range(causes):
                without = model.with_causes(np.arange(causes) != cause)
                for movers in (NOBODY, *[_around(model, model.links[cause])] * 3):
                    self._note(self.moves.prune(self.moves.anneal(without, (1, 1), movers)))
            if len(self.best.links) == causes:
                return


def _around(model: Model, chosen: np.ndarray) -> np.ndarray:
    return np.flatnonzero((model.dag | model.dag.T)[chosen].any(0) | chosen)
