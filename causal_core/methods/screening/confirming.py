"""An edge at a column with filled-in cells must stand on the cells that were really measured."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from causal_core.errors import counted
from causal_core.graphs.result import edge_rows
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.screening.table import FEWEST_ROWS
from causal_core.stats.regression import AdditiveModel, residual

LEVEL = 0.002
SPLINES = 4
FEW_GAPS = 0.05


def confirm_edges(problem: Problem, estimate: Estimate) -> Estimate:
    """Test each such edge, given its target's other parents, in the rows that hold both of its ends."""
    if problem.filled is None or problem.expression:
        return estimate
    rows, index = edge_rows(estimate.edges), {name: j for j, name in enumerate(problem.names)}
    edges, model = (
        [(index[row.source], index[row.target]) for row in rows],
        AdditiveModel(problem.values, problem.levels, SPLINES),
    )
    parents: dict[int, list[int]] = {}
    for i, j in edges:
        parents.setdefault(j, []).append(i)
    filled = problem.filled

    def stands(i: int, j: int) -> bool:
        seen = ~filled[:, [i, j]].any(1)
        others, cause = model.design(set(parents[j]) - {i})[seen], model.basis(i)[seen]
        if seen.mean() > 1 - FEW_GAPS or seen.sum() < others.shape[1] + cause.shape[1] + FEWEST_ROWS:
            return True
        effect = model.basis(j)[seen] if problem.levels[j] else model.basis(j)[seen, :1]
        before, chances = residual(effect, others), []
        for width in {cause.shape[1], cause.shape[1] if problem.levels[i] else 1}:
            after = residual(effect, np.hstack([others, cause[:, :width]]))
            gain = np.log((np.square(before).sum(0) + 1e-12) / (np.square(after).sum(0) + 1e-12)).sum()
            chances.append(chdtrc(width * effect.shape[1], seen.sum() * gain))
        return min(chances) < LEVEL or (problem.required is not None and problem.required[i, j])

    kept = np.array([stands(i, j) for i, j in edges], bool)
    if kept.all():
        return estimate
    note = f"Left out {counted((~kept).sum(), 'edge')} that only the filled-in cells supported."
    return replace(estimate, edges=estimate.edges[kept], notes=(*estimate.notes, note))
