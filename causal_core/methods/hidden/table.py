"""A problem's columns as the model of hidden causes reads them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from causal_core.methods.hidden.model import Model
from causal_core.methods.protocol import Problem
from causal_core.stats.bases import basis, indicators, orthonormal
from causal_core.stats.curvature import shows_curvature
from causal_core.stats.scores.local import RIDGE, GaussianScore, correlation_score
from causal_core.stats.transforms import thinned, unit_length

MOST_SPLINES, ROWS_PER_SPLINE = 5, 60
MOST_EVIDENCE = 2000
"""More rows sharpen the estimates, but count as this many. Beyond it, hidden causes patch every slight misfit."""
MOST_ROWS = 5000
"""For the look at curves."""


@dataclass(frozen=True, eq=False)
class ScoredBlocks:
    design: np.ndarray
    """Rows × columns: each variable's block, orthonormal in the rows that `score` sums over."""
    usable: np.ndarray
    score: GaussianScore

    @classmethod
    def of(cls, problem: Problem, splines: int) -> "ScoredBlocks":
        """Only the rows in which every mechanism is the usual one are scored."""
        usable = np.ones(problem.values.shape, bool) if problem.usable is None else problem.usable
        scored = np.asarray(usable.all(1))
        blocks = _blocks(problem, splines)
        if not scored.all():
            blocks = [_orthonormal_in(block, scored) for block in blocks]
        design, widths = np.hstack(blocks), np.array([block.shape[1] for block in blocks])
        gram, rows = design[scored].T @ design[scored], int(scored.sum())
        gram[np.diag_indices_from(gram)] = 1 + RIDGE * (widths > 1).any()
        starts = np.cumsum(widths) - widths
        score = correlation_score(np.eye(len(blocks)), min(rows, MOST_EVIDENCE), problem.inflation)._replace(
            grams=gram[None],
            most_columns=min(rows // 2, len(gram)),
            as_cause=np.column_stack([starts, widths]),
            as_effect=np.column_stack([starts, np.ones_like(widths)]),
        )
        return cls(design * np.sqrt(rows), usable, score)

    def plain(self, dag: np.ndarray) -> Model:
        """The model without hidden causes."""
        return Model.regress(self.score, dag, self.score.grams[0])

    def values(self, model: Model) -> np.ndarray:
        """Rows × causes: each one's posterior mean, from the children that were not perturbed in that row."""
        children, loadings = model.children, model.loadings[model.children]
        parents = self.design @ model.weights[children, : self.design.shape[1]].T
        trust = self.usable[:, children] / model.noise[children]
        precision = np.eye(len(model.links)) + np.einsum("rc,ck,cl->rkl", trust, loadings, loadings)
        pull = (self.design[:, model.effects[children]] - parents) * trust @ loadings
        return np.linalg.solve(precision, pull[..., None])[..., 0]


def comes_first(problem: Problem) -> np.ndarray:
    """The columns that knowledge puts first: each may be caused only by others of their kind, or by nothing.

    A first tier that holds most of the table says only that the rest come last, so it does not count.
    """
    allowed = problem.allowed()
    if problem.forbidden is None:
        return np.zeros(len(allowed), bool)
    group = connected_components(allowed, connection="strong")[1]
    is_caused = (allowed & (group[:, None] != group)).any(0)
    return ~np.isin(group, group[is_caused]) & (np.bincount(group)[group] <= len(group) / 2)


def randomised(problem: Problem) -> np.ndarray:
    """The columns that look set at random, as in a designed experiment: flat, and unrelated to other flat ones.

    Causes plus noise would give a column tails. Covariances cannot see that, and might make it a hidden cause's child.
    """
    rows, ordered = len(problem.values), np.sort(problem.values, axis=0)
    gaps = (ordered - ordered[0]) / np.ptp(ordered, axis=0) - np.linspace(0, 1, rows)[:, None]
    flat = (np.abs(gaps).max(0) < min(0.02 + 2 / np.sqrt(rows), 0.08)) & (problem.levels == 0)
    z = unit_length(problem.values[:, flat])
    flat[flat] = (np.abs(z.T @ z) > 4 / np.sqrt(rows)).sum(0) == 1
    return flat


def splines_needed(problem: Problem) -> int:
    """For each number, with 1 for a line. Where lines miss a curve, a hidden cause would patch it."""
    values = problem.values if problem.usable is None else problem.values[problem.usable.all(1)]
    if problem.straight or problem.levels.all() or not shows_curvature(thinned(values, MOST_ROWS), problem.levels):
        return 1
    return int(np.clip(len(values) // ROWS_PER_SPLINE, 2, MOST_SPLINES))


def _blocks(problem: Problem, splines: int) -> list[np.ndarray]:
    """A block's first column is the variable as an effect: its number, its code, or its categories' scores."""
    blocks = [basis(column, levels, splines) for column, levels in zip(problem.values.T, problem.levels, strict=True)]
    for j in np.flatnonzero(problem.levels > 2).tolist():
        block, column = blocks[j], problem.values[:, j]
        if problem.names[j] in problem.nominal:
            others = np.hstack([*blocks[:j], *blocks[j + 1 :]])
            blocks[j] = block @ np.linalg.svd(block.T @ others)[0]
        else:
            blocks[j] = orthonormal(np.column_stack([column, indicators(column, problem.levels[j])[:, :-1]]))
    return blocks


def _orthonormal_in(block: np.ndarray, rows: np.ndarray) -> np.ndarray:
    centred = block - block[rows].mean(0)
    factor = np.linalg.cholesky(centred[rows].T @ centred[rows] + RIDGE * np.eye(block.shape[1]))
    return np.linalg.solve(factor, centred.T).T
