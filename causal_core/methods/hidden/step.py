"""The step around any method that finds the hidden causes."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from causal_core.graphs.result import EdgeRow, edge_rows, edge_table
from causal_core.jobs.progress import Progress
from causal_core.methods.hidden.findings import with_causes, with_edges_of
from causal_core.methods.hidden.misfit import drop_patches
from causal_core.methods.hidden.model import NEAR_COPY
from causal_core.methods.hidden.moves import Moves
from causal_core.methods.hidden.search import Search
from causal_core.methods.hidden.table import ScoredBlocks, comes_first, randomised, splines_needed
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.settle import settled_dag
from causal_core.stats.bases import basis
from causal_core.stats.factors import broad_factors
from causal_core.stats.regression import least_squares, residual
from causal_core.stats.transforms import standardised, unit_length

FEWEST_FOR_BROAD_FACTORS = 101
MOST_FOR_THE_SEARCH = 150
"""Variables."""
FEWEST_ROWS, ROWS_PER_VARIABLE = 50, 3
"""With fewer, the search cannot tell a hidden cause from a few edges."""
AFTER_FACTORS = 1.2
"""An estimated factor holds a little of its children's noise, which ties them slightly. Edges then cost this more."""
RELATED = 0.1
"""A column that comes first has a part in a broad factor if it explains this share, well above chance at 100 rows."""
SLIGHT_BEND = 0.08
"""Of the mean log ratio of the noise under lines and under splines."""
METHOD_SHARE = 0.8
"""Of the progress bar."""

Run = Callable[[Problem], Estimate]


def run_with_hidden_causes(run: Run, problem: Problem, fixed: Collection[str]) -> Estimate:
    """The method's estimate, with the hidden causes that the data support, and without the edges that they explain.

    Broad factors go before the method runs, since they would bury a wide table in edges. The rest are sought after.
    None acts on a `fixed` column, or on another that knowledge puts first: those explain what they can themselves.
    """
    first = comes_first(problem) | np.isin(problem.names, list(fixed))
    free = np.flatnonzero((problem.levels == 0) & ~first)
    cleaned, factors = problem, problem.values[:, :0]
    if len(free) >= FEWEST_FOR_BROAD_FACTORS:
        factors = _unmeasured_factors(problem, free, first)
        if factors.size:
            values = problem.values.copy()
            values[:, free] = residual(values[:, free], factors) + values[:, free].mean(0)
            cleaned = replace(problem, values=values, inflation=AFTER_FACTORS * problem.inflation)
    estimate = run(replace(cleaned, progress=lambda now: problem.progress(_scaled(now))))
    if factors.size:
        estimate = with_causes(problem, estimate, _broad_loadings(problem, estimate, factors, free), factors)
    return _with_narrow_causes(cleaned, estimate, first)


def _scaled(progress: Progress) -> Progress:
    return replace(progress, fraction=METHOD_SHARE * progress.fraction)


def _unmeasured_factors(problem: Problem, free: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The broad factors of `free`, without what another column explains, such as age or a recorded batch."""
    factors = broad_factors(problem.values[:, free])
    measured = []
    for j in np.flatnonzero((first | (problem.levels > 0)) & bool(factors.size)).tolist():
        block = basis(problem.values[:, j], problem.levels[j], 1)
        if np.linalg.norm(block.T @ unit_length(factors), 2) ** 2 > (RELATED if first[j] else NEAR_COPY):
            measured.append(block)
    return broad_factors(residual(problem.values[:, free], np.hstack(measured))) if measured else factors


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


def _with_narrow_causes(problem: Problem, estimate: Estimate, first: np.ndarray) -> Estimate:
    variables, index = len(problem.names), {name: j for j, name in enumerate(problem.names)}
    rows = len(problem.values) if problem.usable is None else problem.usable.all(1).sum()
    if variables > MOST_FOR_THE_SEARCH or rows < max(FEWEST_ROWS, ROWS_PER_VARIABLE * variables):
        return estimate
    required = np.zeros((variables,) * 2, bool) if problem.required is None else problem.required
    allowed = problem.allowed() & ~randomised(problem) | required
    moves = Moves(~allowed, required, first, np.random.default_rng(problem.seed))
    if moves.eligible.sum() < 3 or len(estimate.edges) < 2:
        return estimate
    dag = _lawful_dag(problem, estimate, required) & allowed
    table, search = _searched(problem, dag, moves)
    found, doubts = moves.drop_stand_ins(search.best), search.doubts(search.best)
    if len(found.links) and splines_needed(problem) > 1:
        found = drop_patches(problem, found, moves)
    if len(found.links):
        found = moves.part_siblings(found)
        estimate = with_edges_of(problem, estimate, search.start, found)
        estimate = with_causes(problem, estimate, found.loadings.T, table.values(found))
    doubted = {row.edge: doubts[index[row.source], index[row.target]] for row in edge_rows(estimate.edges)}
    directions = {edge: (1 - float(doubt), "hidden") for edge, doubt in doubted.items() if doubt}
    return replace(estimate, directions={**directions, **estimate.directions})


def _searched(problem: Problem, dag: np.ndarray, moves: Moves) -> tuple[ScoredBlocks, Search]:
    """Lines are searched far faster, so they serve under slight curves too. Their causes must then outlast splines."""

    def progress(done: float) -> None:
        problem.progress(Progress(METHOD_SHARE + done * (1 - METHOD_SHARE), "Looking for hidden causes"))

    lines, splines = ScoredBlocks.of(problem, 1), splines_needed(problem)
    curves = ScoredBlocks.of(problem, splines) if splines > 1 else lines
    bend = np.log(lines.plain(dag).noise / curves.plain(dag).noise).mean()
    table = curves if bend > SLIGHT_BEND + splines * dag.sum() / len(dag) / lines.score.rows[0] else lines
    search = Search(table.plain(dag), moves)
    search.run(progress)
    if table is curves or not len(search.best.links):
        return table, search
    check = Search(curves.plain(search.start.dag), moves)
    check.offer(curves.plain(dag))
    check.offer(search.best.widened(curves.score))
    check.drop_unsupported()
    return (lines, search) if len(check.best.links) >= len(search.best.links) else (curves, check)


def _lawful_dag(problem: Problem, estimate: Estimate, required: np.ndarray) -> np.ndarray:
    """The method's graph as a DAG that obeys the knowledge."""
    names = problem.names
    needed = [EdgeRow(names[i], names[j], confidence=2.0) for i, j in np.argwhere(required).tolist()]
    pairs = {frozenset(row.edge) for row in needed}
    rows = [row for row in edge_rows(estimate.edges) if frozenset(row.edge) not in pairs]
    return settled_dag(edge_table(needed + rows), names)
