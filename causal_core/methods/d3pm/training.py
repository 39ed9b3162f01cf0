"""The default recipe, from a table to a trained graph."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor

from causal_core.methods.d3pm import starts
from causal_core.methods.d3pm.adjacency import Dag
from causal_core.methods.d3pm.mechanism import encode
from causal_core.methods.d3pm.model import Family, Model
from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.d3pm.revision import prune_outlier_edges, revise, revise_jointly, with_joint_effects
from causal_core.methods.d3pm.targets import Targets
from causal_core.methods.protocol import Problem
from causal_core.stats.batched import negligible

FIRST_STAGE_ROWS = 5000
"""The graph is found on so many rows, and only then revised on all."""
NEARLY_EXACT = 0.005
"""While every variable's noise is a larger share of its variance than this, float32 will do."""
CROWDED = 0.15
"""Weights per row above which a variable gains from its parents' learned curves."""
ODD_SHARE = 0.3
"""Of the variables. A misfit of the curves alone makes fewer look odd."""
START_SHARE = 0.2
"""About how much of a run its start takes."""
FITS_PER_VARIABLE = 15
"""About how many times a run trains each variable."""
FEWEST_USABLE_ROWS = 20
"""With fewer rows that count for it, a variable gets no parents."""


def train(problem: Problem, options: D3pmOptions, device: str, cells: int, reporter: Reporter) -> Dag:
    """Start and revise on a few thousand rows at most, and then revise on all of them."""
    rows, variables = problem.values.shape
    fits = 0

    def count_fits(more: int) -> None:
        nonlocal fits
        fits += more
        left = math.exp(-2 * fits / (FITS_PER_VARIABLE * variables))
        reporter.send(0.99 - (0.99 - START_SHARE) * left, "Training")

    def build(table: Problem, channels: Tensor, *, precise: bool) -> Model:
        targets = Targets.of(table.values, table.levels, table.usable, device)
        settings: Any = {"diffusion": options.diffusion, "seed": problem.seed, "cells": cells, "on_batch": count_fits}
        return Model(channels, targets, precise=precise, **settings)

    reporter.send(0, "Finding a first graph")
    chosen = np.sort(np.random.default_rng(problem.seed).permutation(rows)[:FIRST_STAGE_ROWS])
    first = _on_rows(problem, chosen)
    channels = encode(first.values, first.levels, device)
    start = starts.cold if options.start == "cold" else starts.searched
    # Among categories alone, the search has a better score for them than for numbers.
    searched = replace(first, levels=problem.levels) if problem.levels.all() else first
    rivals = start(searched, channels, lambda done: reporter.send(START_SHARE * done, "Finding a first graph"))
    families = next(rivals)
    # A cold start is too rough to show how little noise there is.
    model = build(first, channels, precise=options.start == "cold")
    if options.start != "cold" and _is_nearly_exact(model, families):
        model = build(first, channels, precise=True)
    stages = edge_prices(model.rows, variables, options.penalty * problem.inflation)
    dag = Dag(model, families, first)
    _revise_in_stages(dag, stages, options.rounds, reporter)
    # Under odd noise, the search takes straight lines for reversed curves.
    if _has_odd_noise(dag) and (straight := next(rivals, None)):
        rival = Dag(model, straight, first)
        _revise_in_stages(rival, stages, options.rounds, reporter)
        dag = min(dag, rival, key=lambda dag: sum(map(dag.loss, dag.families)))
    if not options.rounds:
        return dag
    if joined := with_joint_effects(dag):
        revise_jointly(dag, joined, options.rounds, reporter)
    if rows > model.rows:
        whole = _on_rows(problem, np.arange(rows))
        last = build(whole, encode(whole.values, whole.levels, device), precise=_is_nearly_exact(model, dag.families))
        last.allow_joint(family.child for family in dag.families if dag.reviews[family].decoder == "joint")
        last.scales = model.scales
        if len(model.centres) > len(last.centres):
            last.refine_joint()
        # The curves' widths are settled by now, and more rows would only keep adding to them.
        dag = Dag(last, dag.families, whole, resize=False)
        revise(dag, edge_prices(rows, variables, options.penalty * problem.inflation)[-1], options.rounds, reporter)
    elif not joined and max(family.columns for family in dag.families) > CROWDED * rows:
        model.train_encoder(dag.families)
        dag = Dag(model, dag.families, first)
        _revise_in_stages(dag, stages, options.rounds, reporter)
    prune_outlier_edges(dag, reporter)
    return dag


def _on_rows(problem: Problem, chosen: np.ndarray) -> Problem:
    """Categories with an order become numbers. A variable that has no rows to vary in can be no effect."""
    levels = problem.levels * np.isin(problem.names, problem.nominal)
    values = problem.values[chosen]
    usable = np.ones(values.shape, bool) if problem.usable is None else problem.usable[chosen]
    varies = values.max(0, where=usable, initial=-np.inf) > values.min(0, where=usable, initial=np.inf)
    silent = ~varies | (usable.sum(0) < FEWEST_USABLE_ROWS)
    forbidden = ~problem.allowed() | silent if silent.any() else problem.forbidden
    counting = None if usable.all() else usable | silent
    return replace(problem, values=values, levels=levels, usable=counting, forbidden=forbidden)


def _is_nearly_exact(model: Model, families: list[Family]) -> bool:
    model.train(families)
    return not all(model.loss_at(NEARLY_EXACT) < model.losses[family] < math.inf for family in families)


def _has_odd_noise(dag: Dag) -> bool:
    """Whether many variables are tied, or have noise that is not normal and even."""
    reviews = {family.child: dag.reviews[family] for family in dag.families}
    odd = [not (own.normal and own.even) or child in dag.model.targets.bounds for child, own in reviews.items()]
    return bool(np.mean(odd) >= ODD_SHARE)


def _revise_in_stages(dag: Dag, stages: list[list[float]], rounds: int, reporter: Reporter) -> None:
    for prices in stages:
        revise(dag, prices, rounds, reporter)


def edge_prices(rows: int, variables: int, penalty: float) -> list[list[float]]:
    """The nats that a variable pays for its first, second, … parent, in each of two stages.

    In the first, edges are cheap, so that a variable with many weak parents can gather them. In the second,
    prices rise with the number of pairs tested, and fall for a variable that has proved to be a hub.
    """
    low = np.full(variables, 0.5 * math.log(variables) + 2)
    full = 1.5 * math.log(variables) + negligible(rows) - np.log1p(np.arange(variables)) / 2
    return [(penalty * prices).tolist() for prices in (low, np.maximum(full, low))]
