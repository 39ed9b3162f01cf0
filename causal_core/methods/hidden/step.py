"""The steps around any method: find the hidden causes, and later direct the edges with them held fixed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.graphs.result import EdgeRow, edge_rows, edge_table
from causal_core.jobs.progress import Progress
from causal_core.methods.directions.step import direct_edges
from causal_core.methods.hidden.findings import VALUES, with_causes, with_edges_of
from causal_core.methods.hidden.model import Model
from causal_core.methods.hidden.moves import Moves
from causal_core.methods.hidden.search import Search
from causal_core.methods.hidden.table import Table
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.settle import settled_dag
from causal_core.stats.factors import remove_broad_factors
from causal_core.stats.regression import least_squares, residual
from causal_core.stats.transforms import standardised

FEWEST_FOR_BROAD_FACTORS = 101
MOST_FOR_THE_SEARCH = 150
"""Variables."""
FEWEST_ROWS, ROWS_PER_VARIABLE = 50, 3
"""With fewer, the search cannot tell a hidden cause from a few edges."""
METHOD_SHARE = 0.8
"""Of the progress bar."""

Run = Callable[[Problem], Estimate]


def run_with_hidden_causes(run: Run, problem: Problem) -> Estimate:
    """The method's estimate, with the hidden causes that the data support, and without the edges that they explain.

    Broad factors go before the method runs, since they would bury a wide table in edges. The rest are sought after.
    """
    free = np.flatnonzero((problem.levels == 0) & problem.allowed().any(0))
    cleaned, factors = problem, problem.values[:, :0]
    if len(free) >= FEWEST_FOR_BROAD_FACTORS:
        cleaned = replace(problem, values=problem.values.copy())
        cleaned.values[:, free], factors = remove_broad_factors(problem.values[:, free])
    estimate = run(replace(cleaned, progress=lambda now: problem.progress(_scaled(now))))
    if factors.size:
        estimate = with_causes(problem, estimate, _broad_loadings(problem, estimate, factors, free), factors)
    return _with_narrow_causes(cleaned, estimate)


def _scaled(progress: Progress) -> Progress:
    return replace(progress, fraction=METHOD_SHARE * progress.fraction)


def _broad_loadings(problem: Problem, estimate: Estimate, factors: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Causes × variables: each factor's clear effect on each of `free`, given that variable's parents."""
    index, z = {name: j for j, name in enumerate(problem.names)}, standardised(problem.values)
    parents: dict[int, list[int]] = {}
    for row in edge_rows(estimate.edges):
        parents.setdefault(index[row.target], []).append(index[row.source])
    loadings, (rows, count) = np.zeros((factors.shape[1], len(index))), factors.shape
    for j in free.tolist():
        given = parents.get(j, [])[: rows // 4]
        left = residual(np.column_stack([factors, z[:, j]]), z[:, given])
        slopes, noise = least_squares(left[:, -1], left[:, :-1])
        doubt = np.linalg.pinv(left[:, :-1].T @ left[:, :-1]).diagonal() * (noise @ noise)
        loadings[:, j] = slopes * (slopes**2 * (rows - count - len(given) - 1) > (np.log(rows) + 3) * doubt)
    return loadings


def _with_narrow_causes(problem: Problem, estimate: Estimate) -> Estimate:
    variables, index = len(problem.names), {name: j for j, name in enumerate(problem.names)}
    rows = len(problem.values) if problem.usable is None else problem.usable.all(1).sum()
    if variables > MOST_FOR_THE_SEARCH or rows < max(FEWEST_ROWS, ROWS_PER_VARIABLE * variables):
        return estimate
    required = np.zeros((variables,) * 2, bool) if problem.required is None else problem.required
    moves = Moves(~problem.allowed(), required, np.random.default_rng(problem.seed))
    if moves.eligible.sum() < 3 or len(estimate.edges) < 2:
        return estimate
    dag = _lawful_dag(problem, estimate, required)
    table = Table.of(problem, dag)
    search = Search(Model.regress(table.score, dag, table.score.grams[0]), moves)
    found = search.run(
        lambda done: problem.progress(Progress(METHOD_SHARE + done * (1 - METHOD_SHARE), "Looking for hidden causes"))
    )
    if len(found.links):
        estimate = with_edges_of(problem, estimate, search.start, found)
        estimate = with_causes(problem, estimate, found.loadings.T, table.values(found))
    doubted = search.doubted(found)
    directions = {row.edge: (0.5, "hidden") for row in edge_rows(estimate.edges) if doubted[index[row.source], index[row.target]]}
    return replace(estimate, directions={**directions, **estimate.directions})


def _lawful_dag(problem: Problem, estimate: Estimate, required: np.ndarray) -> np.ndarray:
    """The method's graph as a DAG that obeys the knowledge."""
    names = problem.names
    needed = [EdgeRow(names[i], names[j], confidence=2.0) for i, j in np.argwhere(required).tolist()]
    pairs = {frozenset(row.edge) for row in needed}
    rows = [row for row in edge_rows(estimate.edges) if frozenset(row.edge) not in pairs]
    return settled_dag(edge_table(needed + rows), names) & problem.allowed()


def direct_given_causes(problem: Problem, estimate: Estimate) -> Estimate:
    """The direction step, with each hidden cause as one more column."""
    if VALUES not in estimate.details or problem.expression:
        return direct_edges(problem, estimate)
    means = estimate.details[VALUES]
    links = [EdgeRow(cause, child) for cause, child, _ in estimate.hidden.itertuples(index=False)]
    given = _with_columns(problem, _drawn(means.to_numpy(), problem), tuple(means))
    belief = None if estimate.belief is None else np.pad(estimate.belief, (0, means.shape[1]))
    directed = direct_edges(given, replace(estimate, edges=edge_table(edge_rows(estimate.edges) + links), belief=belief))

    def measured(table: pd.DataFrame) -> pd.DataFrame:
        return table[~table["source"].isin(means.columns)].reset_index(drop=True)

    edges = measured(directed.edges)
    return replace(
        directed,
        edges=edges,
        ranking=measured(directed.ranking),
        notes=(*estimate.notes, *line_notes(edge_rows(edges), problem.expression)),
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
