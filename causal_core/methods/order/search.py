"""The order search on plain arrays."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from causal_core.methods.order.chain import Chain
from causal_core.methods.order.evidence import log_odds
from causal_core.methods.order.kernel import LINEAR, Score
from causal_core.methods.order.scores import make_score


@dataclass(frozen=True, eq=False)
class Found:
    dag: np.ndarray
    """[i, j] is i → j."""
    order: np.ndarray
    """The variables, causes first."""
    cost: float
    score: Score


def search(
    values: np.ndarray,
    *,
    levels: np.ndarray | None = None,
    splines: int = 1,
    features: np.ndarray | None = None,
    penalty: float = 1.0,
    kicks: int | None = None,
    start: np.ndarray | None = None,
    forbidden: np.ndarray | None = None,
    required: np.ndarray | None = None,
    seed: int = 0,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Found:
    variables = values.shape[1]
    levels = np.zeros(variables, np.int64) if levels is None else levels
    score = make_score(values, levels, splines, penalty, features)
    parents = np.zeros((variables, variables), bool) if required is None else required.T.copy()
    frozen = np.eye(variables, dtype=bool) | parents | (False if forbidden is None else forbidden.T)
    joined = parents | parents.T if parents.any() else np.empty((0, 0), bool)
    rng = np.random.default_rng(seed)
    chain = Chain(score, frozen, joined, np.inf if score.kind == LINEAR else 300.0, rng)
    chain.start(_respecting(_first_order(score) if start is None else start, parents), parents)
    chain.descend(lambda unsettled: progress(1 - unsettled))
    chain.kick((100 if variables <= 150 else 0) if kicks is None else kicks, 3)
    return Found(chain.parent_matrix().T, chain.walk.order, chain.cost, score)


def _first_order(score: Score) -> np.ndarray:
    """Variables that explain others better than they are explained come first."""
    if score.kind == LINEAR or not len(score.gram):
        return np.arange(len(score.as_cause))
    explained = np.add.reduceat(
        score.gram[score.as_effect[:, 0], : score.as_cause[-1].sum()] ** 2, score.as_cause[:, 0], axis=1
    )
    explained[np.maximum(explained, explained.T) * score.rows < score.per_edge + score.per_parameter] = 0
    return np.argsort(explained.sum(1) - explained.sum(0), kind="stable")


def _respecting(order: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Postpone each variable until after its required parents."""
    rank = np.argsort(order).astype(float)
    child, parent = np.nonzero(parents)
    while (late := rank[parent] >= rank[child]).any():
        np.maximum.at(rank, child[late], rank[parent[late]] + 0.5)
    return np.argsort(rank, kind="stable")


def warm_up() -> None:
    """Compile every kernel, or load it from numba's cache."""
    found = search(np.random.default_rng(0).normal(size=(20, 3)), kicks=0)
    log_odds(found.score, found.dag)
