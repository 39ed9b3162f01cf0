"""How strongly the data speak for each edge of a DAG, and for each edge that it lacks."""

from typing import Any

import numpy as np

from causal_core.methods.protocol import Estimate, Problem
from causal_core.stats.scores.costs import edge_log_odds
from causal_core.stats.scores.local import LocalScore


def weigh_edges(
    problem: Problem, score: LocalScore, dag: np.ndarray, marks: np.ndarray | None = None, **rest: Any
) -> Estimate:
    """Rank the drawn edges by their evidence, then the absent pairs. Without `marks`, the DAG is drawn."""
    marks = dag if marks is None else marks
    odds = edge_log_odds(score, dag)
    odds = np.where(dag, odds, np.where(dag.T, odds.T, np.minimum(np.minimum(odds, odds.T), 0)))
    strength = np.logaddexp(0, odds)
    confidence = -np.expm1(-strength)
    strength *= np.where(marks, np.where(marks.T, 0.5, 1), np.where(marks.T, 0.05, 0.5)).astype(np.float32)
    if problem.forbidden is not None:
        strength[problem.forbidden] = 0
    return Estimate.from_matrices(problem.names, marks, confidence, strength, **rest)
