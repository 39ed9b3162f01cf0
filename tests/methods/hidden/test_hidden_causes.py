from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import causal_core as cc
from causal_core.methods.hidden.misfit import drop_patches
from causal_core.methods.hidden.model import CAUSE_PRICE
from causal_core.methods.hidden.moves import Moves
from causal_core.methods.hidden.proposals import with_new_cause
from causal_core.methods.hidden.table import ScoredBlocks, randomised
from causal_core.methods.protocol import Problem

CHILDREN = {"a", "b", "c", "d"}


def confounded(rows=1000, bend=np.positive):
    """A hidden cause of a, b, c and d, with p → a, q → b and d → e. Return the table and the cause."""
    hidden, p, q, *noise = np.random.default_rng(0).normal(size=(8, rows))
    d = -hidden + 0.7 * noise[3]
    columns = {"a": hidden + bend(p) + 0.7 * noise[0], "b": hidden - bend(q) + 0.7 * noise[1]}
    columns |= {"c": hidden + 0.7 * noise[2], "d": d, "e": bend(d) + noise[4], "p": p, "q": q}
    return pd.DataFrame(columns), hidden


def pairs(result):
    return {"".join(sorted(edge)) for edge in result.graph.edges}


def causes(result):
    return [set(children) for children in result.graph.hidden.values()]


def problem_of(frame):
    return Problem(values=frame.to_numpy(), names=tuple(frame), levels=np.zeros(frame.shape[1], np.int64))


@pytest.fixture(scope="module")
def found():
    return cc.discover(confounded()[0])


def test_auto_draws_the_cause_in_place_of_the_false_edges(found):
    frame, hidden = confounded()
    assert (causes(found), pairs(found)) == ([CHILDREN], {"ap", "bq", "de"})
    assert dict(zip(found.hidden["target"], found.hidden["sign"], strict=True)) == {"a": 1, "b": 1, "c": 1, "d": -1}
    assert found.details["hidden values"]["Hidden 1"].corr(pd.Series(hidden)) > 0.92
    assert {"".join(sorted(pair)) for pair in found.ranking.head(3)[["source", "target"]].to_numpy()} == pairs(found)
    assert "Hidden 1" not in {*found.edges["source"], *found.ranking["source"], *found.details["directions"]["source"]}
    plain = cc.discover(frame, find_hidden=False)
    assert plain.hidden.empty and len(plain.edges) > 7


def test_units_column_order_and_a_column_of_the_same_name_change_nothing(found):
    frame = confounded()[0]
    other = cc.discover((frame * np.arange(1, 8) + 3).iloc[:, ::-1])
    assert pairs(other) == pairs(found)
    assert np.allclose(other.details["hidden values"], found.details["hidden values"], atol=1e-6)
    assert list(cc.discover(frame.rename(columns={"q": "Hidden 1"})).graph.hidden) == ["Hidden 2"]


def test_a_measured_cause_is_not_swallowed():
    frame, hidden = confounded()
    result = cc.discover(frame.assign(h=hidden))
    assert result.hidden.empty and pairs(result) == {"ap", "bq", "de", "ah", "bh", "ch", "dh"}


@pytest.mark.parametrize("kinds", [None, 8])
def test_a_measured_hub_is_not_replaced_by_a_hidden_copy(kinds):
    rng = np.random.default_rng(5)
    hub = rng.normal(size=600) if kinds is None else rng.integers(kinds, size=600)
    frame = pd.DataFrame(hub[:, None] / hub.std() + rng.normal(size=(600, 12))).add_prefix("x")
    frame["hub"] = hub if kinds is None else np.array(list("qwertyui"))[hub]
    assert cc.discover(frame, "order", find_hidden=True).hidden.empty


def test_a_curve_that_several_effects_share_is_no_hidden_cause():
    cause, *noise = np.random.default_rng(1).normal(size=(5, 1000))
    effects = {name: cause + 0.25 * cause**2 + own for name, own in zip("abcd", noise, strict=True)}
    assert cc.discover(pd.DataFrame({"x": cause, **effects}), "order", effects="linear", find_hidden=True).hidden.empty


@pytest.mark.parametrize("method", ["order", "paire", "d3pm"])
def test_each_method_finds_it_beside_curves(method):
    result = cc.discover(confounded(600, lambda x: 2 * np.cos(x + 1))[0], method, find_hidden=True)
    assert (causes(result), pairs(result)) == ([CHILDREN], {"ap", "bq", "de"})


def test_it_is_found_behind_ratings_and_categories():
    hidden, *noise = np.random.default_rng(2).normal(size=(6, 800))
    a, b, c, d, e = (hidden + 0.8 * own for own in noise)
    kinds = np.array(["north", "south", "east"])[np.digitize(c, [-0.5, 0.5])]
    frame = pd.DataFrame({"a": np.round(a + 3).clip(1, 5), "b": b > 0, "c": kinds, "d": d, "e": e})
    result = cc.discover(frame, "order", find_hidden=True)
    assert (causes(result), pairs(result)) == ([set("abcde")], set())


def test_sensors_that_share_noise_in_pairs_keep_one_cause_and_one_edge_for_each_pair():
    rng = np.random.default_rng(7)
    hidden, p, q = rng.normal(size=(3, 2000, 1))
    noise = 0.5 * rng.normal(size=(2000, 3)).repeat(2, 1) + 0.25 * rng.normal(size=(2000, 6))
    sensors = hidden + p * rng.uniform(0.5, 1.5, 6) + q * rng.uniform(0.5, 1.5, 6) + noise
    frame = pd.DataFrame(np.hstack([sensors, hidden + rng.normal(size=(2000, 1)), p, q]), columns=list("abcdefgpq"))
    result = cc.discover(frame, knowledge=cc.Knowledge(tiers=[["p", "q"], list("abcdefg")]))
    assert causes(result) == [set("abcdefg")]
    assert {pair for pair in pairs(result) if pair[1] < "p"} == {"ab", "cd", "ef"}


def test_a_required_edge_stays_and_a_forbidden_one_stays_out():
    knowledge = cc.Knowledge(required=[("c", "a")], forbidden=[("d", "e"), ("e", "d")])
    result = cc.discover(confounded()[0], knowledge=knowledge)
    assert ("c", "a") in result.graph.edges and "de" not in pairs(result)
    assert any(children >= CHILDREN for children in causes(result))


def test_no_cause_acts_on_a_first_tier_but_an_outcome_that_comes_last_hides_none():
    frame = confounded()[0]
    first = cc.discover(frame, knowledge=cc.Knowledge(tiers=[["c", "q"], list("abdep")]))
    assert not {"c", "q"} & set(first.hidden["target"])
    assert {"ac", "bc", "cd"} <= pairs(first)
    assert causes(cc.discover(frame, knowledge=cc.Knowledge(tiers=[list("abcdpq"), ["e"]]))) == [CHILDREN]


def test_a_triangle_that_a_hidden_cause_explains_as_well_says_so():
    result = cc.discover(confounded()[0].assign(a=lambda t: t["a"] - t["p"])[["a", "c", "d"]])
    assert result.hidden.empty and not result.edges["directed"].any()
    assert result.details["directions"]["reason"].tolist() == ["hidden"] * 3


def fitted(table, frame):
    dag, names = np.zeros((7, 7), bool), list(frame)
    for source, target in ("pa", "qb", "de"):
        dag[names.index(source), names.index(target)] = True
    return with_new_cause(table.plain(dag), np.arange(4), dag & False).fitted(20)


def test_a_cause_goes_if_one_of_its_children_acts_on_all_the_others():
    frame, nothing = confounded()[0], np.zeros((7, 7), bool)
    table, moves = ScoredBlocks.of(problem_of(frame), 1), Moves(nothing, nothing, nothing[0], np.random.default_rng(0))
    model, hub = fitted(table, frame), nothing.copy()
    assert moves.drop_stand_ins(model) is model
    hub[2, [0, 1, 3]] = True
    assert not moves.drop_stand_ins(with_new_cause(table.plain(model.dag), np.arange(4), hub)).links.size


@pytest.mark.parametrize(("joint", "kept"), [(0, 1), (3, 0)])
def test_a_cause_must_outweigh_what_a_sum_of_effects_misses(joint, kept):
    """Each child has two parents of its own, which may act as a product."""
    rng, dag = np.random.default_rng(8), np.zeros((12, 12), bool)
    one, other, noise = rng.normal(size=(3, 1000, 4))
    children = one + other + joint * one * other + noise + rng.normal(size=(1000, 1))
    problem = problem_of(pd.DataFrame(np.hstack([children, one, other])).add_prefix("x"))
    moves = Moves(dag.copy(), dag.copy(), dag[0].copy(), rng)
    dag[np.arange(4, 12), np.arange(8) % 4] = True
    model = with_new_cause(ScoredBlocks.of(problem, 1).plain(dag), np.arange(4), moves.required).fitted(20)
    assert len(drop_patches(problem, model, moves).links) == kept


def test_the_fit_reaches_the_maximum_of_the_normal_likelihood():
    frame = confounded()[0]
    model, sample = fitted(ScoredBlocks.of(problem_of(frame), 1), frame), frame.corr().to_numpy()

    def misfit(free):
        weights, loadings = np.zeros((7, 7)), np.r_[free[3:7], 0, 0, 0]
        weights[[0, 1, 4], [5, 6, 3]] = free[:3]
        total = np.linalg.inv(np.eye(7) - weights)
        implied = total @ (np.outer(loadings, loadings) + np.diag(np.exp(free[7:]))) @ total.T
        return np.linalg.slogdet(implied)[1] + np.trace(np.linalg.solve(implied, sample)) - 7

    best = minimize(misfit, np.r_[0.5, -0.5, 0.5, 0.5, 0.5, 0.5, -0.5, np.full(7, -1)])
    prices = model.prices @ model.graph.sum(1) + CAUSE_PRICE * model.edge_price
    assert model.cost - prices == pytest.approx(1000 * best.fun, abs=0.1)


def test_a_perturbed_child_says_nothing_about_the_cause():
    frame, hidden = confounded()
    usable = np.ones(frame.shape, bool)
    usable[:300, 2], frame.loc[:299, "c"] = False, 9.0
    table = ScoredBlocks.of(replace(problem_of(frame), usable=usable), 1)
    values = table.values(fitted(table, frame))[:, 0]
    assert abs(np.corrcoef(values, hidden)[0, 1]) > 0.92 and abs(values[:300].mean()) < 0.2


def test_flat_unrelated_columns_look_randomised_but_percentiles_do_not():
    rng, ranks = np.random.default_rng(3), confounded()[0][["a", "c"]].rank()
    frame = ranks.assign(dose=rng.integers(80, size=1000), heat=rng.random(1000), bell=rng.normal(size=1000))
    assert randomised(problem_of(frame)).tolist() == [False, False, True, True, False]


def test_a_batch_in_a_wide_table_is_one_cause_and_adds_no_edges():
    rng = np.random.default_rng(4)
    batch, shifts = rng.integers(2, size=(150, 1)), np.r_[np.full(100, 2.0), np.zeros(60)]
    noise = pd.DataFrame(rng.normal(size=(150, 160))).add_prefix("x")
    result, recorded = cc.discover(noise + batch * shifts), noise - noise.groupby(batch[:, 0]).transform("mean")
    (children,) = causes(result)
    assert len(children ^ {f"x{j}" for j in range(100)}) <= 2
    assert len(result.edges) <= len(cc.discover(recorded).edges) + 1


@pytest.mark.parametrize("name", ["age", "smokes"])
def test_a_measured_column_that_acts_on_a_wide_table_is_no_hidden_cause(name):
    rng = np.random.default_rng(6)
    cause = rng.normal(size=150) if name == "age" else rng.choice([-1, 1], 150)
    frame = pd.DataFrame(rng.normal(size=(150, 105)) + cause[:, None]).add_prefix("x")
    result = cc.discover(frame.assign(**{name: cause if name == "age" else cause > 0}), "order", find_hidden=True)
    assert result.hidden.empty and sum(name in edge for edge in result.graph.edges) > 95


def test_fci_draws_a_double_arrow_as_a_hidden_cause_and_a_circle_as_a_line():
    result = cc.discover(confounded()[0][["a", "b", "p", "q"]], "fci")
    assert causes(result) == [{"a", "b"}]
    assert set(result.graph.undirected) == set(result.graph.edges) == {("p", "a"), ("q", "b")}


def test_the_example_shows_false_edges_and_then_the_cure():
    data = cc.load_example("hidden")
    plain, cured = (cc.compare(cc.discover(data, method), data.truth) for method in ("order", "auto"))
    assert plain.counts["extra"] >= 8
    assert (cured.errors, cured.metrics["hidden_f1"]) == (0, 1)


def test_a_simulated_cause_acts_on_as_many_variables_as_asked():
    truth = cc.simulate(hidden_causes=2, hidden_children=4, rows=10).truth
    assert [len(children) for children in truth.hidden.values()] == [4, 4]
