"""Mechanisms. Each draws one variable's equation: how its parents and its noise give its value."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

DrawNoise = Callable[[tuple[int, ...]], np.ndarray]
Equation = Callable[[np.ndarray, DrawNoise], np.ndarray]
"""(rows × parents, a source of noise of any shape) → the variable's column"""
Mechanism = Callable[[int, np.random.Generator], Equation]
"""(number of parents, generator) → equation"""

HIDDEN_UNITS = 100
LEVELS = 3


def signed_uniform(rng: np.random.Generator, low: float, high: float, shape: int | tuple[int, ...]) -> np.ndarray:
    return rng.uniform(low, high, shape) * rng.choice([-1, 1], shape)


def additive(curve: Callable[[np.ndarray], np.ndarray]) -> Equation:
    return lambda parents, noise: curve(parents) + noise((len(parents),))


@dataclass
class Linear:
    weights: np.ndarray

    def __call__(self, parents: np.ndarray, noise: DrawNoise) -> np.ndarray:
        return parents @ self.weights + noise((len(parents),))


def linear(count: int, rng: np.random.Generator) -> Linear:
    return Linear(signed_uniform(rng, 0.5, 1.5, count))


def f1(count: int, rng: np.random.Generator) -> Equation:
    """The D³PM paper's first function: a weighted sum of cosines."""
    weights = signed_uniform(rng, 0.5, 2, count)
    return additive(lambda parents: np.cos(parents + 1) @ weights)


def f2(count: int, rng: np.random.Generator) -> Equation:
    """The D³PM paper's second function: that sum, bent once more."""
    weights = signed_uniform(rng, 0.5, 2, count)

    def curve(parents: np.ndarray) -> np.ndarray:
        inner = np.cos(parents + 1) @ weights + 0.5
        return inner + 2 * np.sin(inner)

    return additive(curve)


def random_fourier(count: int, rng: np.random.Generator) -> Equation:
    """A draw from a Gaussian process over all parents, with the PAIRE paper's length and output scales."""
    frequencies = rng.normal(scale=1 / rng.uniform(7, 10), size=(count, HIDDEN_UNITS))
    phases = rng.uniform(0, 2 * np.pi, HIDDEN_UNITS)
    amplitudes = rng.normal(scale=rng.uniform(10, 20) * np.sqrt(2 / HIDDEN_UNITS), size=HIDDEN_UNITS)
    return additive(lambda parents: np.cos(parents @ frequencies + phases) @ amplitudes)


def mlp(count: int, rng: np.random.Generator) -> Equation:
    """One layer of sigmoids, in which the parents interact."""
    inner, outer = signed_uniform(rng, 0.5, 2, (count, HIDDEN_UNITS)), signed_uniform(rng, 0.5, 2, HIDDEN_UNITS)
    return additive(lambda parents: (1 + np.tanh(parents @ inner / 2)) / 2 @ outer)


def discrete(count: int, rng: np.random.Generator) -> Equation:
    """The category with the highest noisy score. Parents add to the scores alone and in pairs."""
    alone = rng.normal(scale=0.8, size=(count, LEVELS, LEVELS))
    paired = rng.normal(scale=0.4, size=(max(count - 1, 0), LEVELS, LEVELS, LEVELS))
    base = rng.normal(scale=0.3, size=LEVELS)
    # Centring keeps every category in use.
    alone -= alone.mean(axis=1, keepdims=True)

    def equation(parents: np.ndarray, noise: DrawNoise) -> np.ndarray:
        codes = parents.astype(int)
        scores = base + alone[np.arange(count), codes].sum(axis=1)
        scores += paired[np.arange(len(paired)), codes[:, :-1], codes[:, 1:]].sum(axis=1)
        return (scores + noise((len(parents), LEVELS))).argmax(axis=1)

    return equation


MECHANISMS: dict[str, Mechanism] = {
    "linear": linear,
    "f1": f1,
    "f2": f2,
    "rff": random_fourier,
    "mlp": mlp,
    "discrete": discrete,
}
