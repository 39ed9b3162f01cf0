"""The immutable graph that every layer shares."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
import pandas as pd

from causal_core.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

Edge = tuple[str, str]


@dataclass(frozen=True)
class Graph:
    """Named variables and (source, target) edges. A reference graph may have cycles and self-loops.

    An edge that is also in `undirected` is a plain line, listed in one admissible direction.
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    undirected: frozenset[Edge] = frozenset()
    notes: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Edge],
        nodes: Iterable[str] = (),
        undirected: Iterable[Edge] = (),
        notes: Iterable[str] = (),
    ) -> Graph:
        """Repeated edges count once, and an edge's ends need not be listed in `nodes`."""
        distinct = tuple(dict.fromkeys(edges))
        named = dict.fromkeys([*nodes, *(end for edge in distinct for end in edge)])
        return cls(tuple(named), distinct, frozenset(undirected), tuple(notes))

    @classmethod
    def from_matrix(cls, matrix: np.ndarray, nodes: Sequence[str]) -> Graph:
        """A non-zero `matrix[i, j]` is the edge i → j."""
        return cls(tuple(nodes), tuple((nodes[i], nodes[j]) for i, j in np.argwhere(matrix).tolist()))

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        return self._group((target, source) for source, target in self.edges)

    @cached_property
    def children(self) -> dict[str, list[str]]:
        return self._group(self.edges)

    def _group(self, pairs: Iterable[Edge]) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {node: [] for node in self.nodes}
        for key, member in pairs:
            groups[key].append(member)
        return groups

    def subgraph(self, nodes: Iterable[str]) -> Graph:
        """These variables and the edges among them."""
        kept = dict.fromkeys(nodes)
        edges = tuple((a, b) for a, b in self.edges if a in kept and b in kept)
        return Graph(tuple(kept), edges, self.undirected.intersection(edges))

    def find_cycle(self) -> list[str] | None:
        """One directed cycle, with its first variable repeated at the end."""
        try:
            TopologicalSorter(self.parents).prepare()
        except CycleError as error:
            return list(error.args[1])
        return None

    def layers(self) -> list[list[str]]:
        """The variables in causal order, each in the first layer below all of its parents."""
        if cycle := self.find_cycle():
            raise InputError(f"The graph has the cycle {' → '.join(cycle)}. Remove or reverse one of its edges.")
        sorter, layers = TopologicalSorter(self.parents), []
        sorter.prepare()
        while sorter.is_active():
            layers.append(sorted(sorter.get_ready()))
            sorter.done(*layers[-1])
        return layers

    def to_matrix(self, nodes: Sequence[str] | None = None) -> np.ndarray:
        """`matrix[i, j]` is True for the edge i → j, with each plain line read in its listed direction."""
        index = {node: i for i, node in enumerate(self.nodes if nodes is None else nodes)}
        matrix = np.zeros((len(index), len(index)), bool)
        for source, target in self.edges:
            matrix[index[source], index[target]] = True
        return matrix

    def to_networkx(self) -> nx.DiGraph:
        """Each edge has the attribute `directed`."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from((*edge, {"directed": edge not in self.undirected}) for edge in self.edges)
        return graph


class HasGraph(Protocol):
    @property
    def graph(self) -> Graph: ...


GraphLike: TypeAlias = "Graph | HasGraph | nx.DiGraph | pd.DataFrame"


def as_graph(graph: GraphLike) -> Graph:
    """Accept a Result, a networkx DiGraph or a table of edges wherever a graph is taken."""
    if isinstance(graph, Graph):
        return graph
    if isinstance(graph, pd.DataFrame):
        if not {"source", "target"} <= set(graph.columns):
            raise InputError('A table of edges needs the columns "source" and "target".')
        directed = graph["directed"] if "directed" in graph else [True] * len(graph)
        return _from_rows(zip(graph["source"], graph["target"], directed, strict=True))
    if isinstance(held := getattr(graph, "graph", None), Graph):
        return held
    import networkx as nx

    if isinstance(graph, nx.DiGraph):
        return _from_rows(graph.edges(data="directed", default=True), graph.nodes)
    raise InputError(
        "A graph must be a Graph, a Result, a networkx DiGraph or a DataFrame with "
        f'"source" and "target", not {type(graph).__name__}.'
    )


def _from_rows(rows: Iterable[tuple[Any, Any, Any]], nodes: Iterable[Any] = ()) -> Graph:
    directed = {(str(source), str(target)): arrow for source, target, arrow in rows}
    return Graph.from_edges(directed, map(str, nodes), (edge for edge, arrow in directed.items() if not arrow))
