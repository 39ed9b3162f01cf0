from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from causal_core import Graph, InputError
from causal_core.graphs.equivalence import Pdag, cpdag, extend
from causal_core.graphs.graph import as_graph
from tests.reference import cases as reference


def random_dag(rng, size):
    order = rng.permutation(size)
    matrix = np.triu(rng.random((size, size)) < rng.uniform(0.1, 0.7), 1)[np.ix_(order, order)]
    return Graph.from_matrix(matrix, [f"v{i}" for i in range(size)])


def v_structures(graph):
    return Pdag(graph.nodes, graph.edges).v_structures()


def equivalent_dags(dag):
    for flips in product([False, True], repeat=len(dag.edges)):
        other = Graph(
            dag.nodes, tuple(edge[::-1] if flip else edge for edge, flip in zip(dag.edges, flips, strict=True))
        )
        if not other.find_cycle() and v_structures(other) == v_structures(dag):
            yield set(other.edges)


def test_the_cpdag_matches_an_independent_implementation():
    rng = np.random.default_rng(0)
    for _ in range(400):
        dag = random_dag(rng, rng.integers(2, 14))
        lines = Graph(dag.nodes, tuple(cpdag(dag).undirected)).to_matrix()
        assert np.array_equal(dag.to_matrix() | lines.T, reference.cpdag(dag.to_matrix()))


def test_an_arrow_stays_exactly_when_every_equivalent_dag_with_the_known_edges_has_it():
    rng = np.random.default_rng(1)
    for _ in range(200):
        dag = random_dag(rng, 5)
        known = {edge for edge in dag.edges if rng.random() < 0.25}
        always = set.intersection(*(edges for edges in equivalent_dags(dag) if known <= edges))
        assert set(dag.edges) - cpdag(dag, known).undirected == always


def test_a_cpdag_extends_to_a_dag_of_its_own_class():
    rng = np.random.default_rng(2)
    for _ in range(300):
        dag = random_dag(rng, rng.integers(2, 14))
        extended, consistent = extend(Pdag.of(cpdag(dag)))
        assert consistent
        assert nx.is_directed_acyclic_graph(extended.to_networkx())
        assert set(map(frozenset, extended.edges)) == set(map(frozenset, dag.edges))
        assert v_structures(extended) == v_structures(dag)


def test_a_square_of_lines_has_no_consistent_extension_but_still_becomes_a_dag():
    extended, consistent = extend(Pdag("abcd", lines=["ab", "bc", "cd", "da"]))
    assert not consistent
    assert len(extended.undirected) == 4
    assert nx.is_directed_acyclic_graph(extended.to_networkx())


def test_a_cycle_is_named_in_the_direction_of_its_edges():
    with pytest.raises(InputError, match=r"a → b → c → a"):
        Graph.from_edges([("a", "b"), ("b", "c"), ("c", "a")]).layers()


def test_tables_and_networkx_graphs_are_graphs():
    graph = Graph.from_edges([("a", "b"), ("b", "c")], undirected=[("b", "c")])
    table = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "directed": [True, False]})
    assert as_graph(table) == as_graph(graph.to_networkx()) == graph
    with pytest.raises(InputError, match="not Graph"):
        as_graph(nx.Graph([(1, 2)]))
