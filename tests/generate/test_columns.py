"""Generated columns look like the real ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.dataset import as_dataset

pytestmark = pytest.mark.filterwarnings("ignore:.*outside the observed range")


def survey(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)

    def noisy():
        return x + rng.normal(size=rows)

    return pd.DataFrame(
        {
            "x": x,
            "colour": np.where(noisy() > 0.5, "red", rng.choice(["green", "=blue"], rows)),
            "size": pd.cut(noisy(), [-99, -1, 1, 99], labels=["small", "medium", "large"]),
            "smoker": noisy() > 1,
            "visits": rng.poisson(np.exp(1 + x / 2)).astype("int16"),
            "income": np.exp(noisy()).round(3) + 0.001,
            "spend": np.where(noisy() > 0, rng.gamma(2, 10, rows), 0).astype("float32"),
            "rating": pd.array((4 + 1.5 * noisy()).round().clip(1, 7), "Int64"),
            "share": 1 / (1 + np.exp(-2 * noisy())),
            "reading": np.maximum(10 + noisy(), 9.25),
            "constant": 7.5,
        }
    )


def star(frame):
    return cc.Graph.from_edges((frame.columns[0], name) for name in frame.columns[1:])


@pytest.fixture(scope="module")
def real():
    return survey(1000)


@pytest.fixture(scope="module")
def model(real):
    return cc.fit_model(real, star(real))


@pytest.mark.parametrize("do", [{}, {"x": -8}, {"x": 8}])
def test_types_signs_and_limits_hold_even_far_from_the_data(real, model, do):
    drawn = model.sample(3000, do=do)
    pd.testing.assert_series_equal(drawn.dtypes, real.astype({"rating": "int64"}).dtypes)
    assert set(drawn["colour"]) <= set(real["colour"])
    assert (drawn[["visits", "spend"]] >= 0).all(axis=None)
    assert (drawn["income"] > 0).all()
    assert drawn["rating"].between(1, 7).all()
    assert drawn["share"].between(0, 1).all()
    assert drawn["reading"].min() >= 9.25
    assert (drawn["constant"] == 7.5).all()


@pytest.mark.parametrize(("x", "share"), [(-1, 0.841), (1, 0.159)])
def test_a_spike_at_zero_survives_and_follows_its_cause(model, x, share):
    assert (model.sample(4000, do={"x": x})["spend"] == 0).mean() == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("name", ["colour", "size", "smoker", "visits", "rating"])
def test_each_value_is_as_frequent_as_in_the_data(real, model, name):
    shares = [rows[name].value_counts(normalize=True) for rows in (real, model.sample(10_000))]
    assert shares[0].sub(shares[1], fill_value=0).abs().max() < 0.03


def test_a_category_can_be_set_as_it_is_typed(model):
    drawn = model.sample(5, do={"colour": "red", "smoker": "true", "size": " Large", "visits": "3"})
    assert drawn.loc[0, ["colour", "smoker", "size", "visits"]].tolist() == ["red", True, "large", 3]


def test_an_unknown_category_lists_the_valid_ones(model):
    with pytest.raises(cc.InputError, match='"=blue", "green" and "red"'):
        model.sample(5, do={"colour": "pink"})


@pytest.mark.parametrize("visits", [2.5, 100_000])
def test_a_set_value_that_the_columns_type_cannot_hold_comes_back_unharmed(model, visits):
    assert (model.sample(3, do={"visits": visits})["visits"] == visits).all()


def test_transformed_data_give_rows_in_the_units_that_were_read(real):
    counts = real[["visits", "income"]]
    logged = replace(as_dataset(np.log1p(counts)), untransformed=counts)
    drawn = cc.fit_model(logged, star(counts)).sample(4000)
    assert drawn["visits"].dtype == "int16"
    assert drawn["visits"].mean() == pytest.approx(real["visits"].mean(), rel=0.07)


def test_labels_gaps_and_variables_outside_the_graph_each_get_a_note(real):
    frame = real[["x", "reading", "income"]].assign(id=[f"row {i}" for i in range(len(real))])
    frame.loc[::3, "x"] = np.nan
    model = cc.fit_model(frame, cc.Graph.from_edges([("x", "reading")]))
    drawn = model.sample(3000)
    assert list(drawn) == ["x", "reading", "income"]
    assert drawn["x"].corr(drawn["reading"]) == pytest.approx(real["x"].corr(real["reading"]), abs=0.06)
    assert [name in note for name, note in zip(['"id"', '"x"', '"income"'], model.notes, strict=True)] == [True] * 3


def odd_column(rng, rows, earlier):
    base = rng.normal(size=rows) + earlier
    shapes = [
        base * 10.0 ** rng.integers(-12, 12),
        base + 1e9,
        earlier * 2,
        np.exp(4 * np.tanh(base / 3) * 3),
        rng.standard_cauchy(rows),
        (base > 1) * rng.poisson(3, rows),
        np.where(np.arange(rows) == 0, 1.5, 0),
        rng.choice([0.5, 0.7], rows),
        base.round(),
        -np.abs(base).round(1),
        rng.integers(0, 4, rows).astype(str).astype(object) + "x",
    ]
    column = pd.Series(shapes[rng.integers(len(shapes))])
    return column.mask(rng.random(rows) < 0.4) if rows > 40 and rng.random() < 0.3 else column


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(15))
def test_any_table_on_any_dag_gives_finite_rows_of_its_own_types(seed):
    rng = np.random.default_rng(seed)
    rows, shared = rng.choice([10, 25, 60]), rng.normal(size=60)
    frame = pd.DataFrame({f"v{i}": odd_column(rng, rows, shared[:rows]) for i in range(5)})
    graph = cc.Graph.from_matrix(np.triu(rng.random((5, 5)) < 0.7, 1), list(frame))
    drawn = cc.fit_model(frame, graph, seed=seed).sample(300)
    whole_with_gaps = [name for name, own in frame.select_dtypes(float).items() if own.hasnans and not (own % 1).any()]
    pd.testing.assert_series_equal(
        drawn.dtypes, frame.dtypes.mask(frame.columns.isin(whole_with_gaps), np.dtype("int64"))
    )
    numbers = drawn.select_dtypes("number")
    assert np.isfinite(numbers).all(axis=None)
    assert (numbers.loc[:, frame[numbers.columns].min() > 0] > 0).all(axis=None)
