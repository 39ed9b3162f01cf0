"""The two regressions behind an estimate: of the treatment, and of the outcome. Both are cross-fitted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from causal_core.stats.bayesian_ridge import Posterior, Prior, Weights, fit_least_squares, fit_logistic
from causal_core.stats.single_index import bend_slope, bent, fit_single_index

FIRM_PRECISION, LOOSE_PRECISION = 1.0, 30.0
"""Where the search for each group's prior starts."""


@dataclass(frozen=True, eq=False)
class Design:
    """Features × rows. Those of one group share a prior, and firm ones are never switched off."""

    values: np.ndarray
    groups: np.ndarray
    firm: np.ndarray

    @classmethod
    def of(cls, firm: Sequence[np.ndarray], loose: Sequence[np.ndarray], rows: int) -> Design:
        """Each block of features is a group."""
        sizes = [len(block) for block in (*firm, *loose)]
        groups = np.repeat(np.arange(len(sizes)), sizes).astype(int)
        return cls(np.concatenate([np.empty((0, rows)), *firm, *loose]), groups, groups < len(firm))

    def __add__(self, other: Design) -> Design:
        groups = np.r_[self.groups, other.groups + self.groups.max() + 1]
        return Design(np.concatenate([self.values, other.values]), groups, np.r_[self.firm, other.firm])

    def only(self, features: np.ndarray) -> Design:
        return Design(self.values[features], self.groups[features], self.firm[features])

    @property
    def prior(self) -> Prior:
        precision = np.where(self.firm, FIRM_PRECISION, LOOSE_PRECISION)
        return Prior(np.arange(len(self.firm)), self.groups, self.firm, precision)


@dataclass(frozen=True, eq=False, kw_only=True)
class CrossFit:
    """A regression whose prediction for a row comes from weights that were fitted without the row's fold."""

    posterior: Posterior
    bend: Weights | None
    logistic: bool
    row_weights: np.ndarray
    """Features × rows, for the features that are in play."""

    @classmethod
    def of(cls, design: Design, target: np.ndarray, folds: np.ndarray, *, logistic: bool) -> CrossFit:
        """`target` is 0 or 1 if `logistic`, and otherwise standardised."""
        values, prior, rng = design.values, design.prior, np.random.default_rng(0)  # Its draws are not used.
        if logistic:
            posterior, bend = fit_logistic(values, target, prior, rng).posterior, None
        else:
            fit = fit_single_index(values, target, prior, np.ones(len(target)), rng, may_bend=design.firm.sum() > 2)
            posterior, bend = fit.index.posterior, fit.bend
        weights = [posterior.weights_without(np.flatnonzero(folds == fold)) for fold in range(folds.max() + 1)]
        return cls(posterior=posterior, bend=bend, logistic=logistic, row_weights=np.array(weights).T[:, folds])

    @property
    def features(self) -> np.ndarray:
        return self.posterior.prior.features

    def index(self, values: np.ndarray, first: int = 0) -> np.ndarray:
        """What the features from `first` on add to each row's index. `values` holds just those."""
        used = self.features >= first
        return np.einsum("ij,ij->j", self.row_weights[used], values[self.features[used] - first])

    def mean(self, index: np.ndarray) -> np.ndarray:
        return expit(index) if self.logistic else bent(index, self.bend)

    def slope(self, index: np.ndarray) -> np.ndarray:
        return expit(index) * expit(-index) if self.logistic else bend_slope(index, self.bend)

    def predictions(self) -> np.ndarray:
        return self.mean(self.index(self.posterior.design))


def useful_features(design: Design, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features that a first, additive fit keeps, and their weights."""
    weights = fit_least_squares(design.values, target, design.prior, np.random.default_rng(0)).weights
    return weights.features, weights.best
