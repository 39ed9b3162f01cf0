import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import causal_core as cc
from causal_core.simulation.graphs import SHAPES
from causal_core.simulation.mechanisms import MECHANISMS
from causal_core.simulation.noise import NOISES
from tests.reference import cases as reference


@pytest.mark.parametrize("graph", SHAPES)
def test_every_graph_combines_with_every_mechanism_and_noise(graph):
    for mechanism in MECHANISMS:
        for noise in NOISES:
            data = cc.simulate(graph, variables=6, mechanism=mechanism, noise=noise, rows=60)
            assert data.frame.shape == (60, 6)
            assert np.isfinite(data.frame.to_numpy()).all()
            assert nx.is_directed_acyclic_graph(data.truth.to_networkx())


@pytest.mark.parametrize("graph", ["er", "sf", "ws", "sbm"])
def test_a_random_graph_has_the_density_asked_for_and_names_that_hide_its_order(graph):
    edges = cc.simulate(graph, variables=100, edges_per_variable=3, rows=1).truth.edges
    assert len(edges) == pytest.approx(300, abs=6)
    assert 0.35 < np.mean([int(source[1:]) < int(target[1:]) for source, target in edges]) < 0.65


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_one_seed_gives_one_system_whatever_the_rows(mechanism):
    few, many = (cc.simulate(mechanism=mechanism, rows=rows, seed=3, equal_noise=False) for rows in (50, 25_000))
    assert few.truth == many.truth
    pd.testing.assert_frame_equal(few.frame, many.frame.head(50))
    assert not few.frame.equals(cc.simulate(mechanism=mechanism, rows=50, seed=4, equal_noise=False).frame)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_an_intervention_moves_descendants_and_nothing_else(mechanism):
    seen, done = (cc.simulate("chain", variables=4, mechanism=mechanism, do=do).frame for do in (None, {"X2": 2}))
    assert (done["X2"] == 2).all()
    assert done["X1"].equals(seen["X1"])
    assert not done["X3"].equals(seen["X3"])


def test_weighted_edges_give_the_effect_that_path_tracing_predicts():
    edges = [("a", "b", 2.0), ("b", "c", -1.5), ("a", "c", 0.5)]
    assert cc.simulate(edges, rows=50_000, do={"a": 2}).frame["c"].mean() == pytest.approx(-5, abs=0.03)


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        ("gaussian", stats.norm()),
        ("gumbel", stats.gumbel_r()),
        ("uniform", stats.uniform(-(3**0.5), 12**0.5)),
        ("laplace", stats.laplace(scale=0.5**0.5)),
    ],
)
def test_a_root_follows_its_noise(noise, law):
    assert stats.kstest(cc.simulate("chain", noise=noise, rows=5000).frame["X1"], law.cdf).pvalue > 0.01


@pytest.mark.parametrize(("ours", "theirs"), [("f1", "f1"), ("f2", "f2"), ("mlp", "mlp"), ("rff", "rff")])
def test_effects_are_distributed_as_in_an_independent_simulator(ours, theirs):
    rng = np.random.default_rng(0)
    parents = rng.normal(size=(100, 2))
    own = [MECHANISMS[ours](2, rng)(parents, np.zeros).std() for _ in range(300)]
    other = [reference.MECHANISMS[theirs](parents, 0, rng).std() for _ in range(300)]
    assert stats.ks_2samp(own, other).pvalue > 0.01


def test_each_broken_assumption_leaves_its_mark():
    def correlation(edges=(), **settings):
        return cc.simulate(list(edges), nodes="ab", rows=20_000, **settings).frame.corr().loc["a", "b"]

    assert abs(correlation()) < 0.03
    assert abs(correlation(hidden_causes=1)) > 0.15
    assert correlation(selection=True) == pytest.approx(-1 / (np.pi - 1), abs=0.03)
    assert correlation([("a", "b", 1)], measurement_error=1) == pytest.approx(0.5**0.5 / 2, abs=0.03)
    assert abs(correlation([("a", "m"), ("m", "b"), ("a", "b")], cancelling_paths=True)) < 0.03


def test_everyday_columns_record_the_same_rows_in_several_ways():
    plain, recorded = (cc.simulate(variables=30, everyday_columns=everyday) for everyday in (False, True))
    assert recorded.truth == plain.truth
    assert recorded.frame.corrwith(plain.frame, method="spearman").min() > 0.15
    distinct = recorded.frame.nunique()
    assert (distinct.min(), distinct.max()) == (2, 1000)
    assert [recorded.types[name] == "categorical" for name in distinct.index] == list(distinct <= 5)
    with pytest.raises(cc.InputError, match="own scales"):
        cc.simulate(mechanism="discrete", everyday_columns=True)


def test_a_path_through_a_hidden_variable_is_an_edge_of_the_truth():
    assert cc.simulate("chain", hidden=["X2"]).truth.edges == (("X1", "X3"),)


def test_a_data_set_records_how_to_make_it_again():
    data = cc.simulate(nx.DiGraph([("a", "b"), ("c", "b")]), standardise=True, seed=np.int64(5), do={"a": 1})
    again = cc.simulate(**json.loads(json.dumps(data.origin["scenario"])))
    pd.testing.assert_frame_equal(again.frame, data.frame)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"graph": "tree"}, '"er"'),
        ({"variables": 10**9}, "from 2 to"),
        ({"variables": 1000, "rows": 10**6}, "at most"),
        ({"graph": [("a", "b"), ("b", "a")]}, "a → b → a"),
        ({"do": {"Y": 1}}, '"X1"'),
        ({"mechanism": "discrete", "do": {"X1": 7}}, "categories are"),
        ({"mechanism": "f1", "cancelling_paths": True}, '"linear"'),
        ({"colour": "red"}, 'no option "colour"'),
    ],
)
def test_a_bad_setting_is_refused_with_its_remedy(settings, message):
    with pytest.raises(cc.InputError, match=message):
        cc.simulate(**settings)
