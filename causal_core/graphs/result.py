"""What a discovery run returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from causal_core.graphs.graph import Graph, as_graph
from causal_core.graphs.knowledge import Knowledge

Row = tuple[str, str, bool, float]
"""One of a result's edges."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """A learned graph, as plain arrays and JSON."""

    nodes: tuple[str, ...]
    edges: pd.DataFrame
    """source, target, directed, confidence. Read as source → target, the rows form a DAG."""
    ranking: pd.DataFrame
    """source, target, score: the candidate edges, best first."""
    method: str
    """The method that was asked for."""
    chosen: str | None = None
    """The method that `auto` ran."""
    notes: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """The method's options that the caller set."""
    knowledge: Knowledge | None = None
    seed: int = 0
    device: str = "cpu"
    seconds: float = 0.0
    edited: bool = False
    details: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The method's own evidence, such as its training loss, as tables that name the variables."""

    @cached_property
    def graph(self) -> Graph:
        drawn = as_graph(self.edges)
        return Graph(self.nodes, drawn.edges, drawn.undirected)


def edge_table(graph: Graph, confidence: np.ndarray | list[float]) -> pd.DataFrame:
    """The `edges` of a Result, most confident first. `confidence` follows `graph.edges`."""
    rows = [(*edge, edge not in graph.undirected, sure) for edge, sure in zip(graph.edges, confidence, strict=True)]
    rows.sort(key=surest_first)
    kinds = {"source": object, "target": object, "directed": bool, "confidence": float}
    return pd.DataFrame(
        {name: np.array([row[at] for row in rows], kind) for at, (name, kind) in enumerate(kinds.items())}
    )


def surest_first(row: Row) -> tuple[float, str, str]:
    source, target, _, confidence = row
    return -confidence, source, target


def turn_round(edges: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """The table with source and target swapped in the rows of a mask."""
    source, target = edges["source"], edges["target"]
    return edges.assign(source=source.mask(rows, target), target=target.mask(rows, source))
