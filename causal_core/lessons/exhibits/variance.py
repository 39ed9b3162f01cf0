"""The shortcut that simulated benchmarks leave open (Reisach, Seiler and Weichwald 2021)."""

import math
from dataclasses import dataclass

import numpy as np

from causal_core.data.dataset import Dataset
from causal_core.graphs.graph import Graph
from causal_core.lessons.exhibits.measures import numbers, true_graph
from causal_core.lessons.pictures import Finding, Plot, Series

DIGITS = 9
"""Standardised variances differ only by rounding, which must not count as an order."""


@dataclass(frozen=True, kw_only=True)
class Variances:
    def measure(self, data: Dataset) -> Finding:
        truth = true_graph(data)
        order = [node for layer in truth.layers() for node in layer]
        variance = dict(zip(order, numbers(data, order).var(axis=0).round(DIGITS).tolist(), strict=True))
        rising = sum(variance[source] < variance[target] for source, target in truth.edges)
        bars = Series("", order, list(variance.values()), "bars", 0)
        return Finding(
            Plot("Causes first, effects last", "Variance", [bars]), {"rising": rising, "edges": len(truth.edges)}
        )


def sort_by_variance(data: Dataset) -> Graph:
    """Call the order of the variances causal. Regress each variable on the earlier ones, dropping weak ones in turn."""
    names = list(data.frame)
    values = numbers(data, names)
    rows, covariance = len(values), np.cov(values.T)
    order = np.argsort(values.var(axis=0).round(DIGITS), kind="stable").tolist()
    edges = []
    for place, child in enumerate(order):
        parents = order[:place]
        while parents:
            precision = np.linalg.pinv(covariance[np.ix_([child, *parents], [child, *parents])])
            shares = precision[0, 1:] ** 2 / (precision[0, 0] * precision.diagonal()[1:])
            if rows * shares.min() > 2 * math.log(rows):
                break
            del parents[shares.argmin()]
        edges += [(names[parent], names[child]) for parent in parents]
    return Graph.from_edges(edges, names)
