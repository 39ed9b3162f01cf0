import numpy as np
import pandas as pd

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.methods.signs import signed
from tests.made_up import result_with


def signs(edges, **columns):
    data = as_dataset(pd.DataFrame(columns))
    return {a + b: sign for (a, b), sign in signed(result_with(edges, columns), data).graph.signs.items()}


def test_signs_are_given_the_other_parents_and_absent_where_an_effect_turns():
    a, noise, u, n, more = np.random.default_rng(0).normal(size=(5, 1000))
    b = a + noise
    y = -a + 3 * b + u**2 + more
    assert np.corrcoef(a, y)[0, 1] > 0
    assert signs(["AY", "BY", "UY", "NY"], A=a, B=b, U=u, N=n, Y=y) == {"AY": -1, "BY": 1}


def test_yes_or_no_and_ordered_levels_have_signs_and_other_categories_none():
    x, *noise = np.random.default_rng(0).normal(size=(6, 600))
    level = [np.digitize(x + each, [-0.7, 0.7]) for each in noise]
    columns = {
        "X": x,
        "Y": np.where(level[0] > 0, "No", "Yes"),
        "L": np.array(["low", "medium", "high"])[level[1]],
        "K": 2 - level[2],
        "R": np.array(["east", "north", "west"])[level[3]],
        "B": level[4] > 0,
    }
    assert signs(["XY", "XL", "XK", "XR", "XB"], **columns) == {"XY": -1, "XL": 1, "XK": -1, "XB": 1}
    assert signs(["YX", "LX", "RX"], **columns) == {"YX": -1, "LX": 1}


def test_one_wild_row_and_gaps_do_not_turn_a_sign():
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    y = x + noise
    x[0], y[0], y[1::9] = 500, -500, np.nan
    assert signs(["XY"], X=x, Y=y) == {"XY": 1}


def test_discover_gives_each_edge_its_sign():
    data = cc.simulate([("A", "C", 1.0), ("B", "C", -1.0)], rows=300)
    assert cc.discover(data, "pc").graph.signs == {("A", "C"): 1, ("B", "C"): -1}
