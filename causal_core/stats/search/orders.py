"""The order search on plain arrays."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from causal_core.jobs.compute import thread_count
from causal_core.stats.scores.local import CountScore, LocalScore
from causal_core.stats.search.chain import Chain
from causal_core.stats.search.families import TOLERANCE

KICKS_PER_ROUND = 30
MOST_VARIABLES_FOR_TWO_CHAINS = 300
"""Beyond it, one chain's kicks keep finding local repairs, and a rival chain would only find the same ones."""

OnFraction = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Found:
    dag: np.ndarray
    """[i, j] is i → j."""
    order: np.ndarray
    """The variables, causes first."""
    cost: float
    """-2 log likelihood plus the penalty. Linear and spline costs of one table are comparable."""
    score: LocalScore


def search(
    score: LocalScore,
    *,
    kicks: int | None = None,
    start: np.ndarray | None = None,
    forbidden: np.ndarray | None = None,
    required: np.ndarray | None = None,
    seed: int = 0,
    progress: OnFraction = lambda fraction: None,
) -> Found:
    """Find the DAG of least cost.

    `forbidden` and `required` are as in `Problem`. `start` is an order to begin from. Without a number of `kicks`,
    the search goes on while it pays, within a budget of work.
    """
    variables = len(score.widths)
    parents = np.zeros((variables, variables), bool) if required is None else required.T.copy()
    frozen = np.eye(variables, dtype=bool) | parents | (False if forbidden is None else forbidden.T)
    joined = parents | parents.T if parents.any() else np.empty((0, 0), bool)
    order = _respecting(_first_order(score) if start is None else np.asarray(start), parents)

    rivals = 2 if kicks != 0 and variables <= MOST_VARIABLES_FOR_TWO_CHAINS else 1
    chains = [Chain(score, frozen, joined, rng) for rng in np.random.default_rng(seed).spawn(rivals)]
    share = 1.0 if kicks == 0 else 0.5
    for chain in chains:
        chain.start(order, parents)
    _on_each(chains, lambda chain: chain.descend(lambda done: progress(share * done) if chain is chains[0] else None))
    _kick_in_rounds(chains, kicks, lambda done: progress(0.5 + done / 2))
    best = min(chains, key=lambda chain: round(chain.cost, 2))
    return Found(best.parent_matrix().T, best.walk.order, best.cost, score)


def _on_each(chains: list[Chain], work: Callable[[Chain], None]) -> None:
    """The first chain stays on the calling thread. Chains share nothing, so threads cannot change the result."""
    if thread_count() == 1 or len(chains) == 1:
        for chain in chains:
            work(chain)
        return
    with ThreadPoolExecutor(len(chains) - 1) as pool:
        others = [pool.submit(work, chain) for chain in chains[1:]]
        work(chains[0])
        for other in others:
            other.result()


def _kick_in_rounds(chains: list[Chain], kicks: int | None, progress: OnFraction) -> None:
    if kicks is not None:
        for done in range(0, kicks, KICKS_PER_ROUND):
            progress(done / kicks)
            _on_each(chains, lambda chain, left=kicks - done: chain.kick(min(left, KICKS_PER_ROUND), np.inf))  # type: ignore[misc]
        return
    variables = len(chains[0].frozen)
    spent = max(chain.effort for chain in chains)
    budget = max(min(0.1 + 2.5e-4 * variables**2, 2.5), min(spent, 60))
    best, rounds, last_gain = np.inf, 0, 0
    while (used := max(chain.effort for chain in chains) - spent) < budget:
        progress(used / budget)
        _on_each(chains, lambda chain: chain.kick(KICKS_PER_ROUND, spent + budget))
        costs, rounds = [chain.cost for chain in chains], rounds + 1
        if min(costs) < best - TOLERANCE:
            best, last_gain = min(costs), rounds
        # Two chains that meet at one cost have very likely found the best graph.
        agree = len(chains) > 1 and max(costs) - min(costs) < TOLERANCE
        if rounds - last_gain >= (2 if agree else max(6, last_gain, min(variables // 4, 25))):
            return


def _first_order(score: LocalScore) -> np.ndarray:
    """With curves, variables that explain others better than they are explained come first."""
    if isinstance(score, CountScore) or (score.widths == 1).all():
        return np.arange(len(score.widths))
    shared = score.grams[score.gram_of, score.as_effect[:, 0], : score.as_cause[-1].sum()]
    explained = np.add.reduceat(np.square(shared, out=shared), score.as_cause[:, 0], axis=1)
    explained[np.maximum(explained, explained.T) * score.rows.max() < score.per_edge + score.per_parameter] = 0
    return np.argsort((explained.sum(1) - explained.sum(0)).round(9), kind="stable")


def _respecting(order: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Postpone each variable until after its required parents."""
    rank = np.argsort(order).astype(float)
    child, parent = np.nonzero(parents)
    while (late := rank[parent] >= rank[child]).any():
        np.maximum.at(rank, child[late], rank[parent[late]] + 0.5)
    return np.argsort(rank, kind="stable")
