"""Turn a data set into the clean matrix that methods take, with a note for each change.

Every step gives the same answer after a column is shifted or rescaled.
"""

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.methods.protocol import Problem
from causal_core.methods.screening.missing import fill_gaps, leave_out_gaps
from causal_core.methods.screening.outliers import tame_outliers
from causal_core.methods.screening.redundancy import leave_out_redundant
from causal_core.methods.screening.repeats import leave_out_repeats
from causal_core.methods.screening.table import Screened, leave_out_constants
from causal_core.methods.screening.tails import unskew
from causal_core.preparation.checks import screen_expression


def screen(data: Dataset, seed: int = 0, *, keep_tails: bool = False) -> tuple[Problem, list[str]]:
    data, notes = screen_expression(data)
    table = Screened.of(data)
    leave_out_constants(table)
    # Cells with few counts repeat by nature, and a series needs every step.
    if not data.is_expression and data.design("time").columns.empty:
        leave_out_repeats(table)
    leave_out_gaps(table)
    leave_out_redundant(table)
    # Counts are skewed by nature, and `prepare` has its own steps for them.
    if not (keep_tails or data.is_expression):
        unskew(table)
        if table.ranked:
            leave_out_redundant(table)  # As ranks, a column and its square are copies.
        tame_outliers(table)
    leave_out_constants(table)
    filled = np.isnan(table.values)
    inflation = fill_gaps(table, np.random.default_rng(seed))
    rows, variables = table.values.shape
    if variables > rows:
        table.notes.append(
            f"There are more variables ({variables:,}) than rows ({rows:,}), so only strong edges can be found."
        )
    problem = Problem(
        values=table.values,
        names=tuple(table.names),
        levels=table.levels,
        rows=table.rows,
        filled=filled if filled.any() else None,
        nominal=tuple(name for name in table.names[table.levels > 2] if not _has_order(data.frame[name])),
        ranked=table.ranked,
        seed=seed,
        expression=data.is_expression,
        inflation=inflation,
    )
    return problem, notes + table.notes


def _has_order(column: pd.Series) -> bool:
    return bool(column.dtype.kind in "iuf" or getattr(column.dtype, "ordered", False))
