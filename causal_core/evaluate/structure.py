"""Distances and F1 scores between two graphs. Each costs time by the edges, except SID."""

from collections.abc import Iterable, Set
from typing import Any

import numpy as np

from causal_core.graphs.equivalence import Pdag, cpdag, extend
from causal_core.graphs.graph import Edge, Graph


def pairs(edges: Iterable[Edge]) -> set[Edge]:
    """The edges without their directions."""
    return {(a, b) if a < b else (b, a) for a, b in edges if a != b}


def arrows(graph: Graph) -> set[Edge]:
    return set(graph.edges) - graph.undirected


def marks(graph: Graph) -> set[Edge]:
    """The edges, with each plain line in both directions."""
    return {*graph.edges, *((b, a) for a, b in graph.undirected)}


def lagged_links(graph: Graph) -> set[tuple[str, str, int]]:
    return {(a, b, lag) for a, b in graph.edges if a != b for lag in graph.lags_of((a, b))}


def hamming(first: Set[Edge], second: Set[Edge]) -> int:
    """The number of pairs whose marks differ, so a reversal counts once."""
    return len(pairs(first ^ second))


def f1(found: Set[object], true: Set[object]) -> float | None:
    return 2 * len(found & true) / (len(found) + len(true)) if found or true else None


def equivalence_class(graph: Graph) -> Graph | None:
    """The CPDAG that a graph stands for. None if it has a cycle, or no DAG has exactly its v-structures."""
    if Graph(graph.nodes, tuple(arrows(graph))).find_cycle():
        return None
    if not graph.undirected:
        return cpdag(graph)
    dag, consistent = extend(Pdag.of(graph))
    return cpdag(dag) if consistent else None


def sid(predicted: Graph, truth: Graph) -> int | None:
    """The structural intervention distance (Peters and Bühlmann 2015), which only two DAGs have."""
    if truth.undirected or truth.find_cycle() or predicted.find_cycle():
        return None
    if len(truth.nodes) < 2:
        return 0
    import gadjid

    true, found = (_adjacency(graph, truth.nodes) for graph in (truth, predicted))
    return int(gadjid.sid(true, found, edge_direction="from row to column")[1])


def _adjacency(graph: Graph, nodes: tuple[str, ...]) -> Any:
    """A small graph is not worth the time that importing scipy takes."""
    if len(nodes) <= 1_000:
        return graph.to_matrix(nodes).view(np.int8)
    from scipy.sparse import csr_matrix

    index = {name: i for i, name in enumerate(nodes)}
    ends = np.array([(index[a], index[b]) for a, b in graph.edges], np.int32).reshape(-1, 2)
    return csr_matrix((np.ones(len(ends), np.int8), tuple(ends.T)), shape=(len(nodes), len(nodes)))
