"""How much of each target each regulator explains, averaged over many differently tilted forward selections."""

from dataclasses import dataclass

import numpy as np

from causal_core.methods.regulators.scores import Genes

CANDIDATES = 32
SELECTIONS = 64
STEPS = 6
RIDGE = 0.05
MARGINAL_SHARE = 0.03
"""A little plain correlation ranks the candidates that no selection took."""
USUAL_VARIANCE_RATIO = 1.5

_PRIMES = [n for n in range(2, 140) if all(n % factor for factor in range(2, n))][:CANDIDATES]
# Each selection handicaps the candidates differently, so that near-equals share the credit. The handicaps
# are an evenly spread (Kronecker) sequence instead of random draws, so the ranking needs no seed.
_HANDICAPS = ((0.1 + 0.9 * (np.outer(np.arange(1, SELECTIONS + 1), np.sqrt(_PRIMES)) % 1)) ** 2).astype(np.float32)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Targets × candidates."""

    source: np.ndarray
    explained: np.ndarray
    """The share of the target's variance that is credited to the candidate."""
    effect: np.ndarray
    """The mean slope on entering a selection, in standard units."""
    bend: np.ndarray


def select(regulators: np.ndarray, targets: Genes, prior: np.ndarray, selections: int = SELECTIONS) -> Evidence:
    """`prior` is targets × regulators: how much each regulator is favoured, or 0 where it is ruled out."""
    correlation = targets.scores @ regulators.T
    merit = np.where(prior > 0, correlation**2 * prior, -1)
    count = min(CANDIDATES, len(regulators))
    best = np.argpartition(-merit, count - 1, axis=1)[:, :count]
    source = np.take_along_axis(best, np.argsort(-np.take_along_axis(merit, best, 1), axis=1, kind="stable"), 1)
    correlation, prior = np.take_along_axis(correlation, source, 1), np.take_along_axis(prior, source, 1)
    candidates = regulators[source]
    squares = np.square(candidates)
    trust = _trust(squares, targets.scores, correlation)
    explained, effect = _forward(candidates @ candidates.transpose(0, 2, 1), correlation, prior * trust, selections)
    explained += MARGINAL_SHARE * correlation**2 * (prior > 0)
    effect = np.where(effect == 0, correlation, effect)
    return Evidence(source=source, explained=explained * trust, effect=effect, bend=_bend(candidates, squares, targets))


def _dot(candidates: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.asarray(candidates @ other[..., None])[..., 0]


def _trust(squares: np.ndarray, targets: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """Below 1 where a few samples carry a correlation, so that White's robust variance far exceeds the usual one."""
    fourth_moment = _dot(squares, np.square(targets)) * targets.shape[1]
    return np.asarray(1 / np.maximum(1, fourth_moment / (1 + 2 * correlation**2) / USUAL_VARIANCE_RATIO))


def _bend(candidates: np.ndarray, squares: np.ndarray, targets: Genes) -> np.ndarray:
    """The test statistic for adding a square term to each candidate's straight line, about χ² with one degree."""
    samples = candidates.shape[2]
    skew, slope = np.vecdot(squares, candidates), _dot(candidates, targets.values)
    length = np.vecdot(squares, squares) - 1 / samples - skew**2 + 0.01 / samples
    return np.asarray(samples * (_dot(squares, targets.values) - skew * slope) ** 2 / length / (1.001 - slope**2))


def _forward(
    gram: np.ndarray, correlation: np.ndarray, favour: np.ndarray, selections: int = SELECTIONS
) -> tuple[np.ndarray, np.ndarray]:
    """All selections of all targets at once, by Cholesky updates. Arrays are targets × selections × candidates."""
    targets, count = correlation.shape
    target, selection = np.arange(targets)[:, None], np.arange(selections)
    covariance = np.repeat(correlation[:, None], selections, axis=1)
    variance = np.full_like(covariance, 1 + RIDGE)
    weight = favour[:, None] * _HANDICAPS[:selections, :count]
    explained, effect, entered = np.zeros((3, targets * count))
    factors: list[np.ndarray] = []
    for _ in range(min(STEPS, count)):
        pick = (covariance**2 * weight / variance).argmax(axis=2)
        at = target, selection, pick
        possible, spread = weight[at] > 0, np.sqrt(variance[at])
        gain = covariance[at] / spread * possible
        cell = (target * count + pick).ravel()
        for total, amount in ((explained, gain**2), (effect, gain / spread), (entered, possible)):
            total += np.bincount(cell, amount.ravel(), targets * count)
        factor = gram[target, pick]
        for earlier in factors:
            factor -= earlier * earlier[at][..., None]
        factor *= (possible / spread)[..., None]
        factors.append(factor)
        covariance -= factor * gain[..., None]
        variance -= factor**2
        weight[at], variance[at] = 0, 1
        np.maximum(variance, RIDGE, out=variance)
    return (explained / selections).reshape(targets, count), (effect / np.maximum(entered, 1)).reshape(targets, count)
