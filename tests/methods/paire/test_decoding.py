import networkx as nx
import numpy as np
import pytest

from causal_core.methods.paire.decoding import decode
from causal_core.methods.paire.network import unshielded_triples
from causal_core.methods.paire.prediction import Prediction
from causal_core.simulation.graphs import erdos_renyi
from tests.reference import cases as reference


def decoded(skeleton, collides):
    triples = unshielded_triples(skeleton[None])[:, 1:]
    chances, nothing = np.array([collides(*triple) for triple in triples], float), np.zeros(skeleton.shape)
    prediction = Prediction(skeleton / 2, triples, chances, nothing, nothing)
    return decode(prediction, np.full(skeleton.shape, np.nan), 0.5)


@pytest.mark.parametrize("seed", range(20))
def test_true_skeleton_and_v_structures_give_the_true_cpdag(seed):
    dag = erdos_renyi(12, 2, np.random.default_rng(seed))
    marks = decoded(dag | dag.T, lambda a, middle, b: dag[a, middle] and dag[b, middle])
    assert np.array_equal(marks, reference.cpdag(dag))


def test_the_likelier_of_two_conflicting_v_structures_wins():
    path = np.eye(4, k=1, dtype=bool)
    marks = decoded(path | path.T, lambda a, middle, b: {1: 0.7, 2: 0.9}[middle])
    assert np.argwhere(marks & ~marks.T).tolist() == [[1, 2], [3, 2]]


def test_random_v_structures_never_give_a_cycle_or_lose_an_edge():
    rng = np.random.default_rng(0)
    for share in np.linspace(0.02, 0.6, 150):
        dag = erdos_renyi(10, 2, rng)
        marks = decoded(dag | dag.T, lambda *triple, share=share: rng.random() < share)
        assert nx.is_directed_acyclic_graph(nx.DiGraph(marks & ~marks.T))
        assert np.array_equal(marks | marks.T, dag | dag.T)
