"""The arrows that straight lines draw, and how often they return in halves of the rows."""

import numpy as np

from causal_core.methods.protocol import Problem, equivalence_marks
from causal_core.stats.scores.local import make_score
from causal_core.stats.search.orders import search
from causal_core.stats.transforms import normal_scores, unit_length

HALVES = 6
KICKS = 10
MOST_VARIABLES = 60


def straight_arrows(problem: Problem, rows: np.ndarray, is_plain: bool) -> np.ndarray:
    """4 × variables × variables: arrows and lines on all of `rows`, then their shares of the halves.

    It is all zero where a search has just fitted the data as they are, or where repeating one takes too long.
    """
    size = len(problem.names)
    if not 2 < size <= MOST_VARIABLES or (is_plain and not problem.levels.all()):
        return np.zeros((4, size, size), np.float32)
    levels = problem.levels * (problem.levels.all() | np.isin(problem.names, problem.nominal))
    values = np.where(levels > 0, problem.values, normal_scores(problem.values))
    # A short search depends on where it starts, so the data and not the names decide the columns' order.
    order = np.argsort(np.square(unit_length(values).T @ unit_length(values)).sum(0).round(9), kind="stable")
    there, back = np.ix_(order, order), np.ix_(*[np.argsort(order)] * 2)
    forbidden, required = (None if mask is None else mask[there] for mask in (problem.forbidden, problem.required))
    rng, found = np.random.default_rng(problem.seed), list[list[np.ndarray]]()
    for part in (rows, *(half for _ in range(HALVES // 2) for half in np.array_split(rng.permutation(rows), 2))):
        usable = None if problem.usable is None else problem.usable[part][:, order]
        score = make_score(values[part][:, order], levels[order], penalty=problem.inflation, usable=usable)
        best = search(score, kicks=KICKS, forbidden=forbidden, required=required, seed=len(found))
        marks = equivalence_marks(best.dag[back], problem.decided())
        found.append([marks & ~marks.T, marks & marks.T])
    return np.concatenate([found[0], np.mean(found[1:], axis=0)])
