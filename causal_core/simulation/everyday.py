"""Equations as varied as those behind clinical, survey and laboratory tables.

Nothing about a column alone tells its place in the graph: its kind, its noise and its scale are drawn without a look
at its parents, and most roots get a cause of their own that is never recorded.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from causal_core.simulation import columns
from causal_core.simulation.mechanisms import signed_uniform
from causal_core.simulation.noise import NOISES
from causal_core.stats.transforms import standardised

Generator = np.random.Generator
Column = Callable[[np.ndarray], np.ndarray]
"""Rows × parents → a new variable's values. Each call draws a new equation."""
Family = Callable[[Generator], Column]
"""It draws what the variables of one system have in common."""

MONOTONE_CURVES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
    np.tanh,
    np.arcsinh,
    lambda x: np.logaddexp(0, 2 * x),
    lambda x: np.logaddexp(0, -2 * x),
    lambda x: np.exp(x.clip(-6, 6) / 2),
    lambda x: np.exp(-x.clip(-6, 6) / 2),
    lambda x: np.log(x - x.min() + 0.2),
    lambda x: np.tanh(3 * x),
)
TURNING_CURVES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (np.square, np.abs, np.sin, lambda x: np.exp(-x * x))
ODD_NOISES: tuple[Callable[[Generator, tuple[int, ...]], np.ndarray], ...] = (
    *(NOISES[name] for name in ("gumbel", "uniform", "laplace")),
    lambda rng, shape: rng.standard_t(rng.uniform(3, 8), shape),
    lambda rng, shape: rng.standard_gamma(rng.uniform(1, 8), shape),
    lambda rng, shape: rng.normal(size=shape) + rng.uniform(1.5, 5) * (rng.random(shape) < rng.uniform(0.1, 0.5)),
)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@dataclass(frozen=True)
class Equations:
    """One system's habits. All but `strength` are chances, for each variable or edge."""

    rng: Generator
    strength: float
    """The typical ratio of signal to noise, in standard deviations."""
    plain: float
    curved: float
    odd_noise: float
    uneven_noise: float
    tight: float
    """That a variable is nearly a function of its parents."""
    same_sign: float

    def __call__(self, parents: np.ndarray) -> np.ndarray:
        rng, rows = self.rng, len(parents)
        if not parents.shape[1]:
            source = self._recorded(self._noise(rows))
            if rng.random() < 0.25:
                return source
            parents = source[:, None]
        if rng.random() < 0.07 * (1 - self.plain):
            appeals = [self._score(parents) + rng.normal(0, 0.4) for _ in range(rng.integers(3, 7))]
            return np.argmax(appeals, axis=0).astype(float)
        return self._recorded(self._score(parents))

    def _recorded(self, score: np.ndarray) -> np.ndarray:
        return score if self.rng.random() < self.plain else columns.draw_kind(self.rng)(score, self.rng)

    def _score(self, parents: np.ndarray) -> np.ndarray:
        rng, (rows, count) = self.rng, parents.shape
        effects = np.array([self._effect(parent) for parent in parents.T])
        weights = signed_uniform(rng, 0.3, 1, count)
        signal = (np.abs(weights) if rng.random() < self.same_sign else weights) @ effects
        if count > 1 and rng.random() < self.curved / 2:
            first, second = effects[rng.permutation(count)[:2]].clip(-3, 3)
            signal += rng.normal(0, 0.5) * first * second
        signal, noise = standardised(signal), self._noise(rows)
        if rng.random() < self.uneven_noise:
            driver = signal if rng.random() < 0.6 else effects[rng.integers(count)]
            noise *= np.exp(rng.normal(0, 0.4) * driver.clip(-2.5, 2.5))
        ratio = self.strength * rng.lognormal(0, 0.35) * count**0.25
        return standardised((log_uniform(rng, 4, 40) if rng.random() < self.tight else ratio) * signal + noise)

    def _effect(self, parent: np.ndarray) -> np.ndarray:
        rng = self.rng
        if rng.random() >= self.curved:
            return standardised(parent)
        if not (parent[:30] % 1).any() and 2 <= np.ptp(parent) < 6 and rng.random() < 0.6:
            return standardised(rng.normal(size=6)[(parent - parent.min()).astype(int)])
        curves = MONOTONE_CURVES if rng.random() < 0.75 else TURNING_CURVES
        return standardised(
            curves[rng.integers(len(curves))](standardised(parent) * rng.uniform(0.6, 1.6) + rng.normal(0, 0.6))
        )

    def _noise(self, rows: int) -> np.ndarray:
        rng = self.rng
        if rng.random() >= self.odd_noise:
            return rng.normal(size=rows)
        return standardised(ODD_NOISES[rng.integers(len(ODD_NOISES))](rng, (rows,))) * (1 if rng.random() < 0.7 else -1)


def everyday(rng: Generator, plain: float | None = None) -> Column:
    """Mixed columns. `plain` is the share that are plain numbers, which by default varies from none to all."""
    return Equations(
        rng,
        strength=log_uniform(rng, 0.4, 2),
        plain=rng.choice([0, rng.uniform(0.1, 0.7), 1], p=[0.1, 0.65, 0.25]) if plain is None else plain,
        curved=rng.choice([0, 0.3, 0.8], p=[0.35, 0.4, 0.25]),
        odd_noise=rng.choice([0, 0.4, 0.9]),
        uneven_noise=rng.choice([0, 0.5], p=[0.6, 0.4]),
        tight=rng.choice([0, 0.2], p=[0.75, 0.25]),
        same_sign=rng.choice([0, 0.8], p=[0.7, 0.3]),
    )
