"""A number as a centre plus a spread times noise, where the centre and the spread depend on the parents."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from causal_core.generate.features import Term
from causal_core.generate.quantiles import Quantiles
from causal_core.stats.bayesian_ridge import Prior, Weights, fit_least_squares
from causal_core.stats.single_index import bent, fit_single_index
from causal_core.stats.waves import Scale, is_skewed, waves

SPREAD_WAVES = 5
UNEVEN = 0.15
"""Where the log of the spread varies more than this, the centre is fitted again with weights."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve:
    scale: Scale
    index: Weights
    bend: Weights | None
    """A curve applied to the whole index, for effects that add up and then saturate or oscillate."""
    spread: Weights
    spread_limits: tuple[float, float]
    unit: float
    noise: Quantiles

    def predict(self, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centre and the log of the spread."""
        centre = bent(self.index.predict(design), self.bend)
        return centre, self.spread.predict(_with_waves(design, centre)).clip(*self.spread_limits)

    def values(self, centre: np.ndarray, log_spread: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return self.scale.undo(centre + self.unit * np.exp(log_spread) * self.noise.from_scores(scores))

    def scores(self, centre: np.ndarray, log_spread: np.ndarray, values: np.ndarray) -> np.ndarray:
        return self.noise.to_scores((self.scale.apply(values) - centre) / (self.unit * np.exp(log_spread)))


def fit_curve(design: np.ndarray, values: np.ndarray, prior: Prior, terms: np.ndarray) -> tuple[Curve, np.ndarray]:
    """The curve and the rows' normal scores. Skewed values are also tried on a log scale, and the likelier fit wins."""
    scales = [Scale.of(values), *([Scale.of(values, log=True)] if is_skewed(values) else [])]
    if len(design) == 1:
        scales = scales[-1:]
    fits = [_fit_on_scale(design, values, scale, prior, terms) for scale in scales]
    _, curve, noise = max(fits, key=lambda fit: fit[0])
    return curve, curve.noise.to_scores(noise)


def _fit_on_scale(
    design: np.ndarray, values: np.ndarray, scale: Scale, prior: Prior, terms: np.ndarray
) -> tuple[float, Curve, np.ndarray]:
    """The log-likelihood of a left-out row, the curve, and the rows' noise."""
    target = scale.apply(values)
    centre_prior = prior if scale.offset is None else prior.where(terms != Term.RAW_LINE)
    spread_prior = _spread_prior(prior, terms)
    log_spread, may_bend = np.zeros(len(values)), bool((terms == Term.LINE).sum() > 1)
    for _ in range(2):
        centre = fit_single_index(design, target, centre_prior, np.exp(-log_spread), may_bend=may_bend)
        unit = float(np.median(np.abs(centre.residual))) + 1e-12
        size = np.abs(centre.residual) / unit
        spread, log_spread = _fit_spread(_with_waves(design, centre.fitted), size, log_spread, spread_prior)
        if log_spread.std() < UNEVEN:
            break
    noise = centre.residual / (unit * np.exp(log_spread))
    curve = Curve(
        scale=scale,
        index=centre.index.weights,
        bend=centre.bend,
        spread=spread,
        spread_limits=(log_spread.min(), log_spread.max()),
        unit=unit,
        noise=Quantiles.of(noise),
    )
    stretch = 0 if scale.offset is None else np.log(values + scale.offset).mean()
    return -np.log(np.abs(noise).mean() * unit * scale.unit + 1e-300) - log_spread.mean() - stretch, curve, noise


def _fit_spread(
    design: np.ndarray, size: np.ndarray, log_spread: np.ndarray, prior: Prior
) -> tuple[Weights, np.ndarray]:
    """Regress the log of the residuals' size. A floor at part of the current spread tames those near zero."""
    for _ in range(2):
        target = np.log(size + 0.5 * np.exp(log_spread))
        fit = fit_least_squares(design, target - target.mean(), prior)
        log_spread = fit.weights.predict(design)
        if log_spread.std() < UNEVEN / 2:
            break
    return fit.weights, log_spread


def _spread_prior(prior: Prior, terms: np.ndarray) -> Prior:
    """The spread follows the slow features and the centre. With no parents it is constant."""
    slow = prior.where(np.isin(terms, [Term.CONSTANT, Term.LINE, Term.SLOW_WAVE]))
    if len(terms) == 1:
        return slow
    added = np.arange(SPREAD_WAVES)
    features = np.append(slow.features, len(terms) + added)
    groups = np.append(slow.groups, np.full(SPREAD_WAVES, prior.groups.max() + 1))
    return replace(slow, features=features, groups=groups, firm=features == 0, precision=np.full(len(features), 30.0))


def _with_waves(design: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return np.concatenate([design, waves(centre, SPREAD_WAVES)])
