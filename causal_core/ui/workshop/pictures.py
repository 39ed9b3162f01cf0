"""Draw what an exhibit found."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from causal_core.drawing.focus import READABLE
from causal_core.drawing.scene import overlay
from causal_core.evaluate.report import compare
from causal_core.graphs.layout import layered
from causal_core.lessons.pictures import Drawing, Film, Picture, Plot, Series
from causal_core.ui.charts import GREY, PALETTE, show_chart
from causal_core.ui.graph.canvas import draw_comparison, draw_graph, draw_scene
from causal_core.ui.text import plotly_safe

HEIGHT = 300
NARROW_STRETCH = 1.3
SLIDER_HEIGHT = 40
FRAME_MS = 700


def draw_picture(picture: Picture, description: str, *, key: str, wide: bool = False, height: int = HEIGHT) -> None:
    if isinstance(picture, pd.DataFrame):
        st.dataframe(picture, hide_index=True)
    elif isinstance(picture, Drawing):
        _draw(picture, key, wide)
    elif isinstance(picture, Film):
        show_chart(_film(picture), description, key=key, height=height + SLIDER_HEIGHT)
    else:
        show_chart(_plot(picture), description, key=key, height=height)


def _draw(drawing: Drawing, key: str, wide: bool) -> None:
    if drawing.truth is None:
        draw_graph(drawing.graph, key=key, height=HEIGHT - 20)
    elif wide or len(drawing.graph.nodes) > READABLE:
        draw_comparison(drawing.graph, drawing.truth, key=key, height=HEIGHT)
    else:
        report = compare(drawing.graph, drawing.truth)
        scene = overlay(report).at(layered(report.backbone), NARROW_STRETCH)
        present = {kind: style for kind, style in scene.legend.items() if report.counts[kind]}
        draw_scene(replace(scene, legend=present), key=key, height=HEIGHT - 20)


def _plot(plot: Plot) -> go.Figure:
    named = any(isinstance(series.x[0], str) for series in plot.series if len(series.x))
    layout = {
        "xaxis": {"title": {"text": plotly_safe(plot.x_title)}, "type": "category" if named else "linear"},
        "yaxis": {"title": {"text": plotly_safe(plot.y_title)}},
        "legend": {"title": {"text": plotly_safe(plot.legend_title), "side": "top"}},
        "barmode": "stack",
    }
    return go.Figure([_trace(series) for series in plot.series], layout)


def _trace(series: Series) -> dict[str, Any]:
    colour = GREY if series.colour is None else PALETTE[series.colour]
    x = (
        series.x
        if isinstance(series.x, np.ndarray)
        else [plotly_safe(x) if isinstance(x, str) else x for x in series.x]
    )
    trace = {"x": x, "y": series.y, "name": plotly_safe(series.name), "showlegend": bool(series.name)}
    if series.style == "bars":
        return trace | {"type": "bar", "marker": {"color": colour}, "hoverinfo": "x+y"}
    trace |= {"type": "scatter", "hoverinfo": "skip"}
    if series.style == "dots":
        marker = {"color": colour, "size": 5, "opacity": 0.25 if series.colour is None else 0.55}
        return trace | {"mode": "markers", "marker": marker}
    line = {"color": colour, "width": 3, "dash": "dash" if series.style == "dashes" else "solid"}
    return trace | {"mode": "lines", "line": line}


def _film(film: Film) -> go.Figure:
    """The browser steps through the frames by itself."""
    plots = list(film.frames.values())
    figure = _plot(plots[0])
    figure.frames = [
        {"name": caption, "data": [_trace(series) for series in plot.series]} for caption, plot in film.frames.items()
    ]
    jump = {"mode": "immediate", "frame": {"duration": 0}, "transition": {"duration": 0}}
    play = {"fromcurrent": True, "frame": {"duration": FRAME_MS}, "transition": {"duration": 0}}
    steps = [{"method": "animate", "label": caption, "args": [[caption], jump]} for caption in film.frames]
    # Only the current step is named: the font's colour hides the labels under the rail.
    slider = {"steps": steps, "font": {"color": "rgba(0,0,0,0)", "size": 1}, "x": 0.16, "len": 0.84, "pad": {"t": 45}}
    slider["currentvalue"] = {"font": {"color": PALETTE[0], "size": 14}}
    button: dict[str, object] = {
        "type": "buttons",
        "buttons": [{"label": "Play", "method": "animate", "args": [None, play]}],
    }
    button |= {"x": 0, "xanchor": "left", "y": 0, "yanchor": "top", "pad": {"t": 60}, "showactive": False}
    button |= {"font": {"color": PALETTE[0]}, "bordercolor": PALETTE[0]}
    highest = max(np.max(series.y) for plot in plots for series in plot.series)
    return figure.update_layout(sliders=[slider], updatemenus=[button], yaxis_range=[0, 1.05 * highest], bargap=0.05)
