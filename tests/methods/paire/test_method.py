import threading

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.jobs.compute import THREADS_VARIABLE
from causal_core.methods.paire import prediction
from causal_core.methods.paire.statistics.table import CanonicalTable
from causal_core.methods.paire.weights import load_network


def drawn(result):
    return {(a, b) if directed else frozenset((a, b)) for a, b, directed in result.edges.iloc[:, :3].to_numpy()}


def pairs(edges):
    return set(map(frozenset, edges))


def skeleton_f1(data, **options):
    return cc.compare(cc.discover(data, "paire", **options), data.truth).metrics["skeleton_f1"]


@pytest.mark.parametrize("graph", ["chain", "fork", "collider"])
def test_only_the_collider_gets_arrows(graph):
    right = 0
    for seed in range(20):
        data = cc.simulate(graph=graph, variables=3, seed=seed)
        expected = set(data.truth.edges) if graph == "collider" else pairs(data.truth.edges)
        right += drawn(cc.discover(data, "paire")) == expected
    assert right >= 19


@pytest.mark.parametrize("mechanism", ["linear", "rff", "f1", "discrete"])
def test_it_recovers_a_kind_of_graph_that_it_never_saw(mechanism):
    assert skeleton_f1(cc.simulate(graph="sbm", variables=20, mechanism=mechanism, seed=1)) > 0.85


def test_it_halves_the_papers_error_on_the_authors_data(shared_data):
    errors = []
    for number in range(10):
        frame = pd.DataFrame(np.load(shared_data / f"paire_sbm/struc_{number}.npy")).rename(columns=str)
        truth = cc.Graph.from_matrix(np.loadtxt(shared_data / f"paire_sbm/struc_{number}.txt"), list(frame))
        errors.append(cc.compare(cc.discover(frame, "paire"), truth).metrics["shd_cpdag"])
    assert np.mean(errors) <= 8.5


def test_independent_columns_give_no_edge():
    result = cc.discover(pd.DataFrame(np.random.default_rng(0).normal(size=(500, 8))), "paire")
    assert result.edges.empty
    assert result.details["v_structures"].empty


@pytest.mark.parametrize("mechanism", ["linear", "rff", "discrete"])
def test_order_names_and_units_do_not_change_the_graph(mechanism):
    frame, rng = cc.simulate(variables=15, mechanism=mechanism, rows=400).frame, np.random.default_rng(0)
    changed = frame.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0).reset_index(drop=True)
    if mechanism != "discrete":
        changed = changed * rng.choice([-1e-4, 3, 1e6], 15) + rng.normal(size=15)
    new_name = dict(zip(frame, rng.permutation(frame.columns), strict=True))
    expected = {type(edge)(map(new_name.get, edge)) for edge in drawn(cc.discover(frame, "paire"))}
    assert drawn(cc.discover(changed.rename(columns=new_name), "paire")) == expected


def test_the_number_of_threads_does_not_change_the_probabilities(monkeypatch):
    data, rankings = cc.simulate(variables=12, mechanism="rff"), []
    for threads in ("1", "3"):
        monkeypatch.setenv(THREADS_VARIABLE, threads)
        rankings.append(cc.discover(data, "paire").ranking)
    assert rankings[0].equals(rankings[1])


def test_more_rows_give_a_better_graph():
    few, many = (cc.simulate(variables=15, mechanism="discrete", rows=rows) for rows in (100, 3000))
    assert skeleton_f1(many) > skeleton_f1(few) + 0.1


def test_knowledge_directs_a_chain_and_what_follows_from_it():
    data = cc.simulate(graph="chain", variables=4)
    (a, b), *_ = data.truth.edges
    for knowledge in (cc.Knowledge(required=[(a, b)]), cc.Knowledge(forbidden=[(b, a)])):
        assert drawn(cc.discover(data, "paire", knowledge=knowledge)) == set(data.truth.edges)


def test_a_pair_forbidden_both_ways_is_neither_drawn_nor_shown():
    data = cc.simulate(graph="chain", variables=4)
    (a, b), *_ = data.truth.edges
    result = cc.discover(data, "paire", knowledge=cc.Knowledge(forbidden=[(a, b), (b, a)]))
    assert {a, b} not in pairs(result.graph.edges) | pairs(result.details["skeleton"][["a", "b"]].to_numpy())


def test_the_details_hold_the_drawn_pairs_and_v_structures():
    data = cc.simulate(graph="collider", variables=3)
    details, ((a, middle), (b, _)) = cc.discover(data, "paire").details, data.truth.edges
    assert pairs(details["skeleton"].query("drawn")[["a", "b"]].to_numpy()) == pairs(data.truth.edges)
    (found,) = details["v_structures"].query("drawn and probability > 0.9").itertuples()
    assert ({found.a, found.b}, found.collider) == ({a, b}, middle)


def test_a_wide_table_is_read_in_patches_and_keeps_all_children_of_a_hub(monkeypatch):
    monkeypatch.setattr(prediction, "MOST_AT_ONCE", 50)
    assert skeleton_f1(cc.simulate(variables=90, rows=500), rounds=3) > 0.9
    assert skeleton_f1(cc.simulate(graph="fork", variables=90, rows=500), rounds=3) > 0.9


def test_patches_call_a_gpu_from_the_callers_thread_only(monkeypatch):
    monkeypatch.setattr(prediction, "MOST_AT_ONCE", 50)
    table = CanonicalTable.of(cc.simulate(variables=70, rows=200).frame.to_numpy(), np.zeros(70, int))
    (network, _), callers = load_network(None, "cpu"), []
    with network.widen.register_forward_hook(lambda *_: callers.append(threading.current_thread())):
        predictor = prediction.Predictor(network=network, device="mps", rounds=0, threads=3)
        predictor.predict(table, np.full((70, 70), np.nan))
    assert len(callers) > 1
    assert set(callers) == {threading.current_thread()}


@pytest.mark.parametrize(("rows", "noted"), [(15, True), (200, False), (30_000, True)])
def test_a_note_says_when_the_data_are_far_from_the_training_range(rows, noted):
    notes = cc.discover(cc.simulate(variables=4, rows=rows), "paire").notes
    assert any("trained on 50 to 10,000 rows" in note for note in notes) == noted


@pytest.mark.parametrize(("density", "goes_on"), [(6, True), (1, False)])
def test_only_a_dense_graph_gets_further_rounds(density, goes_on):
    data = cc.simulate(variables=25, edges_per_variable=density, rows=300)
    table = CanonicalTable.of(data.frame.to_numpy(), np.zeros(25, int))
    (network, _), answers = load_network(None, "cpu"), []
    predictor = prediction.Predictor(network=network, device="cpu", rounds=3, dense_rounds=5, report=answers.append)
    predictor.predict(table, np.full((25, 25), np.nan))
    assert len(answers) == (6 if goes_on else 4)
