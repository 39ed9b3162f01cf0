"""Columns that others determine, exactly or up to rounding. Nearly collinear columns are valid data, and stay."""

from functools import cache

import numpy as np
import pandas as pd

from causal_core.errors import quoted
from causal_core.methods.screening.table import FEWEST_ROWS, Screened
from causal_core.stats.transforms import standardised

MOST_COLUMNS_FOR_SUMS = 2000
MOST_NAMED = 4
FEWEST_STEPS = 10
"""A column that is rounded to fewer values, such as a grade, is a variable of its own."""


def leave_out_redundant(table: Screened) -> None:
    for find, relation in (
        (_copies, "a copy of"),
        (_rounded_copies, "a rounded copy of"),
        (_sums, "an exact sum of multiples of"),
    ):
        found = find(table)
        named = [
            f'"{table.names[j]}" is {relation} {quoted(table.names[others])}'
            for j, others in sorted(found.items())[:MOST_NAMED]
        ]
        more = ", and so on" if len(found) > MOST_NAMED else ""
        table.leave_out(np.isin(np.arange(len(table.names)), list(found)), "; ".join(named) + more)


def _unit_columns(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centred columns of length one with zero in each gap, and the length that rounding error can have in each."""
    known = ~np.isnan(values)
    centre = values.mean(0, where=known)
    unit = np.where(known, values - centre, 0)
    length = np.sqrt(np.einsum("ij,ij->j", unit, unit))
    length[length == 0] = np.inf
    unit /= length
    return unit, 2e-14 * (1 + np.abs(centre) * np.sqrt(len(values)) / length / 20)


def _copies(table: Screened) -> dict[int, list[int]]:
    """Map each copy, in any units or with renamed categories, to the first column like it."""
    values = table.values
    if table.levels.any():
        values = values.copy()
        for j in np.flatnonzero(table.levels):
            values[:, j] = pd.factorize(values[:, j])[0]
    unit, rounding = _unit_columns(values)
    # Copies agree along any direction, so sorting by one puts them side by side.
    shadow = np.abs(np.cos(np.arange(len(unit)) ** 2.0) @ unit)
    order = np.argsort(shadow, kind="stable")
    apart = np.diff(shadow[order]) > 10 * np.maximum(rounding[order][1:], rounding[order][:-1])
    copies = {}
    for group in np.split(order, np.flatnonzero(apart) + 1):
        originals: list[int] = []
        for j in sorted(group):
            for i in originals:
                gap = unit[:, j] - np.sign(unit[:, j] @ unit[:, i]) * unit[:, i]
                if np.linalg.norm(gap) < rounding[i] + rounding[j]:
                    copies[j] = [i]
                    break
            else:
                originals.append(j)
    return copies


def _rounded_copies(table: Screened) -> dict[int, list[int]]:
    """Map the coarser of two columns to the finer, where a line leaves no more than their rounding does."""
    if table.values.shape[1] > MOST_COLUMNS_FOR_SUMS or len(table.values) < 3 * FEWEST_ROWS:
        return {}
    unit, known = _unit_columns(table.values)[0], 1.0 * ~np.isnan(table.values)
    # Each pair's correlation, in the rows where both are known.
    lengths = np.square(unit).T @ known if not known.all() else np.ones((1, 1))
    close = np.square(unit.T @ unit) > 0.97 * lengths * lengths.T
    step, copies = cache(lambda j: _rounding_step(table.values[:, j])), dict[int, list[int]]()
    for i, j in np.argwhere(np.triu(close, 1) & (table.levels == 0) & (table.levels == 0)[:, None]).tolist():
        pair = table.values[:, [i, j]]
        pair = pair[~np.isnan(pair).any(1)]
        if i in copies or j in copies or len(pair) < 3 * FEWEST_ROWS or not np.ptp(pair, axis=0).all():
            continue
        steps, (x, y) = np.array([step(i), step(j)]) / pair.std(0), standardised(pair).T
        if np.abs(y - x * (x @ y) / len(x)).max() < 0.65 * steps.sum():
            fine, coarse = (i, j) if steps[1] >= steps[0] * (1 - 1e-9) else (j, i)
            copies[coarse] = [fine]
    return copies


def _rounding_step(column: np.ndarray) -> float:
    """The spacing of the grid that the values lie on, or 0 if there is none."""
    gaps = np.diff(np.unique(column[~np.isnan(column)]))
    if len(gaps) < FEWEST_STEPS:
        return 0.0
    small = np.sort(gaps)[:50]
    steps = (small[0] / parts for parts in range(1, 6))
    return next((float(step) for step in steps if np.abs(small / step - np.round(small / step)).max() < 1e-3), 0.0)


def _sums(table: Screened) -> dict[int, list[int]]:
    """For each exact linear relation, map the column with the largest share in it (the total) to the others."""
    numbers = np.flatnonzero(table.levels == 0)
    if not 3 <= len(numbers) <= min(MOST_COLUMNS_FOR_SUMS, len(table.values) - FEWEST_ROWS):
        return {}
    values = table.values[:, numbers]
    values = values[~np.isnan(values).any(1)]
    if len(values) < len(numbers) + FEWEST_ROWS:
        return {}
    unit, rounding = _unit_columns(values)
    if np.linalg.eigvalsh(unit.T @ unit)[0] > 1e-6:
        return {}
    # The Gram matrix cannot tell a residual of 1e-8 from none at all, but the table's own singular values can.
    _, singular, directions = np.linalg.svd(np.linalg.qr(unit, mode="r"))
    relations, sums = directions[singular < np.abs(directions) @ rounding], {}
    for k, relation in enumerate(relations):
        total = int(np.abs(relation).round(9).argmax())
        relation /= relation[total]
        rest = np.arange(len(relations)) != k
        relations[rest] -= np.outer(relations[rest, total], relation)
        sums[total] = relation
    parts = {total: np.setdiff1d(np.flatnonzero(np.abs(relation) > 1e-5), total) for total, relation in sums.items()}
    return {numbers[total]: list(numbers[others]) for total, others in parts.items() if len(others)}
