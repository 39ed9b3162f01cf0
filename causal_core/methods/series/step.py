"""The steps before and after any method, which let it learn from series and repeated measures unchanged."""

from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.design import units as units_of
from causal_core.data.row_order import FOLLOWING
from causal_core.data.timeline import Timeline, timeline
from causal_core.errors import InputError, counted, listed, quoted
from causal_core.graphs.result import edge_table
from causal_core.jobs.progress import Progress
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.series.fold import fold
from causal_core.methods.series.lags import FEWEST_ROWS, usual_lags, with_chosen_lags
from causal_core.methods.series.ranking import rank_by_change
from causal_core.methods.series.table import Series
from causal_core.methods.series.units import (
    Learn,
    design_effect,
    some_of,
    steady_columns,
    units_differ,
    with_steady_edges,
)
from causal_core.stats.seasons import Calendar, find_calendar
from causal_core.stats.transforms import unit_length

MOST_COLUMNS = 3000
"""Of the lagged table. Past it, only each variable's own past is allowed for."""
MOST_RANKED_BY_CHANGE = 3000
STEPS_PER_VARIABLE = 5
"""With fewer, a ranking by many selections beats the one search's."""
DRIFTING = 0.5
"""The share of a column's variance that a straight trend must explain."""
FEW_REPEATS = 1.3
"""With fewer rows for each unit, one row of each says more than the differences within units."""


def run_over_time(learn: Learn, problem: Problem, data: Dataset, most_variables: int) -> Estimate:
    """`most_variables` is the method's limit. The edges come back with their lags and signs."""
    rows = np.arange(len(problem.values)) if problem.rows is None else problem.rows
    groups, line = units_of(data), timeline(data)
    units = np.unique(groups.codes[rows], return_inverse=True)[1] if groups else np.zeros(len(rows), np.int64)
    count, everything = int(units.max()) + 1, np.ones(len(problem.names), bool)
    if len(rows) < FEW_REPEATS * count:
        table = some_of(problem, np.unique(units, return_index=True)[1], everything)
        table = Series(table, _timeless(np.arange(count)), np.zeros(count, np.int64), Calendar()).lagged()[0]
        return _noted(
            _learned(learn, table, data), [f"Few units were measured again, so each of the {count:,} counts once."]
        )

    problem.progress(Progress(0, "Looking at how rows follow one another"))
    differ = units_differ(problem.values, units)
    steady = steady_columns(problem.values, units) & differ
    varying = some_of(problem, np.arange(len(rows)), ~steady)
    varying = replace(varying, inflation=problem.inflation * (design_effect(varying, units) if differ else 1))
    series = Series(varying, line[rows] if line else _timeless(units), units * differ, Calendar())
    notes = [f"Compared rows within each of the {count:,} units, since units differ."] if differ else []
    if steady.all():
        estimate = _nothing()
    elif line is None:
        estimate = _learned(learn, series.lagged()[0], data)
    else:
        estimate = _in_time(learn, series, data, min(most_variables, MOST_COLUMNS))
    if steady.any():
        names = np.array(problem.names, object)[steady].tolist()
        estimate = with_steady_edges(learn, problem, data, units, names, estimate)
    return _noted(estimate, [FOLLOWING] * (FOLLOWING in data.notes and line is not None) + notes)


def _in_time(learn: Learn, series: Series, data: Dataset, most_columns: int) -> Estimate:
    problem, variables = series.problem, len(series.problem.names)
    if (timed := int((~np.isnan(series.timeline.clock)).sum())) < FEWEST_ROWS:
        raise InputError(
            f"{quoted(data.design('time'))} gives a time for only {counted(timed, 'row')}, and finding a graph takes "
            f"at least {FEWEST_ROWS}. Fill it in, or give the column another type."
        )
    series = replace(series, calendar=_calendar(series))
    lags = usual_lags(series)
    fitting = min(lags, most_columns // variables - 1)
    if fitting > 0:
        table = with_chosen_lags(series, fitting, most_columns)
        farthest = max((lag for _, lag in table.past.values()), default=fitting)
        said = f"Looked for edges up to {counted(farthest, 'step')} back, beyond each variable's own past."
    elif lags:
        table = _news(series)
        said = (
            f"Allowed for each variable's own past. To find lags too, select at most {most_columns // 2:,} variables."
        )
    else:
        table = series.lagged()[0]
        said = "Too few rows follow another in time to find lags."
        if (series.timeline.step < 0).all():
            said = 'Rows share their times, so there are no lags. If a column tells series apart, make it the "unit".'
    units = len(np.unique(series.units))
    estimate = _learned(learn, table, data, len(table.values) / units if units > 1 else np.inf)
    is_wide = lags and len(table.values) < STEPS_PER_VARIABLE * variables and variables <= MOST_RANKED_BY_CHANGE
    if is_wide and variables > 2 and not problem.nominal:
        # A method that was told which variables may be causes ranks no others.
        sources = estimate.ranking["source"] if estimate.keeps_arrows else problem.names
        estimate = replace(estimate, ranking=rank_by_change(problem, series.timeline, list(sources)))
    notes = [said, *_calendar_notes(series.calendar)]
    if timed < len(problem.values):
        notes.append(f"Left out {counted(len(problem.values) - timed, 'row')} without a time.")
    if gone := [name for name in problem.names if name not in table.names]:
        notes.append(f"Left out {quoted(gone)}: a column that only follows the time says nothing more.")
    return _noted(estimate, notes)


def _calendar(series: Series) -> Calendar:
    line, lags = series.timeline, usual_lags(series)
    values = series.problem.values[:, ~np.isin(series.problem.names, series.problem.nominal)]
    sources = [line.earlier(lag) for lag in range(1, lags + 1)]
    rows = np.flatnonzero(np.all([~np.isnan(line.clock), *(source >= 0 for source in sources)], axis=0))
    if not values.size:
        return Calendar()
    before = [values[source[rows]] for source in sources]
    calendar = find_calendar(values[rows], before, line.clock[rows], series.units[rows])
    # A walk's drift needs no term of its own, yet two that drift would stand in for each other's trend.
    drifts = np.square(unit_length(line.clock[rows]) @ unit_length(values[rows])) > DRIFTING
    return replace(calendar, degree=max(calendar.degree, int(drifts.sum() > 1)))


def _news(series: Series) -> Problem:
    """Each variable less what its last value predicts: rows that are nearly independent, at no further column."""
    before = series.timeline.earlier(1)
    rows, values = np.flatnonzero(before >= 0), series.problem.values
    now, past = (unit_length(series.adjusted(values[at], rows)) for at in (rows, before[rows]))
    news = np.where(series.levels > 0, values[rows], now - past * np.einsum("ij,ij->j", now, past))
    table = some_of(series.problem, rows, np.ones(values.shape[1], bool))
    table = replace(table, values=news, levels=series.levels, ranked={})
    return some_of(table, np.arange(len(rows)), news.std(0) > 1e-9)


def _learned(learn: Learn, table: Problem, data: Dataset, visits: float = np.inf) -> Estimate:
    if len(table.names) - len(table.past) < 2:
        return _nothing()
    if len(table.values) < FEWEST_ROWS:
        raise InputError(
            f"Only {counted(len(table.values), 'row')} can be compared, given {quoted(data.design_types)}, and finding "
            f"a graph takes at least {FEWEST_ROWS}. Add rows, or give that column another type."
        )
    return fold(*learn(table), data, visits)


def _calendar_notes(calendar: Calendar) -> list[str]:
    parts = ["the trend"] * bool(calendar.degree) + [
        f"a season of {period:.4g} steps" for period in calendar.periods[:1]
    ]
    parts += ["other cycles"] * (len(calendar.periods) > 1)
    return [f"Took out {listed(parts)}, which unrelated series can share."] if parts else []


def _timeless(units: np.ndarray) -> Timeline:
    return Timeline(units, np.full(len(units), -1), np.zeros(len(units)))


def _nothing() -> Estimate:
    return Estimate(edges=edge_table([]), ranking=pd.DataFrame({"source": [], "target": [], "score": []}))


def _noted(estimate: Estimate, notes: list[str]) -> Estimate:
    return replace(estimate, notes=(*notes, *estimate.notes))
