"""The inspector's evidence for an edge in a series."""

import plotly.graph_objects as go
import streamlit as st

from causal_core.drawing.review import Review
from causal_core.evaluate.lagged import lagged_relation
from causal_core.graphs.graph import Edge
from causal_core.graphs.layout import label
from causal_core.ui.charts import GREY, PALETTE
from causal_core.ui.graph.cards import PLOT_HEIGHT
from causal_core.ui.graph.plots import GRID, show_plot
from causal_core.ui.text import markdown_safe, plotly_safe

MOST_STEPS = 300


def series_panel(review: Review, edge: Edge) -> bool:
    """Draw the two series and their relation at each lag, and say whether the data have one."""
    graph = review.graph_with(edge)
    if not (relation := lagged_relation(review.data, graph, edge)):
        return False
    courses, bars = relation.courses[:MOST_STEPS], relation.correlations
    lags = graph.lags_of(edge) if edge in graph.edges else ()
    traces: list[go.Scatter | go.Bar] = [
        go.Scatter(x=courses["step"], y=courses[end], yaxis=axis, name=plotly_safe(label(name)), line=line)
        for end, name, axis, line in (
            ("source", edge[0], "y", {"color": PALETTE[0], "width": 1.3}),
            ("target", edge[1], "y3", {"color": PALETTE[1], "width": 1.3}),
        )
    ]
    colours = [PALETTE[0] if lag in lags else GREY for lag in bars.index]
    hover = "Lag %{x}: %{y:.2f}<extra></extra>"
    traces.append(go.Bar(x=bars.index, y=bars, xaxis="x2", yaxis="y2", marker_color=colours, hovertemplate=hover))
    named = [{"title": {"text": plotly_safe(label(name))[:14], "standoff": 2, "font": {"size": 11}}} for name in edge]
    layout = {
        "xaxis": {"domain": [0, 0.52], "anchor": "y3", "title": {"text": "Step", "standoff": 4}},
        "yaxis": named[0] | {"domain": [0.53, 1], "showticklabels": False, "showgrid": False},
        "yaxis3": named[1] | {"domain": [0, 0.47], "showticklabels": False, "showgrid": False},
        "xaxis2": {"domain": [0.64, 1], "anchor": "y2", "title": {"text": "Lag", "standoff": 4}},
        "yaxis2": {"anchor": "x2", "title": {"text": "Correlation", "standoff": 4}},
        "showlegend": False,
    }
    figure = go.Figure(traces, layout)
    band = {"x0": 0, "x1": 1, "y0": -relation.chance, "y1": relation.chance, "xref": "x2 domain", "yref": "y2"}
    figure.add_shape(type="rect", fillcolor=GRID, line_width=0, layer="below", **band)
    show_plot(figure, PLOT_HEIGHT, "The two series, and their correlation at each lag", key="graph series")
    shown = f"the first {MOST_STEPS} steps" if len(relation.courses) > MOST_STEPS else "the two series"
    st.caption(
        markdown_safe(
            f"Left, {shown}. Right, their correlation beyond the past, the trend and other causes. At lags above 0, "
            f"{edge[0]} comes first. Chance fills the band."
        )
    )
    return True
