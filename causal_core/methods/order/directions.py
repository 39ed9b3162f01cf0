"""Directions that v-structures leave open, told from curves or from noise that is not Gaussian."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from causal_core.graphs.equivalence import cpdag
from causal_core.graphs.graph import Graph
from causal_core.stats.scores.local import basis

ENOUGH_FOR_LINES, ENOUGH_FOR_CURVES = 6.0, 8.0
"""The log likelihood ratio that earns an arrow. Curves fit more by chance."""
MOST_ROWS = 20_000


def negentropy(residual: np.ndarray) -> float:
    """How far a residual is from Gaussian, in nats per row (Hyvärinen 1998)."""
    z = residual / max(float(residual.std()), np.finfo(float).tiny)
    size = np.abs(z)
    log_cosh = size + np.log1p(np.exp(-2 * size)) - np.log(2)
    return float(79.047 * (log_cosh.mean() - 0.37457) ** 2 + 7.4129 * (z * np.exp(-z * z / 2)).mean() ** 2)


class Witness(Protocol):
    """What weighs one direction against the other."""

    levels: np.ndarray
    enough: float

    def evidence(self, source: int, target: int, given: set[int]) -> float: ...


@dataclass
class Likelihood:
    """Regressions on the rows, whose residuals may have any shape."""

    values: np.ndarray
    levels: np.ndarray
    splines: int
    _bases: dict[int, np.ndarray] = field(default_factory=dict)
    _fits: dict[tuple[int, frozenset[int]], tuple[float, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.values = self.values[:: 1 + (len(self.values) - 1) // MOST_ROWS]
        self.enough = ENOUGH_FOR_CURVES if self.splines > 1 else ENOUGH_FOR_LINES

    def basis(self, j: int) -> np.ndarray:
        if j not in self._bases:
            self._bases[j] = basis(self.values[:, j], self.levels[j], self.splines)
        return self._bases[j]

    def residual(self, child: int, parents: set[int]) -> np.ndarray:
        centred = self.values[:, child] - self.values[:, child].mean()
        if not parents:
            return centred
        design = np.hstack([self.basis(j) for j in sorted(parents)])
        gram = design.T @ design + 1e-13 * np.eye(design.shape[1])
        return centred - design @ np.linalg.solve(gram, centred @ design)

    def fit(self, child: int, parents: set[int]) -> tuple[float, float]:
        """The Gaussian log likelihood, and what the residual's shape adds to it."""
        key = (child, frozenset(parents))
        if key not in self._fits:
            residual = self.residual(child, parents)
            rows, spread = len(residual), max(float(residual.std()), np.finfo(float).tiny)
            self._fits[key] = -rows * np.log(spread), rows * negentropy(residual)
        return self._fits[key]

    def evidence(self, source: int, target: int, given: set[int]) -> float:
        """The log likelihood ratio of source → target against its reverse, with `given` as parents of both."""
        forward = self.fit(source, given) + self.fit(target, given | {source})
        backward = self.fit(target, given) + self.fit(source, given | {target})
        return sum(forward) - sum(backward)

    def shape_bonus(self, dag: np.ndarray) -> float:
        """What the shapes of all residuals add to a DAG's Gaussian log likelihood, per row."""
        numbers = np.flatnonzero(self.levels == 0).tolist()
        return sum(self.fit(j, set(np.flatnonzero(dag[:, j]).tolist()))[1] for j in numbers) / len(self.values)


def _open_edges(dag: np.ndarray, known: np.ndarray, levels: np.ndarray) -> list[tuple[int, int]]:
    """The edges between numbers that an equivalent DAG reverses."""
    names = [str(j) for j in range(len(dag))]
    lines = cpdag(Graph.from_matrix(dag, names), Graph.from_matrix(dag & known, names).edges).undirected
    return sorted((int(a), int(b)) for a, b in lines if not levels[int(a)] and not levels[int(b)])


def direct(dag: np.ndarray, known: np.ndarray, likelihood: Witness) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest DAG of this one's equivalence class, and the open edges whose direction the data tell.

    Reversing an edge whose ends share their other parents keeps the class, and such steps reach all of it
    (Chickering 1995).
    """
    dag, edges = dag.copy(), _open_edges(dag, known, likelihood.levels)
    parents = {j: set(np.flatnonzero(dag[:, j]).tolist()) for edge in edges for j in edge}
    improved = True
    while improved:
        improved = False
        for at, (a, b) in enumerate(edges):
            if parents[b] == parents[a] | {a} and likelihood.evidence(a, b, parents[a]) < -1e-3:
                parents[b].remove(a)
                parents[a].add(b)
                dag[a, b], dag[b, a], edges[at], improved = False, True, (b, a), True
    told = np.zeros_like(dag)
    for a, b in edges:
        told[a, b] = likelihood.evidence(a, b, parents[a]) > likelihood.enough
    return dag, told
