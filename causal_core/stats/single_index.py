"""Regression for effects that add up to an index, which then saturates or oscillates."""

from dataclasses import dataclass

import numpy as np

from causal_core.stats.bayesian_ridge import EVIDENCE_ROUNDS, Prior, RidgeFit, Weights, fit_least_squares
from causal_core.stats.waves import WAVE_BANDS, waves

BEND_WAVES = 14
BEND_PRIOR = Prior(
    np.arange(BEND_WAVES), WAVE_BANDS[:BEND_WAVES], np.zeros(BEND_WAVES, bool), np.full(BEND_WAVES, 30.0)
)
BEND_ROUNDS = 4
LEAST_GAIN = 0.005
"""The share of the left-out error that a further round must remove."""


@dataclass(frozen=True, eq=False)
class IndexFit:
    index: RidgeFit
    bend: Weights | None
    fitted: np.ndarray
    residual: np.ndarray
    """Of each row, had it been left out."""


def bent(index: np.ndarray, bend: Weights | None) -> np.ndarray:
    return index + bend.predict(waves(index, BEND_WAVES)) if bend else index


def bend_slope(index: np.ndarray, bend: Weights | None) -> np.ndarray:
    return (bent(index + 0.01, bend) - bent(index, bend)) / 0.01


def fit_single_index(
    design: np.ndarray,
    target: np.ndarray,
    prior: Prior,
    trust: np.ndarray,
    *,
    may_bend: bool,
    rounds: int = EVIDENCE_ROUNDS,
) -> IndexFit:
    """Fit the index, then a bend to it, then the index through the bend (Gauss-Newton), for as long as that helps."""
    index = fit_least_squares(design, target, prior, trust, rounds)
    best = IndexFit(index, None, index.fitted, target - index.left_out)
    for attempts_left in reversed(range(BEND_ROUNDS if may_bend else 0)):
        bend = fit_least_squares(waves(index.fitted, BEND_WAVES), target - index.fitted, BEND_PRIOR, trust, rounds)
        residual = (target - index.fitted - bend.left_out) / (1 - index.leverage)
        if np.linalg.norm(trust * residual) > (1 - LEAST_GAIN) * np.linalg.norm(trust * best.residual):
            break
        best = IndexFit(index, bend.weights, index.fitted + bend.fitted, residual)
        if attempts_left:
            slope = bend_slope(index.fitted, bend.weights)
            slope = np.copysign(np.maximum(np.abs(slope), 0.2), slope)
            aim = index.fitted + (target - best.fitted) / slope
            index = fit_least_squares(design, aim, prior, trust * np.abs(slope), rounds)
    return best
