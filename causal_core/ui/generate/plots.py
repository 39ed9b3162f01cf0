"""The page's figures."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from causal_core.generate.columns import Column
from causal_core.ui.generate.fitted import Fitted
from causal_core.ui.text import plotly_safe

GREY, BLUE, ORANGE, GREEN = "#8A8F98", "#2B8CCB", "#E69F00", "#009E73"
PANELS_ACROSS = 4
PANELS_AT_ONCE = 12
PANEL_HEIGHT = 150
BINS = 28


def show(traces: Sequence[dict[str, Any]], key: str, height: int, **layout: Any) -> None:
    legend = {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0, "traceorder": "normal"}
    common = {"height": height, "margin": {"t": 40, "b": 10, "l": 10, "r": 10}, "legend": legend}
    st.plotly_chart(go.Figure(traces, common | layout), key=key, config={"displayModeBar": False})


def faded(colour: str, opacity: float) -> str:
    return f"rgba({','.join(str(part) for part in bytes.fromhex(colour[1:]))},{opacity})"


def axis(column: Column, title: str | None = None) -> dict[str, Any]:
    """An axis for `column.encode`d values, with the categories' names as ticks."""
    named = {"title": {"text": plotly_safe(title or column.name), "standoff": 4}}
    if column.categories is None:
        return named
    return named | {"tickvals": column.atoms, "ticktext": [plotly_safe(category) for category in column.categories]}


def distributions(fitted: Fitted, tables: Mapping[str, pd.DataFrame], names: Sequence[str], key: str) -> None:
    """A panel per variable, with the first table in grey and the second in blue."""
    start = 0
    if len(names) > PANELS_AT_ONCE:
        start = st.selectbox(
            "Variables shown",
            range(0, len(names), PANELS_AT_ONCE),
            format_func=lambda first: f"{first + 1} to {min(first + PANELS_AT_ONCE, len(names))} of {len(names)}",
            key=fitted.key(f"{key} page {len(names)}"),
            width=200,
        )
    traces = []
    axes: dict[str, Any] = {}
    shown = names[start : start + PANELS_AT_ONCE]
    for panel, name in enumerate(shown, 1):
        column, suffix = fitted.model.column(name), panel if panel > 1 else ""
        samples = [column.encode(table[name]) for table in tables.values()]
        for label, colour, trace in zip(tables, (faded(GREY, 0.55), BLUE), _histograms(column, samples), strict=True):
            place = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": panel == 1, "legendgroup": label}
            traces.append(trace | place | {"name": label, "marker": {"color": colour}})
        axes |= {f"xaxis{suffix}": axis(column), f"yaxis{suffix}": {"visible": False}}
    rows = math.ceil(len(shown) / PANELS_ACROSS)
    grid = {"rows": rows, "columns": PANELS_ACROSS, "pattern": "independent", "xgap": 0.12, "ygap": 0.42}
    show(traces, key, 60 + PANEL_HEIGHT * rows, grid=grid, barmode="overlay", bargap=0.04, **axes)


def _histograms(column: Column, samples: list[np.ndarray]) -> list[dict[str, Any]]:
    samples = [values[~np.isnan(values)] for values in samples]
    bar = {"type": "bar", "hovertemplate": "%{y:.1%}"}
    if column.categories is not None:
        return [
            bar | {"x": column.atoms + shift, "y": (values == column.atoms[:, None]).mean(axis=1), "width": 0.38}
            for shift, values in zip((-0.2, 0.2), samples, strict=True)
        ]
    low, high = np.quantile(np.concatenate(samples), [0.005, 0.995])
    edges = np.histogram_bin_edges([low, high], BINS)
    if column.body and column.body.decimals == 0:
        # Each bin must hold equally many whole numbers, or the bars would form a comb.
        width = math.ceil((high - low + 1) / BINS)
        edges = math.floor(low) - 0.5 + width * np.arange(math.ceil((high - low + 1) / width) + 1)
    outline = {"type": "scatter", "mode": "lines", "line": {"shape": "hvh", "width": 2}}
    return [
        bar | look | {"x": (edges[:-1] + edges[1:]) / 2, "y": np.histogram(values, edges)[0] / max(len(values), 1)}
        for look, values in zip(({}, outline), samples, strict=True)
    ]
