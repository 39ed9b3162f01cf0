"""Ways to break the methods' assumptions on purpose."""

from itertools import product

import numpy as np

from causal_core.graphs.graph import Graph
from causal_core.simulation.mechanisms import LEVELS


def unconnected_pair(graph: Graph, rng: np.random.Generator) -> tuple[str, str]:
    """Two variables with no edge between them, or any two in a complete graph."""
    nodes = [graph.nodes[i] for i in rng.permutation(len(graph.nodes))]
    apart = (
        (a, b) for a, b in product(nodes, nodes) if a != b and a not in graph.parents[b] and b not in graph.parents[a]
    )
    return next(apart, (nodes[0], nodes[1]))


def add_common_causes(graph: Graph, count: int, children: int, rng: np.random.Generator) -> Graph:
    """Each acts on two unconnected variables, and on random others up to `children` in all."""
    causes = {f"hidden {number + 1}": list(unconnected_pair(graph, rng)) for number in range(count)}
    for effects in causes.values() if children > 2 else ():
        others = [graph.nodes[i] for i in rng.permutation(len(graph.nodes)) if graph.nodes[i] not in effects]
        effects += others[: children - 2]
    added = [(cause, effect) for cause, effects in causes.items() for effect in effects]
    return Graph.from_edges([*graph.edges, *added], graph.nodes)


def upper_half(pair: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The rows, in their order, where the two columns' standardised sum is above its median."""
    return np.sort(np.argsort(pair @ (1 / spread), kind="stable")[len(pair) // 2 :])


def misread_categories(codes: np.ndarray, error: float, rng: np.random.Generator) -> np.ndarray:
    """Replace as large a share with random categories as that error would add to a number's variance."""
    misread = rng.random(codes.shape) < error**2 / (1 + error**2)
    return np.where(misread, rng.integers(LEVELS, size=codes.shape), codes)
