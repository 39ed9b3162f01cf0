import numpy as np
import pandas as pd
import pytest

import causal_core as cc

GRAPH = pd.DataFrame({"source": ["a"], "target": ["b"], "lag": [2]})


@pytest.fixture(scope="module")
def frame():
    x = np.random.default_rng(0).normal(size=(3000, 3))
    for t in range(2, len(x)):
        x[t] += [0.5 * x[t - 1, 0], 0.8 * x[t - 2, 0], 0]
    x[:, 2] += 5 * np.sin(2 * np.pi * np.arange(len(x)) / 7)
    dates = pd.date_range("2000-01-01", periods=len(x))
    return pd.DataFrame(x, columns=list("abc")).assign(date=dates, wet=np.where(x[:, 0] > 0, "yes", "no"))


def test_a_push_spreads_as_the_equations_say(frame):
    table = cc.fit_series(frame, GRAPH).response("a", 2, steps=4).set_index("variable")
    assert set(table.index) == {"a", "b"}
    assert table.loc["a", "change"].tolist() == pytest.approx([2, 1, 0.5, 0.25, 0.125], abs=0.08)
    assert table.loc["b", "change"].tolist() == pytest.approx([0, 0, 1.6, 0.8, 0.4], abs=0.1)
    standard_error = 2 / np.sqrt(len(frame) * frame["a"].var())
    assert (table["high"] - table["low"])["b"].iloc[2] == pytest.approx(2 * 1.96 * standard_error, rel=0.3)


def test_a_continuation_keeps_the_dates_the_season_and_the_lagged_effect(frame):
    model = cc.fit_series(frame.sample(frac=1, random_state=0), GRAPH)
    rows = model.continued(500)
    assert rows["date"].tolist() == pd.date_range(frame["date"].max(), periods=501)[1:].tolist()
    assert rows["c"].corr(pd.Series(np.sin(2 * np.pi * np.arange(3000, 3500) / 7))) > 0.9
    assert rows["b"].corr(rows["a"].shift(2)) == pytest.approx(frame["b"].corr(frame["a"].shift(2)), abs=0.08)
    assert set(rows["wet"]) == {"yes", "no"}
    held = model.continued(500, do={"a": 3})
    assert held["c"].equals(rows["c"])
    assert held["b"].mean() == pytest.approx(2.4, abs=0.25)


def test_each_unit_goes_on_at_its_own_level():
    data = cc.simulate("chain", lags=1, units=4, rows=800)
    rows = cc.fit_series(data, data.truth).continued(200)
    assert rows["time"].min() == 201
    means = [table.groupby("unit")["X1"].mean() for table in (rows, data.frame)]
    assert means[0].tolist() == pytest.approx(means[1].tolist(), abs=0.8)


def test_bad_questions_name_their_cause(frame):
    with pytest.raises(cc.InputError, match="time"):
        cc.fit_series(frame[["a", "b"]].sample(frac=1, random_state=0), GRAPH)
    model = cc.fit_series(frame[:200], GRAPH)
    with pytest.raises(cc.InputError, match='no variable "z"'):
        model.response("z")
    with pytest.raises(cc.InputError, match="categories"):
        model.continued(push={"wet": 1})
    with pytest.raises(cc.InputError, match="at most"):
        model.continued(10**9)
