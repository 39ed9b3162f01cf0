import numpy as np

import causal_core as cc
from causal_core.methods.auto.overlooked import with_overlooked
from causal_core.methods.protocol import Estimate
from causal_core.methods.screening import screen


def test_a_strong_edge_that_one_method_lacks_is_added_and_a_shortcut_is_not():
    problem = screen(cc.simulate([("a", "b", 1.0), ("b", "c", 1.0), ("c", "d", 1.0)], rows=1000))[0]

    def estimate(*edges):
        dag = cc.Graph.from_edges(edges, "abcd").to_matrix()
        return Estimate.from_matrices(problem.names, dag, dag * np.float64(1), dag * np.float64(1))

    sparse, dense = estimate(("a", "b"), ("b", "c")), estimate(("a", "b"), ("b", "c"), ("a", "c"), ("c", "d"))
    edges = with_overlooked(problem, sparse, dense).edges
    assert sorted(edges["source"] + edges["target"]) == ["ab", "bc", "cd"]
