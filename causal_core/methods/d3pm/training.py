"""The default recipe, from a table to a trained graph."""

import math

import numpy as np

from causal_core.methods.d3pm import starts
from causal_core.methods.d3pm.encoder import encode
from causal_core.methods.d3pm.model import Model
from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.d3pm.revision import Revision
from causal_core.methods.order.scores import standardised
from causal_core.methods.protocol import Problem

FIRST_STAGE_ROWS = 5000
START_SHARE = 0.2
"""About how much of a run its start takes."""
FITS_PER_VARIABLE = 15
"""About how many times a run trains each variable."""


def train(problem: Problem, options: D3pmOptions, device: str, cells: int, reporter: Reporter) -> Revision:
    """Two stages. In the first, edges are cheap, so that a variable with many weak parents can gather them."""
    rows, variables = problem.values.shape
    fits = 0

    def count_fits(more: int) -> None:
        nonlocal fits
        fits += more
        left = math.exp(-2 * fits / (FITS_PER_VARIABLE * variables))
        reporter.send(0.99 - (0.99 - START_SHARE) * left, "Training")

    def build(values: np.ndarray) -> Model:
        channels = encode(standardised(values) * math.sqrt(len(values)), device)
        return Model(channels, diffusion=options.diffusion, seed=problem.seed, cells=cells, on_batch=count_fits)

    reporter.send(0, "Finding a first graph")
    chosen = np.random.default_rng(problem.seed).permutation(rows)[:FIRST_STAGE_ROWS]
    model = build(problem.values[np.sort(chosen)])
    start = starts.cold if options.start == "cold" else starts.searched
    families = start(problem, model.channels, lambda done: reporter.send(START_SHARE * done, "Finding a first graph"))
    first_prices, prices = ((options.penalty * stage).tolist() for stage in edge_prices(model.rows, variables))
    revision = Revision(model, families, problem, reporter)
    revision.prices = first_prices
    revision.run(options.rounds)
    revision.prices = prices
    revision.run(options.rounds)
    if options.rounds:
        revision.escape(options.rounds)
    if rows > FIRST_STAGE_ROWS:
        revision = Revision(build(problem.values), revision.families, problem, reporter)
        revision.prices = (options.penalty * edge_prices(rows, variables)[1]).tolist()
    revision.run(options.rounds)
    return revision


def edge_prices(rows: int, variables: int) -> tuple[np.ndarray, np.ndarray]:
    """The nats that a variable pays for its first, second, … parent, in each of the two stages.

    Prices rise with the number of pairs tested, and fall for a variable that has proved to be a hub. The term in
    the rows keeps a model's small misfits from becoming edges when rows are plentiful.
    """
    low = np.full(variables, 0.5 * math.log(variables) + 2)
    full = 1.5 * math.log(variables) + 2 + rows / 2000 - np.log1p(np.arange(variables))
    return low, np.maximum(full, low)
