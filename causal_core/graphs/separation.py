"""Whether holding some variables fixed blocks every path between two others."""

from collections.abc import Collection

from causal_core.graphs.graph import Graph
from causal_core.graphs.paths import reachable


def d_separated(graph: Graph, a: str, b: str, given: Collection[str]) -> bool:
    """By the moral graph of their ancestors (Lauritzen et al. 1990). Lines count in their listed direction."""
    ancestors = {a, b, *given} | reachable(graph.parents, [a, b, *given])
    married: dict[str, set[str]] = {name: set() for name in ancestors}
    for child in ancestors:
        family = {child, *graph.parents[child]}.difference(given)
        for member in family:
            married[member] |= family
    return b not in reachable(married, [a])
