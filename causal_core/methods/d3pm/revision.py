"""Learn A: in rounds, grow, prune and turn edges, keeping each change only if the retrained loss is lower."""

from causal_core.methods.d3pm.dag import LEAST_GAIN, Dag
from causal_core.methods.d3pm.model import JOINT_PARENTS
from causal_core.methods.d3pm.proposals import changes_to
from causal_core.methods.d3pm.reporting import Reporter

LEAST_SUPPORT = 10.0
MOST_SUSPECTS = 30
JOINT_SHARE = 0.15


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


def drop_flukes(dag: Dag, reporter: Reporter) -> None:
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
