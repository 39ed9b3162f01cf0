from dataclasses import replace

import numpy as np

import causal_core as cc
from causal_core.evaluate.baselines import random_dag, sort_by_variance
from causal_core.evaluate.glossary import metrics_table
from tests.made_up import flawed_result


def test_a_random_graph_is_a_dag_of_the_asked_size():
    for edges in (0, 7, 15):
        graph = random_dag(tuple("abcdef"), edges, np.random.default_rng(edges))
        assert len(set(graph.edges)) == edges and graph.find_cycle() is None


def test_sorting_by_variance_wins_when_the_units_give_the_order_away_and_loses_when_they_mislead():
    data = cc.simulate("chain", variables=6, rows=2000)
    order = [layer[0] for layer in data.truth.layers()]
    scaled = data.frame[order] / data.frame[order].std() * np.arange(1, 7)
    assert cc.compare(sort_by_variance(replace(data, frame=scaled)), data.truth).errors == 0
    misleading = replace(data, frame=scaled / np.arange(1, 7) ** 2)
    assert cc.compare(sort_by_variance(misleading), data.truth).counts == {"reversed": 5}


def test_the_table_sets_three_baselines_beside_the_result():
    data = cc.simulate(variables=12, rows=200)
    report = cc.compare(flawed_result(data.truth), data.truth)
    errors = metrics_table(report, data).set_index("Metric").loc["Errors"]
    assert int(errors["This result"]) == report.errors < int(errors["Empty graph"]) == len(data.truth.edges)
    assert int(errors["Random graph"]) > len(data.truth.edges) and errors["Sort by variance"].isdigit()


def test_rounding_does_not_order_standardised_variances():
    data = cc.simulate(variables=8, rows=2500, standardise=True)
    assert all(a < b for a, b in sort_by_variance(data).edges)
