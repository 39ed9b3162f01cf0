"""D³PM as a discovery method."""

import numpy as np
import pandas as pd

from causal_core.errors import InputError, counted
from causal_core.jobs.compute import choose_device
from causal_core.methods.d3pm.acyclicity import strongest_dag
from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.methods.d3pm.paper import GAMMA, train_as_published
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.d3pm.training import train
from causal_core.methods.d3pm.verdict import verdict
from causal_core.methods.protocol import Estimate, Problem

FEWEST_ROWS = 50
MOST_COLD_VARIABLES = 1000
MOST_CELLS = 50_000_000
"""The encoder keeps 80 bytes for each cell of the table."""
CPU_BATCH = (1 << 19,)
GPU_BATCHES = (1 << 27, 1 << 24, 1 << 21)
"""The entries in a batch's largest tensor: few enough for a CPU's cache, and on a GPU as many as fit."""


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
        marks, confidence = verdict(train(problem, options, device, cells, reporter), problem)
    reporter.send(1, "Trained")
    details = {"loss": pd.DataFrame({"step": np.arange(len(reporter.losses)), "loss": reporter.losses})}
    return Estimate.from_matrices(
        problem.names, marks, confidence, confidence, device=device, notes=notes, details=details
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
