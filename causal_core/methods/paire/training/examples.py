"""The training distribution: Erdős–Rényi and scale-free graphs, with everything else varied widely."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from causal_core.methods.paire.statistics.table import CanonicalTable
from causal_core.methods.paire.training import families
from causal_core.methods.protocol import equivalence_marks
from causal_core.simulation.everyday import Family, everyday
from causal_core.simulation.messy import draw_flaws, draw_messy

Generator = np.random.Generator


class Example(NamedTuple):
    table: CanonicalTable
    dag: np.ndarray
    confounded: np.ndarray
    forward: np.ndarray
    """What to say of each edge's direction: 1 or 0, and one half where no data could tell."""


def _no_flaws(rng: Generator) -> frozenset[str]:
    return frozenset()


def _some_flaws(rng: Generator) -> frozenset[str]:
    return draw_flaws(rng.choice([1, 2, 3], p=[0.6, 0.3, 0.1]), rng)


def _pooled(rng: Generator) -> frozenset[str]:
    chances = {"conditions": 1, "coarse": 0.65, "error": 0.4, "hidden": 0.25, "skewed": 0.3}
    return frozenset(flaw for flaw, chance in chances.items() if rng.random() < chance)


def _any_of(*choices: Family) -> Family:
    return lambda rng: choices[rng.integers(len(choices))](rng)


@dataclass(frozen=True)
class Source:
    family: Family
    shares: tuple[float, ...]
    """Its percentage of the tables at each of SIZES."""
    flaws: Callable[[Generator], frozenset[str] | None] = _no_flaws
    densest: float | None = None
    more_rows: int = 1


SIZES = (3, 11, 28, 70)
LINEAR_NORMAL = Source(partial(families.linear, normal=True), (8, 6, 15, 36), densest=10)
SOURCES = (
    LINEAR_NORMAL,
    Source(families.linear, (3, 2, 4, 9), densest=10),
    Source(families.gaussian_process, (6, 9, 31, 18), densest=7),
    Source(families.cosines, (2, 2, 4, 3), densest=6),
    Source(families.sigmoids, (2, 2, 4, 3), densest=6),
    Source(families.assorted, (2, 3, 3, 2), densest=5),
    Source(families.tables, (10, 29, 9, 4), densest=3),
    Source(families.scores, (3, 3, 2, 1), densest=3),
    Source(everyday, (53, 25, 15, 11), lambda rng: None),
    Source(_any_of(LINEAR_NORMAL.family, families.linear), (3, 4, 6, 8), _some_flaws),
    Source(_any_of(families.cosines, families.gaussian_process, families.tables), (3, 3, 3, 2), _some_flaws),
    Source(_any_of(*[partial(everyday, plain=1)] * 3, everyday, families.tables), (5, 12, 4, 3), _pooled, more_rows=3),
)
"""Real tables are mostly narrow, and wide ones are hardest when they are dense."""


def draw_example(size: int, rows: int, rng: Generator, most_rows: int = 10_000) -> Example:
    """A table is standardised, so there are no units left to vary."""
    shares = np.array([np.interp(np.log(size), np.log(SIZES), source.shares) for source in SOURCES])
    source = SOURCES[rng.choice(len(SOURCES), p=shares / shares.sum())]
    rows, densest = min(rows * source.more_rows, most_rows), source.densest and min(source.densest, 0.28 * size)
    drawn = draw_messy(size, rows, rng, family=source.family, flaws=source.flaws(rng), densest=densest)
    table = CanonicalTable.of(drawn.values, drawn.levels)
    dag, confounded = (matrix[np.ix_(table.columns, table.columns)] for matrix in (drawn.dag, drawn.confounded))
    # Correlations that grow along the graph would give these directions away, but only in simulations.
    marks = equivalence_marks(dag) if source is LINEAR_NORMAL else dag
    return Example(table, dag, confounded, np.where(marks & marks.T, 0.5, dag))
