"""The immutable graph that every layer shares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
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

    An edge that is also in `undirected` is a plain line, listed its likelier way round. `nodes` and `edges` hold
    measured variables only. With time, an edge stands for its links at all lags, so feedback shows as a cycle.
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    undirected: frozenset[Edge] = frozenset()
    notes: tuple[str, ...] = field(default=(), compare=False)
    hidden: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Each hidden cause, with the variables that it acts on."""
    lags: Mapping[Edge, tuple[int, ...]] = field(default_factory=dict, hash=False)
    """The rising lags of each edge that has one above 0. An edge that is not here acts within one step."""
    signs: Mapping[Edge, int] = field(default_factory=dict, compare=False)
    """1 or -1, for the edges and the links from hidden causes that have one sign."""
    confidence: Mapping[Edge, float] = field(default_factory=dict, compare=False)
    """The probability that an edge's ends are joined, where it is known."""
    direction: Mapping[Edge, float] = field(default_factory=dict, compare=False)
    """The probability that an edge runs the way that it is listed, where it is known."""
    weights: Mapping[Edge, float] = field(default_factory=dict, compare=False)
    """The weights that a file or a typed list gave, which the simulator uses."""

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Edge],
        nodes: Iterable[str] = (),
        undirected: Iterable[Edge] = (),
        notes: Iterable[str] = (),
        *,
        hidden: Mapping[str, Iterable[str]] | None = None,
        lags: Mapping[Edge, tuple[int, ...]] | None = None,
    ) -> Graph:
        """Make a graph by hand.

        Args:
            edges: (source, target) pairs. Repeated ones count once.
            nodes: Further variables. Those that an edge or a hidden cause names need not be listed.
            undirected: Those of the edges that are plain lines.
            notes: Remarks to show with it.
            hidden: Each hidden cause, with the variables that it acts on.
            lags: The lags of the edges that act over time.
        """
        distinct, causes = tuple(dict.fromkeys(edges)), {name: tuple(on) for name, on in (hidden or {}).items()}
        named = dict.fromkeys([*nodes, *(name for group in (*distinct, *causes.values()) for name in group)])
        return cls(tuple(named), distinct, frozenset(undirected), tuple(notes), causes, dict(lags or {}))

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

    def lags_of(self, edge: Edge) -> tuple[int, ...]:
        return self.lags.get(edge, (0,))

    def is_line(self, edge: Edge) -> bool:
        """Whether it has no direction at any lag. A lag above 0 always has one."""
        return edge in self.undirected and edge not in self.lags

    @property
    def hidden_links(self) -> tuple[Edge, ...]:
        return tuple((cause, child) for cause, children in self.hidden.items() for child in children)

    def with_edges(self, edges: Iterable[Edge]) -> Graph:
        """Only these of its edges, with all that is known of them."""
        kept = dict.fromkeys(edges)
        lags = {edge: lags for edge, lags in self.lags.items() if edge in kept}
        return replace(self, edges=tuple(kept), undirected=self.undirected.intersection(kept), lags=lags)

    def same_step(self) -> Graph:
        """The edges of lag 0, which in a result form a DAG."""
        return replace(self.with_edges(edge for edge in self.edges if 0 in self.lags_of(edge)), lags={})

    def with_hidden_nodes(self) -> Graph:
        """The hidden causes as ordinary variables, for walks and layouts."""
        return replace(self, nodes=(*self.nodes, *self.hidden), edges=(*self.edges, *self.hidden_links), hidden={})

    def subgraph(self, nodes: Iterable[str]) -> Graph:
        """These variables, the edges among them, and the hidden causes that act on them."""
        kept = dict.fromkeys(nodes)
        hidden = {cause: tuple(filter(kept.__contains__, children)) for cause, children in self.hidden.items()}
        return replace(
            self.with_edges((a, b) for a, b in self.edges if a in kept and b in kept),
            nodes=tuple(kept),
            notes=(),
            hidden={cause: children for cause, children in hidden.items() if children},
        )

    def renamed(self, names: Mapping[str, str]) -> Graph:
        """With new names for some variables or hidden causes. Variables that get one name merge."""

        def spell(group: Iterable[str]) -> Any:
            return tuple(names.get(name, name) for name in group)

        facts: dict[str, Any] = {
            fact: {spell(edge): value for edge, value in getattr(self, fact).items()}
            for fact in ("lags", "signs", "confidence", "direction", "weights")
        }
        hidden = {names.get(cause, cause): tuple(dict.fromkeys(spell(on))) for cause, on in self.hidden.items()}
        plain = Graph.from_edges(map(spell, self.edges), spell(self.nodes), map(spell, self.undirected), self.notes)
        return replace(plain, hidden=hidden, **facts)

    def turned(self) -> Graph:
        """With every edge the other way round. Hidden causes stay causes."""
        kept = set(self.hidden_links)
        facts: dict[str, Any] = {
            fact: {edge if edge in kept else edge[::-1]: value for edge, value in getattr(self, fact).items()}
            for fact in ("lags", "signs", "confidence", "direction", "weights")
        }
        lines = frozenset((b, a) for a, b in self.undirected)
        return replace(self, edges=tuple((b, a) for a, b in self.edges), undirected=lines, **facts)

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
        return graph_from_table(graph)
    if isinstance(held := getattr(graph, "graph", None), Graph):
        return held
    import networkx as nx

    if isinstance(graph, nx.DiGraph):
        rows = graph.edges(data="directed", default=True)
        return graph_from_table(
            pd.DataFrame(list(rows), columns=["source", "target", "directed"]), map(str, graph.nodes)
        )
    raise InputError(
        "A graph must be a Graph, a Result, a networkx DiGraph or a DataFrame with "
        f'"source" and "target", not {type(graph).__name__}.'
    )


def graph_from_table(table: pd.DataFrame, nodes: Iterable[str] = ()) -> Graph:
    """A graph from the columns of `Result.edges`. Only source and target are needed.

    Where a pair has rows at several lags, its first row gives the sign, the confidence and the direction.
    """
    edges = [(str(a), str(b)) for a, b in zip(table["source"].tolist(), table["target"].tolist(), strict=True)]

    def column(name: str) -> list[tuple[Edge, Any]]:
        return list(zip(edges, table[name].tolist(), strict=True)) if name in table else []

    lags: dict[Edge, set[int]] = {}
    for edge, lag in column("lag"):
        lags.setdefault(edge, set()).add(int(lag))
    return replace(
        Graph.from_edges(edges, nodes, (edge for edge, directed in column("directed") if not directed)),
        lags={edge: tuple(sorted(found)) for edge, found in lags.items() if any(found)},
        signs={edge: sign for edge, sign in dict(reversed(column("sign"))).items() if sign},
        confidence=dict(reversed(column("confidence"))),
        direction=dict(reversed(column("direction"))),
    )
