"""A plausible value of each hidden cause in each real row, so that its children can be fitted to it.

The best guess would not do. It is computed from the children, so it would explain too much of them, and generated
children would go together too closely. These values are draws from the posterior, by stochastic EM.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from causal_core.generate.training_data import TrainingData
from causal_core.graphs.graph import Graph
from causal_core.stats.bases import basis
from causal_core.stats.regression import least_squares
from causal_core.stats.transforms import normal_scores, standardised
from causal_core.stats.waves import waves

GRID = np.linspace(-3.6, 3.6, 145)
CURVES = np.vstack([GRID, waves(GRID, 4)[1:]]).T
"""The shapes that a hidden cause's effect may take. With two children, the first alone can be told."""
PARENT_SPLINES = 4
ROUNDS, FITS = 40, 1_000
"""So many rounds, or fewer where they would take more than so many regressions."""


def draw_hidden(
    table: TrainingData, graph: Graph, guesses: Mapping[str, np.ndarray], rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """The search starts from `guesses`, or from what the children share."""
    hidden = {cause: sorted(graph.hidden[cause]) for cause in sorted(graph.hidden)}
    children = sorted({child for own in hidden.values() for child in own})
    shapes = {cause: CURVES[:, : 1 if len(own) < 3 else None] for cause, own in hidden.items()}
    families = {child: _family(table, child, graph.parents[child]) for child in children}
    places = {}
    for cause, own in hidden.items():
        left = np.array([_explain(*families[child], [])[0] for child in own]).T
        start = guesses[cause] if cause in guesses else np.linalg.svd(left, full_matrices=False)[0][:, 0]
        places[cause] = np.searchsorted(GRID[:-1], np.nan_to_num(normal_scores(start)))

    for _ in range(int(np.clip(FITS // max(len(graph.hidden_links), 1), 3, ROUNDS))):
        for cause, own in hidden.items():
            # Each child's log likelihood is quadratic in the shapes, so the children can be added up first.
            pull, cost = np.zeros((table.rows, shapes[cause].shape[1])), np.zeros((table.rows, len(GRID)), np.float32)
            everywhere = GRID**2 / 2
            for child in own:
                causes = [cause, *(other for other in hidden if other != cause and child in hidden[other])]
                counts = families[child][2]
                left, weights = _explain(*families[child], [shapes[each][places[each]] for each in causes])
                weights, variance = weights[: pull.shape[1]], max(left[counts].var(), 1e-4)
                curve = shapes[cause] @ weights
                pull += np.outer(counts * (left + curve[places[cause]]), weights / variance)
                everywhere = everywhere + curve**2 / variance / 2
                cost[~counts] -= curve**2 / variance / 2
            chances = softmax((pull @ shapes[cause].T - everywhere).astype(np.float32) - cost, axis=1)
            places[cause] = (chances.cumsum(1)[:, :-1] < rng.random((table.rows, 1))).sum(1)
    return {cause: GRID[at] + (GRID[1] - GRID[0]) * rng.uniform(-0.5, 0.5, len(at)) for cause, at in places.items()}


def _family(table: TrainingData, child: str, parents: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The child's values, the features of its measured parents, and the rows that count for it."""

    def filled(name: str) -> np.ndarray:
        return np.nan_to_num(table.values[name], nan=np.nanquantile(table.values[name], 0.5, method="lower"))

    blocks = [np.empty((table.rows, 0))]
    for parent in sorted(parents):
        if (column := table.columns[parent]).spread:
            blocks.append(basis(filled(parent), 0 if column.categories is None else len(column.atoms), PARENT_SPLINES))
    return standardised(filled(child)), np.hstack(blocks), table.counts_for(child)


def _explain(
    values: np.ndarray, parents: np.ndarray, counts: np.ndarray, causes: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """What is left of a child, which is 0 in the rows that do not count, and the weights, the causes' first."""
    left = np.zeros(len(values))
    weights, left[counts] = least_squares(values[counts], np.hstack([*causes, parents])[counts])
    return left, weights
