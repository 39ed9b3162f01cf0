"""D³PM as a discovery method."""

from __future__ import annotations

import numpy as np
import pandas as pd

from causal_core.errors import InputError, counted
from causal_core.jobs.compute import choose_device
from causal_core.methods.d3pm.adjacency import Dag
from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.methods.d3pm.published import GAMMA, strongest_dag, train_as_published
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.d3pm.training import train
from causal_core.methods.protocol import Estimate, Problem

FEWEST_ROWS = 50
"""With fewer, a curve cannot be told from noise."""
MOST_COLD_VARIABLES = 1000
"""A cold start's steps take time in the cube of this."""
MOST_CELLS = 50_000_000
"""The encoder keeps 80 bytes for each cell of the table."""
CPU_BATCH = (1 << 19,)
GPU_BATCHES = (1 << 27, 1 << 24, 1 << 21)
"""The entries in a batch's largest tensor: few enough for a CPU's cache, and on a GPU as many as fit."""
DIRECTION_NATS = 1.0
"""By how much the reverse of an arrow must fit worse."""
UNEVEN_NATS = 5.0
"""The evidence from which noise counts as uneven."""


def run(problem: Problem, options: D3pmOptions) -> Estimate:
    _check(problem, options)
    device = choose_device(problem.device)
    for cells in CPU_BATCH if device == "cpu" else GPU_BATCHES:
        try:
            return _estimate(problem, options, device, cells)
        except RuntimeError as error:
            # CUDA raises its own subclass, and MPS a plain RuntimeError.
            if device == "cpu" or "out of memory" not in str(error):
                raise
    raise InputError(
        f'The device "{device}" ran out of memory, even with small batches. '
        'Close other programs that use it, select fewer variables, or choose the device "cpu".'
    )


def _estimate(problem: Problem, options: D3pmOptions, device: str, cells: int) -> Estimate:
    reporter = Reporter(problem)
    notes: tuple[str, ...] = ()
    if options.preset == "paper":
        sizes = train_as_published(problem, options.epochs, device, reporter)
        marks, confidence = strongest_dag(sizes, GAMMA), sizes / (sizes + GAMMA)
        notes = ("The paper's recipe takes all noise to be of equal size, so its arrows depend on the columns' units.",)
    else:
        marks, confidence = _read_graph(train(problem, options, device, cells, reporter), problem)
    reporter.send(1, "Trained")
    details = {"loss": pd.DataFrame({"step": np.arange(len(reporter.losses)), "loss": reporter.losses})}
    return Estimate.from_matrices(
        problem.names,
        marks,
        confidence,
        confidence,
        device=device,
        notes=notes,
        details=details,
        keeps_arrows=options.preset == "paper",
    )


def _check(problem: Problem, options: D3pmOptions) -> None:
    rows, variables = problem.values.shape
    if rows < FEWEST_ROWS:
        raise InputError(
            f"D³PM needs at least {FEWEST_ROWS} rows to learn curves, and this data set has {counted(rows, 'row')}. "
            "Use Order search, or Regulators if the variables are genes."
        )
    if rows * variables > MOST_CELLS:
        raise InputError(
            f"D³PM takes at most {MOST_CELLS:,} cells, and this data set has {rows * variables:,}. "
            "Select fewer rows or variables."
        )
    if variables > MOST_COLD_VARIABLES and (options.start == "cold" or options.preset == "paper"):
        raise InputError(
            f"A cold start weighs every pair at each step, so it takes at most {MOST_COLD_VARIABLES:,} variables. "
            "Use the default preset and start."
        )


def _read_graph(dag: Dag, problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """The marks, and a confidence for each edge and each pair that came near to being one."""
    edges = np.zeros_like(dag.required)
    confidence = np.zeros(edges.shape, np.float32)
    for family in dag.families:
        child, count = family.child, len(family.edges)
        edges[family.parents, child] = True
        for parent in family.parents:
            confidence[parent, child] = max(0.5, _share(dag.worth(parent, child), dag.prices[count - 1]))
        for source, offer in dag.reviews[family].offers.items():
            # A descendant predicts its ancestor well without causing it.
            ceiling = 0.25 if dag.ancestors[child, source] else 0.49
            confidence[source, child] = min(ceiling, _share(offer.gain, dag.prices[count]))
    return edges, confidence


def _share(worth: float, price: float) -> float:
    """One half for an edge that just pays its price, and nearer to one the more often it does."""
    return 1 - price / (max(worth, 0) + price)
