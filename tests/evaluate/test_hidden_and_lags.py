from dataclasses import replace

import numpy as np
import pandas as pd

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.evaluate.hidden_values import estimate_hidden, resemblances
from causal_core.graphs.latent import hide
from causal_core.graphs.matching import match_truth


def graph(*edges, nodes="", **hidden):
    return replace(cc.Graph.from_edges(map(tuple, edges), nodes), hidden={k: tuple(v) for k, v in hidden.items()})


def lagged(*rows):
    return pd.DataFrame(rows, columns=["source", "target", "lag"])


def test_a_path_through_a_latent_variable_makes_a_direct_edge_correct():
    truth = hide(graph("XL", "LY"), "L")
    assert not truth.hidden and cc.compare(graph("XY"), truth).counts == {"correct": 1}


def test_only_a_latent_variable_where_paths_part_is_a_hidden_cause():
    truth = hide(graph("KL", "LA", "LM", "MB", "XL"), "KLM")
    assert (truth.hidden, set(truth.edges)) == ({"L": ("A", "B")}, {("X", "A"), ("X", "B")})


def test_a_simulation_shows_its_hidden_causes():
    assert cc.simulate([("U", "A"), ("U", "B")], hidden=["U"], rows=20).truth.hidden == {"U": ("A", "B")}


def test_hidden_causes_are_matched_by_their_children_and_not_by_their_names():
    found, true = graph(nodes="abcdefg", U="efg", V="abc", W="ag"), graph(nodes="abcdefg", U="abcd", V="ef", W="dg")
    report = cc.compare(found, true)
    assert report.hidden_matches == {"U": "V", "V": "U"} and report.errors == 0
    assert [report.metrics[f"hidden_{key}"] for key in ("found", "extra", "missing", "f1")] == [2, 1, 1, 10 / 16]


def test_a_truth_with_or_without_lags_can_be_compared():
    found = lagged(("a", "b", 1), ("b", "a", 2))
    plain = cc.compare(found, graph("ab", "ba"))
    assert plain.counts == {"correct": 2} and "lag_f1" not in plain.metrics
    assert cc.compare(found, lagged(("a", "b", 1), ("b", "a", 1), ("a", "a", 1))).metrics["lag_f1"] == 0.5


def test_matching_names_keeps_hidden_causes_and_lags():
    truth = match_truth(replace(graph("AB", "BZ", nodes="C", U="ACZ"), lags={("A", "B"): (2,)}), "abc")
    assert (truth.hidden, truth.lags) == ({"U": ("a", "c")}, {("a", "b"): (2,)})


def test_an_added_hidden_cause_recovers_a_batch_and_resembles_only_its_annotation():
    random = np.random.default_rng(0)
    batch, noise = random.integers(2, size=300), random.normal(size=(5, 300))
    frame = pd.DataFrame(
        {"a": 3 * batch + noise[0], "b": noise[1] - 3 * batch, "c": 3 * batch + noise[2], "d": noise[3]}
    )
    facts = pd.DataFrame(
        {"batch": np.array(["x", "y"])[batch], "weight": noise[4], "id": [f"s{i}" for i in range(300)]}
    )
    data = replace(as_dataset(frame), annotations=facts)
    signs, values = estimate_hidden(data, graph(nodes="abcd"), "abc")
    assert signs == {"a": 1, "b": -1, "c": 1} and np.corrcoef(values, batch)[0, 1] > 0.85
    assert [each.name for each in resemblances(values, data, graph(nodes="abcd", U="abc"))] == ["batch"]
