"""Random systems with the flaws of real ones, for training and calibrating. No two are alike."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from causal_core.simulation.columns import MOST_LEVELS
from causal_core.simulation.conditions import draw_conditions
from causal_core.simulation.everyday import Family, everyday
from causal_core.simulation.graphs import erdos_renyi, scale_free
from causal_core.simulation.measuring import FLAWS

FLAW_SHARES = {
    "hidden": 0.3,
    "conditions": 0.14,
    "error": 0.18,
    "recorded": 0.12,
    "skewed": 0.07,
    "coarse": 0.05,
    "outliers": 0.07,
    "gaps": 0.07,
}


class MessyTable(NamedTuple):
    values: np.ndarray
    """Rows × variables: finite, with no constant column."""
    levels: np.ndarray
    """For each column, 0 if it holds numbers, or k if it holds the category codes 0 to k - 1."""
    dag: np.ndarray
    """[i, j] is the edge i → j."""
    confounded: np.ndarray
    """[i, j] is True where a hidden cause, or the unrecorded condition, acts directly on both."""
    flaws: frozenset[str]


def draw_messy(
    size: int,
    rows: int,
    rng: np.random.Generator,
    *,
    family: Family = everyday,
    flaws: Collection[str] | None = None,
    densest: float | None = None,
) -> MessyTable:
    """One system of `size` measured variables, and a table of `rows` from it.

    `family` draws the equations. `flaws` are keys of FLAW_SHARES: by default, up to four at random. `densest` is the
    most edges for each variable.
    """
    flaws = draw_flaws(rng.choice(5, p=[0.3, 0.27, 0.22, 0.14, 0.07]), rng) if flaws is None else frozenset(flaws)
    dag = _draw_dag(size, min(3, size / 3) if densest is None else densest, rng)
    links = _draw_hidden_links(size, rng) if "hidden" in flaws else np.zeros((0, size), bool)
    conditions = draw_conditions(size, rows, rng) if "conditions" in flaws else None
    column, causes = family(rng), np.vstack([dag, links])
    values = np.zeros((len(causes), rows))
    for hidden in values[size:]:
        hidden[:] = column(np.empty((rows, 0)))
    for j in _causal_order(dag):
        values[j] = column(values[causes[:, j]].T)
        if conditions:
            values[j] = conditions.apply(j, values[j], rng)
    values = values[:size]
    for name, flaw in FLAWS.items():
        if name in flaws:
            flaw(values, rng)
    levels = _code_categories(values, rng)
    links = np.vstack([links, conditions.children]) if conditions else links
    return MessyTable(values.T, levels, dag, links.T @ links & ~np.eye(size, dtype=bool), flaws)


def draw_flaws(count: int, rng: np.random.Generator) -> frozenset[str]:
    return frozenset(rng.choice(list(FLAW_SHARES), count, replace=False, p=list(FLAW_SHARES.values())).tolist())


def _draw_dag(size: int, densest: float, rng: np.random.Generator) -> np.ndarray:
    sparse, dense = rng.uniform(0.2, min(2.5, densest)), rng.uniform(0.3, 1) * densest
    density = rng.choice([0, sparse, dense], p=[0.02, 0.5, 0.48])
    if rng.random() < 0.7:
        return erdos_renyi(size, density, rng)
    dag = scale_free(size, min(density, 5), rng)
    return dag if rng.random() < 0.5 else dag.T


def _draw_hidden_links(size: int, rng: np.random.Generator) -> np.ndarray:
    """Hidden causes × variables. Most act on a few variables, and some on most."""
    broad = rng.random() < 0.25
    links = np.zeros((rng.integers(1, 3 if broad else 2 + (size + 2) // 6), size), bool)
    for children in links:
        count = round(size * rng.uniform(0.4, 1)) if broad else rng.integers(2, 8)
        children[rng.permutation(size)[: max(count, 2)]] = True
    return links


def _causal_order(dag: np.ndarray) -> np.ndarray:
    depth, before = np.zeros(len(dag)), np.ones(len(dag))
    while not np.array_equal(depth, before):
        before, depth = depth, (dag * (depth[:, None] + 1)).max(axis=0)
    return np.argsort(depth, kind="stable")


def _code_categories(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Type the columns as reading a file would. Where the levels were words, their codes are in no order."""
    worded = rng.random() < 0.2
    levels = np.zeros(len(values), int)
    for v, variable in enumerate(values):
        if np.ptp(variable) == 0:
            variable[rng.integers(len(variable))] += 1
        most = 8 if worded else MOST_LEVELS
        if len(set(variable[:30].tolist())) <= most and len(seen := np.unique(variable)) <= most:
            codes = rng.permutation(len(seen)) if worded and rng.random() < 0.7 else np.arange(len(seen))
            variable[:], levels[v] = codes[np.searchsorted(seen, variable)], len(seen)
    return levels
