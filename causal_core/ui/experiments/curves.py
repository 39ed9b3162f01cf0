"""A sweep's chart: a dot for each run, each method's mean and spread, and the published figures."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from causal_core.experiments.sweep import METRICS, Sweep
from causal_core.methods.registry import METHODS
from causal_core.ui.charts import GREY, PALETTE
from causal_core.ui.experiments.setup import AXES

COLOURS = {method.label: colour for method, colour in zip(METHODS.values(), cycle(PALETTE[-1:] + PALETTE))}
SYMBOLS = ("diamond-open", "square-open", "triangle-up-open", "star-open")
CROWD_WIDTH = 0.05
"""The share of the axis over which the runs of one point are spread, so that each can be clicked."""


def curves(sweep: Sweep, table: pd.DataFrame, metric: str) -> go.Figure:
    """Each dot's `customdata` holds the position of its value, its method and its seed."""
    ((setting, values),) = sweep.vary.items()
    places, ordered = _places(values), not isinstance(values[0], str)
    slot = CROWD_WIDTH * (np.ptp(places) or 1) * (1 if ordered else 8 / len(values)) / len(sweep.methods)
    shifts = {METHODS[name].label: slot * (i - (len(sweep.methods) - 1) / 2) for i, name in enumerate(sweep.methods)}
    traces, dots = [], []
    for name in sweep.methods:
        label, runs = METHODS[name].label, table[(table["method"] == name) & table[metric].notna()]
        point = np.array([values.index(value) for value in runs[setting]], int)
        spread = runs[metric].groupby(point).agg(["mean", "std"]).fillna(0)
        traces += _mean_and_spread(label, places[spread.index] + shifts[label], spread, ordered)
        jitter = np.array([(sweep.seeds.index(seed) + 0.5) / len(sweep.seeds) - 0.5 for seed in runs["seed"]])
        runs_at = places[point] + shifts[label] + 0.8 * slot * jitter
        dots.append(
            _dots(
                label,
                runs_at,
                runs[metric],
                [[int(at), name, seed] for at, seed in zip(point, runs["seed"], strict=True)],
            )
        )
    for symbol, (label, figures) in zip(cycle(SYMBOLS), sweep.published.get(metric, {}).items()):
        marker = {"symbol": symbol, "size": 13, "color": COLOURS.get(label, GREY), "line": {"width": 2}}
        published = {"x": places + shifts.get(label, 0), "y": figures, "name": f"{label}, as published"}
        traces.append(published | {"mode": "markers", "marker": marker, "hoverinfo": "skip"})
    margin = 0.06 * (np.ptp(places) or 1) if ordered else 0.5
    across = {"tickvals": places, "ticktext": [value if isinstance(value, str) else f"{value:,g}" for value in values]}
    across |= {"title": {"text": AXES[setting].label}, "range": [places.min() - margin, places.max() + margin]}
    up = {"title": {"text": METRICS[metric]}, "rangemode": "nonnegative", "fixedrange": True}
    return go.Figure([*traces, *dots], {"xaxis": across | {"fixedrange": True}, "yaxis": up, "hovermode": "closest"})


def _places(values: Sequence[Any]) -> np.ndarray:
    """Names stand evenly apart, and numbers that span an order of magnitude on a log scale."""
    if isinstance(values[0], str):
        return np.arange(len(values), dtype=float)
    return np.log(values) if 0 < 10 * min(values) <= max(values) else np.array(values, float)


def _mean_and_spread(label: str, x: np.ndarray, spread: pd.DataFrame, ordered: bool) -> list[dict[str, Any]]:
    colour, mean, sd = COLOURS[label], spread["mean"].to_numpy(), spread["std"].to_numpy()
    common = {"legendgroup": label, "hoverinfo": "skip"}
    line = common | {"x": x, "y": mean, "name": label, "line": {"color": colour, "width": 3}}
    if not ordered or len(x) == 1:
        marker = {"symbol": "line-ew", "size": 26, "line": {"color": colour, "width": 3}}
        return [line | {"mode": "markers", "marker": marker, "error_y": {"array": sd, "color": colour, "width": 0}}]
    outline = {"x": np.r_[x, x[::-1]], "y": np.r_[mean + sd, (mean - sd)[::-1].clip(min=0)], "mode": "none"}
    band = common | outline | {"fill": "toself", "fillcolor": colour, "opacity": 0.14, "showlegend": False}
    return [band, line | {"mode": "lines"}]


def _dots(label: str, x: np.ndarray, y: pd.Series, runs: list[list[Any]]) -> dict[str, Any]:
    return {
        "x": x,
        "y": y.to_numpy(),
        "customdata": runs,
        "mode": "markers",
        "marker": {"color": COLOURS[label], "size": 8, "opacity": 0.65},
        "cliponaxis": False,
        "legendgroup": label,
        "showlegend": False,
        "hovertemplate": f"{label}, seed %{{customdata[2]}}: %{{y:.3~f}}<br>Click to open its graph<extra></extra>",
    }
