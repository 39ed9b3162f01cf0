"""Units that were measured repeatedly. What varies within a unit is compared there, and the rest between units."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from causal_core.data.dataset import Dataset
from causal_core.errors import counted, quoted
from causal_core.graphs.result import edge_rows, edge_table
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.series.fold import fold
from causal_core.stats.bases import indicators
from causal_core.stats.serial import centred_within, group_means

Learn = Callable[[Problem], tuple[Estimate, Problem]]
"""A method and the steps that all share. The problem comes back as the method saw it."""

FEWEST_UNITS = 10


def units_differ(values: np.ndarray, units: np.ndarray) -> bool:
    """By a lenient analysis of variance, since centring costs little."""
    count, within = units.max() + 1, centred_within(values, units).var(0)
    if not 1 < count < len(units):
        return False
    ratio = (values.var(0) - within) / (count - 1) / np.maximum(within / (len(units) - count), 1e-12 * values.var(0))
    return bool(fdtrc(count - 1, len(units) - count, ratio.max()) < 0.05 / values.shape[1])


def steady_columns(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """A mask of the columns that never change within a unit, such as a patient's sex or arm."""
    return np.asarray(centred_within(values, units).std(0) < 1e-7 * values.std(0))


def design_effect(problem: Problem, units: np.ndarray) -> float:
    """Categories without an order cannot be centred. Two that units favour agree by chance this much more (Kish)."""
    blocks = [indicators(problem.values[:, j], problem.levels[j]) for j in map(problem.names.index, problem.nominal)]
    shares = sorted(1 - centred_within(block, units).var(0).sum() / block.var(0).sum() for block in blocks)
    return 1.0 if len(shares) < 2 else 1 + (len(units) / (units.max() + 1) - 1) * shares[-1] * shares[-2]


def some_of(problem: Problem, rows: np.ndarray, columns: np.ndarray) -> Problem:
    """The rows at these positions, and the columns of a mask."""
    names, cells, pairs = (
        tuple(np.array(problem.names, object)[columns]),
        np.ix_(rows, columns),
        np.ix_(columns, columns),
    )
    return replace(
        problem,
        values=problem.values[cells],
        names=names,
        levels=problem.levels[columns],
        rows=rows if problem.rows is None else problem.rows[rows],
        filled=None if problem.filled is None else problem.filled[cells],
        forbidden=None if problem.forbidden is None else problem.forbidden[pairs],
        required=None if problem.required is None else problem.required[pairs],
        nominal=tuple(name for name in problem.nominal if name in names),
    )


def with_steady_edges(
    learn: Learn, problem: Problem, data: Dataset, units: np.ndarray, steady: Collection[str], within: Estimate
) -> Estimate:
    """Add the edges at the `steady` columns, from one row for each unit. Nothing that varies can cause them."""
    count, said = units.max() + 1, f"{quoted(steady)} never changed within a unit"
    if count < FEWEST_UNITS:
        note = f"{said}, and {counted(count, 'unit')} are too few to find edges there."
        return replace(within, notes=(*within.notes, note))
    is_steady, is_nominal = np.isin(problem.names, list(steady)), np.isin(problem.names, problem.nominal)
    table = some_of(problem, np.unique(units, return_index=True)[1], np.ones(len(is_steady), bool))
    values = np.where(is_steady, table.values, group_means(problem.values, units))
    forbidden = np.outer(~is_steady, is_steady) | ~problem.allowed()
    required = np.zeros_like(forbidden) if problem.required is None else problem.required & ~forbidden
    table = replace(table, values=values, levels=problem.levels * is_steady, forbidden=forbidden, required=required)
    table = some_of(
        replace(table, filled=None), np.arange(count), (is_steady | ~is_nominal) & (np.ptp(values, axis=0) > 0)
    )
    if len(table.names) < 2:
        return within
    between = fold(*learn(table), data)

    def joined(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([first, second[second["source"].isin(list(steady))]], ignore_index=True)

    details = dict(within.details)
    if "directions" in between.details:
        reasons = between.details["directions"].replace({"reason": {"knowledge": "time"}})
        details["directions"] = joined(details.get("directions", reasons[:0]), reasons)
    return replace(
        within,
        edges=edge_table(edge_rows(joined(within.edges, between.edges))),
        ranking=joined(within.ranking, between.ranking).sort_values("score", ascending=False, ignore_index=True),
        notes=(*within.notes, f"{said}, so edges there rest on the means of the {count:,} units."),
        details=details,
    )
