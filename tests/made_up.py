"""Results with known edges, for tests and benchmarks that need no method to run."""

import numpy as np

import causal_core as cc
from causal_core.graphs.result import EdgeRow, edge_table


def result_with(edges, nodes, lines=(), method="order", **more):
    """Each edge is (source, target) or (source, target, confidence). Those in `lines` are undirected."""
    rows = [
        EdgeRow(a, b, (a, b) not in lines, *(sure or [0.9]), 0.5 if (a, b) in lines else 1) for a, b, *sure in edges
    ]
    table = edge_table(rows)
    ranking = table[["source", "target"]].assign(score=table["confidence"])
    return cc.Result(nodes=tuple(nodes), edges=table, ranking=ranking, method=method, **more)


def flawed_result(truth, seed=0):
    """The truth with a tenth of its edges missing, as many extra, and a few undirected."""
    random = np.random.default_rng(seed)
    order = [node for layer in truth.layers() for node in layer]
    kept = [edge for edge in truth.edges if random.random() > 0.1]
    pairs = (sorted(random.choice(len(order), 2, replace=False)) for _ in range(len(truth.edges) - len(kept)))
    edges = list(dict.fromkeys([*kept, *((order[i], order[j]) for i, j in pairs)]))
    sure = [
        (*edge, random.uniform(0.3, 1) if i < len(kept) else random.uniform(0.2, 0.6)) for i, edge in enumerate(edges)
    ]
    return result_with(sure, truth.nodes, lines=set(kept[::20]))
