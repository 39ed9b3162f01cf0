"""What a discovery run returns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from causal_core.graphs.graph import Edge, Graph, graph_from_table
from causal_core.graphs.knowledge import Knowledge

ARROW = 0.9
"""The probability of its direction from which an edge is drawn as an arrow."""
UNMEASURED = " (unmeasured)"
"""It ends the name of a hidden cause that is the target of a perturbation."""


class EdgeRow(NamedTuple):
    """One row of a result's edges."""

    source: str
    target: str
    directed: bool = True
    confidence: float = 1.0
    """The probability that the pair is joined."""
    direction: float = 1.0
    """The probability that a joined pair runs source → target."""
    sign: int = 0
    lag: int = 0

    @property
    def edge(self) -> Edge:
        return self.source, self.target

    def turned(self) -> EdgeRow:
        return self._replace(source=self.target, target=self.source, direction=1 - self.direction)


def edge_table(rows: Iterable[EdgeRow]) -> pd.DataFrame:
    """The `edges` of a Result, most confident first."""
    ordered, kinds = sorted(rows, key=surest_first), (object, object, bool, float, float, np.int64, np.int64)
    columns = (np.array([row[at] for row in ordered], kind) for at, kind in enumerate(kinds))
    return pd.DataFrame(dict(zip(EdgeRow._fields, columns, strict=True)))


def edge_rows(table: pd.DataFrame) -> list[EdgeRow]:
    """A table without `direction` takes each arrow as sure and each line as even."""
    columns = {name: table[name].tolist() for name in EdgeRow._fields if name in table}
    columns.setdefault("direction", [1.0 if directed else 0.5 for directed in columns["directed"]])
    filled = (columns.get(name, [EdgeRow._field_defaults.get(name)] * len(table)) for name in EdgeRow._fields)
    return list(map(EdgeRow._make, zip(*filled, strict=True)))


def surest_first(row: EdgeRow) -> tuple[float, str, str, int]:
    return -row.confidence, row.source, row.target, row.lag


def hidden_table(links: Iterable[tuple[str, str, int]] = ()) -> pd.DataFrame:
    """The `hidden` of a Result."""
    return pd.DataFrame(list(links), columns=["cause", "target", "sign"]).astype({"sign": np.int64})


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """A learned graph, as plain arrays and JSON."""

    nodes: tuple[str, ...]
    edges: pd.DataFrame
    """The columns of `EdgeRow`. Read as source → target, the rows with lag 0 form a DAG."""
    ranking: pd.DataFrame
    """source, target, score: the candidate edges, best first."""
    method: str
    """The method that was asked for."""
    hidden: pd.DataFrame = field(default_factory=hidden_table)
    """cause, target, sign: one row for each link from a hidden cause."""
    chosen: str | None = None
    """The method that `auto` ran."""
    notes: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """The method's options that the caller set."""
    knowledge: Knowledge | None = None
    """All that the run obeyed: the user's knowledge, and that `fixed` comes first."""
    fixed: tuple[str, ...] = ()
    """The columns, such as age and sex, that were taken to have no cause in the table."""
    seed: int = 0
    device: str = "cpu"
    seconds: float = 0.0
    edited: bool = False
    details: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The method's own evidence, such as its training loss, as tables that name the variables."""

    @cached_property
    def graph(self) -> Graph:
        """The one record that drawing, metrics and exports read."""
        drawn, links = graph_from_table(self.edges, self.nodes), list(self.hidden.itertuples(index=False))
        hidden: dict[str, tuple[str, ...]] = {}
        for cause, target, _ in links:
            hidden[cause] = (*hidden.get(cause, ()), target)
        signs = {(cause, target): sign for cause, target, sign in links if sign}
        return replace(drawn, hidden=hidden, signs={**drawn.signs, **signs})


def turn_round(edges: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """The table with source and target swapped in the rows of a mask."""
    source, target = edges["source"], edges["target"]
    turned = edges.assign(source=source.mask(rows, target), target=target.mask(rows, source))
    return turned.assign(direction=np.abs(rows - edges["direction"])) if "direction" in edges else turned
