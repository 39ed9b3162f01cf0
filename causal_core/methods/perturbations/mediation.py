"""Put a screen's direct effects above those that pass through another target."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from causal_core.methods.perturbations.responses import Responses
from causal_core.stats.transforms import unit_length

CLEAR = 3.0
"""The z-score at which a response is as likely real as not."""
MOST_MEDIATORS = 30
# These three were chosen on simulated networks with saturating effects and feedback, and on DREAM4's first three.
DISCOUNT = 0.7
"""What a response loses if a mediator explains all of it."""
COVARIATION = 0.3
"""A direct effect also shows when other targets move the source."""
HUB = 0.2
"""The power by which a source with many responses gains, and a gene that responds to many sources loses."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Mediation:
    """Targets × genes."""

    score: np.ndarray
    share: np.ndarray
    """How much of the response the best mediator explains."""
    through: np.ndarray
    """That mediator, as a target."""


def mediate(responses: Responses) -> Mediation:
    own, z = responses.own, responses.z
    measured = np.flatnonzero(own >= 0)
    real = expit(2 * (np.abs(z) - CLEAR))
    real[measured, own[measured]] = 0
    share, through = _best_mediators(responses, real)

    evidence, others = np.abs(z), z.clip(-2 * CLEAR, 2 * CLEAR)
    others[measured, own[measured]] = 0
    others = unit_length(others)
    together = others[:, own[measured]].T @ others * np.sqrt(len(z))
    agrees = together * np.sign(z[measured] * z[measured, own[measured], None])
    evidence[measured] = np.maximum(evidence[measured] + COVARIATION * agrees.clip(-CLEAR, 2 * CLEAR), 0)

    hubs = ((1 + real.sum(1, keepdims=True)) / (1 + real.sum(0))) ** HUB
    score = (1 + evidence) * (1 - DISCOUNT * share) * hubs
    score[measured, own[measured]] = 0
    return Mediation(score=score, share=share, through=through)


def _best_mediators(responses: Responses, real: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """If t moves m half as far as m's own perturbation does, then half of m's effects follow."""
    own, shift = responses.own, responses.shift
    own_z = np.where(own >= 0, responses.z[np.arange(len(own)), own], 0)
    mediators = np.flatnonzero(np.abs(own_z) > CLEAR)
    doses = (shift[:, own[mediators]] / shift[mediators, own[mediators]]).clip(-1.5, 1.5) * real[:, own[mediators]]
    effects = shift[mediators] * real[mediators]
    share, through = np.zeros(shift.shape), np.zeros(shift.shape, int)
    for t, dose in enumerate(doses):
        moved = np.argsort(-np.abs(dose), kind="stable")[:MOST_MEDIATORS]
        moved = moved[real[t, own[mediators[moved]]] > 0.1]
        if not len(moved):
            continue
        relative = effects[moved] / np.where(shift[t] == 0, np.inf, shift[t])
        # A weak mediator cannot carry a strong effect. Of two targets that move each other, the stronger one mediates.
        mutual = real[mediators[moved], own[t], None] * (own[t] >= 0)
        able = expit(6 * (np.abs(relative) - 0.5)) * (1 - mutual * (np.abs(relative) < 1))
        shares = (dose[moved, None] * relative).clip(0, 1) * able
        share[t], through[t] = shares.max(0), mediators[moved][shares.argmax(0)]
    return share, through
