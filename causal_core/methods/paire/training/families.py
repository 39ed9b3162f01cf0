"""Families of equations like those of published benchmarks, with their settings varied."""

from collections.abc import Callable
from functools import partial

import numpy as np

from causal_core.simulation import mechanisms
from causal_core.simulation.columns import cut
from causal_core.simulation.everyday import Column, log_uniform
from causal_core.simulation.noise import NOISES
from causal_core.stats.transforms import standardised

Generator = np.random.Generator
UNITS = 40
SHAPES: tuple[Column, ...] = (np.positive, np.positive, np.tanh, np.abs, np.sin, partial(np.maximum, 0))


def _noise(rng: Generator, normal: float = 0.65) -> Callable[[int], np.ndarray]:
    """One system's noise, with equal or unequal variances. It is normal at least with the given chance."""
    kinds = list(NOISES.values())
    kind, equal = NOISES["gaussian"] if rng.random() < normal else kinds[rng.integers(len(kinds))], rng.random() < 0.3
    return lambda rows: kind(rng, (rows,)) * (1 if equal else rng.uniform(0.2, 2))


def linear(rng: Generator, normal: bool = False) -> Column:
    """Raw weights let the variance grow along the graph. Standardised parents take that cue away."""
    noise, standardise = _noise(rng, 1 if normal else 0.2), rng.random() < 0.3
    low = rng.uniform(0.1, 1)
    high = low * rng.uniform(2, 4) if low > 0.3 else rng.uniform(0.6, 2)
    positive = rng.random() < 0.1

    def column(parents: np.ndarray) -> np.ndarray:
        weights = mechanisms.signed_uniform(rng, low, high, parents.shape[1])
        parents = standardised(parents) if standardise or positive else parents
        return parents @ (np.abs(weights) if positive else weights) + noise(len(parents))

    return column


def _waves(parents: np.ndarray, length: float, rng: Generator) -> np.ndarray:
    """A draw from a Gaussian process. Single precision makes it twenty times faster than the simulator's."""
    frequencies = rng.standard_normal((parents.shape[1], UNITS), np.float32) / np.float32(length)
    angles = np.dot(parents.astype(np.float32), frequencies) + rng.random(UNITS, np.float32) * np.float32(2 * np.pi)
    return np.cos(angles) @ rng.standard_normal(UNITS, np.float32) * (2 / UNITS) ** 0.5


def gaussian_process(rng: Generator) -> Column:
    noise, length, height = _noise(rng), rng.uniform(6, 12), rng.uniform(8, 20)
    return lambda parents: (
        _waves(parents, length * rng.uniform(0.8, 1.2), rng) * height * rng.uniform(0.65, 1.35) + noise(len(parents))
    )


def cosines(rng: Generator) -> Column:
    noise, mechanism = _noise(rng), (mechanisms.f1, mechanisms.f2)[rng.integers(2)]
    return lambda parents: mechanism(parents.shape[1], rng)(parents, lambda shape: noise(shape[0]))


def sigmoids(rng: Generator) -> Column:
    noise, height = _noise(rng), log_uniform(rng, 0.3, 1.5)

    def column(parents: np.ndarray) -> np.ndarray:
        inner = mechanisms.signed_uniform(rng, 0.25, 1, (parents.shape[1], UNITS))
        hidden = np.tanh(np.dot(parents.astype(np.float32), inner.astype(np.float32)))
        return height * (hidden @ rng.standard_normal(UNITS, np.float32)) + noise(len(parents))

    return column


def assorted(rng: Generator) -> Column:
    """Each variable has its own kind of curve. Some systems have noise that varies, or categories among them."""
    noise, signal = _noise(rng), log_uniform(rng, 0.7, 4)
    varying, categories = rng.random() < 0.3, rng.uniform(0.2, 0.8) * (rng.random() < 0.5)
    shapes = SHAPES[: rng.choice([1, 3, 6])]

    def column(parents: np.ndarray) -> np.ndarray:
        parents, count = standardised(parents), parents.shape[1]
        if len(shapes) > 3 and rng.random() < 0.3:
            mean = _waves(parents, rng.uniform(0.7, 1.5) * max(count, 1) ** 0.5, rng)
        else:
            curve = shapes[rng.integers(len(shapes))](parents * rng.uniform(0.7, 2) + rng.normal(0, 0.5, count))
            mean = standardised(curve) @ mechanisms.signed_uniform(rng, 0.3, 1, count) / max(count, 1) ** 0.25
        values = signal * mean + noise(len(parents)) * np.exp(varying * _waves(parents, 2, rng) / 2)
        if rng.random() >= categories:
            return values
        levels = int(rng.integers(2, 6))
        codes = cut(values, levels, rng)
        return codes if rng.random() < 0.6 else rng.permutation(levels)[codes.astype(int)]

    return column


def tables(rng: Generator) -> Column:
    """Categories, with their own probabilities for each combination of the parents."""
    most, concentration = rng.choice([2, 3, 5], p=[0.5, 0.25, 0.25]), log_uniform(rng, 0.4, 2)

    def column(parents: np.ndarray) -> np.ndarray:
        combination = np.zeros(len(parents), int)
        for codes in parents.T.astype(int):
            combination = (combination * most + codes) % 1021
        chances = rng.dirichlet(np.full(rng.integers(2, most + 1), concentration), combination.max() + 1)
        return (rng.random((len(parents), 1)) > chances.cumsum(axis=1)[combination, :-1]).sum(axis=1)

    return column


def scores(rng: Generator) -> Column:
    """Categories on which the parents' effects mostly add up."""
    noise = partial(NOISES["gumbel" if rng.random() < 0.5 else "gaussian"], rng)
    strength = rng.uniform(0.5, 1.5)
    return lambda parents: mechanisms.discrete(parents.shape[1], rng)(parents, lambda shape: noise(shape) / strength)
