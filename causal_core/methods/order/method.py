"""The order search as a method of its own."""

from dataclasses import dataclass, replace

import numpy as np

from causal_core.jobs.progress import Progress
from causal_core.methods.order.options import OrderOptions
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.weighing import weigh_edges
from causal_core.stats.curvature import MOST_ROWS, leaves_curvature, shows_curvature
from causal_core.stats.orientation import likeliest_equivalent
from causal_core.stats.regression import AdditiveModel
from causal_core.stats.search.orders import Found, search
from causal_core.stats.transforms import thinned

SPLINE_SIZES = (3, 6, 9)
KICKS_FOR_SERIES = 60
"""Time leaves little of the order open, and most kicks would only move columns of the past."""
ROWS_PER_SPLINE = 25
MOST_GRAM_COLUMNS = 18_000
"""A Gram matrix of 2.6 GB."""


@dataclass(frozen=True, eq=False)
class Searched:
    """One search, turned to the likeliest DAG of its equivalence class."""

    splines: int
    found: Found
    dag: np.ndarray
    likelihood: AdditiveModel
    changed_pairs: int = 0
    """How many pairs are joined by these curves or by straight lines, but not by both."""

    def cost(self) -> float:
        """Without the residuals' shapes, curves would win on straight lines with non-Gaussian noise."""
        model, numbers = self.likelihood, np.flatnonzero(self.likelihood.levels == 0).tolist()
        bonus = sum(model.log_likelihood(j, np.flatnonzero(self.dag[:, j]).tolist())[1] for j in numbers)
        return self.found.cost - 2 * bonus * self.found.score.rows.max() / len(model.values)


def run(problem: Problem, options: OrderOptions) -> Estimate:
    fit = best_fit(problem, options)
    return as_estimate(problem, fit, f"Searched with {describe(problem, fit)}.")


def as_estimate(problem: Problem, fit: Searched, note: str) -> Estimate:
    return weigh_edges(problem, fit.found.score, fit.dag, notes=(note,))


def describe(problem: Problem, fit: Searched) -> str:
    if problem.levels.all():
        return "tables of counts"
    effects = "smooth curves" if fit.splines > 1 else "straight lines"
    return effects + (", and one effect for each category" if problem.levels.any() else "")


def best_fit(problem: Problem, options: OrderOptions) -> Searched:
    """Try each kind of effect that the options and the data allow, and refine the one that fits best."""
    rows, variables = problem.values.shape
    largest = max(min(rows // ROWS_PER_SPLINE, MOST_GRAM_COLUMNS // variables), 2)
    sizes = sorted({min(size, largest) for size in SPLINE_SIZES})
    if options.effects == "linear" or (problem.straight and options.effects == "auto") or problem.levels.all():
        return _fit(problem, options, 1, options.kicks, (0, 1))
    if options.effects == "auto" and not shows_curvature(problem.values, problem.levels):
        return _fit(problem, options, 1, options.kicks, (0, 1))
    straight = _fit(problem, options, 1, options.kicks, (0, 0.2)) if options.effects == "auto" else None
    if straight and not leaves_curvature(straight.likelihood, straight.dag):
        return straight
    to_beat = straight.cost() if straight else np.inf
    cost, best_size, order = np.inf, sizes[0], None
    for at, size in enumerate(sizes):
        trial = _fit(problem, options, size, 0, (0.2 + 0.15 * at, 0.35 + 0.15 * at), order)
        if trial.cost() >= cost:
            break
        cost, best_size, order = trial.cost(), size, trial.found.order
        del trial  # Its Gram matrix may take gigabytes.
    # Kicks seldom save as much as the price of a graph's edges.
    if straight and cost > to_beat + straight.found.score.per_edge * straight.dag.sum():
        return straight
    curved = _fit(problem, options, best_size, options.kicks, (0.65, 1), order)
    if straight is None:
        return curved
    changed = (curved.dag | curved.dag.T) != (straight.dag | straight.dag.T)
    return straight if to_beat <= curved.cost() else replace(curved, changed_pairs=changed.sum() // 2)


def _fit(
    problem: Problem,
    options: OrderOptions,
    splines: int,
    kicks: int | None,
    span: tuple[float, float],
    start: np.ndarray | None = None,
) -> Searched:
    message = "Searching causal orders" + (" with curves" if splines > 1 else "")
    found = search(
        problem.score(splines, options.penalty),
        kicks=KICKS_FOR_SERIES if kicks is None and problem.past else kicks,
        start=start,
        forbidden=problem.forbidden,
        required=problem.required,
        seed=problem.seed,
        progress=lambda done: problem.progress(Progress(span[0] + done * (span[1] - span[0]), message)),
    )
    usable = None if problem.usable is None else thinned(problem.usable, MOST_ROWS)
    likelihood = AdditiveModel(thinned(problem.values, MOST_ROWS), problem.levels, splines, usable)
    numbers = problem.levels == 0
    dag = likeliest_equivalent(found.dag, problem.decided(), numbers & numbers[:, None], likelihood.cost)
    return Searched(splines, found, dag, likelihood)
