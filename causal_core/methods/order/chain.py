"""One thread's search: its memory, and the loop of kicks that keeps the best order found."""

from collections.abc import Callable

import numpy as np

from causal_core.methods.order.block_score import BATCH_COLUMNS
from causal_core.methods.order.families import TOLERANCE, Families
from causal_core.methods.order.kernel import COUNTS, Score, Scratch
from causal_core.methods.order.moves import Walk, advance

MEMO_ITEMS = 1 << 25
NO_KICKS = np.empty((0, 2), np.int64)


def make_scratch(score: Score, most_required: int = 0) -> Scratch:
    """Pages that the kernels never touch take no memory."""
    variables, widest = len(score.as_cause), int(score.as_cause[:, 1].max())
    counting = score.kind == COUNTS
    size = 1 if counting else max(score.most_columns, most_required * widest) + widest + 1
    width = max(BATCH_COLUMNS + widest, len(score.gram) + size if widest == 1 else 0)
    return Scratch(
        gain=np.zeros(variables),
        parents=np.zeros(variables + 1, np.int64),
        columns=np.zeros(size, np.int64),
        listed=np.zeros(variables, np.int64),
        factor=np.empty(size * size),
        solved=np.empty(max(size * width, len(score.gram))),
        sums=np.empty(widest * width),
        small=np.empty(max(widest * widest, size)),
        cells=np.empty(score.codes.shape[1] + score.most_columns if counting else 0, np.int32),
    )


class Chain:
    """`frozen` and `parents` are indexed [child, parent], and `required` is symmetric or empty."""

    def __init__(
        self, score: Score, frozen: np.ndarray, required: np.ndarray, patience: float, rng: np.random.Generator
    ) -> None:
        variables = len(frozen)
        self.score, self.frozen, self.patience, self.rng = score, frozen, patience, rng
        self.scratch = make_scratch(score, int(required.sum(1).max(initial=0)))
        self.walk = Walk(required, *np.zeros((4, variables), np.int64), np.ones(variables, bool))
        self.codes = rng.integers(1 << 62, size=2 * variables)
        self.parents = np.zeros_like(frozen)
        self.work = 0
        """How many families the score has been asked about."""

    def start(self, order: np.ndarray, parents: np.ndarray) -> None:
        """Begin at this order and these parents, with an empty memo."""
        variables = len(order)
        capacity = 1 << min(max(variables * 1000, 1 << 16), 1 << 19).bit_length() - 1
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
        self.parents = parents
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
        done = advance(
            self.score, self.scratch, self.memo, self.walk, self.parents, kicks, visits, self.patience, budget
        )
        self.work += int(self.memo.size[0] - before)
        self.out_of_room = not done and self.memo.size[0] <= before + budget
        return done

    def descend(self, on_step: Callable[[float], None] = lambda unsettled: None) -> None:
        """Reinsert variables until none has a better place. `on_step` hears what share is still unsettled."""
        budget = max(200, 20_000_000 // len(self.score.gram) // 10) if len(self.score.gram) else 2000
        while not self._advance(NO_KICKS, budget):
            if self.out_of_room:
                self.start(self.walk.order.copy(), self.parent_matrix())
            on_step(float(self.walk.unsettled.mean()))

    def kick(self, times: int, strength: int) -> None:
        """Move `strength` variables at random and descend, keeping the result unless it is worse."""
        cost = self.cost
        for kicks in self.rng.integers(len(self.frozen), size=(times, strength, 2)):
            order, family = self.walk.order.copy(), self.walk.family.copy()
            done = self._advance(kicks, 1 << 30)
            if done and self.cost < cost + TOLERANCE:
                cost = self.cost
                continue
            self._go_to(order, family)
            self.walk.unsettled[:] = False
            if not done:
                self.start(order, self.parent_matrix())
                self.descend()
