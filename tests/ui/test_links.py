import json
from contextlib import suppress
from urllib.parse import parse_qsl

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.ui.links import link_query, read_link


@pytest.mark.parametrize("make", [lambda: cc.load_example("sachs"), lambda: cc.simulate([("a&b", "c")], seed=9)])
def test_a_link_gives_the_same_data_method_and_seed(make):
    data = make()
    link = read_link(dict(parse_qsl(link_query(data, "order", 5, {"penalty": 2.0}))))
    pd.testing.assert_frame_equal(link.data.frame, data.frame)
    assert (link.data.truth, link.method, link.seed, link.options) == (data.truth, "order", 5, {"penalty": 2.0})


def test_a_users_own_table_has_no_link(tmp_path):
    frame = cc.simulate().frame
    frame.to_csv(tmp_path / "own.csv", index=False)
    assert link_query(cc.read_data(tmp_path / "own.csv"), "auto", 0, {}) is None
    assert link_query(as_dataset(frame), "auto", 0, {}) is None


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"example": "../secrets"}, "no example"),
        ({"method": "magic"}, "no method"),
        ({"seed": "-1"}, "seed must be"),
        ({"seed": "9" * 5000}, "longer than"),
        ({"scenario": '{"rows":1000000}'}, "at most 20,000 rows"),
        ({"scenario": '{"variables":5000}'}, "at most 200 variables"),
        ({"scenario": '{"graph":"er'}, "cut short"),
        ({"method": "paire", "options": '{"weights":"some/file"}'}, "does not offer"),
    ],
)
def test_a_bad_link_says_what_is_wrong(query, message):
    with pytest.raises(cc.InputError, match=message):
        read_link(query)


values = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 30) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(["graph", "nodes", "hidden", "do", "rows", "noise", "selection"]), values))
def test_any_scenario_opens_or_is_refused(scenario):
    with suppress(cc.InputError):
        assert read_link({"scenario": json.dumps(scenario)}).data.frame.shape[1] >= 2
