"""Graph shapes. Each gives a DAG as a boolean matrix, where [i, j] is the edge i → j."""

import math
from collections.abc import Callable

import numpy as np

Shape = Callable[[int, float, np.random.Generator], np.ndarray]
"""(variables, edges per variable, generator) → matrix"""

REWIRING_CHANCE = 0.3
BETWEEN_BLOCK_WEIGHT = 0.1


def erdos_renyi(size: int, density: float, rng: np.random.Generator) -> np.ndarray:
    pairs = np.flatnonzero(~np.tri(size, dtype=bool))
    dag = np.zeros((size, size), bool)
    dag.flat[rng.choice(pairs, min(round(density * size), len(pairs)), replace=False)] = True
    return _shuffled(dag, rng)


def scale_free(size: int, density: float, rng: np.random.Generator) -> np.ndarray:
    """Preferential attachment. Each newcomer causes older variables, so hubs are effects, as in both papers."""
    dag, degree = np.zeros((size, size), bool), np.zeros(size)
    for new in range(1, size):
        count = min(new, int(density + rng.random()))
        appeal = np.maximum(degree[:new], 1)
        older = rng.choice(new, count, replace=False, p=appeal / appeal.sum())
        dag[new, older] = True
        degree[older] += 1
        degree[new] = count
    return _shuffled(dag, rng)


def watts_strogatz(size: int, density: float, rng: np.random.Generator) -> np.ndarray:
    """A ring that joins near neighbours, with some edges rewired at random."""
    joined = np.zeros((size, size), bool)
    for number in range(min(round(density * size), math.comb(size, 2))):
        step, start = divmod(number, size)
        end = (start + step + 1) % size
        free = np.flatnonzero(~joined[start] & (np.arange(size) != start))
        if len(free) and (joined[start, end] or rng.random() < REWIRING_CHANCE):
            end = rng.choice(free)
        joined[start, end] = joined[end, start] = True
    return _shuffled(np.triu(joined, 1), rng)


def stochastic_block(size: int, density: float, rng: np.random.Generator) -> np.ndarray:
    """Four communities, with most edges inside them."""
    block = rng.integers(4, size=size)
    weight = np.triu(np.where(block[:, None] == block, 1, np.float32(BETWEEN_BLOCK_WEIGHT)), 1)
    pairs = np.flatnonzero(weight)
    # The first arrivals of an exponential race are a weighted draw without replacement.
    arrivals = np.argsort(rng.exponential(size=len(pairs)) / weight.flat[pairs])
    dag = np.zeros((size, size), bool)
    dag.flat[pairs[arrivals[: round(density * size)]]] = True
    return _shuffled(dag, rng)


def chain(size: int, density: float, rng: np.random.Generator) -> np.ndarray:
    return np.eye(size, k=1, dtype=bool)


def fork(size: int, density: float, rng: np.random.Generator) -> np.ndarray:
    dag = np.zeros((size, size), bool)
    dag[size // 2] = np.arange(size) != size // 2
    return dag


def collider(size: int, density: float, rng: np.random.Generator) -> np.ndarray:
    return fork(size, density, rng).T


def _shuffled(dag: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Neither a variable's name nor its column may give the causal order away."""
    order = rng.permutation(len(dag))
    return dag[np.ix_(order, order)]


MOTIFS: dict[str, Shape] = {"chain": chain, "fork": fork, "collider": collider}
SHAPES: dict[str, Shape] = {
    "er": erdos_renyi,
    "sf": scale_free,
    "ws": watts_strogatz,
    "sbm": stochastic_block,
    **MOTIFS,
}
