import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causal_core as cc
from causal_core.experiments.sweep import plan_sweep, run_trial
from causal_core.experiments.sweep_file import presets, read_sweep, sweep_toml
from causal_core.experiments.trials import run_trials
from causal_core.io.text import Upload
from causal_core.ui.experiments.curves import curves
from causal_core.ui.experiments.setup import ROOM_LIMITS, check_size, typed_numbers
from tests.reference import cases as reference
from tests.toml_fuzz import mutations

FILE = """\
title = "Fewer rows, ½ the fun"
methods = ["PC", "ges"]
seeds = [3, 4]
metric = "shd"

[scenario]
variables = 6
equal_noise = false

[vary]
rows = [5, 400]

[options.pc]
alpha = 0.05

[published.shd]
"Theirs" = [nan, 2]
"""


def read(text):
    return read_sweep(Upload("mine.toml", text.encode()))


@pytest.fixture(scope="module")
def finished():
    sweep = read(FILE)
    return sweep, sweep.table(reversed(list(run_trials(run_trial, sweep.trials()))))


def test_a_row_holds_the_reference_score_of_that_very_run(finished):
    _, table = finished
    data = cc.simulate(variables=6, equal_noise=False, rows=400, seed=4)
    found, true = cc.discover(data, "pc", alpha=0.05, seed=4).graph.to_matrix(), data.truth.to_matrix()
    (row,) = table.query("rows == 400 and method == 'pc' and seed == 4").itertuples()
    assert row.shd == reference.shd(found, true)
    assert row.skeleton_f1 == pytest.approx(reference.skeleton_f1(found, true))


def test_refused_runs_are_listed_and_stay_out_of_the_means(finished):
    sweep, table = finished
    assert table["failure"].notna().tolist() == [True, True, False, False] * 2
    summary = sweep.summary(table, "shd").set_index(["rows", "method"])
    assert summary.loc[(5, "pc"), ["runs", "failed"]].tolist() == [0, 2]
    assert summary.loc[(400, "pc"), "mean"] == np.mean(table["shd"][[2, 6]])


def test_the_chart_has_a_dot_for_each_run_that_names_it(finished):
    sweep, table = finished
    traces = curves(sweep, table, "shd").data
    dots = {
        tuple(run): y for trace in traces if trace.customdata for run, y in zip(trace.customdata, trace.y, strict=True)
    }
    assert dots == {(1, row.method, row.seed): row.shd for row in table.dropna(subset="shd").itertuples()}
    assert next(trace.y[1] for trace in traces if trace.name == "Theirs, as published") == 2


def test_two_settings_are_crossed():
    sweep = plan_sweep(vary={"rows": [50, 60, 50], "noise": ["gumbel", "uniform"]}, methods=["pc", "PC"], seeds=3)
    assert sweep.size == len(sweep.trials()) == 12


@pytest.mark.parametrize("sweep", [read(FILE), *presets().values()], ids=lambda sweep: sweep.title)
def test_a_downloaded_file_runs_the_same_trials(sweep):
    assert read(sweep_toml(sweep)).trials() == sweep.trials()


def test_every_preset_fits_a_room_and_has_published_figures():
    assert set(presets()) == {"d3pm-f1", "d3pm-f2", "paire-blocks"}
    for sweep in presets().values():
        check_size(sweep, ROOM_LIMITS)
        assert all(math.isfinite(figure) for figures in sweep.published[sweep.metric].values() for figure in figures)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    sweep = read_sweep(Upload("mine.toml", FILE.replace("\n", "\r\n").encode(encoding)))
    assert (sweep.title, sweep.trials()) == ("Fewer rows, ½ the fun", read(FILE).trials())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("methods =", "method =", 'no use for "method"'),
        ('"ges"', '"guess"', 'no method "guess"'),
        ("rows = [5, 400]", "rows = 400", '"rows" needs a list'),
        ("rows = [5, 400]", "rows = [5, -1]", "whole number from 1"),
        ("rows = [5, 400]", "seed = [5, 6]", 'as "seeds"'),
        ("rows = [5, 400]", "rows = [5 400]", "line 11"),
        ("variables = 6", "nodes = 6", 'no option "nodes"'),
        ("seeds = [3, 4]", "seeds = 0", "at least one"),
        ("seeds = [3, 4]", "seeds = 1_000_000_000_000", "at most 20,000 runs"),
        ("options.pc", "options.order", "one of the sweep's methods"),
        ('"shd"', '"accuracy"', 'no metric "accuracy"'),
        ("[nan, 2]", "[2]", "list of 2 numbers"),
    ],
)
def test_a_mistake_is_named_before_any_run(old, new, message):
    with pytest.raises(cc.InputError, match=f'"mine.toml".*{message}'):
        read(FILE.replace(old, new))


@given(mutations(FILE))
def test_any_file_gives_a_sweep_or_a_refusal(text):
    with suppress(cc.InputError):
        sweep = read(text)
        assert len(sweep.trials()) == sweep.size


def test_the_browser_refuses_a_size_whether_it_varies_or_not():
    for big in ({"vary": {"variables": [5, 51]}}, {"vary": {"rows": [50]}, "scenario": {"variables": 51}}):
        with pytest.raises(cc.InputError, match="at most 50 variables"):
            check_size(plan_sweep(methods=["pc"], **big), ROOM_LIMITS)


@given(st.lists(st.integers(1, 10**6), min_size=1), st.sampled_from([", ", " ", "; "]))
def test_typed_numbers_come_back_in_order(numbers, separator):
    assert typed_numbers(separator.join(map(str, numbers)), int) == sorted(numbers)


@pytest.mark.parametrize("typed", ["100, 1,000", "500, 2,500", "0,5; 1", "1,5 2,5"])
def test_a_comma_inside_a_number_is_not_taken_for_a_separator(typed):
    with pytest.raises(cc.InputError, match="one number or two"):
        typed_numbers(typed, float)


def test_commas_alone_separate_plain_numbers():
    assert typed_numbers("100,200,1000", int) == [100, 200, 1000]
    assert typed_numbers("0,0.5,1", float) == [0, 0.5, 1]
