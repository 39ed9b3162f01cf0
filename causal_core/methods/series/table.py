"""The lagged table: each variable now, and beside it at earlier steps, less what units and the calendar explain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from causal_core.data.timeline import Timeline
from causal_core.errors import counted
from causal_core.methods.protocol import Problem
from causal_core.stats.seasons import Calendar, span_of
from causal_core.stats.serial import centred_within

Column = tuple[int, int]
"""A variable and a lag."""

LEVEL = -1
"""In place of a lag: the variable's recent level, a fading mean of its past. It may act only on the variable itself.
A noisy reading of a slow quantity needs it, since any other slow series would otherwise stand in for it."""
FADING = 0.15


@dataclass(frozen=True, eq=False)
class Series:
    """A screened table, with what ties its rows together."""

    problem: Problem
    timeline: Timeline
    units: np.ndarray
    """The groups within which rows are compared. All are 0 where units do not differ."""
    calendar: Calendar

    @cached_property
    def _recent_levels(self) -> np.ndarray:
        order, levels = self.timeline.order, np.empty_like(self.problem.values)
        frame = pd.DataFrame(self.problem.values[order])
        levels[order] = frame.groupby(self.timeline.series[order]).ewm(alpha=FADING).mean()
        return levels

    @property
    def levels(self) -> np.ndarray:
        """Once something is taken out of them, ordered categories are numbers."""
        is_adjusted = self.calendar.size or self.units.any()
        return self.problem.levels * (np.isin(self.problem.names, self.problem.nominal) | (not is_adjusted))

    def adjusted(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not (self.calendar.size or self.units.any()):
            return values
        left = centred_within(values, self.units[rows])
        span = span_of(self.calendar.terms(self.timeline.clock[rows]), self.units[rows])
        return left - span @ (span.T @ left) + values.mean(0)

    def lagged(self, past: Sequence[Column] = ()) -> tuple[Problem, list[Column], np.ndarray]:
        """The table, its columns, and which of the rows it has. Columns that no longer vary are left out."""
        problem = self.problem
        columns = [*((j, 0) for j in range(len(problem.names))), *past]
        source = {lag: self.timeline.earlier(abs(lag)) for lag in {lag for _, lag in past}}
        source[0] = np.where(np.isnan(self.timeline.clock), -1, np.arange(len(problem.values)))
        rows = np.flatnonzero(np.min(list(source.values()), axis=0) >= 0)
        if self.units.any():
            rows = rows[np.bincount(self.units[rows])[self.units[rows]] > 1]

        def gathered(table: np.ndarray, recent: np.ndarray) -> np.ndarray:
            return np.array([(recent if lag == LEVEL else table)[source[lag][rows], j] for j, lag in columns]).T

        raw = gathered(problem.values, self._recent_levels if LEVEL in source else problem.values)
        levels = self.levels[[j for j, _ in columns]]
        values = np.where(levels > 0, raw, self.adjusted(raw, rows))
        for j in np.flatnonzero(levels).tolist():
            found, values[:, j] = np.unique(values[:, j], return_inverse=True)
            levels[j] = len(found)
        varies = (values.std(0) > 1e-5 * raw.std(0)) & (np.ptp(raw, axis=0) > 0)
        varies &= varies[[j for j, _ in columns]]
        columns = [column for column, kept in zip(columns, varies, strict=True) if kept]
        names = _names(problem.names, columns)
        forbidden, required = _knowledge(problem, columns)
        spent = self.calendar.size + len(np.unique(self.units[rows]))
        table = replace(
            problem,
            values=values[:, varies],
            names=names,
            levels=levels[varies],
            rows=rows if problem.rows is None else problem.rows[rows],
            filled=None if problem.filled is None or not columns else gathered(problem.filled, problem.filled),
            forbidden=forbidden,
            required=required,
            nominal=tuple(
                name for name, (j, _) in zip(names, columns, strict=True) if problem.names[j] in problem.nominal
            ),
            past={name: (problem.names[j], lag) for name, (j, lag) in zip(names, columns, strict=True) if lag},
            ranked={} if self.calendar.size or self.units.any() else problem.ranked,
            inflation=problem.inflation * len(rows) / max(len(rows) - spent, 1),
        )
        return table, columns, rows


def _names(variables: Sequence[str], columns: Sequence[Column]) -> tuple[str, ...]:
    names, taken = [], set(variables)
    for j, lag in columns:
        name = variables[j]
        if lag:
            name += ", of late" if lag == LEVEL else f", {counted(lag, 'step')} before"
            while name in taken:
                name += " "
        names.append(name)
        taken.add(name)
    return tuple(names)


def _knowledge(problem: Problem, columns: Sequence[Column]) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Nothing causes the past. What knowledge forbids, it forbids at every lag, and what it requires is same-step."""
    variable, lag = np.array(columns, int).reshape(-1, 2).T
    if problem.forbidden is None and not lag.any():
        return None, None
    is_own = variable[:, None] == variable
    forbidden, required = (lag != 0) | ((lag == LEVEL)[:, None] & ~is_own), np.zeros_like(is_own)
    if problem.forbidden is not None and problem.required is not None:
        forbidden |= problem.forbidden[np.ix_(variable, variable)] & ~is_own
        required = problem.required[np.ix_(variable, variable)] & (lag == 0) & (lag == 0)[:, None]
    return forbidden, required
