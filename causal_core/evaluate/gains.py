"""How much better a least-squares fit becomes with some more terms, and whether chance could give that."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from causal_core.stats.regression import residual


@dataclass(frozen=True)
class Gain:
    statistic: float
    """The likelihood-ratio statistic, which is chi-squared with `terms` degrees of freedom if they add nothing."""
    terms: int
    share: float
    """The part of the remaining variance that they explain, beyond what as many random terms would."""
    rows: int

    @property
    def price(self) -> float:
        """What a search asks of these terms: BIC's penalty, and as much again for the edge itself."""
        return (self.terms + 1) * math.log(self.rows)

    @property
    def is_clear(self) -> bool:
        return self.terms > 0 and self.statistic > self.price

    @property
    def chance(self) -> float:
        """Of a gain as large, from terms that add nothing."""
        return float(chdtrc(self.terms, self.statistic)) if self.terms else 1.0

    @property
    def most_share(self) -> float:
        """About the largest true share that could give so small a gain: three standard errors above it."""
        return -math.expm1(-((math.sqrt(max(self.statistic - self.terms, 0)) + 3) ** 2 + self.terms / 2) / self.rows)


class NestedFits:
    """Least squares on the first block, on the first two, and so on, from one pass over the rows."""

    def __init__(self, blocks: list[np.ndarray], response: np.ndarray) -> None:
        self.blocks, self.response = blocks, response
        self.rows, ends = len(response), np.cumsum([block.shape[1] for block in blocks])
        triangle = np.asarray(np.linalg.qr(np.hstack([*blocks, response]), mode="r"))
        goal = triangle[:, ends[-1] :]
        solutions = [np.linalg.lstsq(triangle[:, :end], goal, rcond=1e-11) for end in ends]
        self.weights, self.ranks = [solution[0] for solution in solutions], [solution[2] for solution in solutions]
        left = [goal - triangle[:, :end] @ weights for end, weights in zip(ends, self.weights, strict=True)]
        self.scatters = [errors.T @ errors + 1e-20 * self.rows * np.eye(goal.shape[1]) for errors in left]

    def gain(self, smaller: int, larger: int) -> Gain:
        before, after = self.scatters[smaller], self.scatters[larger]
        drop = max(np.linalg.slogdet(before)[1] - np.linalg.slogdet(after)[1], 0)
        free_before, free_after = self.rows - self.ranks[smaller], self.rows - self.ranks[larger]
        share = max(1 - after.trace() / free_after / (before.trace() / free_before), 0)
        return Gain(float(free_after * drop), int(free_before - free_after) * len(before), float(share), self.rows)

    def is_robust(self, block: int) -> bool:
        """Whether a block's gain stands at the 1% level when outliers and uneven noise are allowed for.

        This is Wooldridge's score test, in which one row can count for at most 1.
        """
        added = self.blocks[block]
        left = residual(np.hstack([added, self.response]), np.hstack(self.blocks[:block]))
        scores = (left[:, : added.shape[1], None] * left[:, None, added.shape[1] :]).reshape(self.rows, -1)
        statistic = scores.sum(0) @ np.linalg.lstsq(scores, np.ones(self.rows))[0]
        return bool(scores.size and chdtrc(scores.shape[1], statistic) < 0.01)
