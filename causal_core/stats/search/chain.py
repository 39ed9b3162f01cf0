"""One thread's search: its memory, and the loop of kicks that keeps the best order found."""

from collections.abc import Callable

import numpy as np

from causal_core.stats.scores.costs import make_scratch, nanoseconds
from causal_core.stats.scores.local import LocalScore
from causal_core.stats.search.families import TOLERANCE, Families
from causal_core.stats.search.moves import Walk, advance

MEMO_ITEMS = 1 << 25
PATIENCE = 10
"""A slide gives up once it has lost the price of this many edges."""
NO_KICKS = np.empty((0, 2), np.int64)


class Chain:
    """`frozen` and `parents` are indexed [child, parent], and `required` is symmetric or empty."""

    def __init__(self, score: LocalScore, frozen: np.ndarray, required: np.ndarray, rng: np.random.Generator) -> None:
        variables = len(frozen)
        self.score, self.frozen, self.rng = score, frozen, rng
        self.edge_price = max(score.per_edge + score.per_parameter * score.widths.mean(), 10)
        self.scratch = make_scratch(score, int(required.sum(1).max(initial=0)))
        order, place, family, trial = np.zeros((4, variables), np.int64)
        self.walk = Walk(required, order, place, family, trial, np.ones(variables, bool))
        self.codes = rng.integers(1 << 62, size=2 * variables)
        self.parents = np.zeros_like(frozen)
        self.effort = 0.0
        """The work so far in nominal seconds. Unlike the clock, it is the same in every run."""

    def start(self, order: np.ndarray, parents: np.ndarray, families: int | None = None) -> None:
        """Begin at this order and these parents, with an empty memo. A small one, of `families`, is quicker to make."""
        variables = len(order)
        capacity = 1 << (families or min(max(variables * 1000, 1 << 16), 1 << 19)).bit_length() - 1
        items = min(capacity * variables, MEMO_ITEMS)
        self.memo = Families(
            frozen=self.frozen,
            codes=self.codes,
            slots=np.zeros(2 * capacity, np.int32),
            keys=np.empty(capacity, np.int64),
            costs=np.empty(capacity),
            bounds=np.zeros(2 * capacity + 1, np.int64),
            items=np.empty(items, np.int32),
            gains=np.empty(items, np.float32),
            cares=np.zeros((capacity, variables // 8 + 1), np.uint8),
            size=np.ones(1, np.int64),
        )
        self.parents, self.counted = parents, 1
        self._go_to(order, np.zeros(variables, np.int64))

    def _go_to(self, order: np.ndarray, family: np.ndarray) -> None:
        self.walk.order[:], self.walk.family[:] = order, family
        self.walk.place[order] = 2 * np.arange(len(order))

    @property
    def cost(self) -> float:
        return float(self.memo.costs[self.walk.family].sum())

    def parent_matrix(self) -> np.ndarray:
        parents = self.parents.copy()
        for child, family in enumerate(self.walk.family.tolist()):
            if family:
                parents[child] = False
                parents[child, self.memo.items[self.memo.bounds[2 * family] : self.memo.bounds[2 * family + 1]]] = True
        return parents & (self.walk.place[:, None] > self.walk.place)

    def _advance(self, kicks: np.ndarray, budget: int) -> bool:
        before, visits = self.memo.size[0], self.rng.permutation(len(self.frozen))
        patience = PATIENCE * self.edge_price
        done = advance(self.score, self.scratch, self.memo, self.walk, self.parents, kicks, visits, patience, budget)
        self.out_of_room = not done and self.memo.size[0] <= before + budget
        return done

    def _count_effort(self) -> None:
        bounds = self.memo.bounds[2 * self.counted : 2 * self.memo.size[0]]
        self.effort += float(nanoseconds(self.score, bounds[1::2] - bounds[::2]).sum()) / 1e9
        self.counted = int(self.memo.size[0])

    def descend(self, on_step: Callable[[float], None] = lambda done: None) -> None:
        """Reinsert variables until none has a better place, reporting a few times a second."""
        budget, done = int(2e8 / nanoseconds(self.score, np.array(8))) + 10, 0.0
        while not self._advance(NO_KICKS, budget):
            self._count_effort()
            if self.out_of_room:
                self.start(self.walk.order.copy(), self.parent_matrix())
            done = max(done, float(1 - self.walk.unsettled.mean()))
            on_step(done)
        self._count_effort()

    def kick(self, times: int, most_effort: float) -> None:
        """Move a few variables at random and descend, keeping the result unless it is worse."""
        cost, variables = self.cost, len(self.frozen)
        for turn, kicks in enumerate(self.rng.integers(variables, size=(times, 2 + variables // 120, 2))):
            if turn % 5 == 0 or variables > 100:
                self._count_effort()
                if self.effort > most_effort:
                    break
            order, family = self.walk.order.copy(), self.walk.family.copy()
            done = self._advance(kicks, 1 << 30)
            if done and (reached := self.cost) < cost + TOLERANCE:
                cost = reached
                continue
            self._go_to(order, family)
            self.walk.unsettled[:] = False
            if not done:
                self._count_effort()
                self.start(order, self.parent_matrix())
                self.descend()
        self._count_effort()
