from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.evaluate.relations import Relations
from causal_core.graphs.equivalence import cpdag
from causal_core.graphs.questions import Question, answer, best_question, without_answers
from causal_core.graphs.reasons import why_this_way
from tests.made_up import result_with


def lines(*edges, **reasons):
    result = result_with(edges, sorted({*"".join(edges)}), lines=list(map(tuple, edges)))
    rows = [(a, b, 0, reasons.get(a + b, "equivalent")) for a, b in edges]
    return replace(result, details={"directions": pd.DataFrame(rows, columns=["source", "target", "lag", "reason"])})


def arrows(result):
    return {a + b for a, b in result.graph.edges if (a, b) not in result.graph.undirected}


def test_the_question_is_the_one_that_directs_most_whatever_the_answer():
    star = lines("ab", "bc", "bd", "xy")
    assert best_question(star) == Question("b", ("a", "c", "d"), 3, 3)
    assert best_question(star, skipped={frozenset("b")}) == Question("a", ("b",), 3, 1)
    assert best_question(star, skipped=set(map(frozenset, ["ab", "bc", "bd"]))) == Question("x", ("y",), 1, 1)
    assert best_question(replace(lines("ab", "xy", ab="hidden"), fixed=("x", "y"))) is None


def test_an_answer_becomes_knowledge_and_can_be_taken_back():
    chain = lines("ab", "bc")
    answered = answer(chain, [("c", "b")])
    assert arrows(answered) == {"cb", "ba"} and not answered.knowledge.allows("b", "c")
    assert answered.graph.confidence["c", "b"] == 0.9, "The answer says nothing about whether there is an edge."
    assert "You said" in why_this_way(answered, ("c", "b")) and "follows" in why_this_way(answered, ("b", "a"))
    assert without_answers(answered.knowledge, answered, chain) is None


def test_nothing_follows_through_a_line_that_may_hide_a_collider():
    assert arrows(answer(lines("ab", "bc", bc="disagree"), [("a", "b")])) == {"ab"}
    assert "conflicts" in why_this_way(lines("bc", bc="disagree"), ("b", "c"))
    a, noise, c = np.random.default_rng(0).normal(size=(3, 500))
    for columns, expected in (
        ({"b": a + noise, "c": a + noise + c}, {"ab", "bc"}),
        ({"b": a + c + noise, "c": c}, {"ab"}),
    ):
        relations = Relations(as_dataset(pd.DataFrame({"a": a} | columns)))
        assert arrows(answer(lines("ab", "bc"), [("a", "b")], relations.passes_on)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_true_answers_about_an_equivalence_class_lead_to_the_true_graph(seed):
    truth = cc.simulate(variables=9, edges_per_variable=1.3, rows=10, seed=seed).truth
    result = result_with(truth.edges, truth.nodes, lines=cpdag(truth).undirected)
    skipped = set()
    while question := best_question(result, skipped=skipped):
        true = [way for way in map(question.arrows, (True, False)) if set(way) <= set(truth.edges)]
        result, skipped = (answer(result, true[0]), skipped) if true else (result, {*skipped, question.topic})
        assert set(result.graph.edges) - result.graph.undirected <= set(truth.edges)
    assert not result.graph.undirected
