"""Directions that v-structures leave open, told by the likelihood ratio of the two ways."""

from collections.abc import Callable

import numpy as np

from causal_core.graphs.equivalence import cpdag
from causal_core.graphs.graph import Graph

FamilyCost = Callable[[int, set[int]], float]
"""-2 log likelihood of a child, given its parents."""


def direction_ratio(cost: FamilyCost, source: int, target: int, given: set[int]) -> float:
    """The log likelihood ratio of source → target against its reverse, with `given` as parents of both."""
    forward = cost(source, given) + cost(target, given | {source})
    return (cost(target, given) + cost(source, given | {target}) - forward) / 2


def _open_edges(dag: np.ndarray, known: np.ndarray, levels: np.ndarray) -> list[tuple[int, int]]:
    """The edges between numbers that an equivalent DAG reverses."""
    names = [str(j) for j in range(len(dag))]
    lines = cpdag(Graph.from_matrix(dag, names), Graph.from_matrix(dag & known, names).edges).undirected
    return sorted((int(a), int(b)) for a, b in lines if not levels[int(a)] and not levels[int(b)])


def direct(
    dag: np.ndarray, known: np.ndarray, levels: np.ndarray, cost: FamilyCost, enough: float
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest DAG of this one's equivalence class, and the open edges whose direction the data tell.

    Reversing an edge whose ends share their other parents keeps the class, and such steps reach all of it
    (Chickering 1995).
    """
    dag, edges = dag.copy(), _open_edges(dag, known, levels)
    parents = {j: set(np.flatnonzero(dag[:, j]).tolist()) for edge in edges for j in edge}
    improved = True
    while improved:
        improved = False
        for at, (a, b) in enumerate(edges):
            if parents[b] == parents[a] | {a} and direction_ratio(cost, a, b, parents[a]) < -1e-3:
                parents[b].remove(a)
                parents[a].add(b)
                dag[a, b], dag[b, a], edges[at], improved = False, True, (b, a), True
    told = np.zeros_like(dag)
    for a, b in edges:
        told[a, b] = direction_ratio(cost, a, b, parents[a]) > enough
    return dag, told
