"""One edge's slope in each group of rows, and the test that the slopes are equal."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from causal_core.data.environments import Environments
from causal_core.graphs.paths import parents_in
from causal_core.methods.protocol import Problem
from causal_core.stats.regression import AdditiveModel, residual

FEWEST_ROWS = 20
SPLINES, ROWS_FOR_CURVES = 5, 200
EVEN = 0.05
"""The level of the test that the groups are equally noisy."""
MOST_ABSENT = 200
"""Of the pairs that the graph lacks, so many of the likeliest are tested in full."""


class Difference(NamedTuple):
    effects: np.ndarray
    chance: float
    is_even: bool


class Slopes:
    """Each group has its own slopes and noise. Bends are shared, so another part of one curve is no difference."""

    def __init__(self, problem: Problem, groups: np.ndarray, environments: Environments) -> None:
        self.values, self.groups, self.environments = problem.values, groups, environments
        self.member = groups[:, None] == np.arange(groups.max() + 1)
        self.model = AdditiveModel(problem.values, problem.levels, SPLINES if len(groups) >= ROWS_FOR_CURVES else 1)
        self.z = self._centred(problem.values)
        self.z /= self.z.std(0) + 1e-300
        # Where the groups are the perturbations, a target's cut edges are the very difference that is asked for.
        aimed = environments.aimed_at(problem.names)[environments.codes]
        self.usable = ~aimed | (self.member.T @ ~aimed < FEWEST_ROWS).any(0)

    def _centred(self, values: np.ndarray) -> np.ndarray:
        return values - self.environments.means(values)[self.environments.codes]

    def compare(self, source: int, target: int, dag: np.ndarray) -> Difference:
        """Read backwards, a slope changes with the noise. So where the noise differs between the groups, the edge
        must differ whichever way it is read."""
        parents = [parents_in(dag, end) - {source, target} for end in (source, target)]
        forward = self._test(source, target, parents[1])
        if forward.is_even or forward.chance > EVEN:
            return forward
        return forward._replace(chance=max(forward.chance, self._test(target, source, parents[0] | parents[1]).chance))

    def cost(self, dag: np.ndarray) -> float:
        """BIC, with the slopes and the noise of each group."""
        cost = (self.member.shape[1] + 2) * np.log(len(self.z)) * dag.sum()
        for target, parents in enumerate(dag.T):
            left = residual(self.z[:, target], self._design(np.flatnonzero(parents).tolist()))
            cost += self.member.sum(0) @ np.log(left**2 @ self.member / self.member.sum(0) + 1e-12)
        return float(cost)

    def _design(self, causes: list[int]) -> np.ndarray:
        """Each cause's line in each group, then all the bends."""
        lines = [self.z[:, [j]] * self.member for j in causes]
        bends = [self._other_levels(j) if self.model.levels[j] else self.model.basis(j)[:, 1:] for j in causes]
        return np.hstack([*lines, self._centred(np.hstack([self.z[:, :0], *bends])) * len(self.z) ** 0.5])

    def _test(self, source: int, target: int, others: set[int]) -> Difference:
        """Wald's test of equal slopes, with errors that hold under uneven noise (HC3)."""
        from scipy.stats import levene  # scipy.stats takes half a second to load.

        rows, count = self.usable[:, target], self.member.shape[1]
        causes = [source, *sorted(others)]
        design, effect = self._design(causes)[rows], self.z[rows, target]
        solver = np.linalg.pinv(design.T @ design, 1e-11, hermitian=True) @ design.T
        weights, leverage = solver @ effect, np.einsum("ij,ji->i", design, solver).clip(max=0.99)
        left = (effect - design @ weights) / (1 - leverage)
        influence = solver[:count] * left
        slopes, covariance = weights[:count], influence @ influence.T
        # Where the source never varies, it has no slope.
        seen = np.flatnonzero(np.square(design[:, :count]).sum(0) > 1e-6)
        degrees = self.member[rows].sum(0).min() - len(causes) - 1
        effects = np.where(np.isin(np.arange(count), seen), slopes, np.nan)
        if len(seen) < 2 or degrees < 3:
            return Difference(effects, 1.0, False)
        steps = np.eye(count)[seen[1:]] - np.eye(count)[seen[0]]
        wald = (
            steps @ slopes @ np.linalg.solve(steps @ covariance @ steps.T + 1e-14 * np.eye(len(steps)), steps @ slopes)
        )
        is_even = levene(*(left[each] for each in self.member[rows].T)).pvalue > EVEN
        return Difference(effects, float(fdtrc(len(steps), degrees, wald / len(steps))), is_even)

    def _other_levels(self, j: int) -> np.ndarray:
        """A category's indicators beyond its straight line."""
        if self.model.levels[j] < 3:
            return np.empty((len(self.z), 0))
        return residual(self.model.basis(j), self.values[:, [j]])[:, 1:]

    def likeliest(self, dag: np.ndarray, possible: np.ndarray) -> list[tuple[int, int]]:
        """The absent pairs whose residuals are correlated most differently from group to group."""
        spread = np.zeros(dag.shape)
        for rows in self.member.T:
            z = self.z[rows]
            left = np.column_stack([residual(z[:, j], z[:, dag[:, j]]) for j in range(len(dag))])
            left /= np.linalg.norm(left, axis=0) + 1e-300
            spread += rows.sum() * np.square(left.T @ left)
        pairs = np.argwhere(possible & (spread > 10))
        return [(a, b) for a, b in pairs[np.argsort(-spread[tuple(pairs.T)], kind="stable")[:MOST_ABSENT]].tolist()]
