"""Bayesian regression that switches off the groups of features it does not need (MacKay 1992).

The closed form gives leave-one-out predictions at no further cost.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

EVIDENCE_ROUNDS = 10
NEWTON_ROUNDS = 7
IDLE_GROUP = 0.03
"""A group that is worth fewer effective weights than this is dropped."""
FIRM_PRECISION = 10.0
MOST_LEVERAGE = 0.95
LEAST_NOISE = 1e-13
LEAST_RIDGE = 1e-13


@dataclass(frozen=True, eq=False)
class Prior:
    """The features in play. Those in one group share a precision. Feature 0 is the intercept."""

    features: np.ndarray
    groups: np.ndarray
    firm: np.ndarray
    """Straight-line terms are never switched off, so that a weak effect never becomes exactly none."""
    precision: np.ndarray

    def where(self, keep: np.ndarray) -> Prior:
        return Prior(self.features[keep], self.groups[keep], self.firm[keep], self.precision[keep])


@dataclass(frozen=True, eq=False)
class Weights:
    features: np.ndarray
    best: np.ndarray

    def predict(self, design: np.ndarray) -> np.ndarray:
        """`design` is features × rows."""
        dense = np.zeros(len(design), design.dtype)
        dense[self.features] = self.best
        return (dense @ design).astype(float)


@dataclass(frozen=True, eq=False)
class RidgeFit:
    weights: Weights
    fitted: np.ndarray
    leverage: np.ndarray
    left_out: np.ndarray
    """Each row's prediction by a fit to the other rows. Never a feature: within a category it gives the target away."""
    posterior: Posterior


def fit_least_squares(
    design: np.ndarray,
    target: np.ndarray,
    prior: Prior,
    trust: np.ndarray | None = None,
    rounds: int = EVIDENCE_ROUNDS,
) -> RidgeFit:
    """`target` should have a spread near 1. `trust` is each row's inverse noise scale, up to a factor."""
    trust = np.ones(len(target)) if trust is None else trust
    posterior = Posterior(design, target, trust, prior)
    posterior.maximise_evidence(rounds, learn_noise=True)
    return posterior.finish()


def fit_logistic(design: np.ndarray, hits: np.ndarray, prior: Prior, settled: float = 0.0) -> RidgeFit:
    """The log-odds of `hits`, by iteratively reweighted least squares. It stops once they move less than `settled`."""
    logit = np.zeros(len(hits))
    for _ in range(NEWTON_ROUNDS):
        chance = expit(logit)
        variance = np.maximum(chance * (1 - chance), 1e-4)
        posterior = Posterior(design, logit + (hits - chance) / variance, np.sqrt(variance), prior, noise=1.0)
        posterior.maximise_evidence(1, learn_noise=False)
        prior, before, logit = posterior.prior, logit, posterior.fitted()
        if np.abs(logit - before).mean() < settled:
            break
    return posterior.finish()


class Posterior:
    """Of the weights of the features that `prior` still has in play."""

    def __init__(
        self, design: np.ndarray, target: np.ndarray, trust: np.ndarray, prior: Prior, noise: float = 0.3
    ) -> None:
        self.design, self.target, self.trust, self.prior, self.noise = design, target, trust, prior, noise
        weighted, aim = design[prior.features] * trust, target * trust
        self.gram, self.moment, self.energy = weighted @ weighted.T, weighted @ aim, aim @ aim
        self._solve()

    def _solve(self) -> None:
        self.ridge = self.prior.precision * self.noise + LEAST_RIDGE * self.gram.diagonal()
        system = self.gram + np.diag(self.ridge)
        self.inverse = np.linalg.inv(system)
        self.weights = self.inverse @ self.moment
        # One step of refinement, because parents that nearly repeat each other make the inverse rough.
        self.weights += self.inverse @ (self.moment - system @ self.weights)

    def maximise_evidence(self, rounds: int, *, learn_noise: bool) -> None:
        for _ in range(rounds):
            prior, rows = self.prior, len(self.target)
            used = (1 - self.ridge * self.inverse.diagonal()).clip(1e-9, 1)
            if learn_noise:
                misfit = self.energy - self.weights @ (2 * self.moment - self.gram @ self.weights)
                self.noise = max(misfit / max(rows - used.sum(), 1), LEAST_NOISE)
            worth = np.bincount(prior.groups, used)[prior.groups]
            precision = worth / (np.bincount(prior.groups, self.weights**2)[prior.groups] + 1e-30)
            precision = precision.clip(1e-2, np.where(prior.firm, FIRM_PRECISION, np.inf))
            keep = prior.firm | (worth > IDLE_GROUP)
            self.prior = Prior(prior.features, prior.groups, prior.firm, precision)
            if not keep.all():
                self.prior, self.gram, self.moment = self.prior.where(keep), self.gram[keep][:, keep], self.moment[keep]
            self._solve()

    def fitted(self) -> np.ndarray:
        return self.weights @ self.design[self.prior.features]

    def finish(self) -> RidgeFit:
        root = np.linalg.inv(np.linalg.cholesky(self.gram + np.diag(self.ridge)))
        whitened = root @ self.design[self.prior.features]
        leverage = (np.einsum("ij,ij->j", whitened, whitened) * self.trust**2).clip(max=MOST_LEVERAGE)
        fitted = self.fitted()
        left_out = self.target - (self.target - fitted) / (1 - leverage)
        weights = Weights(self.prior.features, self.weights)
        return RidgeFit(weights, fitted, leverage, left_out, self)

    def cross_fitted(self, folds: np.ndarray | None) -> np.ndarray:
        """Features × rows: the weights without each row's fold, or without the row alone, under the same prior."""
        weighted = self.design[self.prior.features] * self.trust
        misfit = self.target * self.trust - self.weights @ weighted
        if folds is None:
            pull = self.inverse @ weighted
            leverage = np.einsum("ij,ij->j", pull, weighted).clip(max=MOST_LEVERAGE)
            return self.weights[:, None] - pull * (misfit / (1 - leverage))
        system, parts = self.gram + np.diag(self.ridge), (folds == fold for fold in range(folds.max() + 1))
        pulls = [np.linalg.solve(system - (own := weighted[:, part]) @ own.T, own @ misfit[part]) for part in parts]
        return (self.weights - np.array(pulls)).T[:, folds]
