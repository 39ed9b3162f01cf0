"""The transformation model: some rising function of y is a sum of effects, plus normal noise.

It needs only the order of y, and ties are intervals. So one model serves counts, ordered levels, yes or no, floors,
caps and skewed amounts. With few levels it is the ordered probit (Hothorn, Möst and Bühlmann 2018).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from causal_core.stats.regression import least_squares
from causal_core.stats.transforms import rank_scores

KNOT_SCORES = (-np.inf, -1.5, -0.7, 0, 0.7, 1.5, np.inf)
"""Where the rising function may bend, as normal scores."""
FAR = 1e4
MOST_STEPS = 6
SETTLED = 3.0
"""Once a Newton step promises fewer nats than this, the promise is as good as the step."""


@dataclass(frozen=True, eq=False)
class Ordered:
    """A response as the interval that each row takes up in the order of all rows."""

    scores: np.ndarray
    knots: np.ndarray
    ends: np.ndarray
    """2 × rows × knots: the lower and upper end of each interval, as weights of the knots."""
    open_ends: np.ndarray
    """2 × rows: ∓FAR at the lowest and the highest value."""
    log_likelihood: float
    """Without any cause."""

    @classmethod
    def of(cls, values: np.ndarray) -> "Ordered":
        """`values` must vary."""
        _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
        rows, through = len(values), np.cumsum(counts)
        cuts = ndtri(through[:-1] / rows)
        knots = np.unique(cuts[np.searchsorted(cuts, KNOT_SCORES).clip(max=len(cuts) - 1)])
        hats = np.zeros((len(cuts) + 2, len(knots)))
        hats[1:-1] = np.transpose([np.interp(cuts, knots, peak) for peak in np.eye(len(knots))])
        return cls(
            scores=rank_scores(through - (counts - 1) / 2, rows)[level],
            knots=knots,
            ends=hats[[level, level + 1],],
            open_ends=FAR * np.array([-1.0 * (level == 0), level == len(cuts)]),
            log_likelihood=float(counts @ np.log(counts / rows)),
        )


def fit_transformation(response: Ordered, design: np.ndarray) -> tuple[float, np.ndarray]:
    """The nats that the centred design gains, and the noise's quantile at both ends of each row's interval."""
    slopes, left = least_squares(response.scores, design)
    spread = np.sqrt(np.clip(left.var() / response.scores.var(), 1e-4, 1))
    weights = np.concatenate([response.knots, slopes / response.scores.std()]) / spread
    both = np.concatenate([response.ends, np.broadcast_to(-design, (2, *design.shape))], axis=2)
    flat, best, step = both.reshape(-1, len(weights)), -np.inf, np.zeros(len(weights))
    for _ in range(MOST_STEPS):
        ends = (flat @ (weights + step)).reshape(2, -1) + response.open_ends
        # The lower tail keeps its digits.
        side = np.where(ends.sum(0) > 0, -1, 1)
        tails = ndtr(ends * side)
        chances = np.maximum((tails[1] - tails[0]) * side, 1e-200)
        if (reached := np.log(chances).sum()) < best:
            step /= 3
            continue
        weights, best, quantiles = weights + step, reached, np.where(side > 0, tails, 1 - tails)
        pull = np.exp(-0.5 * np.minimum(ends * ends, 1000)) / (chances * np.sqrt(2 * np.pi)) * [[-1], [1]]
        each = np.einsum("er,erw->rw", pull, both)
        curvature = each.T @ each + (flat.T * (pull * ends).ravel()) @ flat
        slope = each.sum(0)
        step = np.linalg.solve(curvature + 1e-6 * np.eye(len(weights)), slope)
        if 0 <= (promise := slope @ step / 2) < SETTLED:
            best += promise
            break
    return float(best - response.log_likelihood), quantiles
