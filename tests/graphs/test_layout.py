from itertools import combinations

import pytest

import causal_core as cc
from causal_core.graphs.layout import NODE_HEIGHT, layered, node_width


@pytest.mark.parametrize("shape, variables", [("er", 25), ("sf", 12), ("fork", 30), ("chain", 4), ("er", 200)])
def test_causes_lie_above_effects_and_no_nodes_overlap(shape, variables):
    graph = cc.simulate(shape, variables=variables, rows=10).truth
    at = layered(graph)
    assert all(at[source][1] < at[target][1] for source, target in graph.edges)
    for a, b in combinations(graph.nodes, 2):
        assert abs(at[a][0] - at[b][0]) > (node_width(a) + node_width(b)) / 2 or abs(at[a][1] - at[b][1]) > NODE_HEIGHT


def test_the_order_of_names_and_edges_does_not_move_a_node():
    graph = cc.simulate(variables=12, rows=10).truth
    assert layered(graph) == layered(cc.Graph(graph.nodes[::-1], graph.edges[::-1]))


def test_separate_edges_do_not_cross():
    at = layered(cc.Graph.from_edges([("a", "z"), ("b", "y"), ("c", "x")]))
    assert sorted("abc", key=at.get) == [{"z": "a", "y": "b", "x": "c"}[end] for end in sorted("xyz", key=at.get)]


@pytest.mark.parametrize("edges", [[], ["ab", "bc", "ca", "aa"], ["ab", "ba"]])
def test_cycles_self_loops_and_no_edges_still_give_each_node_its_own_place(edges):
    assert len(set(layered(cc.Graph.from_edges(map(tuple, edges), "abcd")).values())) == 4
