"""Screening must neither create an edge nor destroy one."""

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.dataset import as_dataset

some_methods = pytest.mark.parametrize("method", ["auto", "paire", "pc"])


def independent(seed=0, rows=500, columns="abcdef"):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(columns))), columns=list(columns))


def pairs(result):
    return {"".join(sorted(edge)) for edge in result.graph.edges}


def notes(result):
    return " ".join(result.notes)


@some_methods
def test_rare_high_values_that_another_column_explains_are_no_outliers(method):
    table = independent().assign(a=1 * (np.arange(500) % 33 == 0))
    result = cc.discover(table.assign(b=table["b"] + 100 * table["a"]), method)
    assert pairs(result) == {"ab"}
    assert "outlier" not in notes(result)


@some_methods
def test_gaps_that_follow_a_common_effect_do_not_join_its_causes(method):
    table = independent()
    table["c"] += table["a"] + table["b"]
    result = cc.discover(table.assign(d=table["d"].mask(table["c"] > 0.5)), method)
    assert (set(result.graph.edges), result.graph.undirected) == ({("a", "c"), ("b", "c")}, frozenset())


def test_categories_with_many_gaps_give_a_graph():
    rng, table = np.random.default_rng(0), independent()
    words = {name: rng.choice(list("pqrs"), 500) for name in "cde"}
    table = table.assign(b=table["a"] + table["b"], **words, f=np.where(words["c"] == "p", "yes", "no"))
    assert pairs(cc.discover(table.mask(rng.random(table.shape) < 0.25))) == {"ab", "cf"}


@some_methods
def test_repeated_rows_count_once(method):
    result = cc.discover(pd.concat([independent(1, rows=100)] * 5, ignore_index=True), method)
    assert not pairs(result)
    assert "400 repeated rows" in notes(result)


@pytest.mark.parametrize("share", [0.5, 0.03])
def test_rows_of_categories_that_repeat_by_chance_all_count(share):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((2000, 6)) < share, columns=list("abcdef"))
    result = cc.discover(table.assign(b=table["a"] ^ (rng.random(2000) < 0.05)), "order")
    assert pairs(result) == {"ab"}
    assert "repeated" not in notes(result)


@pytest.mark.parametrize(("code", "top"), [(-999, None), (9999, None), (9, 5), (99, 10), (-1, 7), (9, 2)])
def test_a_code_for_missing_answers_gives_no_edge(code, top):
    table = 20 + 5 * independent()
    table = table if top is None else (table.rank(pct=True) * top).apply(np.ceil).astype(int)
    table.iloc[:50, :4] = code
    result = cc.discover(table)
    assert not pairs(result)
    assert f"Read {code} in" in " ".join(as_dataset(table).notes)


@pytest.mark.parametrize(
    "values",
    [
        [0, 1, 3, 9],
        [3, 4, 5, 6, 8],
        [1, 2, 3, 4, 5, 6, 8],
        [-1, 0, 1],
        [*range(1, 10)],
        [*range(18, 100)],
        [-3, -2, -1, 0, 1, 2, 3],
        [0.5, 9.99, 4.2, 7.1],
    ],
)
def test_ordinary_values_are_not_taken_for_codes(values):
    assert not as_dataset(pd.DataFrame({"a": values * 30, "b": sorted(values * 30)})).frame.isna().any(axis=None)


@some_methods
def test_three_wild_rows_give_no_edge(method):
    table = independent(2)
    table.iloc[:3] = 7 * np.random.default_rng(0).choice([-1, 1], (3, 6))
    assert not pairs(cc.discover(table, method))


@some_methods
def test_a_rounded_copy_in_other_units_is_noted_and_hides_no_edge(method):
    table = independent(columns="abc").cumsum(axis=1).round(3)
    result = cc.discover(table.assign(x=(table["b"] * 2.2046).round(1)), method)
    assert pairs(result) == {"ab", "bc"}
    assert '"x" is a rounded copy of "b"' in notes(result)
