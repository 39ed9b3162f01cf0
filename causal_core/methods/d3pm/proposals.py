"""The changes to a graph that its reviews make worth training."""

from collections.abc import Iterable, Iterator

import numpy as np

from causal_core.methods.d3pm.dag import Dag
from causal_core.methods.d3pm.family import Change, Family
from causal_core.methods.d3pm.model import JOINT_PARENTS
from causal_core.methods.d3pm.paths import path_between

DOUBT = 3.0
"""Nats by which an estimate may be wrong. A change estimated to lose less than this is tried."""
THIN_SUPPORT = 50.0
MOST_CUTS = 3


def changes_to(dag: Dag, families: Iterable[Family]) -> list[Change]:
    kinds = (_prunings, _growths, _even_turns)
    return [change for family in families for kind in kinds for change in kind(dag, family)]


def _prunings(dag: Dag, family: Family) -> Iterator[Change]:
    """Remove parents, or give them another width: singly, and all at once."""
    offers = dag.resizings(family)
    resized = {parent: offer.width for parent, offer in offers.items()}
    if resized:
        best = max(offers, key=offers.__getitem__)
        yield (family.changed({best: resized[best]}),)
    surplus = {parent: dag.surplus(parent, family.child) for parent in family.parents}
    for parent in sorted(surplus, key=surplus.__getitem__)[:JOINT_PARENTS]:
        if surplus[parent] < DOUBT:
            yield (family.changed({parent: 0}),)
    if not dag.reviews[family].normal:
        # Under very spiky noise the estimates run far too high, so the least supported edges get a real trial.
        support = dag.reviews[family].support
        weak = sorted(
            (p for p in surplus if surplus[p] < np.inf and support[p] < THIN_SUPPORT), key=support.__getitem__
        )
        yield from ((family.changed(dict.fromkeys(removed, 0)),) for removed in (weak[:1], weak))
    yield (family.changed(resized),)
    yield (family.changed(resized | {parent: 0 for parent in surplus if surplus[parent] < 0}),)


def _growths(dag: Dag, family: Family) -> Iterator[Change]:
    """Add parents. Adding a descendant means cutting the paths to it, and the simplest case turns an edge."""
    child, price = family.child, dag.prices[len(family.edges)]
    ranked = sorted(dag.reviews[family].offers.items(), key=lambda item: item[1], reverse=True)
    free = [(source, offer) for source, offer in ranked if not dag.ancestors[child, source]]
    for source, offer in free[:2]:
        if offer.gain > price - DOUBT:
            yield (family.changed({source: offer.width}),)
    wanted = dag.resizings(family) | {source: offer for source, offer in free if offer.gain > price}
    yield (family.changed({source: offer.width for source, offer in wanted.items()}),)
    for source, offer in ranked:
        if dag.ancestors[child, source] and (cut := _cut(dag, child, source, 1.3 * offer.gain - price)):
            yield (family.changed({source: offer.width}), *cut)


def _even_turns(dag: Dag, effect: Family) -> Iterator[Change]:
    """Turn edges whose ends have nearly the same parents. The noise's shape decides, and no estimate sees it."""
    for parent, width in effect.edges:
        cause, rest = dag.families[parent], effect.changed({parent: 0})
        if (
            not (dag.reviews[cause].normal and dag.reviews[effect].normal)
            and len(set(cause.parents) ^ set(rest.parents)) <= 1
            and dag.allowed[effect.child, parent]
            and not dag.required[parent, effect.child]
        ):
            shared = {other: 1 for other in rest.parents if dag.allowed[other, parent]} | dict(cause.edges)
            for added in ({effect.child: 1}, {effect.child: width}, {effect.child: 1} | shared):
                yield cause.changed(added), rest


def _cut(dag: Dag, top: int, bottom: int, budget: float) -> Change:
    """The families that lose an edge so that no path leads from top to bottom, if the budget pays for that."""
    cut: dict[int, Family] = {}
    for _ in range(MOST_CUTS + 1):
        if budget < -4 * DOUBT:
            break
        path = path_between(top, bottom, dag.families, cut, dag.ancestors[top])
        if not path:
            return tuple(cut.values())
        surplus, parent, child = min((dag.surplus(*edge), *edge) for edge in path)
        budget -= surplus
        cut[child] = cut.get(child, dag.families[child]).changed({parent: 0})
    return ()
