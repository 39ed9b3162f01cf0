"""Generated rows obey the data's rules, hidden causes and conditions, and say where they contradict the data."""

import pickle
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.io.export import parquet_bytes

ROWS = 500
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    age, verbal, maths = rng.integers(18, 66, ROWS), *rng.normal(50, 10, (2, ROWS)).round()
    kg, ill = rng.normal(70, 9, ROWS).round(1), rng.random(ROWS) < 0.3
    frame = pd.DataFrame(
        {
            "age": age,
            "months": 12 * age,
            "tenure": rng.integers(0, age - 17),
            "verbal": verbal,
            "maths": maths,
            "total": verbal + maths,
            "kg": kg,
            "lb": (2.20462 * kg).round(1),
            "strain": kg + rng.normal(0, 3, ROWS),
            "score": (100 * rng.beta(8, 2, ROWS)).round(1),
            "debt": -rng.exponential(size=ROWS).round(3) - 0.001,
            "price": 50 * rng.integers(1, 40, ROWS),
            "beds": np.where(rng.random(ROWS) < 0.1, np.nan, rng.poisson(20, ROWS)),
            "ill": np.where(ill, "TRUE", "FALSE"),
            "ward": np.where(ill, "east", "west"),
        }
    )
    return cc.fit_model(frame, cc.Graph.from_edges([("kg", "strain"), ("age", "score"), ("score", "debt")], frame))


@pytest.mark.parametrize("do", [{}, {"verbal": 80, "age": 60}])
def test_sums_copies_bounds_and_inequalities_hold_in_every_row(model, do):
    rows = model.sample(4000, do=do)
    assert rows.eval("total == verbal + maths and months == 12 * age and abs(lb - 2.20462 * kg) < 0.11").all()
    assert rows.eval("18 <= age <= 65 and 0 <= tenure <= age - 18 and score <= 100 and debt < 0").all()
    assert (rows["price"] % 50 == 0).all()
    assert (rows["ill"] == (rows["ward"] == "east")).all()


def test_rows_do_not_pile_up_at_a_bound(model):
    assert model.sample(8000)["age"].isin([18, 65]).mean() == pytest.approx(2 / 48, abs=0.02)


def test_setting_a_copy_moves_the_children_of_what_it_copies(model):
    assert model.sample(1000, do={"lb": 176.4})["strain"].mean() == pytest.approx(80, abs=0.7)
    assert "Set those instead" in model.notes_on({"total": 100})[0]


def test_whole_numbers_with_gaps_and_booleans_have_their_types_in_parquet(model):
    types = pd.read_parquet(BytesIO(parquet_bytes(model.sample(20)))).dtypes
    assert (types["beds"], types["ill"]) == (np.int64, bool)


def test_a_nearly_exact_effect_keeps_its_noise():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=200)}).assign(y=lambda rows: rows["x"] + rng.normal(0, 0.002, 200))
    rows = cc.fit_model(frame, cc.Graph.from_edges([("x", "y")])).sample(2000)
    assert (rows["y"] - rows["x"]).std() == pytest.approx(0.002, rel=0.25)


@pytest.mark.parametrize("children", ["ab", "abcd"])
def test_a_hidden_cause_ties_its_children_but_setting_one_moves_no_other(children):
    rng = np.random.default_rng(0)
    cause = rng.normal(size=1000)
    frame = pd.DataFrame(
        {name: sign * cause + rng.normal(size=1000) for name, sign in zip(children, [1, -1, 1, 2], strict=False)}
    )
    model = cc.fit_model(frame, cc.Graph(tuple(children), (), hidden={"H": tuple(children)}))
    rows = model.sample(5000)
    assert list(rows) == list(children)
    assert (rows.corr() - frame.corr()).abs().max(axis=None) < 0.06
    assert model.sample(5000, do={"a": 2})["b"].equals(rows["b"])


def test_rows_come_from_a_chosen_condition_and_perturbed_rows_teach_no_usual_mechanism():
    rng = np.random.default_rng(0)
    site = np.repeat(["north", "south", "knockout"], 300)
    a = rng.normal(size=900) + 2 * (site == "south")
    b = np.where(site == "knockout", -5, a) + rng.normal(0, 0.5, 900)
    frame = pd.DataFrame(
        {"site": site, "hit": np.where(site == "knockout", "b", ""), "a": a, "b": b, "c": b + rng.normal(size=900)}
    )
    graph = cc.Graph.from_edges([("a", "b"), ("b", "c")])
    model = cc.fit_model(cc.retype(frame, {"site": "condition", "hit": "perturbed"}), graph)
    assert set(model.sample(500)["site"]) == {"north", "south"}
    for name, real in frame.groupby("site"):
        rows = model.sample(2000, condition=name)
        assert set(rows["site"]) == {name}
        assert rows[["a", "b", "c"]].mean().tolist() == pytest.approx(real[["a", "b", "c"]].mean().tolist(), abs=0.2)
    pooled = cc.fit_model(cc.retype(frame.drop(columns="site"), {"hit": "perturbed"}), graph)
    assert pooled.sample(2000, do={"a": 1})["b"].agg(["mean", "std"]).tolist() == pytest.approx([1, 0.5], abs=0.1)
    with pytest.raises(cc.InputError, match='"knockout", "north" and "south"'):
        model.sample(5, condition="west")


def test_rows_that_contradict_the_estimated_effect_come_with_a_note():
    data = cc.simulate([("z", "t", 1.0), ("z", "y", 1.0), ("t", "y", 0.4)], rows=800)
    assert cc.fit_model(data, data.truth).notes_on({"t": 1}) == []
    pruned = cc.fit_model(data, replace(data.truth, edges=(("z", "t"), ("z", "y"))))
    with pytest.warns(UserWarning, match="contradict the data.*One|contradict the data.*mean of y"):
        assert "show no change" in pruned.sample(5, do={"t": 1}).attrs["notes"][0]
    with pytest.warns(UserWarning, match="outside the observed range"):
        pruned.sample(5, do={"y": 99})
    assert pickle.loads(pickle.dumps(pruned)).source is None
