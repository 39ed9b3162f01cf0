"""Directions where there are hidden causes, or where there may be."""

from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.graphs.result import ARROW, EdgeRow, edge_rows, edge_table
from causal_core.methods.directions.step import direct_edges, line_notes
from causal_core.methods.hidden.findings import VALUES
from causal_core.methods.protocol import Estimate, Problem
from causal_core.stats.regression import residual
from causal_core.stats.transforms import standardised

BEYOND_DOUBT = ("knowledge", "perturbation", "time")


def direct_given_causes(problem: Problem, estimate: Estimate) -> Estimate:
    """The direction step, with each hidden cause as one more column.

    Where `estimate.directions` gives only the probability that no hidden cause explains a pair, that tempers the
    direction which the step finds.
    """
    doubts = {
        edge: 1 - chance for edge, (chance, why) in estimate.directions.items() if why == "hidden" and chance > 0.5
    }
    decided = {edge: direction for edge, direction in estimate.directions.items() if edge not in doubts}
    directed = _directed(problem, replace(estimate, directions=decided))
    if not (doubts or VALUES in estimate.details) or directed.edges.empty:
        return directed
    reasons = {(a, b, lag): why for a, b, lag, why in directed.details["directions"].itertuples(index=False)}
    rows = []
    for row in edge_rows(directed.edges):
        key, doubt = (*row.edge, row.lag), doubts.get(row.edge) or doubts.get(row.edge[::-1])
        if doubt and reasons[key] not in BEYOND_DOUBT:
            chance = (1 - doubt) * row.direction + doubt / 2
            row = row._replace(directed=chance >= ARROW, direction=chance)
            reasons[key] = reasons[key] if row.directed else "hidden"
        rows.append(row)
    return replace(
        directed,
        edges=edge_table(rows),
        notes=(*estimate.notes, *line_notes(rows, problem.expression)),
        details={
            **directed.details,
            "directions": directed.details["directions"].assign(reason=list(reasons.values())),
        },
    )


def _directed(problem: Problem, estimate: Estimate) -> Estimate:
    if VALUES not in estimate.details or problem.expression:
        return direct_edges(problem, estimate)
    means = estimate.details[VALUES]
    links = [EdgeRow(cause, child) for cause, child, _ in estimate.hidden.itertuples(index=False)]
    given = _with_columns(problem, _drawn(means.to_numpy(), problem), tuple(means))
    belief = None if estimate.belief is None else np.pad(estimate.belief, (0, means.shape[1]))
    directed = direct_edges(
        given, replace(estimate, edges=edge_table(edge_rows(estimate.edges) + links), belief=belief)
    )

    def measured(table: pd.DataFrame) -> pd.DataFrame:
        return table[~table["source"].isin(means.columns)].reset_index(drop=True)

    return replace(
        directed,
        edges=measured(directed.edges),
        ranking=measured(directed.ranking),
        notes=estimate.notes,
        details={**directed.details, "directions": measured(directed.details["directions"])},
    )


def _drawn(means: np.ndarray, problem: Problem) -> np.ndarray:
    """A draw from the posterior. Its mean holds the children's own noise, and would tie them together."""
    chance = np.random.default_rng(problem.seed).normal(size=means.shape)
    if len(means) > 2 * len(problem.names):
        chance = residual(chance, np.hstack([standardised(problem.values), means]))
    sizes, axes = np.linalg.eigh(np.eye(means.shape[1]) - means.T @ means / len(means))
    return means + standardised(chance) @ (axes * np.sqrt(sizes.clip(0))) @ axes.T


def _with_columns(problem: Problem, values: np.ndarray, names: tuple[str, ...]) -> Problem:
    """With further columns, which nothing causes."""
    more, size = ((0, 0), (0, len(names))), len(problem.names)
    forbidden, required = np.zeros((2, size + len(names), size + len(names)), bool)
    if problem.forbidden is not None:
        forbidden[:size, :size], required[:size, :size] = problem.forbidden, problem.required
    forbidden[:, size:] = True
    return replace(
        problem,
        values=np.hstack([problem.values, values]),
        names=(*problem.names, *names),
        levels=np.pad(problem.levels, more[1]),
        usable=None if problem.usable is None else np.pad(problem.usable, more, constant_values=True),
        filled=None if problem.filled is None else np.pad(problem.filled, more),
        forbidden=forbidden,
        required=required,
    )
