"""The search for hidden causes: propose one, let the graph settle around it, and keep it if the cost falls."""

from collections.abc import Callable, Sequence

import numpy as np

from causal_core.methods.hidden.model import Model
from causal_core.methods.hidden.moves import NOBODY, Moves
from causal_core.methods.hidden.proposals import crowd, promising_triples, with_new_cause

QUICK_LOOK, BUDGET = 0.1, 0.9
"""Of `Moves.effort` at 20 variables. In simulations, the first cause showed within half of the quick look."""
GENTLY, FIRMLY, SLOWLY = (1.5,), (4, 1), (6, 3, 1.5)
"""Falling prices of an edge."""
TRIPLES_AT_ONCE = 4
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

    def run(self, progress: Callable[[float], None]) -> Model:
        """The best model found, in which every cause pays its price."""
        size, moves = len(self.start.dag) / 20, self.moves
        look, budget = QUICK_LOOK * min(size, 2.5), BUDGET * min(size ** (2 if size < 1 else 1), 4)
        self._try_all_at_once()
        improved = True
        while moves.effort < (budget if len(self.best.links) else look):
            progress(min(moves.effort / budget, 1))
            before = self.now.cost
            if improved:
                self._try_triples(self.now)
            else:
                self._wander()
            improved = self.now.cost < before - 1
            if not len(self.best.links) and not moves.joined(self.now).any():
                break
        return self._supported()

    def doubted(self, found: Model) -> np.ndarray:
        """The pairs that a rival of about the same cost explains by a hidden cause, and by no edge."""
        pairs = np.zeros_like(found.dag)
        for rival in self.rivals:
            if rival.cost < found.cost + AS_GOOD:
                pairs |= (rival.links.T @ rival.links) & ~(rival.dag | rival.dag.T)
        return pairs & (found.dag | found.dag.T)

    def _wander(self) -> None:
        model, causes, chance = self.now, len(self.now.links), self.rng.random()
        if causes and chance < 0.1:
            self._try(model, FIRMLY, _around(model, model.links[self.rng.integers(causes)]))
        elif causes and chance < 0.3:
            gone = np.isin(np.arange(causes), self.rng.integers(causes, size=self.rng.integers(1, 3)))
            self._try_cause(model.with_causes(~gone), np.flatnonzero(model.links[gone].any(0)), SLOWLY)
        else:
            if causes and self.rng.random() < 0.35:
                model = model.with_causes(np.arange(causes) != self.rng.integers(causes))
            # Another order of about the same cost shows other triples, with other parents.
            movers = np.flatnonzero(self.rng.random(len(model.dag)) < 12 / len(model.dag))
            model = self.moves.anneal(model, (1,), movers)
            if self.rng.random() < 0.5:
                self._try_triples(model)
            else:
                self._try_cause(model, crowd(self.moves.joined(model), self.rng), SLOWLY)

    def _try_all_at_once(self) -> None:
        """A cause that acts on nearly everything leaves no triple that stands out."""
        joined = self.moves.joined(self.now)
        self._try_cause(self.now, np.flatnonzero(joined.any(0))[:60], SLOWLY)

    def _try_triples(self, model: Model) -> None:
        left, before = TRIPLES_AT_ONCE, self.now.cost
        self.moves.effort += 1e-3 + 4e-6 * len(model.dag) ** 2
        for triple in promising_triples(model, self.moves.joined(model), self.rng):
            if (key := triple.tobytes() + model.graph[:, triple].tobytes()) in self.tried:
                continue
            self.tried.add(key)
            self._try_cause(model, triple, FIRMLY if self.rng.random() < 0.5 else GENTLY)
            if self.now.cost < before - 1 or not (left := left - 1):
                return

    def _try_cause(self, model: Model, children: np.ndarray, penalties: Sequence[float]) -> None:
        if len(children) > 1:
            proposed = with_new_cause(model, children, self.moves.required)
            self._try(proposed, penalties, NOBODY if penalties is GENTLY else children)

    def _try(self, model: Model, penalties: Sequence[float], movers: np.ndarray) -> None:
        model, price = self.moves.anneal(model, penalties, movers), model.edge_price
        if model.cost < self.now.cost + WORTH_POLISHING * price * (2 if penalties is SLOWLY else 1):
            model = self.moves.polish(model, self.now.cost + price)
        self._note(model)
        if model.cost < self.now.cost + WARMTH * self.rng.exponential():
            self.now = model

    def _note(self, model: Model) -> None:
        if model.cost < self.best.cost + AS_GOOD:
            self.rivals.append(model)
        if model.cost < self.best.cost:
            self.best = model

    def _supported(self) -> Model:
        """A cause may have won only because its trial came upon a better order, so each is taken out once more."""
        while True:
            model, causes = self.best, len(self.best.links)
            for cause in range(causes):
                without = model.with_causes(np.arange(causes) != cause)
                for movers in (NOBODY, *[_around(model, model.links[cause])] * 3):
                    self._note(self.moves.prune(self.moves.anneal(without, (1, 1), movers)))
            if len(self.best.links) == causes:
                return self.best


def _around(model: Model, chosen: np.ndarray) -> np.ndarray:
    return np.flatnonzero((model.dag | model.dag.T)[chosen].any(0) | chosen)
