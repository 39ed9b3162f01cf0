"""Continue a series, and follow a push on one variable through time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.data.timeline import Timeline, later_times, timeline
from causal_core.errors import InputError, quoted
from causal_core.generate.columns import Column, describe_column
from causal_core.generate.dynamics import Dynamics, Link, fit_dynamics
from causal_core.generate.structure import admissible_dag
from causal_core.generate.training_data import MIN_ROWS, modelled_frame
from causal_core.graphs.graph import GraphLike, as_graph
from causal_core.graphs.paths import reachable
from causal_core.graphs.result import Result
from causal_core.names import match_names
from causal_core.options import whole_number
from causal_core.stats.seasons import Calendar, find_calendar

MOST_CELLS = 20_000_000
MOST_STEPS = 100_000
PATHS = 400
FARTHEST = 1e6
"""Standard deviations from the data, past which a series has run away."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SeriesModel:
    """Each variable from its own past and its causes, with shocks drawn from those seen."""

    dynamics: Mapping[str, Dynamics]
    """In an order in which same-step causes come first."""
    calendar: Calendar
    data: Dataset
    values: Mapping[str, np.ndarray]
    """The real rows, with each gap filled by the value before it."""
    timeline: Timeline
    notes: tuple[str, ...]

    def continued(
        self,
        steps: int = 100,
        *,
        push: Mapping[str, Any] | None = None,
        do: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """One way in which each series could go on from its last row, in the data's own units.

        Args:
            steps: How many rows to add to each series.
            push: What to add to some variables in the first new step, such as {"rain": 20}.
            do: Variables to hold at a value in every new step, whatever their causes are.
            seed: One seed gives the same shocks with and without `push` and `do`.
        """
        order = self.timeline.order[self.timeline.step[self.timeline.order] >= 0]
        last = order[np.r_[np.diff(self.timeline.series[order]) != 0, True]]
        paths = self._run(last, self._steps(steps, len(last)), self._pushes(push), self._settings(do), seed)
        units = self.data.design("unit").iloc[last.repeat(steps)].reset_index(drop=True)
        cells = {name: _as_recorded(self.dynamics[name].column, paths[name].T.ravel()) for name in self.data.variables}
        return pd.concat([units, later_times(self.data, last, steps), pd.DataFrame(cells)], axis=1)

    def response(self, cause: str, size: float | str | None = None, *, steps: int = 20, seed: int = 0) -> pd.DataFrame:
        """How one push spreads: variable, step, change, low, high, for the cause and each number that it reaches.

        `change` is the mean difference to a series without the push. From `low` to `high` lie 95% of the differences,
        over the fits that the data allow and the moments at which the push could come.

        Args:
            cause: The variable that is pushed, at step 0.
            size: What is added to it. The default is one of its usual shocks, a standard deviation of them.
            steps: How far to follow the push.
            seed: The same seed gives the same table.
        """
        cause = self._name(cause)
        push = self._pushes({cause: self.dynamics[cause].shocks.std() if size is None else size})
        rng, steps = np.random.default_rng(whole_number(seed, "seed", least=0)), self._steps(steps, PATHS) + 1
        starts = rng.choice(np.flatnonzero(self.timeline.step >= 0), PATHS)
        pushed, plain = (self._run(starts, steps, given, {}, seed, in_doubt=True) for given in (push, {}))
        children = {name: list[str]() for name in self.dynamics}
        for name, own in self.dynamics.items():
            for term in own.terms:
                children[term.link[0]].append(name)
        reached, tables = reachable(children, [cause]), []
        for name in dict.fromkeys([cause, *filter(reached.__contains__, self.data.variables)]):
            if self.dynamics[name].column.categories is None:
                change = pushed[name] - plain[name]
                low, high = np.quantile(change, [0.025, 0.975], axis=1)
                summary = {"step": range(steps), "change": change.mean(1), "low": low, "high": high}
                tables.append(pd.DataFrame({"variable": name, **summary}))
        return pd.concat(tables, ignore_index=True)

    def _run(
        self,
        starts: np.ndarray,
        steps: int,
        push: Mapping[str, float],
        do: Mapping[str, float],
        seed: int,
        in_doubt: bool = False,
    ) -> dict[str, np.ndarray]:
        """Steps × paths for each variable. Each path goes on from one row of `starts`."""
        rng, line = np.random.default_rng(whole_number(seed, "seed", least=0)), self.timeline
        depth, order = max(term.link[1] for own in self.dynamics.values() for term in own.terms), line.order
        before = np.arange(len(order))
        before[order[1:]] = np.where(
            (np.diff(line.series[order]) == 0) & (line.step[order[:-1]] >= 0), order[:-1], order[1:]
        )
        history = [starts]
        while len(history) < depth:
            history.insert(0, before[history[0]])
        paths = {name: np.vstack([own[history], np.empty((steps, len(starts)))]) for name, own in self.values.items()}
        tilts = {
            name: rng.normal(size=(len(starts), len(own.doubt))) for name, own in self.dynamics.items() if in_doubt
        }

        def lookup(now: int, name: str, lag: int) -> np.ndarray:
            return paths[name][now - lag]

        for step in range(steps):
            calendar, now = _terms(self.calendar, line.clock[starts] + step + 1), depth + step
            for name, own in self.dynamics.items():
                luck = rng.random(len(starts))
                drawn = own.draw(partial(lookup, now), calendar, line.series[starts], luck, tilts.get(name))
                reach = FARTHEST * own.column.spread
                drawn = drawn.clip(own.column.low - reach, own.column.high + reach)
                paths[name][now] = do.get(name, drawn + (0 if step else push.get(name, 0)))
        return {name: path[depth:] for name, path in paths.items()}

    def _steps(self, steps: int, paths: int) -> int:
        most = min(MOST_STEPS, max(MOST_CELLS // paths // len(self.dynamics), 1))
        if whole_number(steps, "steps", least=1) > most:
            raise InputError(f"This model takes at most {most:,} steps at once. Ask for fewer.")
        return int(steps)

    def _name(self, name: str) -> str:
        if not (found := match_names([str(name)], list(self.dynamics))):
            raise InputError(
                f'The model has no variable "{name}". Its variables are {quoted(self.data.variables, 50)}.'
            )
        return found[str(name)]

    def _settings(self, given: Mapping[str, Any] | None) -> dict[str, float]:
        if not isinstance(given, Mapping | None):
            raise InputError('"push" and "do" must map variables to values, such as {"rain": 2.5}.')
        named = {self._name(name): value for name, value in (given or {}).items()}
        return {name: self.dynamics[name].column.parse(value) for name, value in named.items()}

    def _pushes(self, given: Mapping[str, Any] | None) -> dict[str, float]:
        names = map(self._name, given) if isinstance(given, Mapping) else ()
        if groups := [name for name in names if self.dynamics[name].column.categories is not None]:
            raise InputError(f'Nothing can be added to the categories of {quoted(groups)}. Set one with "do" instead.')
        return self._settings(given)


def fit_series(data: DataLike, graph: GraphLike) -> SeriesModel:
    """Learn how a series moves, so that it can be continued and a push can be followed through time.

    Args:
        data: A `Dataset` or a pandas DataFrame with a column of the type "time".
        graph: A `Result`, or any graph. Edges without a lag act within a step, and those may form no cycle.
    """
    dataset = as_dataset(data)
    line, names = timeline(dataset), dataset.variables
    if line is None or not names:
        raise InputError(
            'A series needs variables and a "time". Give a column that type, or "row" if rows are in order.'
        )
    given = as_graph(graph)
    given = given.renamed(match_names(given.nodes, names))
    dag, frame = admissible_dag(given.same_step(), names), modelled_frame(dataset)
    if unknown := sorted({end for edge in given.lags for end in edge} - set(names)):
        raise InputError(f"The graph has edges at {quoted(unknown)}, which the data lack. Remove those edges.")
    columns = {name: describe_column(frame[name], dataset.types[name] == "categorical") for name in names}
    table = pd.DataFrame({name: column.encode(frame[name]) for name, column in columns.items()})
    known, filled = table.notna(), table.iloc[line.order].ffill().bfill().sort_index()
    values = {name: filled[name].to_numpy() for name in names}
    usual = [1, 2] if (line.earlier(2) >= 0).sum() >= max(0.7 * (line.earlier(1) >= 0).sum(), 3 * MIN_ROWS) else [1]
    links = {name: {(name, lag) for lag in usual} | {(parent, 0) for parent in dag.parents[name]} for name in names}
    for (source, target), lags in given.lags.items():
        links[target] |= {(source, lag) for lag in lags if lag}
    if isinstance(graph, Result) and "own past" in graph.details:
        for name, lag in graph.details["own past"].itertuples(index=False):
            links.get(name, set()).add((name, max(int(lag), 1)))
    sources = {lag: line.earlier(lag) for lag in {0, *(lag for own in links.values() for _, lag in own)}}

    def complete(wanted: list[Link]) -> np.ndarray:
        has = [(sources[lag] >= 0) & known[name].to_numpy()[sources[lag]] for name, lag in wanted]
        if len(rows := np.flatnonzero(np.all(has, axis=0))) < MIN_ROWS:
            raise InputError(
                f'Fewer than {MIN_ROWS} values of "{wanted[0][0]}" follow those before them in time. If several rows '
                'share a time, give the column that tells their series apart the type "unit".'
            )
        return rows

    rows = {name: complete([(name, 0), *links[name]]) for name in names}
    some = np.flatnonzero(np.min([sources[lag] for lag in usual], axis=0) >= 0)
    whole = filled[sorted(names)].to_numpy()
    calendar = find_calendar(
        whole[some], [whole[sources[lag][some]] for lag in usual], line.clock[some], line.series[some]
    )

    def fit(name: str) -> Dynamics:
        own, count = rows[name], int(line.series.max()) + 1
        terms = _terms(calendar, line.clock[own])
        return fit_dynamics(
            name,
            sorted(links[name]),
            columns,
            lambda of, lag: values[of][sources[lag][own]],
            terms,
            line.series[own],
            count,
        )

    notes = [f"The model repeats a season of {period:.4g} steps." for period in calendar.periods[:1]]
    if dag.undirected:
        chosen = quoted(f"{source} → {target}" for source, target in sorted(dag.undirected))
        notes.append(f"The graph leaves some directions within a step open. The model uses {chosen}.")
    dynamics = {name: fit(name) for layer in dag.layers() for name in layer}
    return SeriesModel(
        dynamics=dynamics, calendar=calendar, data=dataset, values=values, timeline=line, notes=tuple(notes)
    )


def _terms(calendar: Calendar, clock: np.ndarray) -> np.ndarray:
    """Only a straight trend is carried on, since a polynomial would soon run away."""
    return np.column_stack([clock / 100, calendar.waves(clock)])


def _as_recorded(column: Column, values: np.ndarray) -> pd.Series:
    if column.categories is None and column.body and column.body.decimals is not None:
        values = values.round(column.body.decimals) + 0.0
    return column.decode(values)
