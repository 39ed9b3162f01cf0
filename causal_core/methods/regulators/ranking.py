"""From each target's evidence to one ranking, using that a few genes regulate many."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from causal_core.methods.regulators.selection import CANDIDATES, Evidence, select

ROUNDS = 2
HUB_PRIOR = 1.5
"""Each regulator starts with this many times the average one's targets, which keeps hubs from taking all."""
_CHUNK_CELLS = 4_000_000


@dataclass(frozen=True, kw_only=True)
class Candidates:
    """Which genes may regulate which."""

    is_regulator: np.ndarray
    forbidden: np.ndarray | None

    def allow(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        allowed: np.ndarray = self.is_regulator[source] & (source != target)
        return allowed if self.forbidden is None else allowed & ~self.forbidden[source, target]


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Ordered pairs, best first."""

    source: np.ndarray
    target: np.ndarray
    score: np.ndarray
    effect: np.ndarray

    def best_of_each_pair(self) -> np.ndarray:
        """The positions of each pair's better direction, in order."""
        low, high = np.minimum(self.source, self.target), np.maximum(self.source, self.target)
        return np.sort(np.unique(low << 32 | high, return_index=True)[1])


def rank(genes: np.ndarray, candidates: Candidates, pool: Executor, advance: Callable[[float], None]) -> Ranking:
    """`genes` are standard scores. The second round favours the hubs that the first one found."""
    hub = np.ones(len(genes))
    for _ in range(ROUNDS):
        evidence = _gather(genes, candidates, np.sqrt(hub), pool, advance)
        target, column = np.nonzero(evidence.explained > 0)
        source = evidence.source[target, column]
        # A target that is easy to predict should not fill the ranking with its own regulators.
        strength = evidence.explained[target, column] / np.sqrt(evidence.explained.sum(axis=1))[target]
        score, hub = _share_between_directions(source, target, strength, candidates)
    score *= hub[source]
    order = np.argsort(-score, kind="stable")
    return Ranking(
        source=source[order], target=target[order], score=score[order], effect=evidence.effect[target, column][order]
    )


def _gather(
    genes: np.ndarray, candidates: Candidates, favour: np.ndarray, pool: Executor, advance: Callable[[float], None]
) -> Evidence:
    sources = np.flatnonzero(candidates.is_regulator)
    regulators = genes if len(sources) == len(genes) else genes[sources]
    size = int(np.clip(_CHUNK_CELLS // (CANDIDATES * genes.shape[1]), 1, 64))

    def one_chunk(start: int) -> Evidence:
        targets = np.arange(start, min(start + size, len(genes)))
        prior = candidates.allow(sources, targets[:, None]) * favour[sources].astype(np.float32)
        return select(regulators, genes[targets], prior)

    parts = []
    for part in pool.map(one_chunk, range(0, len(genes), size)):
        parts.append(part)
        advance(len(part.source) / len(genes) / ROUNDS)
    return Evidence(
        source=sources[np.concatenate([part.source for part in parts])],
        explained=np.concatenate([part.explained for part in parts]),
        effect=np.concatenate([part.effect for part in parts]),
    )


def _share_between_directions(
    source: np.ndarray, target: np.ndarray, strength: np.ndarray, candidates: Candidates
) -> tuple[np.ndarray, np.ndarray]:
    """Pool each pair's two regressions, and give more of it to the end that regulates more. Also each gene's hub weight."""
    keys, reverse_keys = source << 32 | target, target << 32 | source
    order = np.argsort(keys)
    found = order[np.searchsorted(keys, reverse_keys, sorter=order).clip(max=len(keys) - 1)]
    reverse = np.where(keys[found] == reverse_keys, strength[found], 0)
    pooled = strength + np.where(candidates.allow(target, source), reverse, strength)
    score = strength
    for _ in range(2):
        hub = _hub_weights(source, score, candidates)
        forward, backward = strength * hub[source] ** 2, reverse * hub[target] ** 2
        score = pooled * forward / (forward + backward)
    return score, _hub_weights(source, score, candidates)


def _hub_weights(source: np.ndarray, score: np.ndarray, candidates: Candidates) -> np.ndarray:
    """1 for the average regulator."""
    total = np.bincount(source, score, len(candidates.is_regulator))
    average = total[candidates.is_regulator].mean() or 1
    return np.asarray((total / average + HUB_PRIOR) / (1 + HUB_PRIOR))
