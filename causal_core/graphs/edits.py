"""A result as the user wants it: without its least confident edges, or edited by hand."""

from dataclasses import replace

import pandas as pd

from causal_core.errors import InputError
from causal_core.graphs.equivalence import Pdag, extend
from causal_core.graphs.graph import graph_from_table
from causal_core.graphs.paths import shortest_path
from causal_core.graphs.result import EdgeRow, Result, edge_rows, edge_table


def at_threshold(result: Result, threshold: float) -> Result:
    """Only the edges with at least this confidence."""
    kept = result.edges["confidence"] >= threshold
    return result if kept.all() else replace(result, edges=result.edges[kept].reset_index(drop=True))


def remove_edge(result: Result, source: str, target: str) -> Result:
    """Without the edge between the two, whichever way it points."""
    between = _between(result.edges, source, target)
    if not between.any():
        raise InputError(f'There is no edge between "{source}" and "{target}".')
    return replace(result, edges=result.edges[~between].reset_index(drop=True), edited=True)


def reverse_edge(result: Result, source: str, target: str) -> Result:
    return add_edge(remove_edge(result, source, target), target, source)


def add_edge(result: Result, source: str, target: str) -> Result:
    """With the arrow source → target, at confidence 1, in place of any edge between the two."""
    for name in (source, target):
        if name not in result.nodes:
            raise InputError(f'There is no variable "{name}". Choose one of this data set.')
    if source == target:
        raise InputError(f'An edge from "{source}" to itself would be a cycle. Choose another variable.')
    pdag = Pdag.of(result.graph.same_step())
    pdag.remove(source, target)
    if back := shortest_path({node: sorted(to) for node, to in pdag.children.items()}, target, source):
        cycle = " → ".join([source, *back])
        raise InputError(f"That would close the cycle {cycle}. Remove or reverse another of its edges first.")
    others = edge_rows(result.edges[~_between(result.edges, source, target)])
    rows = [*others, EdgeRow(source, target)]
    graph = graph_from_table(edge_table(rows), result.nodes).same_step()
    if graph.find_cycle():
        # Only plain lines are in the way, and they may be listed in another direction.
        listed = set(extend(Pdag.of(graph))[0].edges)
        rows = [row if row.lag or row.edge in listed else row.turned() for row in rows]
    return replace(result, edges=edge_table(rows), edited=True)


def _between(edges: pd.DataFrame, a: str, b: str) -> pd.Series:
    return edges["source"].isin([a, b]) & edges["target"].isin([a, b])
