"""How strongly the data speak for each edge of a DAG, and for each edge that it lacks."""

from typing import Any

import numpy as np

from causal_core.methods.protocol import Estimate, Problem
from causal_core.stats.scores.kernel import Score
from causal_core.stats.search.chain import make_scratch
from causal_core.stats.search.families import family_cost


def log_odds(score: Score, dag: np.ndarray) -> np.ndarray:
    """[i, j] weighs the DAG with i → j against the DAG without it, all else being equal."""
    scratch = make_scratch(score, int(dag.sum(0).max()))
    odds = np.empty(dag.shape, np.float32)
    for child, chosen in enumerate(np.ascontiguousarray(dag.T)):
        parents = np.flatnonzero(chosen)
        scratch.parents[: len(parents)] = parents
        family_cost(score, scratch, child, len(parents))
        odds[child] = np.where(chosen, -0.5, 0.5) * scratch.gain
    return odds.T


def estimate(problem: Problem, score: Score, dag: np.ndarray, marks: np.ndarray, **rest: Any) -> Estimate:
    """Rank the drawn edges by their evidence, then the absent pairs."""
    odds = log_odds(score, dag)
    odds = np.where(dag, odds, np.where(dag.T, odds.T, np.minimum(np.minimum(odds, odds.T), 0)))
    strength = np.logaddexp(0, odds)
    confidence = -np.expm1(-strength)
    strength *= np.where(marks, np.where(marks.T, 0.5, 1), np.where(marks.T, 0.05, 0.5)).astype(np.float32)
    if problem.forbidden is not None:
        strength[problem.forbidden] = 0
    return Estimate.from_matrices(problem.names, marks, confidence, strength, **rest)
