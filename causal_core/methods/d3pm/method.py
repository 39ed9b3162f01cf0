"""D³PM as a discovery method."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import expit

from causal_core.errors import InputError, counted, quoted
from causal_core.jobs.compute import choose_device, device_notes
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
SMALL_TABLE = 100_000
"""Cells. Below this, a GPU would spend its time starting thousands of tiny operations. Not measured on one."""
TEMPER = 2.0
"""The nats of surplus that count as one unit of log odds, since the losses rest on a model that is never exact."""


def run(problem: Problem, options: D3pmOptions) -> Estimate:
    _check(problem, options)
    device = choose_device(problem.device, small=problem.values.size < SMALL_TABLE)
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
    notes = device_notes()
    if options.preset == "paper":
        sizes = train_as_published(problem, options.epochs, device, reporter)
        marks, confidence = strongest_dag(sizes, GAMMA), sizes / (sizes + GAMMA)
        score = confidence
        notes += ("The paper's recipe takes all noise to be of one size, so its arrows depend on the columns' units.",)
    else:
        marks, confidence, score = _read_graph(train(problem, options, device, cells, reporter))
    reporter.send(1, "Trained")
    details = {"loss": pd.DataFrame({"step": np.arange(len(reporter.losses)), "loss": reporter.losses})}
    return Estimate.from_matrices(
        problem.names,
        marks,
        confidence,
        score,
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
    if problem.nominal and options.preset == "paper":
        raise InputError(
            f"The paper's recipe takes numbers only, and {quoted(problem.nominal)} holds categories. "
            "Use the default recipe."
        )
    if variables > MOST_COLD_VARIABLES and (options.start == "cold" or options.preset == "paper"):
        raise InputError(
            f"A cold start weighs every pair at each step, so it takes at most {MOST_COLD_VARIABLES:,} variables. "
            "Use the default preset and start."
        )


def _read_graph(dag: Dag) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The DAG, a confidence for its edges, and a score that also ranks the pairs that came near to being one."""
    edges = np.zeros_like(dag.required)
    confidence, score = np.zeros((2, *edges.shape), np.float32)
    for family in dag.families:
        child, count = family.child, len(family.edges)
        edges[family.parents, child] = True
        for source, offer in dag.reviews[family].offers.items():
            # A descendant predicts its ancestor well without causing it.
            ceiling = 0.25 if dag.ancestors[child, source] else 0.49
            score[source, child] = min(ceiling, _share(offer.gain, dag.prices[count]))
        for parent in family.parents:
            worth, price = dag.worth(parent, child), dag.prices[count - 1]
            confidence[parent, child] = max(0.5, expit((worth - price) / TEMPER))
            score[parent, child] = max(0.5, _share(worth, price))
    return edges, confidence, score


def _share(worth: float, price: float) -> float:
    """One half for an edge that just pays its price, and nearer to one the more often it does."""
    return 1 - price / (max(worth, 0) + price)
