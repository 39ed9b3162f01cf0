"""The score for data whose columns are all categories: qNML (Silander et al. 2018), which has no prior to tune."""

import numpy as np

from causal_core.stats.scores.kernel import ZERO, Scratch, kernel
from causal_core.stats.scores.local import CountScore


@kernel
def count_cost(score: CountScore, scratch: Scratch, child: int, count: int) -> float:
    rows, gain = score.codes.shape[1], scratch.gain
    cell, counts = scratch.cells[:rows], scratch.cells[rows:]
    levels = score.widths[child]
    size = 1.0 * levels
    for a in range(count):
        size *= score.widths[scratch.parents[a]]
    if size > score.most_cells:  # Only parents that were imposed get here. The data cannot judge them.
        for j in range(len(gain)):
            gain[j] = -np.inf
        for a in range(count):
            gain[scratch.parents[a]] = 0
        return 0.0
    for a in range(count):
        cells = _number_cells(score, scratch.parents[:count], child, a, cell)
        gain[scratch.parents[a]] = score.per_edge - _table_cost(score, child, cell, child, ZERO, cells, counts)
    cells = _number_cells(score, scratch.parents[:count], child, count, cell)
    cost = _table_cost(score, child, cell, child, ZERO, cells, counts)
    for j in range(len(gain)):
        is_parent = False
        for a in range(count):
            is_parent |= scratch.parents[a] == j
        wider = cells * score.widths[j]
        if is_parent:
            gain[j] += cost
        elif j == child or wider > score.most_cells:
            gain[j] = -np.inf
        else:
            gain[j] = cost - score.per_edge - _table_cost(score, child, cell, j, cells, wider, counts)
    return cost + score.per_edge * count


@kernel
def _number_cells(score: CountScore, parents: np.ndarray, child: int, skipped: int, cell: np.ndarray) -> int:
    """Write each row's cell in the table of the child and its parents, and return the number of cells."""
    codes, cells = score.codes[child], score.widths[child]
    for row in range(len(cell)):
        cell[row] = codes[row]
    for a in range(len(parents)):
        if a != skipped:
            codes = score.codes[parents[a]]
            for row in range(len(cell)):
                cell[row] += cells * codes[row]
            cells *= score.widths[parents[a]]
    return cells


@kernel
def _table_cost(
    score: CountScore, child: int, cell: np.ndarray, extra: int, stride: int, cells: int, counts: np.ndarray
) -> float:
    """The cost of the table, split further by the variable `extra` unless `stride` is zero."""
    for c in range(cells):
        counts[c] = 0
    codes, usable, rows, levels = score.codes[extra], score.usable[child], score.rows[child], score.widths[child]
    for row in range(len(cell)):
        counts[np.uint32(cell[row] + stride * codes[row])] += usable[row]
    fit = 0.0
    for first in range(0, cells, levels):
        seen = 0
        for c in range(first, first + levels):
            seen += counts[c]
            if counts[c] > 1:
                fit += counts[c] * np.log(counts[c])
        if seen > 1:
            fit -= seen * np.log(seen)
    return 2 * (score.per_parameter * (_regret(rows, 1.0 * cells) - _regret(rows, cells / levels)) - fit)


@kernel
def _regret(rows: float, cells: float) -> float:
    """What a table of this size could fit in any data (Szpankowski and Weinberger's approximation)."""
    if cells <= 1:
        return 0.0
    ratio = cells / rows
    c = 0.5 + 0.5 * np.sqrt(1 + 4 / ratio)
    return float(rows * (np.log(ratio) + (ratio + 2) * np.log(c) - 1 / c) - 0.5 * np.log(c + 2 / ratio))
