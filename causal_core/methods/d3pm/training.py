"""The default recipe: start, then grow, prune and turn edges in rounds, keeping what lowers the retrained loss."""

from __future__ import annotations

import math

import numpy as np
from torch import Tensor

from causal_core.methods.d3pm import starts
from causal_core.methods.d3pm.adjacency import LEAST_GAIN, Dag, changes_to
from causal_core.methods.d3pm.mechanism import encode
from causal_core.methods.d3pm.model import JOINT_PARENTS, Model
from causal_core.methods.d3pm.options import D3pmOptions
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.protocol import Problem
from causal_core.stats.batched import negligible
from causal_core.stats.transforms import standardised

FIRST_STAGE_ROWS = 5000
"""The graph is found on so many rows, and only then revised on all."""
NEARLY_EXACT = 0.005
"""While every variable's noise is a larger share of its variance than this, float32 will do."""
CROWDED = 0.15
"""Weights per row above which a variable gains from its parents' learned curves."""
START_SHARE = 0.2
"""About how much of a run its start takes."""
FITS_PER_VARIABLE = 15
"""About how many times a run trains each variable."""
LEAST_SUPPORT = 10.0
"""The squared t statistic, on clipped values, that an edge needs: about p = 0.002."""
MOST_SUSPECTS = 30
"""How many variables are tried as the effect of all their neighbours."""
JOINT_SHARE = 0.15
"""The share of joint decoders from which those trials pay."""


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
        return encode(standardised(values), device)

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
    prune_outlier_edges(dag, reporter)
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


def revise(dag: Dag, prices: list[float], rounds: int, reporter: Reporter) -> None:
    """Revise at these prices until nothing changes."""
    dag.prices = prices
    _report(dag, reporter)
    for _ in range(rounds):
        if not dag.improve(changes_to(dag, dag.families)):
            return
        _report(dag, reporter)


def escape(dag: Dag, rounds: int, reporter: Reporter) -> bool:
    """Try a few variables as the effect of all their neighbours, and keep each trial that ends lower.

    A start that adds up effects often takes a joint effect for a cause, and no single change undoes that.
    Returns whether any edge changed.
    """
    first = list(dag.families)
    for suspect in _suspects(dag):
        before, effects = list(dag.families), [family for family in dag.families if suspect in family.parents]
        turned = {effect.child: 2 for effect in effects if dag.allowed[effect.child, suspect]}
        if not turned or len(turned) + len(before[suspect].edges) > JOINT_PARENTS:
            continue
        dag.apply([before[suspect].changed(turned), *(effect.changed({suspect: 0}) for effect in effects)])
        for _ in range(rounds):
            moved = [now for now, then in zip(dag.families, before, strict=True) if now != then]
            near = {variable for family in moved for variable in (family.child, *family.parents)}
            if not dag.improve(changes_to(dag, [dag.families[variable] for variable in sorted(near)])):
                break
        if sum(map(dag.loss, dag.families)) > sum(map(dag.loss, before)) - LEAST_GAIN:
            dag.apply(before)
        _report(dag, reporter)
    revise(dag, dag.prices, rounds, reporter)
    return any(now.parents != then.parents for now, then in zip(dag.families, first, strict=True))


def prune_outlier_edges(dag: Dag, reporter: Reporter) -> None:
    """Remove the edges that rest on a few extreme rows, which coincide by chance where tails are long."""
    sound = []
    for family in dag.families:
        reviewed = dag.reviews[family]
        # Joint units hold a part of each effect, so the edge's own curve says little.
        weak = () if reviewed.decoder == "joint" else (p for p, t in reviewed.support.items() if t < LEAST_SUPPORT)
        sound.append(family.changed({parent: 0 for parent in weak if not dag.required[parent, family.child]}))
    dag.apply(sound)
    _report(dag, reporter)


def _suspects(dag: Dag) -> list[int]:
    """None unless joint effects are common. Odd noise comes first: it is what an effect taken for a cause has."""
    reviews = [dag.reviews[family] for family in dag.families]
    if sum(reviewed.decoder == "joint" for reviewed in reviews) < max(2, JOINT_SHARE * len(reviews)):
        return []
    causes = {parent for family in dag.families for parent in family.parents if not dag.required[parent].any()}
    return sorted(causes, key=lambda cause: (reviews[cause].normal, cause))[:MOST_SUSPECTS]


def _report(dag: Dag, reporter: Reporter) -> None:
    total = sum(dag.model.losses[family] for family in dag.families)
    edges = ((parent, family.child) for family in dag.families for parent in family.parents)
    reporter.record(total / (dag.model.rows * dag.model.variables), edges)
