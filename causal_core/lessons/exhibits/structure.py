"""The true graph, and the graphs that fit just as well."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.graphs.equivalence import Pdag
from causal_core.graphs.graph import Graph
from causal_core.lessons.exhibits.measures import numbers, true_graph
from causal_core.lessons.pictures import Drawing, Finding
from causal_core.stats.regression import least_squares

MOST_EDGES_TURNED = 5
ROUNDING = 1e-6


@dataclass(frozen=True, kw_only=True)
class Truth:
    def measure(self, data: Dataset) -> Finding:
        truth = true_graph(data)
        return Finding(Drawing(truth), {"edges": len(truth.edges), "v_structures": len(Pdag.of(truth).v_structures())})


@dataclass(frozen=True, kw_only=True)
class Orientations:
    def measure(self, data: Dataset) -> Finding:
        """Fit straight lines with normal noise to each DAG on the true skeleton."""
        truth = true_graph(data)
        if not 1 <= len(truth.edges) <= MOST_EDGES_TURNED:
            raise InputError(f"To try every direction, the true graph must have from 1 to {MOST_EDGES_TURNED} edges.")
        frame = pd.DataFrame(numbers(data, truth.nodes), columns=truth.nodes)
        turned = (Graph(truth.nodes, edges) for edges in product(*((edge, edge[::-1]) for edge in truth.edges)))
        dags = [dag for dag in turned if not dag.find_cycle()]
        fits, equations = zip(*(_fit(dag, frame) for dag in dags), strict=True)
        behind = max(fits) - np.array(fits)
        best = [dag for dag, gap in zip(dags, behind, strict=True) if gap < ROUNDING]
        table = pd.DataFrame(
            {
                "Graph": [_spell(dag, truth) for dag in dags],
                "Fitted equations": equations,
                "Log-likelihood": np.round(fits, 2),
            }
        )
        # A network that has seen the first and the last best graph equally often, and draws each arrow alone.
        mixtures = [Graph(truth.nodes, edges) for edges in product(*zip(best[0].edges, best[-1].edges, strict=True))]
        found = {
            "graphs": len(dags),
            "tied": len(best),
            "gap": float(min(behind[behind >= ROUNDING], default=0)),
            "mixed_wrong": sum(mixture not in best for mixture in mixtures) / len(mixtures),
        }
        return Finding(table.iloc[np.argsort(behind.round(6), kind="stable")], found)


def _spell(dag: Graph, truth: Graph) -> str:
    """Each pair stands in the same order in every row, so that only the arrows differ."""
    pairs = (sorted(edge, key=dag.nodes.index) for edge in dag.edges)
    arrows = ", ".join(f"{a} {'→' if (a, b) in dag.edges else '←'} {b}" for a, b in pairs)
    return f"{arrows} (true)" if dag == truth else arrows


def _fit(dag: Graph, frame: pd.DataFrame) -> tuple[float, str]:
    likelihood, equations = 0.0, []
    for node in (node for layer in dag.layers() for node in layer):
        slopes, leftover = least_squares(frame[node].to_numpy(), frame[dag.parents[node]].to_numpy())
        likelihood -= len(frame) / 2 * math.log(2 * math.pi * math.e * leftover.var())
        terms = [f"{slope:.2f} {parent}" for slope, parent in zip(slopes, dag.parents[node], strict=True)]
        equations.append(f"{node} = {' + '.join([*terms, f'N(0, {leftover.var():.2f})'])}")
    return likelihood, ";  ".join(equations)
