"""Which way to list the undirected edges of ranked data. They stay undirected: this is a guess, and no claim."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from causal_core.graphs.graph import Graph, as_graph
from causal_core.graphs.result import turn_round
from causal_core.methods.protocol import Problem
from causal_core.stats.orientation import direct
from causal_core.stats.regression import AdditiveModel

SPLINES, SPREAD_SPLINES = 5, 3
REWEIGHTINGS = 4


class _UnevenNoise(AdditiveModel):
    """Normal noise whose size follows the parents, as a generated variable's does."""

    def log_likelihood(self, child: int, parents: Iterable[int]) -> tuple[float, float]:
        values, bases = self.values[:, child], [self.basis(j) for j in sorted(parents)]
        constant, spread = np.ones((len(values), 1)), np.ones(len(values))
        curves, slow = np.hstack([constant, *bases]), np.hstack([constant, *(b[:, :SPREAD_SPLINES] for b in bases)])
        for _ in range(REWEIGHTINGS):
            size = np.abs(values - curves @ np.linalg.lstsq(curves / spread[:, None], values / spread)[0])
            spread = np.exp(slow @ np.linalg.lstsq(slow, np.log(size + 0.1 * size.mean()))[0])
        return -len(values) * (np.log(np.square(size / spread).mean()) / 2 + np.log(spread).mean()), 0.0


def lean(edges: pd.DataFrame, problem: Problem) -> pd.DataFrame:
    """Of the admissible directions, the ones under which a curve with uneven noise fits best."""
    graph, names = as_graph(edges), problem.names
    modelled = Graph.from_edges(graph.edges, names, graph.undirected).subgraph(names)
    dag = modelled.to_matrix(names)
    arrows = dag & ~Graph(names, tuple(modelled.undirected)).to_matrix()
    likeliest, _ = direct(
        dag, arrows, problem.levels, _UnevenNoise(problem.values, problem.levels, SPLINES).cost, np.inf
    )
    turned = set(Graph.from_matrix(dag & ~likeliest, names).edges)
    turn = np.array([edge in turned for edge in zip(edges["source"], edges["target"], strict=True)], bool)
    leaning = turn_round(edges, turn)
    # A required edge at a column that was left out may close a cycle.
    return edges if as_graph(leaning).find_cycle() else leaning
