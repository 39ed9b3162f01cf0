"""Learn A: in rounds, grow, prune and turn edges, keeping each change only if the retrained loss is lower."""

import math

import numpy as np

from causal_core.methods.d3pm.adjacency import LEAST_GAIN, Change, Dag, changes_to
from causal_core.methods.d3pm.model import JOINT_PARENTS, Family
from causal_core.methods.d3pm.reporting import Reporter

QUIET = 0.06
"""Where a quarter of the variables have a smaller share, the joint decoder needs its finer form."""
LEAST_SUPPORT = 10.0
"""The squared t statistic, on clipped values, that an edge needs: about p = 0.002."""
ESCAPE_SHARE, ESCAPE_LOSS = 0.1, 0.12
"""The share of variables that get a trial as an effect, and the most nats per row that a trial may start behind."""
SCALE_PASSES = 2
"""How often the joint decoder's scales are trained. A third pass found no more true edges."""
JOINT_SHARE = 0.15
"""The share of variables with joint effects from which all variables are given the chance of one."""
JOINT_LEAD = 10.0
"""Nats by which the joint decoder must beat the others. It saves a few on smooth effects that only add up."""


def revise(dag: Dag, prices: list[float], rounds: int, reporter: Reporter) -> None:
    """Revise at these prices until nothing changes."""
    dag.prices = prices
    _report(dag, reporter)
    for _ in range(rounds):
        if not dag.improve(changes_to(dag, dag.families)):
            return
        _report(dag, reporter)


def with_joint_effects(dag: Dag) -> list[int]:
    """The variables whose parents act together, or all variables if that is common."""
    model, before = dag.model, [dag.model.losses[family] for family in dag.families]
    model.allow_joint(range(model.variables))
    model.train(dag.families)
    lead = np.subtract(before, [model.losses[family] for family in dag.families])
    found = np.flatnonzero(lead > JOINT_LEAD).tolist()
    common = len(found) >= max(2, JOINT_SHARE * dag.allowed.any(0).sum())
    model.allow_joint(range(model.variables) if common else found)
    model.train(dag.families)
    return sorted(model.joined)


def revise_jointly(dag: Dag, joined: list[int], rounds: int, reporter: Reporter) -> None:
    """First with rough scales, which favour no graph. Then with trained ones, under which weak parents show."""
    dag.refresh(joined)
    revise(dag, dag.prices, rounds, reporter)
    if len(joined) == len(dag.families):
        _escape(dag, rounds, reporter)
    if np.quantile([dag.model.losses[dag.families[child]] for child in joined], 0.25) < dag.model.loss_at(QUIET):
        dag.model.refine_joint()
    tuned: set[tuple[int, ...]] = set()
    for _ in range(SCALE_PASSES):
        fresh = [dag.families[child] for child in joined if (child, *dag.families[child].parents) not in tuned]
        tuned.update((family.child, *family.parents) for family in fresh)
        dag.model.train_scales(fresh)
        dag.refresh(family.child for family in fresh)
        revise(dag, dag.prices, rounds, reporter)


def _escape(dag: Dag, rounds: int, reporter: Reporter) -> None:
    """Try a few variables as the effect of all their neighbours, and keep each trial that ends lower.

    A start that adds up effects often takes a joint effect for a cause, and no single change undoes that.
    """
    trials = {cause: change for cause in range(len(dag.families)) if (change := _as_effect(dag, cause))}
    dag.model.train(family for change in trials.values() for family in change)
    near = [cause for cause in trials if dag.gain(trials[cause]) > -ESCAPE_LOSS * dag.model.rows]
    # Where only one edge turns, the ordinary rounds have weighed nearly the same change.
    near.sort(key=lambda cause: (len(trials[cause]) == 2, -dag.gain(trials[cause])))
    for suspect in near[: math.ceil(ESCAPE_SHARE * len(dag.families))]:
        before = list(dag.families)
        dag.apply(_as_effect(dag, suspect))
        for _ in range(rounds):
            moved = [now for now, then in zip(dag.families, before, strict=True) if now != then]
            if not dag.improve(changes_to(dag, moved)):
                break
        if sum(map(dag.loss, dag.families)) > sum(map(dag.loss, before)) - LEAST_GAIN:
            dag.apply(before)
        _report(dag, reporter)
    revise(dag, dag.prices, rounds, reporter)


def _as_effect(dag: Dag, cause: int) -> Change:
    """Turn its edges to the children that it reaches in no other way. They take over its parents, and one another."""
    own = dag.families[cause]
    effects = [family for family in dag.families if cause in family.parents]
    effects.sort(key=lambda family: dag.ancestors[:, family.child].sum())
    turned: list[Family] = []
    for effect in effects:
        others = set(effect.parents) - {cause, *(family.child for family in turned)}
        free = dag.allowed[effect.child, cause] and not dag.required[cause, effect.child]
        if free and not dag.ancestors[cause, list(others)].any() and len(others - set(own.parents)) <= 1:
            inherited = {parent: 2 for parent in own.parents if dag.allowed[parent, effect.child]}
            turned.append(effect.changed(inherited | dict(effect.edges) | {cause: 0}))
            gained = {parent: 2 for parent in (*others, effect.child) if dag.allowed[parent, cause]}
            own = own.changed(gained | dict(own.edges))
    return (own, *turned) if turned and 1 < len(own.edges) <= JOINT_PARENTS else ()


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


def _report(dag: Dag, reporter: Reporter) -> None:
    total = sum(dag.model.losses[family] for family in dag.families)
    edges = ((parent, family.child) for family in dag.families for parent in family.parents)
    reporter.record(total / (dag.model.rows * dag.model.variables), edges)
