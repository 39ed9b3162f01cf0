"""Directions that v-structures leave open, chosen by the likelihood ratio of the two ways."""

from collections.abc import Callable

import numpy as np

from causal_core.graphs.equivalence import cpdag
from causal_core.graphs.graph import Graph
from causal_core.graphs.paths import parents_in

FamilyCost = Callable[[int, set[int]], float]
"""-2 log likelihood of a child, given its parents."""


def direction_ratio(cost: FamilyCost, source: int, target: int, given: set[int]) -> float:
    """The log likelihood ratio of source → target against its reverse, with `given` as parents of both."""
    forward = cost(source, given) + cost(target, given | {source})
    return (cost(target, given) + cost(source, given | {target}) - forward) / 2


def compelled_edges(dag: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The edges that point the same way in every equivalent DAG that keeps the `known` ones."""
    names = tuple(str(j) for j in range(len(dag)))
    lines = cpdag(Graph.from_matrix(dag, names), Graph.from_matrix(dag & known, names).edges).undirected
    return dag & ~Graph(names, tuple(lines)).to_matrix()


def likeliest_equivalent(dag: np.ndarray, known: np.ndarray, judged: np.ndarray, cost: FamilyCost) -> np.ndarray:
    """The likeliest DAG of this one's equivalence class. Only pairs in `judged` may turn, and no `known` edge.

    Reversing an edge whose ends share their other parents keeps the class, and such steps reach all of it
    (Chickering 1995).
    """
    dag = dag.copy()
    if not (dag & judged).any():
        return dag
    edges = [(a, b) for a, b in np.argwhere(dag & judged & ~compelled_edges(dag, known)).tolist()]
    parents = {j: parents_in(dag, j) for edge in edges for j in edge}
    improved = True
    while improved:
        improved = False
        for at, (a, b) in enumerate(edges):
            if parents[b] == parents[a] | {a} and direction_ratio(cost, a, b, parents[a]) < -1e-3:
                parents[b].remove(a)
                parents[a].add(b)
                dag[a, b], dag[b, a], edges[at], improved = False, True, (b, a), True
    return dag
