"""A graph as every writer takes it: names, and a table with a row for each edge and lag."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from causal_core.graphs.graph import Graph, GraphLike, as_graph
from causal_core.graphs.result import Result


class Listing(NamedTuple):
    nodes: tuple[str, ...]
    hidden: tuple[str, ...]
    edges: pd.DataFrame
    """If there are hidden causes, their links come last, with `hidden` true."""

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each edge's facts, without those that are not known."""
        for row in self.edges.to_dict("records"):
            yield {column: value for column, value in row.items() if pd.notna(value)}


def list_graph(graph: GraphLike, statuses: pd.DataFrame | None = None) -> Listing:
    """`statuses`, a report's edges, adds each edge's status."""
    drawn = as_graph(graph)
    edges = graph.edges if isinstance(graph, Result) else _edge_table(drawn)
    if statuses is not None:
        status = statuses.drop_duplicates(["source", "target"])[["source", "target", "status"]]
        edges = edges.merge(status, how="left", on=["source", "target"])
    if drawn.hidden:
        links = pd.DataFrame(drawn.hidden_links, columns=["source", "target"]).assign(directed=True, hidden=True)
        known = {"sign": [drawn.signs.get(link, 0) for link in drawn.hidden_links], "lag": 0}
        links = links.assign(**{column: value for column, value in known.items() if column in edges})
        edges = edges.assign(hidden=False)
        edges = pd.concat([edges, links], ignore_index=True) if len(edges) else links.reindex(columns=edges.columns)
    return Listing(drawn.nodes, tuple(drawn.hidden), edges)


def _edge_table(graph: Graph) -> pd.DataFrame:
    """A column is there only if the graph has that fact."""
    listed = [(edge, lag) for edge in graph.edges for lag in graph.lags_of(edge)]
    edges = [edge for edge, _ in listed]
    table = pd.DataFrame(edges, columns=["source", "target"])
    # Of an edge with several lags, only the first can be open.
    table["directed"] = [edge not in graph.undirected or lag > graph.lags_of(edge)[0] for edge, lag in listed]
    facts = {
        "confidence": graph.confidence and [graph.confidence.get(edge) for edge in edges],
        "direction": graph.direction and [graph.direction.get(edge) for edge in edges],
        "sign": graph.signs and [graph.signs.get(edge, 0) for edge in edges],
        "lag": graph.lags and [lag for _, lag in listed],
        "weight": graph.weights and [graph.weights.get(edge) for edge in edges],
    }
    return table.assign(**{fact: values for fact, values in facts.items() if isinstance(values, list)})
