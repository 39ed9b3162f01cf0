"""One flexible likelihood, by which graphs from different methods can be compared."""

from functools import cache

import numpy as np

from causal_core.methods.auto.regressions import additive_cost, joint_cost, logistic_cost
from causal_core.methods.protocol import Problem
from causal_core.stats.scores.kernel import Score
from causal_core.stats.scores.local import basis, make_score, standardised
from causal_core.stats.search.chain import make_scratch
from causal_core.stats.search.families import family_cost

MOST_ROWS = 1500
SPLINES = 7
WAVES = 48
EDGE_PRICE = 6.0
MOST_JOINT_PARENTS = 12


class Judge:
    """For a table of numbers only, or of categories only.

    A cost is -2 log marginal likelihood, in which each row is predicted from the rows before it. So, like a
    held-out likelihood, it gives nothing for fitting noise.
    """

    enough = 6.0

    def __init__(self, problem: Problem) -> None:
        rng, self.levels = np.random.default_rng(problem.seed), problem.levels
        self.values = problem.values[np.sort(rng.permutation(len(problem.values))[:MOST_ROWS])]
        self.z = standardised(self.values) * np.sqrt(len(self.values))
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

    def _cost_of_category(self, tables: Score, child: int, parents: list[int]) -> float:
        scratch, family = make_scratch(tables), [child, *parents]
        scratch.parents[: len(parents)] = parents
        fits = self.levels[family].prod(dtype=float) <= tables.most_columns
        cost = family_cost(tables, scratch, child, len(parents)) - tables.per_edge * len(parents) if fits else np.inf
        return min(cost, logistic_cost(self.values[:, family].astype(int), self.levels[family]))

    def _design(self, parents: list[int]) -> np.ndarray:
        return np.hstack([self._splines(j) for j in parents])

    def cost(self, child: int, parents: set[int]) -> float:
        """The cost under the better of two models: effects that add up, or effects that act jointly."""
        key, listed = (child, frozenset(parents)), sorted(parents)
        if key not in self._costs:
            cost = (
                self._cost_of_category(self._tables, child, listed)
                if self._tables
                else self._cost_of_number(child, listed)
            )
            self._costs[key] = cost + EDGE_PRICE * len(parents)
        return self._costs[key]

    def evidence(self, source: int, target: int, given: set[int]) -> float:
        """The log likelihood ratio of source → target against its reverse, with `given` as parents of both."""
        forward = self.cost(source, given) + self.cost(target, given | {source})
        return (self.cost(target, given) + self.cost(source, given | {target}) - forward) / 2

    def lead(self, dag: np.ndarray, rival: np.ndarray) -> float:
        """By how much `dag` costs less than `rival`, per cell of the table."""
        differing = np.flatnonzero((dag != rival).any(0)).tolist()
        saved = sum(self.cost(j, _parents(rival, j)) - self.cost(j, _parents(dag, j)) for j in differing)
        return saved / self.values.size

    def unevenness(self, dag: np.ndarray) -> float:
        """How much of the size of a residual its parents explain, beyond chance. Added noise gives 0."""
        shares = []
        for child in np.flatnonzero(dag.any(0)).tolist():
            span = np.linalg.qr(self._design(sorted(_parents(dag, child))))[0]
            size = standardised(np.abs(self.z[:, [child]] - span @ (span.T @ self.z[:, [child]])))
            shares.append(np.square(span.T @ size).sum() - span.shape[1] / len(span))
        return float(np.mean(shares)) if shares else 0.0


def _parents(dag: np.ndarray, child: int) -> set[int]:
    return set(np.flatnonzero(dag[:, child]).tolist())
