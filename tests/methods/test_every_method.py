"""What holds whichever method runs."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.methods.registry import METHODS

every_method = pytest.mark.parametrize("method", METHODS)
CHAIN = cc.simulate([("a", "b", 1.0), ("b", "c", -1.0), ("c", "d", 1.0)], rows=600).frame
LINKS = {frozenset(pair) for pair in ("ab", "bc", "cd")}


def pairs(result):
    return set(map(frozenset, result.graph.edges))


def random_knowledge(names, rng):
    """It is free of contradictions, and has nothing to do with the truth."""
    order = rng.permutation(names).tolist()
    drawn = [pair for pair in permutations(order, 2) if rng.random() < 0.25]
    required = [(a, b) for a, b in drawn[::2] if order.index(a) < order.index(b)]
    return cc.Knowledge(tiers=[order[:2], order[2:4]], forbidden=drawn[1::2], required=required)


@every_method
@pytest.mark.parametrize("seed", range(4))
def test_knowledge_is_obeyed_and_the_edges_form_a_dag(method, seed):
    data = cc.simulate(variables=6, mechanism=("linear", "f1")[seed % 2], rows=200, seed=seed)
    knowledge = random_knowledge(list(data.frame), np.random.default_rng(seed))
    graph = cc.discover(data, method, knowledge=knowledge).graph
    early, late = knowledge.tiers
    banned = {*knowledge.forbidden, *((b, a) for a in early for b in late)}
    assert set(knowledge.required) <= set(graph.edges) - graph.undirected
    assert banned.isdisjoint([*graph.edges, *((b, a) for a, b in graph.undirected)])
    assert graph.find_cycle() is None


@every_method
def test_units_and_column_order_do_not_matter(method):
    frame = cc.simulate(variables=6, mechanism="f1", rows=300, seed=3).frame
    changed = ((frame + np.arange(6) * 10) * [1e-12, 1e12, 3, 0.01, 1, 500]).iloc[:, ::-1]
    before, after = (cc.discover(table, method).graph for table in (frame, changed))
    assert before.edges
    assert (set(before.edges), before.undirected) == (set(after.edges), after.undirected)


def with_cells(value, share):
    def spoil(frame, rng):
        return frame.mask(rng.random(frame.shape) < share, value)

    return spoil


FLAWS = {
    "constant": (lambda frame, rng: frame.assign(x=7.0), '"x": a constant'),
    "copy": (lambda frame, rng: frame.assign(x=frame["b"] * 2.54), '"x" is a copy of "b"'),
    "sum": (lambda frame, rng: frame.assign(x=frame["a"] + frame["b"]), '"x" is an exact sum'),
    "id": (lambda frame, rng: frame.assign(id=np.arange(len(frame))), '"id": IDs'),
    "date": (lambda frame, rng: frame.assign(x=pd.date_range("2020-01-01", periods=len(frame))), "steps back"),
    "text": (lambda frame, rng: frame.assign(x=[f"seen on day {i}" for i in frame.index]), '"x": IDs'),
    "one level": (lambda frame, rng: frame.assign(x="yes"), '"x": a constant'),
    "mostly missing": (lambda frame, rng: frame.assign(x=frame["a"][:100] ** 2), '"x": more than half'),
    "few gaps": (with_cells(np.nan, 0.02), "rows for missing cells"),
    "many gaps": (with_cells(np.nan, 0.2), "Filled"),
    "infinities": (with_cells(np.inf, 0.01), "infinite values"),
    "outliers": (with_cells(1e6, 0.003), "outlier"),
}


@pytest.mark.parametrize("method", ["auto", "d3pm", "paire", "pc"])
@pytest.mark.parametrize("flaw", FLAWS)
def test_flawed_data_give_the_right_pairs_and_a_note(method, flaw):
    spoil, note = FLAWS[flaw]
    result = cc.discover(spoil(CHAIN, np.random.default_rng(0)), method)
    assert pairs(result) == LINKS
    assert note in " ".join(result.notes)


def test_hundreds_of_categories_are_left_out_by_name():
    result = cc.discover(CHAIN.assign(town=pd.Categorical(np.arange(len(CHAIN)) % 250)))
    assert pairs(result) == LINKS
    assert 'Left out "town"' in " ".join(result.notes)


def test_nearly_collinear_columns_are_kept():
    result = cc.discover(CHAIN.assign(e=CHAIN["d"] + 1e-5 * np.random.default_rng(0).normal(size=len(CHAIN))))
    assert frozenset("de") in pairs(result)
    assert len(result.edges) == 4


@every_method
def test_more_variables_than_rows_give_few_false_edges(method):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 100))).add_prefix("v")
    assert len(cc.discover(noise, method).edges) <= 5


@pytest.mark.parametrize(("table", "cause"), [(CHAIN[["a"]], "two usable columns"), (CHAIN[:1], "1 row")])
def test_too_small_a_table_is_refused(table, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.discover(table)


@pytest.mark.parametrize("method", ["auto", "d3pm", "order"])
@pytest.mark.parametrize(("cause", "effect"), ["ab", "ba"])
def test_skewed_columns_with_uneven_noise_get_a_line_that_leans_the_right_way(method, cause, effect):
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    result = cc.discover(pd.DataFrame({cause: np.exp(x), effect: np.exp(x / 2 + noise * np.exp(x / 3) / 2)}), method)
    assert "ranks" in " ".join(result.notes)
    assert result.edges[["source", "target", "directed"]].to_numpy().tolist() == [[cause, effect, False]]


def test_a_column_that_becomes_a_copy_as_ranks_is_left_out():
    sachs = cc.load_example("sachs").frame
    result = cc.discover(sachs.assign(squared=sachs["Akt"] ** 2), "pc")
    assert '"squared" is a copy of "Akt"' in " ".join(result.notes)
    assert pairs(result) == pairs(cc.discover(sachs, "pc"))
