import numpy as np
import pandas as pd
import pytest

import causal_core as cc


def groups(seed=0, slopes=(0.8, 0.8), lift=0.0, noise=1.0, rows=500):
    """a → b → c ← d. The slope of b on a, the level of a and the noise of b may differ."""
    rng, second = np.random.default_rng(seed), np.arange(2 * rows) >= rows
    a, d = rng.normal(size=(2, 2 * rows)) + lift * second
    b = np.where(second, *slopes[::-1]) * a + np.where(second, noise, 1) * rng.normal(size=2 * rows)
    c = b - d + rng.normal(size=2 * rows)
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "arm": np.where(second, "treated", "placebo")})


def differing(table):
    return {"".join(sorted(pair)) for pair in table[table["q"] <= 0.05][["source", "target"]].to_numpy()}


@pytest.mark.parametrize("slopes", [(0.8, 0.3), (0.4, -0.4)])
def test_only_the_changed_edge_differs_even_if_it_cancels_in_the_pooled_rows(slopes):
    table = cc.contrast(groups(slopes=slopes), by="arm")
    assert list(table) == ["source", "target", "effect in placebo", "effect in treated", "q"]
    assert differing(table) == {"ab"}


def test_the_effects_are_each_groups_slope_in_standard_deviations():
    frame = groups(slopes=(0.8, 0.3))
    row = cc.contrast(frame, "arm", graph=cc.Graph.from_edges([("a", "b"), ("b", "c"), ("d", "c")])).iloc[0]
    for arm, part in frame.groupby("arm"):
        slope = np.polyfit(part["a"], part["b"], 1)[0] * frame["a"].std() / frame["b"].std()
        assert row[f"effect in {arm}"] == pytest.approx(slope, abs=0.02)


@pytest.mark.parametrize("change", [{}, {"lift": 3}, {"noise": 2.5}])
@pytest.mark.parametrize("first", [("a", "b"), ("b", "a")])
def test_a_group_that_only_lies_higher_or_is_noisier_differs_in_no_edge(change, first):
    graph = cc.Graph.from_edges([first, ("b", "c"), ("d", "c")])
    assert not any(differing(cc.contrast(groups(seed, **change), "arm", graph=graph)) for seed in range(3))


@pytest.mark.parametrize(
    ("by", "rows", "message"), [("site", 50, 'no column "site".*"arm"'), ("a", 50, "2 to 12"), ("arm", 8, "needs 20")]
)
def test_groups_that_cannot_be_compared_are_refused(by, rows, message):
    with pytest.raises(cc.InputError, match=message):
        cc.contrast(groups(rows=rows), by)
