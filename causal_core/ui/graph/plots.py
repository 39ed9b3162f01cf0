"""The small plots of the Graph page."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from causal_core.drawing.styles import STYLES
from causal_core.evaluate.relations import Relation, Relations
from causal_core.graphs.layout import label
from causal_core.ui.text import plotly_safe

GRID = "rgba(128,140,155,0.18)"
_DOTS = "rgba(46,140,170,0.45)"
_MOST_POINTS = 800


def is_dark() -> bool:
    return st.context.theme.type == "dark"


def colour_of(kind: str) -> str:
    return STYLES[kind].dark if is_dark() else STYLES[kind].light


def show_plot(figure: go.Figure, height: int, alt: str, **more: Any) -> None:
    figure.update_layout(margin={"l": 4, "r": 8, "t": 8, "b": 4}, height=height)
    st.plotly_chart(figure, config={"displayModeBar": False}, alt=alt, **more)


def relation_figure(relations: Relations, relation: Relation, source: str, target: str, adjusted: bool) -> go.Figure:
    """The raw scatter on the left. On the right, the partial residuals with the fitted curve."""
    points = relation.points.iloc[:: len(relation.points) // _MOST_POINTS + 1]
    by_number, of_number = relations.is_number(source), relations.is_number(target)
    x, y = _values(points["source"], by_number), _values(points["target"], of_number)
    across, up = axis(source, points["source"], by_number), axis(target, points["target"], of_number)
    if not of_number:
        return _category_figure(relation.points, by_number, across, up)
    right = {"xaxis": "x2", "yaxis": "y2"}
    if by_number:
        curve = points.sort_values("source")
        dots = {"mode": "markers", "marker": {"size": 4, "color": _DOTS}, "hoverinfo": "skip"}
        line = {"mode": "lines", "line": {"color": colour_of("reversed"), "width": 2.5}, "hoverinfo": "skip"}
        traces = [
            go.Scatter(x=x, y=y, **dots),
            go.Scatter(x=x, y=points["residual"], **dots, **right),
            go.Scatter(x=curve["source"], y=curve["fit"], **line, **right),
        ]
    else:
        traces = [go.Box(x=x, y=y, marker_color=_DOTS), go.Box(x=x, y=points["residual"], marker_color=_DOTS, **right)]
    residual = "ranks" if target in relation.ranked else "adjusted" if adjusted else "less its mean"
    layout = {
        "xaxis": across | {"domain": [0, 0.43]},
        "xaxis2": across | {"domain": [0.57, 1], "anchor": "y2"},
        "yaxis": up,
        "yaxis2": {"title": {"text": f"{plotly_safe(label(target))}, {residual}", "standoff": 4}, "anchor": "x2"},
    }
    return go.Figure(traces, layout | {"showlegend": False})


def _category_figure(points: pd.DataFrame, by_number: bool, across: dict[str, Any], up: dict[str, Any]) -> go.Figure:
    """Categories have no residuals, so show how the source differs between them."""
    if by_number:
        some = points.iloc[:: len(points) // 5_000 + 1]
        boxes = go.Box(x=some["source"], y=_values(some["target"], False), orientation="h", marker_color=_DOTS)
        return go.Figure(boxes, {"xaxis": across, "yaxis": up})
    shares = pd.crosstab(_values(points["source"], False), _values(points["target"], False), normalize="index")
    bars = [go.Bar(x=shares.index, y=shares[level], name=level) for level in shares]
    layout = {
        "xaxis": across,
        "yaxis": {"title": "Share of rows", "tickformat": ".0%"},
        "legend_title": up["title"]["text"],
    }
    return go.Figure(bars, layout | {"barmode": "stack", "colorway": st.get_option("theme.chartCategoricalColors")})


def distribution_figure(relations: Relations, name: str) -> go.Figure:
    column, is_number = relations.column(name).dropna(), relations.is_number(name)
    across, bins = axis(name, column, is_number), min(30, round(len(column) ** 0.5) + 1)
    if not is_number:
        counts = _values(column, False).value_counts().head(50)
        bars = go.Bar(x=counts.index, y=counts)
    elif across["type"] == "log":
        counts, ends = np.histogram(np.log10(column), bins)
        bars = go.Scatter(
            x=10 ** np.repeat(ends, 2), y=[0, *np.repeat(counts, 2), 0], fill="tozeroy", mode="none", fillcolor=_DOTS
        )
    else:
        counts, ends = np.histogram(column, bins)
        bars = go.Bar(x=(ends[1:] + ends[:-1]) / 2, y=counts)
    return go.Figure(bars, {"xaxis": across, "yaxis": {"title": "Rows"}, "bargap": 0.05}).update_traces(
        marker_color=_DOTS
    )


def hidden_figure(values: pd.Series, name: str, other: pd.Series | None, other_name: str) -> go.Figure:
    """A hidden cause's value in each row, and on the right against a column that it resembles."""
    some = values.dropna().iloc[:: len(values) // (2 * _MOST_POINTS) + 1]
    dots = {"mode": "markers", "marker": {"size": 4, "color": _DOTS}}
    traces = [go.Scatter(x=some.index + 1, y=some, hovertemplate="Row %{x}: %{y:.2f}<extra></extra>", **dots)]
    layout = {"xaxis": {"title": {"text": "Row", "standoff": 4}}, "yaxis": axis(name, some, True), "showlegend": False}
    if other is not None:
        beside = other.iloc[some.index].dropna()
        is_amount = beside.dtype.kind in "iufM" and beside.nunique() > 12
        place = {"x": _values(beside, is_amount), "y": some.loc[beside.index], "xaxis": "x2", "hoverinfo": "skip"}
        traces.append(go.Scatter(**place, **dots) if is_amount else go.Box(**place, marker_color=_DOTS))
        across = {
            "title": {"text": plotly_safe(label(other_name)), "standoff": 4},
            "type": "-" if is_amount else "category",
        }
        return go.Figure(traces, layout | {"xaxis2": across | {"domain": [0.54, 1]}}).update_layout(
            xaxis_domain=[0, 0.48]
        )
    return go.Figure(traces, layout)


def _values(column: pd.Series, is_number: bool) -> pd.Series:
    return column if is_number else column.map({level: plotly_safe(level) for level in column.unique()})


def axis(name: str, column: pd.Series, is_number: bool) -> dict[str, Any]:
    """A positive variable with a long tail gets a logarithmic axis, or its points would pile up in a corner."""
    title = {"text": plotly_safe(label(name)), "standoff": 4}
    if not is_number:
        return {"title": title, "type": "category", "categoryorder": "category ascending"}
    is_skewed = column.min() > 0 and column.max() > 8 * column.median()
    return {"title": title, "type": "log", "dtick": 1} if is_skewed else {"title": title, "type": "linear"}
