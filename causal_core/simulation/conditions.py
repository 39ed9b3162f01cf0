"""Rows that were pooled from several conditions, such as batches or experiments, and lost their labels."""

from dataclasses import dataclass

import numpy as np

from causal_core.simulation.measuring import on_a_smooth_scale

NOTICEABLE = 0.05
"""The variance of a variable's shifts, as a share of its own, from which the condition counts as its cause."""


@dataclass(frozen=True, eq=False)
class Conditions:
    of_row: np.ndarray
    shifts: np.ndarray
    """Variables × conditions, in standard deviations."""
    kept: np.ndarray
    """Variables × conditions. It is False where a hard intervention replaces the variable's equation."""

    @property
    def children(self) -> np.ndarray:
        return (self.shifts[:, self.of_row].var(axis=1) > NOTICEABLE) | ~self.kept.all(axis=1)

    def apply(self, variable: int, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if not self.shifts[variable].any():
            return values
        shifts, kept = self.shifts[variable, self.of_row], self.kept[variable, self.of_row]
        set_to = rng.uniform(0.1, 0.7) * rng.normal(size=len(values))
        return on_a_smooth_scale(values, lambda score: np.where(kept, score, set_to) + shifts, rng)


def draw_conditions(size: int, rows: int, rng: np.random.Generator) -> Conditions:
    """Batches shift everything. An experiment has a target, and real reagents move other variables too."""
    batches = rng.random() < 0.2
    count = rng.integers(2, 5 if batches else 13)
    of_row, kept = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 6))), np.ones((size, count), bool)
    if batches:
        return Conditions(of_row, rng.normal(0, rng.uniform(0.2, 1.2), (size, count)), kept)
    shifts = rng.standard_t(2, (size, count)).clip(-8, 8) * max(rng.uniform(-0.15, 0.55), 0)
    hard, usual_size = rng.choice([0, 0.5, 1]), rng.uniform(1, 3)
    for condition in np.flatnonzero(rng.random(count - 1) < 0.85) + 1:
        target = rng.integers(size)
        shifts[target, condition] = usual_size * rng.uniform(0.6, 1.4) * rng.choice([-1, 1])
        kept[target, condition] = rng.random() >= hard
    return Conditions(of_row, shifts, kept)
