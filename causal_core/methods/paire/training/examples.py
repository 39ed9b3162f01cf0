"""The training distribution: Erdős–Rényi and scale-free graphs, with everything else varied widely."""

from collections.abc import Callable
from functools import partial

import numpy as np

from causal_core.methods.paire.statistics.table import CanonicalTable
from causal_core.simulation import mechanisms
from causal_core.simulation.graphs import erdos_renyi, scale_free
from causal_core.simulation.noise import NOISES

Generator = np.random.Generator
Column = Callable[[np.ndarray], np.ndarray]
"""Rows × parents → the variable's values."""
UNITS = 40
SHAPES: tuple[Column, ...] = (np.positive, np.positive, np.tanh, np.abs, np.sin, partial(np.maximum, 0))


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_example(size: int, rows: int, rng: Generator, late: bool = False) -> tuple[CanonicalTable, np.ndarray]:
    """A table and its DAG. A table is standardised, so there are no units left to vary."""
    family = rng.choice(len(FAMILIES), p=LATE_SHARES if late else FAMILY_SHARES)
    messy, coarse = rng.random() < MESSY_SHARES[family], rng.random() < 0.55
    dag = _draw_dag(size, 3 if messy or FAMILIES[family] in (_tables, _scores) else 7, rng)
    column, values, depth = FAMILIES[family](rng), np.zeros((size, rows)), np.zeros(size)
    shifts = _conditions(size, rows, rng) if messy and rng.random() < 0.7 else None
    for _ in range(size):
        depth = (dag * (depth[:, None] + 1)).max(axis=0)
    for j in np.argsort(depth, kind="stable"):
        values[j] = column(values[dag[:, j]].T)
        if shifts is not None:
            values[j] = _shifted(values[j], shifts[j], rng)
    if messy:
        _distort(values, coarse, rng)
    for constant in np.flatnonzero(np.ptp(values, axis=1) == 0):
        values[constant, rng.integers(rows)] += 1
    levels = np.array([len(np.unique(each)) if (each[:20] % 1 == 0).all() else 0 for each in values])
    table = CanonicalTable.of(values.T, np.where(levels > 10, 0, levels))
    return table, dag[np.ix_(table.columns, table.columns)]


def _draw_dag(size: int, densest: float, rng: Generator) -> np.ndarray:
    most = min(densest, 0.28 * size)
    density = rng.choice([0, rng.uniform(0.2, min(2.5, most)), rng.uniform(0.3, 1) * most], p=[0.02, 0.5, 0.48])
    if rng.random() < 0.65:
        return erdos_renyi(size, density, rng)
    dag = scale_free(size, min(density, 5), rng)
    return dag if rng.random() < 0.5 else dag.T


def _noise(rng: Generator) -> Callable[[int], np.ndarray]:
    """One system's noise: mostly Gaussian, with equal or unequal variances."""
    kinds = list(NOISES.values())
    kind, equal = NOISES["gaussian"] if rng.random() < 0.65 else kinds[rng.integers(len(kinds))], rng.random() < 0.3
    return lambda rows: kind(rng, (rows,)) * (1 if equal else rng.uniform(0.2, 2))


def _unit(parents: np.ndarray) -> np.ndarray:
    return (parents - parents.mean(axis=0)) / (parents.std(axis=0) + 1e-9)


def _linear(rng: Generator) -> Column:
    """Raw weights let the variance grow along the graph. Standardised parents take that cue away."""
    noise, standardise = _noise(rng), rng.random() < 0.3
    low = rng.uniform(0.1, 1)
    high = low * rng.uniform(2, 4) if low > 0.3 else rng.uniform(0.6, 2)
    positive = rng.random() < 0.1

    def column(parents: np.ndarray) -> np.ndarray:
        weights = mechanisms.signed_uniform(rng, low, high, parents.shape[1])
        parents = _unit(parents) if standardise or positive else parents
        return parents @ (np.abs(weights) if positive else weights) + noise(len(parents))

    return column


def _waves(parents: np.ndarray, length: float, rng: Generator) -> np.ndarray:
    """A draw from a Gaussian process. Single precision makes it twenty times faster than the simulator's."""
    frequencies = rng.standard_normal((parents.shape[1], UNITS), np.float32) / np.float32(length)
    angles = np.dot(parents.astype(np.float32), frequencies) + rng.random(UNITS, np.float32) * np.float32(2 * np.pi)
    return np.cos(angles) @ rng.standard_normal(UNITS, np.float32) * (2 / UNITS) ** 0.5


def _gaussian_process(rng: Generator) -> Column:
    noise, length, height = _noise(rng), rng.uniform(6, 12), rng.uniform(8, 20)
    return lambda parents: (
        _waves(parents, length * rng.uniform(0.8, 1.2), rng) * height * rng.uniform(0.65, 1.35) + noise(len(parents))
    )


def _cosines(rng: Generator) -> Column:
    noise, mechanism = _noise(rng), (mechanisms.f1, mechanisms.f2)[rng.integers(2)]
    return lambda parents: mechanism(parents.shape[1], rng)(parents, lambda shape: noise(shape[0]))


def _sigmoids(rng: Generator) -> Column:
    noise, height = _noise(rng), log_uniform(rng, 0.3, 1.5)

    def column(parents: np.ndarray) -> np.ndarray:
        inner = mechanisms.signed_uniform(rng, 0.25, 1, (parents.shape[1], UNITS))
        hidden = np.tanh(np.dot(parents.astype(np.float32), inner.astype(np.float32)))
        return height * (hidden @ rng.standard_normal(UNITS, np.float32)) + noise(len(parents))

    return column


def _assorted(rng: Generator) -> Column:
    """Each variable has its own kind of curve. Some systems have noise that varies, or categories among them."""
    noise, signal = _noise(rng), log_uniform(rng, 0.7, 4)
    varying, categories = rng.random() < 0.3, rng.uniform(0.2, 0.8) * (rng.random() < 0.5)
    shapes = SHAPES[: rng.choice([1, 3, 6])]

    def column(parents: np.ndarray) -> np.ndarray:
        parents, count = _unit(parents), parents.shape[1]
        if len(shapes) > 3 and rng.random() < 0.3:
            mean = _waves(parents, rng.uniform(0.7, 1.5) * max(count, 1) ** 0.5, rng)
        else:
            curve = shapes[rng.integers(len(shapes))](parents * rng.uniform(0.7, 2) + rng.normal(0, 0.5, count))
            mean = _unit(curve) @ mechanisms.signed_uniform(rng, 0.3, 1, count) / max(count, 1) ** 0.25
        values = signal * mean + noise(len(parents)) * np.exp(varying * _waves(parents, 2, rng) / 2)
        return (
            _cut(values, int(rng.integers(2, 6)), rng, ordered=rng.random() < 0.6)
            if rng.random() < categories
            else values
        )

    return column


def _tables(rng: Generator) -> Column:
    """Categories, with their own probabilities for each combination of the parents."""
    most, concentration = rng.choice([2, 3, 5], p=[0.5, 0.25, 0.25]), log_uniform(rng, 0.4, 2)

    def column(parents: np.ndarray) -> np.ndarray:
        combination = np.zeros(len(parents), int)
        for codes in parents.T.astype(int):
            combination = (combination * most + codes) % 1021
        chances = rng.dirichlet(np.full(rng.integers(2, most + 1), concentration), combination.max() + 1)
        return (rng.random((len(parents), 1)) > chances.cumsum(axis=1)[combination, :-1]).sum(axis=1)

    return column


def _scores(rng: Generator) -> Column:
    """Categories on which the parents' effects mostly add up."""
    noise = partial(NOISES["gumbel" if rng.random() < 0.5 else "gaussian"], rng)
    strength = rng.uniform(0.5, 1.5)
    return lambda parents: mechanisms.discrete(parents.shape[1], rng)(parents, lambda shape: noise(shape) / strength)


def _cut(values: np.ndarray, levels: int, rng: Generator, ordered: bool = True) -> np.ndarray:
    shares = rng.dirichlet(np.full(levels, 4)).cumsum()[:-1]
    codes = np.searchsorted(np.sort(values)[(shares * (len(values) - 1)).astype(int)], values)
    return codes if ordered else rng.permutation(levels)[codes]


def _conditions(size: int, rows: int, rng: Generator) -> np.ndarray:
    """Shifts from unrecorded conditions, such as batches or treatments: small for most variables, large for a few."""
    count = rng.integers(2, 11)
    shifts = rng.standard_t(2, (size, count)).clip(-8, 8) * rng.uniform(0.1, 0.5)
    return shifts[:, rng.integers(count, size=rows)]


def _shifted(values: np.ndarray, shifts: np.ndarray, rng: Generator) -> np.ndarray:
    """A number moves by so many standard deviations. A category is sometimes pushed to its first or last level."""
    if values[0] % 1:
        return values + shifts * values.std()
    return np.where(rng.random(len(values)) < np.tanh(np.abs(shifts) / 2), (shifts > 0) * values.max(), values)


def _distort(values: np.ndarray, coarse: bool, rng: Generator) -> None:
    """What real measurements suffer from: noise of their own, and coarse levels or a skewed scale."""
    error, levels, skew = rng.uniform(-0.3, 0.4), rng.choice([2, 3, 3, 4, 5]), rng.uniform(-0.3, 1)
    for v in np.flatnonzero(values[:, 0] % 1):
        values[v] = _unit(values[v]) + max(error, 0) * rng.normal(size=values.shape[1])
        if coarse:
            values[v] = _cut(values[v], levels, rng)
        elif skew > 0:
            values[v] = np.exp(values[v].clip(-5, 5) * skew * rng.uniform(0.5, 1.2))


FAMILIES = (_linear, _gaussian_process, _cosines, _sigmoids, _assorted, _tables, _scores)
FAMILY_SHARES = (0.27, 0.24, 0.04, 0.04, 0.15, 0.21, 0.05)
LATE_SHARES = (0.17, 0.19, 0.02, 0.04, 0.13, 0.41, 0.04)
"""Categories are learned last, so the late steps draw more of them."""
MESSY_SHARES = (0.33, 0.08, 0.1, 0.15, 0.45, 0.12, 0.4)
"""How many of each family's systems are measured as badly as real ones."""
