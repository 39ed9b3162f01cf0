"""Doubly robust estimates: the outcome's regression, corrected by its residuals, weighted by the treatment's.

For categories that is augmented inverse probability weighting (Robins, Rotnitzky and Zhao 1994). For a dose, the
weights come from the part of the dose that the covariates leave unexplained (Chernozhukov et al. 2018).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from causal_core.effects.features import MOST_WAVES, Covariate, Curves, covariate_design, products
from causal_core.effects.regression import CrossFit, Design
from causal_core.effects.study import Study
from causal_core.stats.bases import natural_bends, quantile_knots
from causal_core.stats.regression import residual
from causal_core.stats.transforms import standardised
from causal_core.stats.waves import waves

MODIFIERS = 8
"""So many covariates, those that matter most to the outcome, may change the size of the effect."""
NUDGE = 0.2
"""A slope is measured between doses this many standard deviations below and above each row's own."""
CURVE_SPLINES = 5
LEAST_CHANCE = 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimates:
    """Several figures in the outcome's units, as figures × rows of what each row contributes."""

    values: np.ndarray
    influence: np.ndarray
    """A figure's error is about the mean of its row here."""
    weights: np.ndarray
    """The weight of each row's residual in the correction."""

    def combined(self, factors: np.ndarray) -> Estimates:
        """`factors` is new figures × these."""
        return Estimates(
            values=factors @ self.values, influence=factors @ self.influence, weights=factors @ self.weights
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    means: Estimates
    """The mean outcome, had all been given each of the study's doses or categories."""
    effect: Estimates
    """The one figure that was asked for."""
    noise: float
    """The spread of what the outcome's regression leaves unexplained."""
    overlap: float
    """The share of rows that could have had either treatment, or of a dose's variance that is left to compare."""


def estimate_response(study: Study, covariates: Sequence[Covariate]) -> Response:
    return (_dose_response if study.is_dose else _category_response)(study, covariates)


def _category_response(study: Study, covariates: Sequence[Covariate]) -> Response:
    rows, levels = len(study.outcome), study.doses
    given = study.treatment == levels[:, None]
    untreated, treated = (int(np.searchsorted(levels, value)) for value in study.compared or ())
    chances = _chances(given, covariates, study.folds)
    population = given[treated] / given[treated].mean() if study.among_treated else np.ones(rows)
    weights = given * (chances[treated] if study.among_treated else 1) / chances
    weights = np.minimum(weights, _weight_limits(weights, given))
    weights /= weights.mean(1, keepdims=True)

    def lines(values: np.ndarray) -> np.ndarray:
        return (values == levels[1:, None]) - given[1:].mean(1, keepdims=True)

    outcome = _OutcomeModel(study, covariates, lines, lambda values: [])
    means = outcome.corrected([outcome.at(np.full(rows, level), population) for level in levels], weights, population)
    # A chance is too low where it is under a twentieth of that category's share of the rows.
    possible = chances >= given.mean(1, keepdims=True) / 20
    comparable = possible[untreated] & (study.among_treated | possible[treated])
    return Response(
        means=means,
        effect=means.combined(study.contrast(*study.compared or ())),
        noise=outcome.noise,
        overlap=float((population * comparable).mean()),
    )


def _chances(given: np.ndarray, covariates: Sequence[Covariate], folds: np.ndarray | None) -> np.ndarray:
    """Categories × rows: the propensity scores."""
    fitted = [
        CrossFit.of(covariate_design(covariates, hits)[0], hits, folds, logistic=True).predictions()
        for hits in given[int(len(given) == 2) :].astype(float)
    ]
    chances = np.array([1 - fitted[0], *fitted] if len(given) == 2 else fitted).clip(min=LEAST_CHANCE)
    return chances / chances.sum(0)


def _weight_limits(weights: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Gruber et al.'s (2022) bound of √n ln n / 5. A rare category's rows must weigh more than that."""
    rows = weights.shape[1]
    usual = np.array([np.median(own[hits]) for own, hits in zip(weights, given, strict=True)])
    return np.maximum(np.sqrt(rows) * np.log(rows) / 5, 5 * usual)[:, None]


def _dose_response(study: Study, covariates: Sequence[Covariate]) -> Response:
    dose, rows = study.treatment, len(study.outcome)
    curves, scaled, everyone = Curves.of(dose, min(MOST_WAVES, rows // 10)), standardised(dose), np.ones(rows)
    expected = CrossFit.of(covariate_design(covariates, scaled)[0], scaled, study.folds, logistic=False).predictions()
    surprise = scaled - expected
    outcome = _OutcomeModel(study, covariates, lambda values: curves.plain.apply(values)[None], curves.bends)

    # The curve is corrected along a few splines of the dose, each by the part of it that was not to be expected.
    places = curves.plain.apply(np.r_[dose, study.doses])
    splines = np.vstack([places, natural_bends(places, quantile_knots(scaled, CURVE_SPLINES))]).T
    splines -= splines[:rows].mean(0)
    known = np.vstack([expected, waves(expected, MOST_WAVES // 2)]).T
    unexpected = np.column_stack([surprise, residual(splines[:rows, 1:], known if covariates else known[:, :0])])
    weights = 1 + splines[rows:] @ np.linalg.pinv(unexpected.T @ unexpected / rows, hermitian=True) @ unexpected.T
    means = outcome.corrected([outcome.at(np.full(rows, value), everyone) for value in study.doses], weights, everyone)
    if study.compared:
        effect = means.combined(study.contrast(*study.compared))
    else:
        less, more = ((dose + step * dose.std()).clip(dose.min(), dose.max()) for step in (-NUDGE, NUDGE))
        (low, low_gradient), (high, high_gradient) = (outcome.at(values, 1 / (more - less)) for values in (less, more))
        weight = surprise / (np.mean(surprise**2) * dose.std() + 1e-300)
        effect = outcome.corrected([(high - low, high_gradient - low_gradient)], weight[None], everyone, level=False)
    return Response(means=means, effect=effect, noise=outcome.noise, overlap=min(float(np.mean(surprise**2)), 1.0))


class _OutcomeModel:
    """The outcome from the covariates and the treatment. The treatment's line is never switched off."""

    def __init__(
        self,
        study: Study,
        covariates: Sequence[Covariate],
        lines: Callable[[np.ndarray], np.ndarray],
        bends: Callable[[np.ndarray], list[np.ndarray]],
    ) -> None:
        outcome, rows = study.outcome, len(study.outcome)
        logistic = bool(np.isin(outcome, [outcome.min(), outcome.max()]).all())
        self.centre, self.unit = (outcome.min(), np.ptp(outcome)) if logistic else (outcome.mean(), outcome.std())
        target = (outcome - self.centre) / self.unit
        alone = Design.of([lines(study.treatment)], bends(study.treatment), rows)
        self.others, ranked = covariate_design(covariates, target, alone)
        modifiers = [each.factor for each in ranked[: min(MODIFIERS, rows // 20) // len(lines(study.treatment))]]

        def treatment_design(values: np.ndarray) -> Design:
            line = lines(values)
            return Design.of([line], [*bends(values), *(products(line, factor) for factor in modifiers)], rows)

        self.treatment_design, seen = treatment_design, treatment_design(study.treatment)
        self.fit = CrossFit.of(self.others + seen, target, study.folds, logistic=logistic)
        self.seen = self.fit.index(self.fit.posterior.design)
        self.base = self.seen - self.fit.index(seen.values, len(self.others.values))
        self.residual = target - self.fit.mean(self.seen)
        self.noise = float(self.unit * self.residual.std())

    def at(self, treatment: np.ndarray, factor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's prediction under a treatment, times a factor, and the gradient of their mean in the weights."""
        values = self.treatment_design(treatment).values
        index = self.base + self.fit.index(values, len(self.others.values))
        slope = factor * self.fit.slope(index) / len(index)
        return factor * self.fit.mean(index), np.r_[self.others.values @ slope, values @ slope][self.fit.features]

    def corrected(
        self,
        figures: Sequence[tuple[np.ndarray, np.ndarray]],
        weights: np.ndarray,
        population: np.ndarray,
        *,
        level: bool = True,
    ) -> Estimates:
        """Add the weighted residuals to each figure from `at`. A difference has no `level`.

        Where the weights fail to balance the features, as with poor overlap, the estimate leans on the regression.
        The influence counts that, or the interval would be too narrow just where it matters.
        """
        predictions, gradients = (np.array(part) for part in zip(*figures, strict=True))
        values = (predictions + weights * self.residual).mean(1)
        posterior, slope = self.fit.posterior, self.fit.slope(self.seen)
        design = posterior.design[self.fit.features]
        imbalance = len(slope) * gradients - (weights * slope) @ design.T
        leaning = imbalance @ posterior.inverse @ design * (1 if self.fit.logistic else slope)
        influence = predictions - population * predictions.mean(1, keepdims=True) + (weights + leaning) * self.residual
        influence -= influence.mean(1, keepdims=True)
        return Estimates(
            values=level * self.centre + self.unit * values, influence=self.unit * influence, weights=weights
        )
