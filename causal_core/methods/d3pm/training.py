"""The default recipe, from a table to a trained graph."""

import math

import numpy as np

from causal_core.methods.d3pm import starts
from causal_core.methods.d3pm.encoder import encode
from causal_core.methods.d3pm.model import Model
from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.methods.d3pm.regression import negligible
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.d3pm.revision import Revision
from causal_core.methods.order.scores import standardised
from causal_core.methods.protocol import Problem

FIRST_STAGE_ROWS = 5000
NEARLY_EXACT = 0.005
"""While every variable's noise is a larger share of its variance than this, float32 will do."""
CROWDED = 0.15
"""Weights per row above which a variable gains from its parents' learned curves."""
START_SHARE = 0.2
"""About how much of a run its start takes."""
FITS_PER_VARIABLE = 15
"""About how many times a run trains each variable."""


def train(problem: Problem, options: D3pmOptions, device: str, cells: int, reporter: Reporter) -> Revision:
    """Start and revise on a few thousand rows at most, and then revise on all of them."""
    rows, variables = problem.values.shape
    fits = 0

    def count_fits(more: int) -> None:
        nonlocal fits
        fits += more
        left = math.exp(-2 * fits / (FITS_PER_VARIABLE * variables))
        reporter.send(0.99 - (0.99 - START_SHARE) * left, "Training")

    def build(values: np.ndarray, precise: bool = True) -> Model:
        channels = encode(standardised(values) * math.sqrt(len(values)), device)
        return Model(
            channels, diffusion=options.diffusion, precise=precise, seed=problem.seed, cells=cells, on_batch=count_fits
        )

    reporter.send(0, "Finding a first graph")
    chosen = np.random.default_rng(problem.seed).permutation(rows)[:FIRST_STAGE_ROWS]
    model = build(problem.values[np.sort(chosen)])
    start = starts.cold if options.start == "cold" else starts.searched
    families = start(problem, model.channels, lambda done: reporter.send(START_SHARE * done, "Finding a first graph"))
    revision = Revision(model, families, problem, reporter)
    _revise(revision, options)
    if options.rounds and revision.escape(options.rounds):
        revision.escape(options.rounds)
    if rows > model.rows:
        # The curves' widths are settled by now, and more rows would only keep adding to them.
        precise = min(model.losses[family] for family in revision.families) < model.rows / 2 * math.log(NEARLY_EXACT)
        revision = Revision(build(problem.values, precise), revision.families, problem, reporter, resize=False)
        revision.run(edge_prices(rows, variables, options.penalty)[-1], options.rounds)
    elif max(family.columns for family in revision.families) > CROWDED * rows:
        model.train_encoder(revision.families)
        revision = Revision(model, revision.families, problem, reporter)
        _revise(revision, options)
    if options.rounds:
        revision.drop_flukes()
    return revision


def _revise(revision: Revision, options: D3pmOptions) -> None:
    for prices in edge_prices(revision.model.rows, revision.model.variables, options.penalty):
        revision.run(prices, options.rounds)


def edge_prices(rows: int, variables: int, penalty: float) -> list[list[float]]:
    """The nats that a variable pays for its first, second, … parent, in each of two stages.

    In the first, edges are cheap, so that a variable with many weak parents can gather them. In the second,
    prices rise with the number of pairs tested, and fall for a variable that has proved to be a hub.
    """
    low = np.full(variables, 0.5 * math.log(variables) + 2)
    full = 1.5 * math.log(variables) + 2 + negligible(rows) - np.log1p(np.arange(variables)) / 2
    return [(penalty * prices).tolist() for prices in (low, np.maximum(full, low))]
