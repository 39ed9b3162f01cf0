"""Two series side by side, and how they go together at each lag."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.timeline import timeline
from causal_core.graphs.graph import Edge, Graph
from causal_core.stats.regression import residual
from causal_core.stats.seasons import find_calendar
from causal_core.stats.serial import centred_within
from causal_core.stats.transforms import tamed, unit_length

FEWEST_ROWS = 15
MOST_ROWS = 5000
LAGS_SHOWN = 5


@dataclass(frozen=True, eq=False)
class LaggedRelation:
    courses: pd.DataFrame
    """step, source, target: the two as they were recorded, series after series, with a blank row between."""
    correlations: pd.Series
    """By lag. Above 0 the source leads, and below 0 the target does."""
    chance: float
    """The size that chance alone exceeds at one lag in twenty."""


def lagged_relation(data: Dataset, graph: Graph, edge: Edge) -> LaggedRelation | None:
    """Each correlation holds fixed the calendar, the later one's own past, and its other causes in the graph."""
    line = timeline(data)
    if line is None or not all(data.types.get(name) in ("continuous", "categorical") for name in edge):
        return None
    rows = line.order[line.step[line.order] >= 0][:MOST_ROWS]
    names = [*edge, *(parent for name in edge for parent in graph.parents.get(name, ()) if parent in data.frame)]
    raw, line = pd.DataFrame({name: _numbers(data.frame[name].iloc[rows]) for name in names}), line[rows]
    if len(rows) < FEWEST_ROWS:
        return None
    table = pd.DataFrame(tamed(raw.to_numpy()), columns=raw.columns)

    def earlier(links: list[tuple[str, int]]) -> np.ndarray:
        return np.transpose([np.append(table[name], np.nan)[line.earlier(lag)] for name, lag in links])

    now, before = (earlier([(name, lag) for name in edge]) for lag in (0, 1))
    known = np.isfinite(now + before).all(1)
    if known.sum() < FEWEST_ROWS:
        return None
    calendar = find_calendar(now[known], [before[known]], line.clock[known], line.series[known])
    reach, found = max(LAGS_SHOWN, 1 + max(graph.lags_of(edge)), 1 + max(graph.lags_of(edge[::-1]))), {}
    for lag in range(-reach, reach + 1):
        cause, effect = edge if lag >= 0 else edge[::-1]
        given = {(parent, at) for parent in graph.parents.get(effect, ()) for at in graph.lags_of((parent, effect))}
        given = {link for link in given | {(effect, 1)} if link[0] in table} - {(cause, abs(lag))}
        cells = earlier([(effect, 0), (cause, abs(lag)), *sorted(given)])
        if (complete := np.isfinite(cells).all(1)).sum() >= FEWEST_ROWS + len(given) + calendar.size:
            cells = np.hstack([cells[complete], calendar.terms(line.clock[complete])])
            cells = centred_within(cells, line.series[complete])
            found[lag] = float(np.prod(unit_length(residual(cells[:, :2], cells[:, 2:])), axis=1).sum())
    breaks = np.r_[0, np.cumsum(np.diff(line.series) != 0)]
    courses = raw[list(edge)].set_axis(["source", "target"], axis=1).set_axis(np.arange(len(rows)) + breaks)
    courses = courses.reindex(range(len(rows) + breaks[-1])).reset_index(names="step")
    return LaggedRelation(courses, pd.Series(found, dtype=float), 2 / known.sum() ** 0.5)


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)
    codes = pd.factorize(column, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)
