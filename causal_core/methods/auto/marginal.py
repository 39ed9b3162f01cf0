"""One flexible likelihood, by which graphs from different methods can be compared."""

from functools import cache

import numpy as np

from causal_core.graphs.paths import parents_in
from causal_core.methods.protocol import Problem
from causal_core.stats.bases import basis
from causal_core.stats.bayesian import additive_cost, joint_cost, logistic_cost
from causal_core.stats.noise import unevenness
from causal_core.stats.regression import residual
from causal_core.stats.scores.costs import family_cost, make_scratch
from causal_core.stats.scores.local import CountScore, make_score
from causal_core.stats.transforms import standardised

MOST_ROWS = 1500
SPLINES = 7
WAVES = 48
EDGE_PRICE = 6.0
MOST_JOINT_PARENTS = 12


class MarginalLikelihood:
    """For a table of numbers only, or of categories only.

    A cost is -2 log marginal likelihood, in which each row is predicted from the rows before it. So, like a
    held-out likelihood, it gives nothing for fitting noise.
    """

    def __init__(self, problem: Problem) -> None:
        rng, self.levels = np.random.default_rng(problem.seed), problem.levels
        self.values = problem.values[np.sort(rng.permutation(len(problem.values))[:MOST_ROWS])]
        self.z = standardised(self.values)
        self.frequencies = rng.normal(size=(len(self.levels), WAVES)).astype(np.float32)
        self._costs: dict[tuple[int, frozenset[int]], float] = {}
        self._splines = cache(lambda j: basis(self.values[:, j], 0, SPLINES))
        self._tables = make_score(self.values, self.levels) if self.levels.all() else None

    def _cost_of_number(self, child: int, parents: list[int]) -> float:
        if not parents:
            return 0.0
        y = self.z[:, child]
        cost = additive_cost(y, self._design(parents))
        if len(parents) > MOST_JOINT_PARENTS:
            return cost
        return min(cost, joint_cost(y, self.z[:, parents], self.frequencies[parents]))

    def _cost_of_category(self, tables: CountScore, child: int, parents: list[int]) -> float:
        scratch, family = make_scratch(tables), [child, *parents]
        fits = self.levels[family].prod(dtype=float) <= tables.most_cells
        cost = family_cost(tables, scratch, child, parents) - tables.per_edge * len(parents) if fits else np.inf
        return min(cost, logistic_cost(self.values[:, family].astype(int), self.levels[family]))

    def _design(self, parents: list[int]) -> np.ndarray:
        return np.hstack([self._splines(j) for j in parents])

    def cost(self, child: int, parents: set[int]) -> float:
        """The cost under the better of two models: effects that add up, or effects that act jointly."""
        key, listed = (child, frozenset(parents)), sorted(parents)
        if key not in self._costs:
            cost = (
                self._cost_of_category(self._tables, child, listed)
                if isinstance(self._tables, CountScore)
                else self._cost_of_number(child, listed)
            )
            self._costs[key] = cost + EDGE_PRICE * len(parents)
        return self._costs[key]

    def lead(self, dag: np.ndarray, rival: np.ndarray) -> float:
        """By how much `dag` costs less than `rival`, per cell of the table."""
        differing = np.flatnonzero((dag != rival).any(0)).tolist()
        saved = sum(self.cost(j, parents_in(rival, j)) - self.cost(j, parents_in(dag, j)) for j in differing)
        return saved / self.values.size

    def unevenness(self, dag: np.ndarray) -> float:
        """How much of the size of a residual its parents explain, beyond chance. Added noise gives 0."""
        designs = {child: self._design(sorted(parents_in(dag, child))) for child in np.flatnonzero(dag.any(0)).tolist()}
        shares = [unevenness(residual(self.z[:, child], design), design) for child, design in designs.items()]
        return float(np.mean(shares)) if shares else 0.0
