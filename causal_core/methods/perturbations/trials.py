"""What one perturbation says about one edge at its target.

If the edge leaves the target, its other end follows the target's shift, and the two stay linked. If it enters the
target, the other end stays put, and a hard perturbation cuts the link.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.stats import norm
from scipy.stats import t as student

from causal_core.data.environments import Environments
from causal_core.methods.perturbations.movement import has_moved
from causal_core.methods.perturbations.pilot import FEWEST_ROWS, Pilot
from causal_core.methods.protocol import Problem
from causal_core.stats.regression import AdditiveModel, residual

FEWEST_SHIFTED = 0.02
"""Even a reagent that seems clean is taken to shift this share of the other variables."""
MODEL_ERROR = 0.1
"""The share of a response that a roughly right curve leaves unexplained."""


class Trial(NamedTuple):
    environment: int
    target: int
    other: int
    follows: float
    """The log odds, from the shift of `other`, that it is an effect of the target."""
    linked: float
    """The log odds that the two are as closely linked in these rows as in the rest."""


class _Fit(NamedTuple):
    shift: float
    error: float
    scatter: float


@dataclass(frozen=True, eq=False)
class Bench:
    """All that trials need. The values are free of batch shifts."""

    problem: Problem
    environments: Environments
    pilot: Pilot
    trusts_shifts: bool = True

    @cached_property
    def aimed(self) -> np.ndarray:
        return self.environments.aimed_at(self.problem.names)

    @cached_property
    def shifts(self) -> np.ndarray:
        """Environments × variables: the distance from the controls, in standard deviations within environments."""
        values, environments = self.problem.values, self.environments
        means, controls = environments.means(values), environments.is_control
        usual = means[controls][0] if controls.any() else np.median(means, 0)
        return (means - usual) / self.spread

    @cached_property
    def moved(self) -> np.ndarray:
        return has_moved(self.shifts, self.environments.sizes[:, None] / 2)

    @cached_property
    def model(self) -> AdditiveModel:
        return AdditiveModel(self.problem.values, self.problem.levels, self.pilot.splines)

    @cached_property
    def spread(self) -> np.ndarray:
        values, environments = self.problem.values, self.environments
        left = values - environments.means(values)[environments.codes]
        within = np.sqrt(np.square(left).sum(0) / max(len(values) - len(environments), 1))
        return np.where(within > 0, within, values.std(0))

    def trials(self, pairs: Iterable[Sequence[int]]) -> list[Trial]:
        """For each pair, every environment that perturbs just one of its ends."""
        found = []
        for target, other in (way for a, b in pairs for way in ((a, b), (b, a))):
            parents = [j for j in np.flatnonzero(self.pilot.dag[:, other]).tolist() if j != target]
            for e in np.flatnonzero(self.aimed[:, target] & ~self.aimed[:, other]).tolist():
                trial, moved = self._trial(e, target, other, parents), self.moved[e]
                if trial and moved[other] and min(trial.follows, trial.linked) < 0 and self.trusts_shifts:
                    # The pilot may have effects of the target for causes, and those would explain any response away.
                    trial = self._trial(e, target, other, [j for j in parents if not moved[j]])
                found += [trial] if trial else []
        return found

    def _trial(self, e: int, target: int, other: int, parents: list[int]) -> Trial | None:
        basis, codes = self.model.basis, self.environments.codes
        rows = ~(self.aimed[:, target] | self.aimed[:, other] | self.pilot.shifted[:, other])[codes] | (codes == e)
        here, given = codes[rows] == e, self.model.design(parents)[rows]
        if (~here).sum() < FEWEST_ROWS + given.shape[1]:
            return None
        response = self._response(other, basis(other), basis(target))[rows]
        alone, led = (_fit(response, causes, here) for causes in (given, np.hstack([given, basis(target)[rows]])))
        slack = np.hypot(led.error, MODEL_ERROR * (alone.shift - led.shift))
        follows = self._by_itself(e, led.shift, slack) - self._by_itself(e, alone.shift, alone.error)
        linked = (here.sum() - 1) * np.log(alone.scatter / led.scatter) / self.problem.inflation
        return Trial(e, target, other, follows, linked - (basis(target).shape[1] - 1) / 2)

    def _response(self, other: int, own: np.ndarray, cause: np.ndarray) -> np.ndarray:
        """A number in standard deviations. Of categories, the contrast that the cause predicts best."""
        if self.problem.levels[other]:
            return own @ np.linalg.svd(cause.T @ own)[2][0] * np.sqrt(len(own))
        return self.problem.values[:, other] / self.spread[other]

    def _by_itself(self, environment: int, shift: float, error: float) -> float:
        """The log likelihood of a shift that no edge explains: it is chance, or the reagent's doing."""
        shifted = self.pilot.shifted[environment]
        share = np.clip((shifted.sum() - 1) / len(shifted), FEWEST_SHIFTED, 0.9)
        size = np.median(np.abs(self.shifts[environment, shifted])) if shifted.sum() > 2 else 1.0
        chance, reagent = norm.logpdf(shift, 0, error), student.logpdf(shift, 4, 0, np.hypot(size, error))
        return float(np.logaddexp(np.log1p(-share) + chance, np.log(share) + reagent))


def _fit(response: np.ndarray, causes: np.ndarray, here: np.ndarray) -> _Fit:
    """The shift of the rows `here` with the causes held fixed, its standard error, and their scatter."""
    left, mark = residual(np.column_stack([response, here]), causes).T
    weight = max(mark @ mark, 1e-12)
    shift = left @ mark / weight
    left = left - shift * mark
    usual, scatter = left[~here].std() + 1e-9, left[here].std()
    # An edge at a target that was set to one value shows only in the shift.
    return _Fit(shift, max(usual, scatter) / np.sqrt(weight), scatter + 1e-6 * usual)
