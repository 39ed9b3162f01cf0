"""From a trained graph to what is claimed: which edges, how surely, and which of them have a direction."""

import math

import numpy as np

from causal_core.methods.d3pm.dag import Dag
from causal_core.methods.protocol import Problem, equivalence_marks

DIRECTION_NATS = 1.0
UNEVEN_NATS = 5.0


def verdict(dag: Dag, problem: Problem) -> tuple[np.ndarray, np.ndarray]:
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
    known = dag.required | ~dag.allowed.T | problem.trusted(_told_by_shape(dag))
    return equivalence_marks(edges, problem.names, known), confidence


def _share(worth: float, price: float) -> float:
    """One half for an edge that just pays its price, and nearer to one the more often it does."""
    return 1 - price / (max(worth, 0) + price)


def _told_by_shape(dag: Dag) -> np.ndarray:
    """The edges whose reverse fits worse, thanks to a curve or to noise that is not normal.

    A straight edge looks curved now and then by chance, so the bar is higher the rarer curves are in this graph.
    Where the noise's size depends on the causes, neither direction fits the model, so the better proves nothing.
    """
    families, reviews = dag.families, dag.reviews
    curvature = {(parent, family): nats for family in families for parent, nats in reviews[family].curvature.items()}
    curved = sum(nats > 5 for nats in curvature.values())
    bar = max(0.0, 2 + math.log((len(curvature) - curved + 1) / (curved + 1)))
    told = np.zeros_like(dag.required)
    for (parent, family), nats in curvature.items():
        effect, cause = reviews[family], reviews[families[parent]]
        margin = dag.margin(parent, family.child)
        shaped = nats > bar or not (effect.decoder == "sum" and effect.normal and cause.normal)
        told[parent, family.child] = shaped and margin > DIRECTION_NATS and effect.unevenness < UNEVEN_NATS
    return told
