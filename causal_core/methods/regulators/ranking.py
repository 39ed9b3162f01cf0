"""From each target's evidence to one ranking, using that a few genes regulate many."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from causal_core.methods.regulators.prior import Prior
from causal_core.methods.regulators.scores import Genes
from causal_core.methods.regulators.selection import CANDIDATES, SELECTIONS, Evidence, select

ROUNDS = 3
HUB_PRIOR = 2
"""Each regulator starts with this many times the average one's targets, which keeps hubs from taking all."""
HUB_FAVOUR = 1.5
"""The power of the hub weight in a selection, and below, in the final score."""
HUB_BONUS = 0.75
HUB_CAP = 0.005
"""Times the squared number of samples. Among few, any one of many alike genes would snowball into the hub of all."""
TARGET_DISCOUNT = 0.75
"""A target that is easy to predict should not fill the ranking with its own regulators."""
CURVE_WEIGHT = 0.3
"""Regulation saturates, so a bend speaks for a direct edge."""
MANY_GENES = 200
"""With more, a quarter of the selections find the hubs as well, and only the last round needs them all."""
_CHUNK_CELLS = 4_000_000


@dataclass(frozen=True, kw_only=True)
class Candidates:
    """Which genes may regulate which."""

    is_regulator: np.ndarray
    forbidden: np.ndarray | None
    tissue: np.ndarray
    """Two markers of one hidden tissue are never joined. 0 marks none."""
    prior: Prior | None = None

    def allow(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        allowed: np.ndarray = self.is_regulator[source] & (source != target)
        if self.tissue.any():
            allowed &= (self.tissue[source] != self.tissue[target]) | (self.tissue[source] == 0)
        return allowed if self.forbidden is None else allowed & ~self.forbidden[source, target]

    def weights(self, source: np.ndarray, target: np.ndarray) -> np.ndarray | float:
        return self.prior.weights(source, target) if self.prior and self.prior.weight > 1 else 1.0


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Ordered pairs, best first."""

    source: np.ndarray
    target: np.ndarray
    score: np.ndarray
    effect: np.ndarray
    explained: np.ndarray
    """The share of the target's variance that is credited to the source, times the prior's weight."""

    def usual_best(self) -> float:
        """How much its best regulator explains of the median target."""
        best = np.zeros(self.target.max(initial=0) + 1)
        np.maximum.at(best, self.target, self.explained)
        return float(np.median(best))

    def best_of_each_pair(self) -> np.ndarray:
        """The positions of each pair's better direction, in order."""
        low, high = np.minimum(self.source, self.target), np.maximum(self.source, self.target)
        return np.sort(np.unique(low << 32 | high, return_index=True)[1])


def rank(genes: Genes, candidates: Candidates, pool: Executor, advance: Callable[[float], None]) -> Ranking:
    """Each round's selections favour the hubs that the round before found."""
    hub, greatest = np.ones(len(genes)), genes.scores.shape[1] ** 2 * HUB_CAP
    for round_number in range(1, ROUNDS + 1):
        selections = SELECTIONS // 4 if round_number < ROUNDS and len(genes) > MANY_GENES else SELECTIONS
        evidence = _gather(genes, candidates, hub**HUB_FAVOUR, selections, pool, advance)
        target, column = np.nonzero(evidence.explained > 0)
        source = evidence.source[target, column]
        curve = (1 + evidence.bend[target, column] / 5) ** CURVE_WEIGHT
        strength = evidence.explained[target, column] * curve
        strength /= np.bincount(target, strength)[target] ** TARGET_DISCOUNT
        strength *= candidates.weights(source, target)
        score, hub = _share_between_directions(source, target, strength, curve, candidates, greatest)
    score = score * hub[source] ** HUB_BONUS
    order = np.argsort(-score, kind="stable")
    source, target, column = source[order], target[order], column[order]
    explained = evidence.explained[target, column] * candidates.weights(source, target)
    return Ranking(
        source=source, target=target, score=score[order], effect=evidence.effect[target, column], explained=explained
    )


def _gather(
    genes: Genes,
    candidates: Candidates,
    favour: np.ndarray,
    selections: int,
    pool: Executor,
    advance: Callable[[float], None],
) -> Evidence:
    sources = np.flatnonzero(candidates.is_regulator)
    regulators = genes.scores if len(sources) == len(genes) else genes.scores[sources]
    size = int(np.clip(_CHUNK_CELLS // (CANDIDATES * regulators.shape[1]), 1, 64))

    def one_chunk(start: int) -> Evidence:
        targets = np.arange(start, min(start + size, len(genes)))
        prior = candidates.allow(sources, targets[:, None]) * favour[sources].astype(np.float32)
        return select(regulators, genes[targets], prior * candidates.weights(sources, targets[:, None]), selections)

    parts = []
    for part in pool.map(one_chunk, range(0, len(genes), size)):
        parts.append(vars(part) | {"source": sources[part.source]})
        advance(len(part.source) / len(genes) / ROUNDS)
    return Evidence(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _share_between_directions(
    source: np.ndarray,
    target: np.ndarray,
    strength: np.ndarray,
    curve: np.ndarray,
    candidates: Candidates,
    greatest: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each edge's share of its pair's two regressions, and each gene's hub weight.

    More goes to the direction that predicts better, that bends more, and whose source regulates more.
    """
    keys, reverse_keys = source << 32 | target, target << 32 | source
    order = np.argsort(keys)
    reverse = order[np.searchsorted(keys[order], reverse_keys).clip(max=len(keys) - 1)]
    has_reverse = keys[reverse] == reverse_keys
    pooled = strength + np.where(candidates.allow(target, source), strength[reverse] * has_reverse, strength)
    hub = np.ones(len(candidates.is_regulator))
    for _ in range(3):
        claim = strength * curve * hub[source] ** 2
        score = pooled * claim / (claim + claim[reverse] * has_reverse)
        hub = _hub_weights(source, score, candidates).clip(max=greatest)
    return score, hub


def _hub_weights(source: np.ndarray, score: np.ndarray, candidates: Candidates) -> np.ndarray:
    """1 for the average regulator."""
    total = np.bincount(source, score, len(candidates.is_regulator))
    average = total[candidates.is_regulator].mean() or 1
    return np.asarray((total / average + HUB_PRIOR) / (1 + HUB_PRIOR))
