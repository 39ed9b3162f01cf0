"""What no skill at all would score, to set beside a result."""

import math

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.evaluate.relations import Relations
from causal_core.evaluate.report import Report
from causal_core.graphs.graph import Graph
from causal_core.stats.transforms import thinned

VARIANCE_DIGITS = 9
"""Standardised variances differ only by rounding, which must not count as an order."""
_MOST_ROWS = 2_000
_MOST_PARENTS = 20
_MOST_SORTED_VARIABLES = 5_000


def baseline_reports(report: Report, data: Dataset) -> dict[str, list[Report]]:
    """Each baseline, scored as the result was. A baseline left to chance has several draws, to be averaged."""
    nodes, random = report.truth.nodes, np.random.default_rng(0)
    draws = min(20, max(1, 2_000 // (len(nodes) + len(report.truth.edges))))
    graphs = {
        "Empty graph": [Graph(nodes, ())],
        "Random graph": [random_dag(nodes, len(report.predicted.edges), random) for _ in range(draws)],
    }
    if len(nodes) <= _MOST_SORTED_VARIABLES:
        graphs["Sort by variance"] = [sort_by_variance(data)]
    return {name: [_score(graph, report) for graph in drawn] for name, drawn in graphs.items()}


def random_dag(nodes: tuple[str, ...], edges: int, random: np.random.Generator) -> Graph:
    """Pairs drawn uniformly, and directed along a random order."""
    order, pairs = random.permutation(sorted(nodes)).tolist(), math.comb(len(nodes), 2)
    drawn = random.choice(pairs, min(edges, pairs), replace=False).tolist()
    later = [(1 + math.isqrt(1 + 8 * pair)) // 2 for pair in drawn]
    return Graph(nodes, tuple((order[pair - math.comb(j, 2)], order[j]) for pair, j in zip(drawn, later, strict=True)))


def sort_by_variance(data: Dataset) -> Graph:
    """Take the order of the variances for the causal order, and regress each variable on those before it.

    This is Reisach, Seiler and Weichwald's sortnregress (2021), with stepwise BIC in place of the lasso.
    """
    relations = Relations(data)
    names = data.variables
    columns = [relations.column(name) for name in names]
    table = np.array([c if c.dtype.kind == "f" else pd.factorize(c)[0] for c in columns], float).reshape(len(names), -1)
    table = np.ma.masked_invalid(table)
    size = np.log(table.var(1).filled(0).clip(np.finfo(float).tiny)).round(VARIANCE_DIGITS)
    table = thinned(table.T, _MOST_ROWS).T
    centred = (table - table.mean(1, keepdims=True)).filled(0)
    spread = np.linalg.norm(centred, axis=1)
    order = sorted(np.flatnonzero(spread), key=lambda i: (size[i], names[i]))
    unit = centred[order] / spread[order, None]
    correlation = unit @ unit.T
    edges = [(i, j) for j in range(1, len(order)) for i in _stepwise(correlation, j, unit.shape[1])]
    return Graph(tuple(data.frame.columns), tuple((names[order[i]], names[order[j]]) for i, j in edges))


def _stepwise(correlation: np.ndarray, target: int, rows: int) -> list[int]:
    """The earlier variables that BIC keeps: added one by one, then dropped one by one."""
    worth = 1 - rows ** (-2 / rows)
    link, room, left = correlation[target, :target].copy(), np.ones(target), 1.0
    chosen: list[int] = []
    factors = np.zeros((0, target))
    while len(chosen) < min(_MOST_PARENTS, rows // 3) and left > 1e-12:
        gains = np.where(room > 1e-10, link**2 / np.maximum(room, 1e-10), 0)
        best = int(gains.argmax())
        if gains[best] <= worth * left:
            break
        factor = (correlation[best, :target] - factors[:, best] @ factors) / math.sqrt(room[best])
        link, room, left = link - factor * link[best] / math.sqrt(room[best]), room - factor**2, left - gains[best]
        chosen.append(best)
        factors = np.vstack([factors, factor])
    while chosen:
        inverse = np.linalg.pinv(correlation[np.ix_(chosen, chosen)], hermitian=True)
        losses = (inverse @ correlation[target, chosen]) ** 2 / inverse.diagonal()
        if losses.min() > worth * (left + losses.min()):
            break
        left += losses.min()
        del chosen[losses.argmin()]
    return chosen


def _score(graph: Graph, like: Report) -> Report:
    """A baseline gets the required edges for nothing, as the result did."""
    fixed = {frozenset(edge) for edge in like.given}
    edges = (*(edge for edge in graph.edges if frozenset(edge) not in fixed), *sorted(like.given))
    ranking = pd.DataFrame(list(edges), columns=["source", "target"]).assign(score=1.0)
    predicted = Graph(like.truth.nodes, edges)
    return Report(predicted=predicted, truth=like.truth, ranking=ranking, given=like.given, covered=like.covered)
