"""Effects in a series: the outcome some steps on, with the past held fixed (local projection, Jordà 2005)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.design import times, units
from causal_core.effects.question import Variable
from causal_core.errors import InputError, counted
from causal_core.graphs.graph import Graph

LEAST_MEMORY = 2
SHORT = 10
"""Units with fewer rows than this are repeated visits: unless the graph has lags, their past is not used."""
FEW_VARIABLES = 12
"""Up to so many, the past of all is held fixed, in case the graph missed a link."""
ENOUGH_UNITS = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class Timeline:
    series: np.ndarray
    step: np.ndarray
    lag: int
    """How many steps after the treatment the outcome is taken."""
    past: Sequence[Variable]
    complete: np.ndarray
    """The rows that have all the steps around them that are needed."""
    notes: Sequence[str]

    def ahead(self, values: np.ndarray) -> np.ndarray:
        return np.append(values, np.nan)[_rows_after(self.series, self.step, self.lag)] if self.lag else values

    def clusters(self, rows: np.ndarray, units: np.ndarray | None) -> np.ndarray:
        """The units if there are enough. Otherwise stretches of time, since neighbouring errors may be alike."""
        if units is not None and units.max() + 1 >= ENOUGH_UNITS:
            return units
        step = self.step[rows]
        length = max(math.ceil(np.ptp(step) ** (1 / 3)), 2 * self.lag)
        return np.unique(self.series[rows] * (step.max() + 1) + step // length, return_inverse=True)[1]


def timeline(data: Dataset, graph: Graph, treatment: str, outcome: str, lag: int | None) -> Timeline | None:
    """None where the rows have no order in time. A graph with lags and no time column takes the rows as they lie."""
    when, subjects, rows = times(data), units(data), len(data.frame)
    if when is None and not graph.lags:
        if lag:
            raise InputError('A lag needs a column of the type "time". Set that type, or leave the lag out.')
        return None
    series = subjects.codes if subjects else np.zeros(rows, int)
    step = np.arange(rows) if when is None else _steps(when)
    trend = Variable("time", step.astype(float), None)
    lag = _shortest_lag(graph, treatment, outcome) if lag is None else lag
    repeats = pd.MultiIndex.from_arrays([series, step]).has_duplicates
    if repeats and lag:
        raise InputError('Several rows share a time, so no row follows another. Give the series the type "unit".')
    if repeats or (not lag and not graph.lags and np.median(np.bincount(series)) < SHORT):
        note = "The estimate allows for a trend over time. It cannot allow for what one step passes on to the next."
        return Timeline(series=series, step=step, lag=0, past=[trend], complete=np.ones(rows, bool), notes=[note])

    memory = max([LEAST_MEMORY, *(lags[-1] for lags in graph.lags.values())])
    near = {treatment, outcome, *graph.parents[treatment], *graph.children[treatment], *graph.parents[outcome]}
    earlier = {back: _rows_after(series, step, -back) for back in range(1, memory + 1)}
    past = [
        replace(now, name=f"{name}, {counted(back, 'step')} before", values=np.append(now.values, np.nan)[source])
        for name in data.variables
        if name in near or len(data.variables) <= FEW_VARIABLES
        for now in [Variable.of(data.frame[name], data.types[name] == "categorical")]
        for back, source in earlier.items()
    ]
    delay = f"{counted(lag, 'step')} later" if lag else "in the same step"
    note = (
        f"This is the effect on {outcome} {delay}, with the trend and the {memory} steps before held fixed. "
        "It cannot allow for seasons, unless a column such as the month has the type condition."
    )
    complete = np.min([*earlier.values(), _rows_after(series, step, lag)], axis=0) >= 0
    return Timeline(series=series, step=step, lag=lag, past=[trend, *past], complete=complete, notes=[note])


def one_step(graph: Graph, outcome: str, lag: int) -> tuple[Graph, str]:
    """The graph within a step, and the outcome's name in it. A later outcome is a variable of its own."""
    now = graph.same_step()
    if not lag:
        return now, outcome
    later = f"{outcome}, {counted(lag, 'step')} later"
    causes = dict.fromkeys([outcome, *(name for name in graph.parents[outcome] if (name, outcome) in graph.lags)])
    return replace(now, nodes=(*now.nodes, later), edges=(*now.edges, *((name, later) for name in causes))), later


def _steps(when: np.ndarray) -> np.ndarray:
    """In units of the usual spacing, so that a gap stays a gap. A row without a time has no neighbours."""
    distinct, places = np.unique(when, return_inverse=True, equal_nan=False)
    spacing = np.diff(distinct)
    jumps = np.nan_to_num((spacing / np.nanmedian(spacing)).round().clip(min=1), nan=2)
    return np.r_[0, jumps.cumsum()].astype(int)[places]


def _rows_after(series: np.ndarray, step: np.ndarray, steps: int) -> np.ndarray:
    """For each row, the position of the one that comes so many steps after it, or -1."""
    return pd.MultiIndex.from_arrays([series, step]).get_indexer(pd.MultiIndex.from_arrays([series, step + steps]))


def _shortest_lag(graph: Graph, treatment: str, outcome: str) -> int:
    import networkx as nx

    def delay(source: str, target: str, _: object) -> int:
        return graph.lags_of((source, target))[0]

    lags = nx.single_source_dijkstra_path_length(graph.to_networkx(), treatment, weight=delay)
    return int(lags.get(outcome, 0))
