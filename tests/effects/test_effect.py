"""Estimates against systems whose effects are known."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import causal_core as cc
from causal_core.cli.main import app
from causal_core.effects.comparisons import compare_effect
from causal_core.graphs.separation import d_separated
from tests.reference.questions import question

NO_GRAPH = cc.Graph((), ())


def linear(edges, rows=2000, hidden=()):
    data = cc.simulate([(*edge, weight) for edge, weight in edges.items()], rows=rows)
    return data.frame.drop(columns=list(hidden)), cc.Graph.from_edges(tuple(edge) for edge in edges)


def covers(answer, truth, width):
    return answer.low < truth < answer.high < answer.low + width


def test_confounders_are_adjusted_for_and_mediators_and_colliders_are_left_alone():
    answer = cc.effect(*linear({"zt": 1, "zy": -2, "tm": 1, "my": 0.5, "ty": 0.5, "tc": 1, "yc": 1, "yd": 1}), "t", "y")
    assert covers(answer, 1, 0.15)
    assert answer.adjust_for == ("z",)
    roles = answer.roles.set_index("variable")
    assert roles["role"].to_dict() == {"z": "confounder", "m": "mediator", "c": "collider", "d": "consequence"}
    assert "t ← z → y" in roles["reason"]["z"]
    assert answer.paths.blocked == {("z", "t"), ("z", "y")}


def test_missing_edges_neither_hide_a_confounder_nor_make_the_effect_zero():
    frame, _ = linear({"zt": 2, "zy": 0.3, "ty": 0.1, "wy": 1}, rows=5000)
    answer = cc.effect(frame, cc.Graph.from_edges([("z", "t"), ("w", "y")]), "t", "y")
    assert covers(answer, 0.1, 0.08)


def test_an_open_direction_widens_the_interval_until_its_question_is_answered():
    frame, graph = linear({"zt": 1, "zy": 2, "ty": 1})
    lines = replace(graph, undirected=frozenset(graph.edges))
    answer = cc.effect(frame, lines, "t", "y")
    assert answer.low < 1 and answer.high > 2
    assert answer.question == "Did z come before t?"
    assert covers(cc.effect(frame, lines, "t", "y", before=["z"]), 1, 0.15)
    assert covers(cc.effect(frame, lines, "t", "y", after=["z"]), 2, 0.2)
    assert covers(cc.effect(frame, lines, "t", "y", knowledge=cc.Knowledge([["z"], ["t"], ["y"]])), 1, 0.15)


def test_naming_the_treatment_overrules_an_arrow_and_says_so():
    answer = cc.effect(linear({"ty": 1})[0], cc.Graph.from_edges([("y", "t")]), "t", "y")
    assert covers(answer, 1, 0.15)
    assert "overrules the graph" in answer.notes[0]


def test_a_hidden_common_cause_makes_the_effect_unknowable_unless_its_path_can_be_blocked():
    answer = cc.effect(*linear({"ht": 1, "hy": 1, "ty": 1}, hidden="h"), "t", "y")
    assert (answer.low, answer.high) == (-np.inf, np.inf)
    assert "cannot be known" in answer.notes[0]
    assert covers(cc.effect(*linear({"ht": 1, "hz": 1, "zy": 1, "ty": 1}, hidden="h"), "t", "y"), 1, 0.15)


def test_an_earlier_variable_between_two_hidden_causes_is_left_alone():
    frame, graph = linear({"gt": 2, "gc": 2, "hc": 2, "hy": 2, "ty": 1}, hidden="gh")
    answer = cc.effect(frame, graph, "t", "y", before=["c"])
    assert covers(answer, 1, 0.2)
    assert answer.roles["role"].tolist() == ["collider"]


def test_a_column_that_restates_the_outcome_is_never_adjusted_for():
    frame, graph = linear({"zt": 1, "zy": 1, "ty": 1})
    assert covers(cc.effect(frame.assign(total=frame["z"] + frame["y"]), graph, "t", "y"), 1, 0.15)


def test_categories_are_compared_with_the_control_for_everyone_or_for_the_treated():
    rng = np.random.default_rng(0)
    old = rng.random(6000) < 0.5
    arm = np.where(rng.random(6000) < np.where(old, 0.6, 0.15), "drug", rng.choice(["placebo", "diet"], 6000))
    cured = rng.random(6000) < 0.5 - 0.3 * old + 0.5 * old * (arm == "drug")
    frame = pd.DataFrame({"old": old, "arm": arm, "cured": np.where(cured, "yes", "no")})
    everyone, treated = (
        cc.effect(frame, NO_GRAPH, "arm", "cured", before="*", among=among) for among in ("all", "treated")
    )
    assert str(everyone).startswith("Setting arm to drug in place of placebo changes the share of cured = yes by 0.2")
    assert covers(everyone, 0.25, 0.09) and covers(treated, 0.4, 0.09)
    assert covers(cc.effect(frame, NO_GRAPH, "arm", "cured", before="*", values=("placebo", "diet")), 0, 0.09)


def test_the_curve_follows_the_simulators_where_seeing_has_the_wrong_sign():
    data = cc.simulate([("heat", "ice", 1.5), ("heat", "burns", 2.0), ("ice", "burns", -0.5)], rows=2000)
    found = compare_effect(data, data.truth, "ice", "burns")
    slopes = [
        np.polyfit(curve["dose"], curve["mean"], 1)[0] for curve in (found.answer.curve, found.truth, found.seeing)
    ]
    assert slopes == pytest.approx([-0.5, -0.5, -0.5 + 3 / 3.25], abs=0.06)
    assert (-0.5 * found.answer.curve["dose"]).between(
        found.answer.curve["low"], found.answer.curve["high"]
    ).mean() > 0.8


def test_two_doses_can_be_compared_on_a_curved_response():
    frame, graph = linear({"zt": 1, "zy": 1, "ty": 1})
    frame["y"] += frame["t"] ** 2
    assert covers(cc.effect(frame, graph, "t", "y", values=(0, 2)), 6, 0.7)


def test_intervals_cover_straight_curved_and_everyday_effects():
    cases = [question(seed, n=400) for seed in range(27)]
    assert (
        sum(covers(cc.effect(table, NO_GRAPH, "T", "Y", before="*"), truth, np.inf) for table, truth, _ in cases) >= 24
    )


def test_units_and_column_order_do_not_matter():
    table = question(13, n=400)[0]
    plain = cc.effect(table, NO_GRAPH, "T", "Y", before="*")
    other = cc.effect((table * 1000).iloc[:, ::-1], NO_GRAPH, "T", "Y", before="*")
    assert [other.estimate, other.low] == pytest.approx([1000 * plain.estimate, 1000 * plain.low], rel=1e-3)


def test_the_robustness_value_is_the_strength_of_a_cause_that_fakes_the_whole_effect():
    # h explains half of t's variance, and with a weight of √2, half of what t leaves of y's.
    frame, _ = linear({"ht": 1, "hy": 2**0.5}, rows=5000, hidden="h")
    assert cc.effect(frame, NO_GRAPH, "t", "y").robustness == pytest.approx(0.5, abs=0.04)


def test_a_treatment_that_a_covariate_decides_has_no_overlap():
    frame, graph = linear({"zt": 1, "zy": 1, "ty": 1}, rows=500)
    answer = cc.effect(frame.assign(t=frame["z"] > 0), graph, "t", "y")
    assert answer.overlap < 0.5 and "Overlap is poor" in " ".join(answer.notes)
    assert not cc.effect(frame.assign(t=2 * frame["z"]), graph, "t", "y").knowable


def test_conditions_are_adjusted_for_and_rows_with_a_perturbed_outcome_left_out():
    frame, graph = linear({"ty": 1})
    site, hit = np.arange(2000) % 3, np.arange(2000) < 500
    frame = frame.assign(
        t=frame["t"] + 2 * site, y=(frame["y"] - 3 * site).mask(hit, 0), site=site, hit=np.where(hit, "y", "")
    )
    answer = cc.effect(cc.retype(frame, {"site": "condition", "hit": "perturbed"}), graph, "t", "y")
    assert covers(answer, 1, 0.15) and answer.adjust_for == ("site",)


def test_repeated_visits_count_as_their_units_and_differences_between_units_are_no_effect():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(30), 20)
    level, noise = rng.normal(size=(2, 30))[:, patient], rng.normal(size=(2, 600))

    def ask(t, y):
        return cc.effect(
            cc.retype(pd.DataFrame({"patient": patient, "t": t, "y": y}), {"patient": "unit"}), NO_GRAPH, "t", "y"
        )

    assert covers(ask(level[0] + noise[0], 3 * level[0] + noise[1]), 0, 0.3)
    between = ask(patient % 2, level[1] + 0.1 * noise[1])
    assert between.high - between.low > 1


def test_random_walks_show_no_effect_and_a_lagged_one_is_found_at_its_lag():
    rng = np.random.default_rng(0)
    t, y = rng.normal(size=(2, 600)).cumsum(1)
    frame = pd.DataFrame({"day": np.arange(600), "t": t, "y": y}).sample(frac=1, random_state=0)
    assert covers(cc.effect(cc.retype(frame, {"day": "time"}), NO_GRAPH, "t", "y"), 0, 0.25)
    frame["y"] = pd.Series(0.5 * np.roll(t, 2) + rng.normal(size=600))
    graph = replace(cc.Graph.from_edges([("t", "y")]), lags={("t", "y"): (2,)})
    answer = cc.effect(cc.retype(frame, {"day": "time"}), graph, "t", "y")
    assert covers(answer, 0.5, 0.25) and "2 steps later" in " ".join(answer.notes)


def test_quitting_smoking_adds_the_published_weight_from_the_command():
    arguments = ["effect", "--example", "nhefs", "-t", "qsmk", "-y", "wt82_71", "--before", "*", "--json"]
    assert 3.0 < json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)["estimate"] < 3.9


@pytest.mark.parametrize(("name", "among", "low", "high"), [("nsw", "all", 1394, 2194), ("cps", "treated", 551, 3038)])
def test_job_training_raises_earnings_as_in_the_trial(shared_data, name, among, low, high):
    data = cc.read_data(shared_data / "effects" / f"lalonde_{name}.csv")
    assert low < cc.effect(data, NO_GRAPH, "treat", "re78", before="*", among=among).estimate < high


@pytest.mark.parametrize(
    ("ends", "options", "message"),
    [
        ("tt", {}, "both the treatment and the outcome"),
        ("tq", {}, 'no variable "q"'),
        ("ty", {"among": "treated"}, "is a dose"),
        ("ty", {"values": (1,)}, "two values"),
        ("ty", {"lag": 1}, 'type "time"'),
        ("ty", {"before": ["z"], "after": ["z"]}, "both before and after"),
        ("ty", {"knowledge": cc.Knowledge([["y"], ["t"]])}, 'put "y" before "t"'),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(ends, options, message):
    with pytest.raises(cc.InputError, match=message):
        cc.effect(*linear({"zt": 1, "ty": 1}, rows=50), *ends, **options)


def test_separation_agrees_with_networkx():
    rng = np.random.default_rng(0)
    for _ in range(200):
        graph = cc.Graph.from_matrix(np.triu(rng.random((6, 6)) < 0.35, 1), rng.permutation(list("abcdef")).tolist())
        given = {name for name in "cdef" if rng.random() < 0.4}
        assert d_separated(graph, "a", "b", given) == nx.is_d_separator(graph.to_networkx(), "a", "b", given)
