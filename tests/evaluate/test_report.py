import json
import pickle
from itertools import permutations

import gadjid
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import causal_core as cc
from causal_core.graphs.equivalence import cpdag
from tests.made_up import result_with
from tests.reference import cases as reference


def graph(*edges, nodes=(), lines=()):
    return cc.Graph.from_edges(map(tuple, edges), nodes, map(tuple, lines))


def statuses(report):
    return {source + target: status for source, target, status in report.edges.to_numpy()}


def random_pairs(count):
    """Two DAGs as matrices, alike enough to share edges, with their names."""
    random = np.random.default_rng(0)
    for _ in range(count):
        size = random.integers(2, 12)
        skeleton = random.random((size, size)) < random.uniform(0.1, 0.6)
        matrices = []
        for _ in range(2):
            linked = np.triu(skeleton ^ (random.random((size, size)) < 0.1), 1)
            place = np.arange(size) + random.normal(0, 1, size)
            matrices.append((linked | linked.T) & (place[:, None] < place))
        yield *matrices, [f"v{i}" for i in random.permutation(size)]


def test_each_kind_of_edge_gets_its_status_and_errors_are_the_highlighted_ones():
    report = cc.compare(graph("ab", "cb", "ad", "de", lines=["de"]), graph("ab", "bc", "cd", "ed"))
    assert statuses(report) == {"ab": "correct", "cb": "reversed", "ad": "extra", "de": "undecided", "cd": "missing"}
    wanted = {"errors": 3, "undecided": 1, "shd": 4, "precision": 0.5, "recall": 0.5, "fdr": 0.5, "skeleton_f1": 0.75}
    assert {key: report.metrics[key] for key in wanted} == wanted


def test_metrics_agree_with_the_reference_scorer_on_400_random_pairs():
    for found, true, names in random_pairs(400):
        dag = cc.Graph.from_matrix(found, names)
        for drawn in (dag, cpdag(dag)):
            metrics = cc.compare(drawn, cc.Graph.from_matrix(true, names)).metrics
            assert metrics["shd"] == reference.shd(found, true)
            assert metrics["shd_cpdag"] == reference.shd(reference.cpdag(found), reference.cpdag(true))
            assert (metrics["skeleton_f1"] or 0) == pytest.approx(reference.skeleton_f1(found, true))
        one, other = (p & ~p.T for p in map(reference.cpdag, (found, true)))
        assert (metrics["identifiable_f1"] or 0) == pytest.approx(
            2 * (one & other).sum() / max(one.sum() + other.sum(), 1)
        )


def test_shd_and_sid_agree_with_gadjid_on_400_random_pairs_whatever_the_order_of_names():
    for found, true, names in random_pairs(400):
        predicted = cc.Graph.from_matrix(found, names)
        metrics = cc.compare(cc.Graph(tuple(sorted(names)), predicted.edges), cc.Graph.from_matrix(true, names)).metrics
        true, found = true.astype(np.int8), found.astype(np.int8)
        assert metrics["errors"] == metrics["shd"] == gadjid.shd(true, found)[1]
        assert metrics["sid"] == gadjid.sid(true, found, edge_direction="from row to column")[1]


def test_v_structure_f1_agrees_with_networkx():
    for found, true, names in random_pairs(100):
        one, other = ({(*sorted((a, b)), c) for a, c, b in nx.dag.v_structures(nx.DiGraph(m))} for m in (found, true))
        wanted = 2 * len(one & other) / (len(one) + len(other)) if one or other else None
        graphs = (cc.Graph.from_matrix(matrix, names) for matrix in (found, true))
        assert cc.compare(*graphs).metrics["v_structure_f1"] == wanted


def test_ranking_metrics_agree_with_scikit_learn_with_ties_and_unlisted_pairs_last():
    random = np.random.default_rng(1)
    for _, true, names in random_pairs(60):
        truth, pairs = cc.Graph.from_matrix(true, names), list(permutations(names, 2))
        if not truth.edges:
            continue
        labels, scores = [pair in truth.edges for pair in pairs], random.integers(0, 5, len(pairs))
        listed = [(*pair, score) for pair, score in zip(pairs, scores, strict=True) if score]
        ranking = pd.DataFrame(listed, columns=["source", "target", "score"])
        result = cc.Result(nodes=tuple(names), edges=result_with([], names).edges, ranking=ranking, method="order")
        metrics = cc.compare(result, truth).metrics
        assert metrics["auprc"] == pytest.approx(average_precision_score(labels, scores))
        assert metrics["auroc"] == pytest.approx(roc_auc_score(labels, scores))


def test_early_precision_looks_at_as_many_edges_as_the_truth_has():
    result = result_with([("a", "b", 0.9), ("a", "c", 0.8), ("b", "c", 0.7)], "abc")
    assert cc.compare(result, graph("ab", "bc")).metrics["early_precision"] == 0.5


def test_a_result_with_no_equivalence_class_is_taken_as_drawn():
    square = ["ab", "bc", "cd", "ad"]
    assert cc.compare(graph(*square, lines=square), graph(*square)).metrics["shd_cpdag"] == 2


def test_a_cyclic_truth_is_scored_and_its_undefined_metrics_are_none():
    report = cc.compare(graph("ab", "bc"), graph("ab", "ba", "bc", "cc"))
    assert statuses(report) == {"ab": "correct", "bc": "correct", "ba": "missing"}
    assert [report.metrics[key] for key in ("shd", "sid", "shd_cpdag", "v_structure_f1")] == [1, None, None, None]
    assert "1 self-loop" in report.notes[-1]


def test_required_edges_earn_no_credit_but_a_wrong_one_is_an_error():
    knowledge = cc.Knowledge(required=[("a", "b"), ("a", "d")])
    report = cc.compare(result_with(["ab", "ad"], "abcd", knowledge=knowledge), graph("ab", "bc"))
    assert statuses(report) == {"ab": "given", "ad": "extra", "bc": "missing"}
    assert report.metrics["precision"] == report.metrics["recall"] == report.metrics["skeleton_f1"] == 0
    assert report.metrics["auprc"] == pytest.approx(1 / 10)


def test_a_partial_reference_scores_only_edges_from_its_sources():
    result, truth = result_with(["cd", "ab", "ac"], "abcd"), graph("ab", "ad")
    report = cc.compare(result, truth, partial=True)
    assert statuses(report) == {"cd": "untested", "ab": "correct", "ac": "extra", "ad": "missing"}
    assert (report.errors, report.metrics["shd"], report.metrics["precision"]) == (2, 2, 0.5)
    assert report.metrics["auprc"] == pytest.approx(average_precision_score([1, 0, 1], [1, 1, 0]))
    assert cc.compare(result, truth).errors == 3


def test_a_bare_edge_table_misses_the_edges_of_variables_that_it_never_names():
    table = pd.DataFrame({"source": ["a"], "target": ["b"]})
    assert statuses(cc.compare(table, nx.DiGraph([("A", "B"), ("c", "d")]))) == {"ab": "correct", "cd": "missing"}
    assert cc.compare(table.head(0), graph("ab")).errors == 1


def test_metrics_are_a_plain_dict_to_json_and_pickle():
    metrics = cc.compare(graph("ab"), graph("ba")).metrics
    assert json.loads(json.dumps(metrics)) == pickle.loads(pickle.dumps(metrics)) == metrics


def test_a_large_graph_computes_sid_only_when_asked():
    names = [f"v{i}" for i in range(1_200)]
    metrics = cc.compare(graph(("v1", "v0"), nodes=names), graph(("v0", "v1"), nodes=names)).metrics
    assert "sid" not in metrics
    assert metrics["sid"] == metrics.get("sid") == 2
