"""The two regressions behind an estimate: of the treatment, and of the outcome. Both are cross-fitted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from causal_core.stats.bayesian_ridge import Posterior, Prior, Weights, fit_logistic
from causal_core.stats.single_index import bend_slope, bent, fit_single_index

FIRM_PRECISION, LOOSE_PRECISION = 1.0, 30.0
"""Where the search for each group's prior starts."""
ROUNDS = 3
"""Of that search, in each of two stages. More rounds changed neither the error nor the coverage in simulations."""
SETTLED = 0.05


@dataclass(frozen=True, eq=False)
class Design:
    """Features × rows. Those of one group share a precision, and firm ones are never switched off."""

    values: np.ndarray
    groups: np.ndarray
    firm: np.ndarray
    precision: np.ndarray

    @classmethod
    def of(cls, firm: Sequence[np.ndarray], loose: Sequence[np.ndarray], rows: int) -> Design:
        """Each block of features is a group."""
        sizes = [len(block) for block in (*firm, *loose)]
        groups = np.repeat(np.arange(len(sizes)), sizes).astype(int)
        precision = np.where(groups < len(firm), FIRM_PRECISION, LOOSE_PRECISION)
        return cls(np.concatenate([np.empty((0, rows)), *firm, *loose]), groups, groups < len(firm), precision)

    def __add__(self, other: Design) -> Design:
        return Design(
            np.concatenate([self.values, other.values]),
            np.concatenate([self.groups, other.groups + self.groups.max() + 1]),
            np.concatenate([self.firm, other.firm]),
            np.concatenate([self.precision, other.precision]),
        )

    @property
    def prior(self) -> Prior:
        return Prior(np.arange(len(self.firm)), self.groups, self.firm, self.precision)

    def pruned(self, target: np.ndarray, beside: Design | None) -> tuple[Design, np.ndarray]:
        """The features that help to predict a standardised target, and their weights. `beside` only takes part."""
        whole = self + beside if beside else self
        posterior = Posterior(whole.values, target, np.ones(len(target)), whole.prior)
        posterior.maximise_evidence(ROUNDS, learn_noise=True)
        own = posterior.prior.features < len(self.values)
        kept = posterior.prior.where(own)
        return Design(self.values[kept.features], kept.groups, kept.firm, kept.precision), posterior.weights[own]


@dataclass(frozen=True, eq=False, kw_only=True)
class CrossFit:
    """A regression whose prediction for a row comes from weights that were fitted without the row's fold."""

    posterior: Posterior
    bend: Weights | None
    logistic: bool
    row_weights: np.ndarray
    """Features × rows, for the features that are in play."""

    @classmethod
    def of(cls, design: Design, target: np.ndarray, folds: np.ndarray | None, *, logistic: bool) -> CrossFit:
        """`target` is 0 or 1 if `logistic`, and otherwise standardised."""
        values, prior = design.values, design.prior
        if logistic:
            # The precisions were found for a standardised target, and log-odds vary at least four times as much.
            prior = replace(prior, precision=prior.precision / 4)
            posterior, bend = fit_logistic(values, target, prior, SETTLED).posterior, None
        else:
            even, may_bend = np.ones(len(target)), bool(design.firm.sum() > 2)
            fit = fit_single_index(values, target, prior, even, may_bend=may_bend, rounds=ROUNDS)
            posterior, bend = fit.index.posterior, fit.bend
        return cls(posterior=posterior, bend=bend, logistic=logistic, row_weights=posterior.cross_fitted(folds))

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
