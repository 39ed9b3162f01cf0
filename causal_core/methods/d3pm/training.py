"""The default recipe, from a table to a trained graph."""

import math

import numpy as np
from torch import Tensor

from causal_core.methods.d3pm import starts
from causal_core.methods.d3pm.dag import Dag
from causal_core.methods.d3pm.encoder import encode
from causal_core.methods.d3pm.model import Model
from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.methods.d3pm.regression import negligible
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.d3pm.revision import drop_flukes, escape, revise
from causal_core.methods.protocol import Problem
from causal_core.stats.transforms import unit_length

FIRST_STAGE_ROWS = 5000
NEARLY_EXACT = 0.005
"""While every variable's noise is a larger share of its variance than this, float32 will do."""
CROWDED = 0.15
"""Weights per row above which a variable gains from its parents' learned curves."""
START_SHARE = 0.2
"""About how much of a run its start takes."""
FITS_PER_VARIABLE = 15
"""About how many times a run trains each variable."""


def train(problem: Problem, options: D3pmOptions, device: str, cells: int, reporter: Reporter) -> Dag:
    """Start and revise on a few thousand rows at most, and then revise on all of them."""
    rows, variables = problem.values.shape
    fits = 0

    def count_fits(more: int) -> None:
        nonlocal fits
        fits += more
        left = math.exp(-2 * fits / (FITS_PER_VARIABLE * variables))
        reporter.send(0.99 - (0.99 - START_SHARE) * left, "Training")

    def encoded(values: np.ndarray) -> Tensor:
        return encode(unit_length(values) * math.sqrt(len(values)), device)

    def build(channels: Tensor, *, precise: bool) -> Model:
        return Model(
            channels, diffusion=options.diffusion, precise=precise, seed=problem.seed, cells=cells, on_batch=count_fits
        )

    reporter.send(0, "Finding a first graph")
    chosen = np.random.default_rng(problem.seed).permutation(rows)[:FIRST_STAGE_ROWS]
    channels = encoded(problem.values[np.sort(chosen)])
    start = starts.cold if options.start == "cold" else starts.searched
    families = start(problem, channels, lambda done: reporter.send(START_SHARE * done, "Finding a first graph"))
    # A cold start is too rough to show how little noise there is.
    dag = Dag(build(channels, precise=options.start == "cold"), families, problem)
    if options.start != "cold" and _is_nearly_exact(dag):
        dag = Dag(build(channels, precise=True), families, problem)
    model = dag.model
    _revise_in_stages(dag, options, reporter)
    if not options.rounds:
        return dag
    if escape(dag, options.rounds, reporter):
        escape(dag, options.rounds, reporter)
    if rows > model.rows:
        # The curves' widths are settled by now, and more rows would only keep adding to them.
        dag = Dag(build(encoded(problem.values), precise=_is_nearly_exact(dag)), dag.families, problem, resize=False)
        revise(dag, edge_prices(rows, variables, options.penalty)[-1], options.rounds, reporter)
    elif max(family.columns for family in dag.families) > CROWDED * rows:
        model.train_encoder(dag.families)
        dag = Dag(model, dag.families, problem)
        _revise_in_stages(dag, options, reporter)
    drop_flukes(dag, reporter)
    return dag


def _is_nearly_exact(dag: Dag) -> bool:
    least = dag.model.rows / 2 * math.log(NEARLY_EXACT)
    return not all(least < dag.model.losses[family] < math.inf for family in dag.families)


def _revise_in_stages(dag: Dag, options: D3pmOptions, reporter: Reporter) -> None:
    for prices in edge_prices(dag.model.rows, dag.model.variables, options.penalty):
        revise(dag, prices, options.rounds, reporter)


def edge_prices(rows: int, variables: int, penalty: float) -> list[list[float]]:
    """The nats that a variable pays for its first, second, … parent, in each of two stages.

    In the first, edges are cheap, so that a variable with many weak parents can gather them. In the second,
    prices rise with the number of pairs tested, and fall for a variable that has proved to be a hub.
    """
    low = np.full(variables, 0.5 * math.log(variables) + 2)
    full = 1.5 * math.log(variables) + 2 + negligible(rows) - np.log1p(np.arange(variables)) / 2
    return [(penalty * prices).tolist() for prices in (low, np.maximum(full, low))]
