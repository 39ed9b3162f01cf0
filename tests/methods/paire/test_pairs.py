from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import causal_core as cc
from causal_core.methods.paire import prediction
from causal_core.methods.paire.method import run
from causal_core.methods.paire.options import PaireOptions
from causal_core.methods.protocol import Problem


def estimate_of(*columns):
    names = tuple(f"{number:03}" for number in range(len(columns)))
    problem = Problem(values=np.column_stack(columns), names=names, levels=np.zeros(len(columns), int))
    return run(problem, PaireOptions())


def test_a_curve_tells_the_direction_in_either_column_order():
    cause, noise = np.random.default_rng(0).normal(size=(2, 1000))
    effect = np.sin(2 * cause) + cause / 2 + 0.3 * noise
    estimate = estimate_of(cause, effect)
    assert estimate.belief[0, 1] > 0.9
    assert estimate.belief.sum() == pytest.approx(estimate.edges["confidence"].item())
    assert estimate_of(effect, cause).belief == pytest.approx(estimate.belief.T)


def test_a_line_with_normal_noise_tells_no_direction():
    pairs = np.random.default_rng(0).normal(size=(10, 2, 1000))
    forward = np.array([estimate_of(a, a + noise).belief[0, 1] for a, noise in pairs])
    assert np.abs(forward - 0.5).max() < 0.35


def test_the_children_of_a_hidden_cause_are_confounded_and_not_joined():
    hidden, *columns = np.random.default_rng(0).normal(size=(13, 1000))
    estimate = estimate_of(*(each + hidden for each in columns[:6]), *columns[6:])
    pairs = estimate.details["confounded"]
    children = (pairs["a"] < "006") & (pairs["b"] < "006")
    assert (pairs["probability"][children] > 0.5).sum() == 15
    assert (pairs["probability"][~children] < 0.2).all()
    assert (estimate.belief + estimate.belief.T)[:6, :6].max() < 0.5


def test_patches_keep_the_directions(monkeypatch):
    monkeypatch.setattr(prediction, "MOST_AT_ONCE", 50)
    causes, noise = np.random.default_rng(0).normal(size=(2, 35, 400))
    belief = estimate_of(*causes, *(np.abs(causes) + causes / 2 + 0.3 * noise)).belief
    assert np.median(np.diag(belief, 35)) > 0.9
    assert (belief + belief.T).max() == pytest.approx(1, abs=0.01)


def test_the_page_lists_only_the_pairs_that_likely_share_a_hidden_cause():
    def page(result):
        from causal_core.ui.paire_evidence import paire_evidence

        paire_evidence(result)

    def listed(result):
        app = AppTest.from_function(page, args=(result,), default_timeout=120).run()
        assert not app.exception
        return [set(pair.split(" – ")) for table in app.dataframe for pair in table.value.get("Pair", [])]

    hidden, *columns = np.random.default_rng(0).normal(size=(9, 1000))
    frame = pd.DataFrame(dict(zip("abcdefgh", columns, strict=True)))
    assert listed(cc.discover(frame, "paire")) == []
    result = cc.discover(frame.assign(**{name: frame[name] + hidden for name in "abcdef"}), "paire")
    assert sorted(map(sorted, listed(result))) == list(map(list, combinations("abcdef", 2)))
    assert listed(replace(result, details={name: result.details[name] for name in ("skeleton", "v_structures")})) == []
