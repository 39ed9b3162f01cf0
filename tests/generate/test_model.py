"""Generated rows follow the system that made the data."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from scipy.spatial import KDTree

import causal_core as cc
from causal_core.evaluate.fidelity import two_sample_score
from causal_core.graphs.paths import reachable


def awkward(rows, seed=0):
    rng = np.random.default_rng(seed)
    x, w = rng.normal(size=rows), rng.uniform(-2, 2, rows)
    return pd.DataFrame(
        {
            "x": x,
            "w": w,
            "product": x * w + 0.2 * rng.normal(size=rows),
            "fan": np.exp(x / 2) * rng.normal(size=rows),
            "modes": x + 2 * rng.choice([-1, 1], rows) + 0.3 * rng.normal(size=rows),
            "skew": np.sign(w) * (rng.exponential(size=rows) - 1),
            "cross": x * rng.choice([-1, 1], rows) + 0.2 * rng.normal(size=rows),
        }
    )


EDGES = [("x", "product"), ("w", "product"), ("x", "fan"), ("x", "modes"), ("w", "skew"), ("x", "cross")]
GRAPH = cc.Graph.from_edges(EDGES)


@pytest.fixture(scope="module")
def model():
    return cc.fit_model(awkward(2000), GRAPH)


def test_interacting_parents_multiply(model):
    assert model.sample(2000, do={"x": 1.5, "w": -1})["product"].mean() == pytest.approx(-1.5, abs=0.06)


@pytest.mark.parametrize("x", [-1.5, 1.5])
def test_the_spread_follows_the_parent(model, x):
    assert model.sample(4000, do={"x": x})["fan"].std() == pytest.approx(np.exp(x / 2), rel=0.2)


def test_the_gap_between_two_modes_stays_empty(model):
    drawn = model.sample(4000, do={"x": 0})["modes"]
    assert (drawn.abs() < 1).mean() < 0.01
    assert (drawn > 0).mean() == pytest.approx(0.5, abs=0.06)


def test_the_diffusion_learns_a_skew_that_flips_with_the_parent(model):
    assert model.sample(4000, do={"w": 1})["skew"].skew() > 1
    assert model.sample(4000, do={"w": -1})["skew"].skew() < -1


def test_the_diffusion_learns_modes_that_part_with_the_parent(model):
    assert (model.sample(4000, do={"x": 1.5})["cross"].abs() < 0.7).mean() < 0.05
    assert (model.sample(4000, do={"x": 0})["cross"].abs() < 0.7).mean() > 0.95


def test_the_few_step_sampler_draws_what_the_full_thousand_steps_draw(model):
    def draw(full_steps):
        only, settings = {"x", "w", "skew", "cross"}, {"x": 1.0, "w": 1.0}
        return model.draw(3000, settings, np.random.default_rng(1), only=only, full_steps=full_steps)

    few, full = draw(False), draw(True)
    for name in ("skew", "cross"):
        assert not np.allclose(few[name], full[name])
        assert stats.ks_2samp(few[name], full[name]).statistic < 0.04


def test_an_intervention_moves_descendants_and_no_other_value(model):
    before, after = model.sample(500, seed=3), model.sample(500, do={"w": 1.0}, seed=3)
    assert (after["w"] == 1).all()
    assert set(before.columns[(before != after).any()]) == {"w", "product", "skew"}


@pytest.mark.parametrize("mechanism", ["f2", "mlp", "discrete"])
def test_rows_pass_for_held_out_ones_and_interventions_match_the_simulator(mechanism):
    scenario = {"variables": 6, "mechanism": mechanism, "noise": "gumbel", "seed": 2}
    data = cc.simulate(**scenario, rows=2500)
    model = cc.fit_model(data.frame[:1500], data.truth)
    assert two_sample_score(data.frame[1500:], model.sample(1000)).accuracy < 0.55
    cause = data.truth.layers()[0][0]
    moved, do = sorted(reachable(data.truth.children, [cause])), {cause: float(data.frame[cause].quantile(0.9))}
    error = model.sample(5000, do=do).mean() - cc.simulate(**scenario, rows=5000, do=do).frame.mean()
    assert (error / data.frame.std())[moved].abs().mean() < 0.1


@pytest.mark.parametrize("columns", [["x"], ["x", "fan"], ["x", "w", "product", "fan", "modes"]])
def test_generated_rows_lie_no_closer_to_the_training_rows_than_held_out_rows_do(columns):
    training, held_out = awkward(150)[columns], awkward(4000, seed=1)[columns]
    graph = cc.Graph.from_edges(edge for edge in EDGES if set(edge) <= set(columns))
    generated, tree = cc.fit_model(training, graph).sample(4000), KDTree(training)
    ours, theirs = (np.quantile(tree.query(rows)[0], [0.05, 0.5]) for rows in (generated, held_out))
    assert (ours > 0.85 * theirs).all()


def test_a_child_of_one_category_keeps_its_whole_spread():
    rng = np.random.default_rng(0)
    group = rng.choice(list("abc"), 150)
    frame = pd.DataFrame({"group": group, "value": (group == "a") + rng.normal(size=150)})
    drawn = cc.fit_model(frame, cc.Graph.from_edges([("group", "value")])).sample(5000)
    assert drawn["value"].std() == pytest.approx(frame["value"].std(), rel=0.1)


def test_a_seed_gives_the_same_rows_whatever_the_column_order_and_thread_count(monkeypatch):
    frame, state = awkward(200), torch.get_rng_state()
    first = cc.fit_model(frame, GRAPH, seed=4).sample(50, seed=5)
    monkeypatch.setenv("CAUSAL_EXPLORER_THREADS", "3")
    model = cc.fit_model(frame.iloc[:, ::-1], GRAPH, seed=4)
    pd.testing.assert_frame_equal(model.sample(50, seed=5), first.iloc[:, ::-1])
    assert not model.sample(50, seed=6).equals(first.iloc[:, ::-1])
    assert torch.equal(state, torch.get_rng_state())


def test_no_tensor_is_made_without_naming_its_device():
    with torch.device("meta"):
        model = cc.fit_model(awkward(600), cc.Graph.from_edges([("w", "skew")]), device="cpu")
        assert model.variables["skew"].network
        assert model.sample(10).notna().all(axis=None)


def test_a_model_reaches_another_process_without_torch(model):
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).column('x').name, 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(model), capture_output=True, check=True)
    assert done.stdout.split() == [b"x", b"False"]


def test_names_may_differ_in_case_from_the_datas():
    model = cc.fit_model(awkward(30), pd.DataFrame({"source": ["X "], "target": ["Fan"]}))
    assert model.graph.edges == (("x", "fan"),)
    assert (model.sample(3, do={"W": 1})["w"] == 1).all()


def test_progress_rises_to_one():
    reports = []
    cc.fit_model(awkward(50), GRAPH, progress=reports.append)
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_only_a_value_outside_the_observed_range_gets_a_note(model):
    assert model.notes_on({"w": 1}) == []
    assert '"w" = 7 lies outside the observed range' in model.notes_on({"w": "7"})[0]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"do": {"z": 1}}, 'no variable "z". Its variables are "x", "w"'),
        ({"do": {"x": "high"}}, "must be set to a number"),
        ({"do": {"x": float("nan")}}, "must be set to a number"),
        ({"do": "x=1"}, "must map variables to values"),
        ({"rows": 0}, "whole number of at least 1"),
        ({"rows": 2.5}, "whole number"),
        ({"rows": 10**12}, "at most"),
        ({"seed": -1}, "at least 0"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(model, request_, message):
    with pytest.raises(cc.InputError, match=message):
        model.sample(**request_)


@pytest.mark.parametrize(
    ("rows", "edges", "message"),
    [
        (50, [("x", "w"), ("w", "fan"), ("fan", "x")], "cycle (x → w → fan → x|w → fan → x → w|fan → x → w → fan)"),
        (50, [("x", "x")], "cycle x → x"),
        (50, [("x", "nobody")], '"nobody"'),
        (3, [], "at least 10 rows"),
    ],
)
def test_a_graph_or_table_that_cannot_be_fitted_is_refused_with_its_cause(rows, edges, message):
    with pytest.raises(cc.InputError, match=message):
        cc.fit_model(awkward(rows), cc.Graph.from_edges(edges))
