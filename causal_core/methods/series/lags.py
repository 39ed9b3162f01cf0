"""Choose the lags, and the price of an edge, from a quick search with straight lines."""

from dataclasses import replace

import numpy as np

from causal_core.methods.protocol import Problem
from causal_core.methods.series.saturation import best_width, levelled_off, turns_back
from causal_core.methods.series.table import LEVEL, Column, Series
from causal_core.stats.regression import AdditiveModel
from causal_core.stats.scores.local import make_score
from causal_core.stats.search.orders import search
from causal_core.stats.transforms import standardised, thinned, unit_length

FEWEST_ROWS = 10
NEAR, FARTHEST = 6, 30
"""Up to the first, a lag that one variable needs is offered to all. Past it, lags come one by one."""
MOST_NEAR_COLUMNS = 600
STEPS_FOR_A_LEVEL = 40
ROUNDS = 3
PRICE_OFFSET = 2.5
"""BIC expects effects as large as the noise. This is 2 log of how much smaller they are in a series, about 0.3."""
LEAST_SHARE = 0.005
"""Of its target's noise, what an edge must explain. In a long series, any slight misfit is significant."""
MOST_SCALE = 1.5
UNIT_ROOT, WANDERING = 0.95, 0.4
"""Between series that persist so much, chance gives test statistics that are larger by this share."""


def usual_lags(series: Series) -> int:
    """Two where that costs few rows, and none where too few rows follow another."""
    has_one, has_two = (series.timeline.earlier(lag) >= 0 for lag in (1, 2))
    spent = len(np.unique(series.units[has_one]))
    if has_one.sum() - spent - series.calendar.size < max(FEWEST_ROWS, 0.3 * len(has_one)):
        return 0
    return 2 if (has_one & has_two).sum() >= max(0.7 * has_one.sum(), 3 * FEWEST_ROWS + spent) else 1


def with_chosen_lags(series: Series, lags: int, most_columns: int) -> Problem:
    """Start from `lags`, and add those that predict what the search leaves unexplained."""
    variables = len(series.problem.names)
    length = int(np.median(np.bincount(series.timeline.series)[series.timeline.series]))
    past = {(j, lag) for j in range(variables) for lag in range(1, lags + 1)}
    recent = {(j, LEVEL) for j in np.flatnonzero(series.levels == 0).tolist() if length >= STEPS_FOR_A_LEVEL}
    recent = recent if variables + len(past | recent) <= most_columns else set()
    for last in [False] * (ROUNDS - 1) + [True]:
        table, columns, rows = series.lagged(sorted(past | recent))
        if len(table.names) - len(table.past) < 2:
            return table
        dag, shocks = _pilot(table)
        further = set() if last else _further(series, shocks, rows, past, min(FARTHEST, length // 12))
        if (
            not further
            or variables + len(past | recent | further) > most_columns
            or not _leaves_rows(series, past | further)
        ):
            break
        past |= further
    used = {columns[at] for at in np.flatnonzero(dag.any(1))}
    variable, lag = np.array(columns).T
    crossing = variable[:, None] != variable
    pairs = (table.allowed() & crossing) * np.where(lag == 0, 0.5, 1)[:, None]
    # Pairs that the data show to be joined make another edge likelier, as in empirical Bayes.
    found = int((dag & crossing).sum())
    price = 2 * np.log(max(pairs.sum(), 10) / (found**2 / (found + 2) + 0.3)) + np.log(len(rows)) - PRICE_OFFSET
    width, own = best_width(table, dag, crossing), {columns[at] for at in np.flatnonzero((dag & ~crossing).any(1))}
    straight = bool(width) and not turns_back(table, shocks)
    kept = {column for column in past if column[1] <= lags or column in used} | (recent & used)
    table, columns, _ = series.lagged(sorted(kept))
    inflation = table.inflation * _storms(shocks) * (1 + WANDERING * (_persistence(table, columns) > UNIT_ROOT).mean())
    if width and len(columns) + len(own) <= most_columns:
        table = levelled_off(table, width, [at for at, column in enumerate(columns) if column in own])
    usual = make_score(np.eye(len(table.values), len(table.names)))
    scale = max(price, np.log(len(rows)), LEAST_SHARE * len(rows)) / (usual.per_edge + usual.per_parameter)
    # With few rows for each column, the pilot's chance edges would lower the price, and so buy more of themselves.
    scale = max(scale, min(len(columns) / len(rows), MOST_SCALE))
    return replace(table, inflation=inflation * scale, straight=straight)


def _pilot(table: Problem) -> tuple[np.ndarray, np.ndarray]:
    """A DAG, and what it leaves of each present variable."""
    levels = table.levels * np.isin(table.names, table.nominal)
    score = make_score(table.values, levels, penalty=table.inflation)
    present = len(table.names) - len(table.past)
    start = np.roll(np.arange(len(table.names)), -present)
    dag = search(score, kicks=0, start=start, forbidden=table.forbidden, required=table.required).dag
    model = AdditiveModel(table.values, levels, 1)
    return dag, np.array([model.residual(j, np.flatnonzero(dag[:, j]).tolist()) for j in range(present)]).T


def _further(series: Series, shocks: np.ndarray, rows: np.ndarray, past: set[Column], farthest: int) -> set[Column]:
    """The lags at which a variable's news, or its distance from its mean, goes with some variable's residual."""
    known = np.flatnonzero(~np.isnan(series.timeline.clock))
    values = np.zeros_like(series.problem.values)
    values[known] = standardised(series.adjusted(series.problem.values[known], known))
    before = series.timeline.earlier(1)
    clues = []
    for clue in (values, standardised(np.abs(values))):
        earlier = clue[before] * (before >= 0)[:, None]
        clues.append((clue - earlier * (clue * earlier).mean(0)) * (before >= 0)[:, None])
    news, shocks, variables = np.hstack(clues), unit_length(shocks), values.shape[1]
    least, found = 2.5 * np.log(2 * variables**2 * max(farthest, 1)) + 4, set[Column]()
    for lag in range(2, farthest + 1):
        source = series.timeline.earlier(lag)[rows]
        fit = np.square(unit_length(news[source] * (source >= 0)[:, None]).T @ shocks).max(1) * len(rows)
        found |= {(j % variables, lag) for j in np.flatnonzero(fit > least).tolist()}
    found -= past
    near = max((lag for _, lag in found if lag <= NEAR and lag * variables <= MOST_NEAR_COLUMNS), default=0)
    return (found | {(j, lag) for j in range(variables) for lag in range(1, near + 1)}) - past


def _leaves_rows(series: Series, past: set[Column]) -> bool:
    """Each further lag loses the rows that lie so far after a gap."""
    has = [series.timeline.earlier(lag) >= 0 for lag in sorted({lag for _, lag in past})]
    return bool(np.all(has, axis=0).sum() >= 0.6 * has[0].sum())


def _persistence(table: Problem, columns: list[Column]) -> np.ndarray:
    """Each variable's correlation with its last value."""
    unit, place = unit_length(table.values), {column: at for at, column in enumerate(columns)}
    return np.array([unit[:, at] @ unit[:, place.get((j, 1), at)] for (j, lag), at in place.items() if not lag])


def _storms(shocks: np.ndarray) -> float:
    """Series that are restless at the same times correlate by chance more than steady ones do, by this factor."""
    squares = np.square(standardised(thinned(shocks.T, 100).T))
    together = (squares.T @ squares / len(squares))[np.triu_indices(squares.shape[1], 1)]
    return float(np.clip(np.median(together), 1, 3))
