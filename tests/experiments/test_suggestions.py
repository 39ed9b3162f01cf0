from itertools import product

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.graphs.result import EdgeRow, edge_table
from tests.reference import cases


def result_of(marks, **more):
    names = [f"v{j}" for j in range(len(marks))]
    pairs = [(a, b) for a, b in np.argwhere(marks) if a < b or not marks[b, a]]
    rows = [EdgeRow(names[a], names[b], not marks[b, a], 1.0, 0.5 if marks[b, a] else 1.0) for a, b in pairs]
    return cc.Result(nodes=tuple(names), edges=edge_table(rows), ranking=pd.DataFrame(), method="order", **more)


def fewest_directed(pattern, target):
    """Over every DAG of the class, by the reference's own Meek rules."""
    lines, counts = np.argwhere(np.triu(pattern & pattern.T)), []
    for turns in product((1, -1), repeat=len(lines)):
        dag = pattern & ~pattern.T
        for line, turn in zip(lines, turns, strict=True):
            dag[tuple(line[::turn])] = True
        if not np.linalg.matrix_power(dag, len(dag)).any() and (cases.cpdag(dag) == pattern).all():
            seen = pattern.copy()
            seen[target], seen[:, target] = dag[target], dag[:, target]
            counts.append(pattern.sum() - cases.meek(seen).sum())
    return min(counts)


@pytest.mark.parametrize("seed", range(8))
def test_each_count_is_what_the_least_helpful_outcome_directs(seed):
    pattern = cases.cpdag(cases.graph("sft", 7, 1 + seed % 2, np.random.default_rng(seed)))
    table = cc.next_experiments(result_of(pattern))
    expected = {f"v{j}": fewest_directed(pattern, j) for j in np.flatnonzero((pattern & pattern.T).any(0))}
    assert dict(zip(table["variable"], table["edges"], strict=True)) == expected
    assert table["edges"].is_monotonic_decreasing


def test_what_was_perturbed_or_cannot_be_is_not_suggested():
    chain = np.eye(3, k=1, dtype=bool) | np.eye(3, k=-1, dtype=bool)
    done = {"perturbations": pd.DataFrame({"target": ["v1"]})}
    assert cc.next_experiments(result_of(chain, details=done, fixed=("v0",))).to_numpy().tolist() == [["v2", 1]]
    assert cc.next_experiments(result_of(np.triu(chain))).empty


def test_the_suggested_experiment_directs_a_simulated_chain():
    chain = [("A", "B"), ("B", "C"), ("C", "D"), ("D", "E")]
    variable, edges = cc.next_experiments(cc.discover(cc.simulate(chain), "order")).iloc[0]
    graph = cc.discover(cc.simulate(chain, perturb=[variable]), "order").graph
    assert variable == "C"
    assert set(graph.edges) - graph.undirected <= set(chain)
    assert len(graph.edges) - len(graph.undirected) >= edges == 3
