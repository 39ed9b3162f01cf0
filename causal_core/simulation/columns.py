"""Everyday kinds of column. Each records a score with mean 0 and variance 1 in the way that real tables do.

A kind draws its settings before it looks at the score, so one generator state gives one kind whatever the rows are.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, ndtr, ndtri

Kind = Callable[[np.ndarray, np.random.Generator], np.ndarray]

MOST_LEVELS = 5
"""Reading a file makes a column of numbers with at most so many values a category."""
FARTHEST = 5
"""Scores are cut off here before they enter an exponent."""


def count(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From mostly zero to about a hundred."""
    base, slope = rng.uniform(-1, 1.5) if rng.random() < 0.7 else rng.uniform(1.5, 4.5), rng.uniform(0.3, 1)
    return rng.poisson(np.exp(base + slope * score.clip(-FARTHEST, FARTHEST))).astype(float)


def amount(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Positive and skewed, as incomes and concentrations are."""
    return np.exp(rng.uniform(0.2, 1.2) * score.clip(-FARTHEST, FARTHEST))


def rating(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A Likert scale of 3 to 11 steps."""
    steps = rng.choice([3, 4, 5, 5, 5, 6, 7, 7, 10, 11])
    centre, spread = steps * rng.uniform(0.3, 0.7) + 0.5, steps * rng.uniform(0.16, 0.33)
    return np.round(centre + spread * score).clip(1, steps)


def yes_no(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From as even as sex to as rare as a diagnosis."""
    share = rng.uniform(0.35, 0.65) if rng.random() < 0.5 else rng.uniform(0.04, 0.35)
    return (score > -ndtri(share)).astype(float)


def floored(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Zero in many rows, as spending is. The rest may be skewed."""
    floor, skew = rng.uniform(-1.4, 0.7), max(rng.uniform(-0.8, 0.8), 1e-3)
    return np.expm1(skew * (score - floor).clip(0, FARTHEST)) / skew


def capped(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Marks out of 100, which the best reach."""
    cap, spread = rng.uniform(0, 1.8), rng.uniform(8, 20)
    return (100 + spread * (score - cap)).clip(0, 100)


def share(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A proportion, which saturates at both ends."""
    return expit(rng.uniform(0.7, 2.5) * score + rng.normal(0, 0.8))


def whole(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whole numbers, spread evenly as ages are, or in a bell."""
    span, even = rng.uniform(10, 70), rng.random() < 0.6
    return np.round(18 + span * (ndtr(score) if even else 0.5 + score / 5))


KINDS: tuple[Kind, ...] = (count, amount, rating, yes_no, floored, capped, share, whole)
KIND_SHARES = (0.15, 0.15, 0.17, 0.25, 0.09, 0.06, 0.04, 0.09)


def draw_kind(rng: np.random.Generator) -> Kind:
    return KINDS[rng.choice(len(KINDS), p=KIND_SHARES)]


def cut(values: np.ndarray, levels: int, rng: np.random.Generator) -> np.ndarray:
    """The codes of ordered levels, whose shares are roughly equal."""
    shares = rng.dirichlet(np.full(levels, 4)).cumsum()[:-1]
    return np.searchsorted(np.sort(values)[(shares * (len(values) - 1)).astype(int)], values).astype(float)
