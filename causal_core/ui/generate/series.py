"""A series: how it could go on, and how a push on one variable spreads."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from causal_core.generate.series import SeriesModel, fit_series
from causal_core.graphs.graph import as_graph
from causal_core.io.export import csv_bytes
from causal_core.ui.charts import GREY, PALETTE, show_chart
from causal_core.ui.components import show_notes
from causal_core.ui.downloads import download_button
from causal_core.ui.generate.fitted import Source, computed
from causal_core.ui.text import markdown_safe, plotly_safe

SERIES_TAB = "Over time"
MOST_PLOTS, PER_ROW, MOST_STEPS = 6, 3, 1000
_KEPT: dict[str, Any] = {"persist_state": "session"}


def series_view(source: Source) -> None:
    model = computed(source.workspace, "Fitting the series", fit_series, source.data, source.graph)
    if model is None:
        return
    graph = as_graph(source.graph)
    names = [name for name in source.data.variables if source.data.types[name] == "continuous"]
    names.sort(key=lambda name: -len(graph.children.get(name, ())))
    row = st.container(horizontal=True, vertical_alignment="bottom")
    views = ["Push a variable"] * bool(names) + ["Continue the series"]
    view = row.segmented_control("Show", views, default=views[0], required=True, key=source.key("series view"), **_KEPT)
    if view == views[-1]:
        _continuation(source, model, names, row)
    else:
        _response(source, model, names, row)
    show_notes(model.notes)


def _response(source: Source, model: SeriesModel, names: list[str], row: st.delta_generator.DeltaGenerator) -> None:
    cause = row.selectbox("Variable", names, key=source.key("pushed"), width=200, **_KEPT)
    usual = float(f"{model.dynamics[cause].shocks.std():.2g}")
    size = row.number_input("Add once", value=usual, format="%g", key=source.key(f"push {cause}"), width=150, **_KEPT)
    steps = row.number_input("Steps", 1, 200, 15, key=source.key("push steps"), width=130, **_KEPT)
    table = computed(source.workspace, "Following the push", SeriesModel.response, model, cause, size, steps=steps)
    if table is None:
        return
    with row:
        download_button("Download CSV", partial(csv_bytes, table), "response.csv")
    peaks = table["change"].abs().groupby(table["variable"], sort=False).max()
    peaks = peaks / [model.dynamics[name].column.spread or 1 for name in peaks.index]
    shown = [cause, *peaks.drop(cause).nlargest(MOST_PLOTS - 1).index]
    figure = _panels(shown, "Steps after the push")
    for at, name in enumerate(shown):
        own, place = table[table["variable"] == name], {"row": at // PER_ROW + 1, "col": at % PER_ROW + 1}
        around = {"x": np.r_[own["step"], own["step"][::-1]], "y": np.r_[own["low"], own["high"][::-1]]}
        figure.add_scatter(**around, fill="toself", fillcolor=PALETTE[0], opacity=0.2, mode="none", **place)
        figure.add_scatter(x=own["step"], y=own["change"], line_color=PALETTE[0], name="", **place)
    figure.update_yaxes(rangemode="tozero")
    _show(figure, shown, "The change in each variable after the push")
    reach = "It reaches no other variable in this graph." if len(peaks) == 1 else "The band holds 95% of the outcomes."
    more = f" These are the most affected of {len(peaks)} variables." if len(peaks) > len(shown) else ""
    st.caption(markdown_safe(f"What adding {size:g} to {cause} changes, in each variable's own units. {reach}{more}"))


def _continuation(source: Source, model: SeriesModel, names: list[str], row: st.delta_generator.DeltaGenerator) -> None:
    steps = row.number_input("Steps", 1, MOST_STEPS, 50, 10, key=source.key("series steps"), width=130, **_KEPT)
    seed = row.number_input("Seed", 0, 2**32 - 1, 0, key=source.key("series seed"), width=130, **_KEPT)
    table: pd.DataFrame | None = computed(
        source.workspace, "Continuing", SeriesModel.continued, model, steps, seed=seed
    )
    if table is None:
        return
    with row:
        download_button("Download CSV", partial(csv_bytes, table), "continued.csv", type="primary")
    if not (shown := names[:MOST_PLOTS]):
        st.dataframe(table[:100], hide_index=True, height=320)
        return
    line, figure = model.timeline, _panels(shown, "Steps from the last row")
    order = line.order[line.step[line.order] >= 0]
    recent = order[line.series[order] == line.series[order[0]]][-max(2 * steps, 100) :]
    for at, name in enumerate(shown):
        place, real = {"row": at // PER_ROW + 1, "col": at % PER_ROW + 1, "name": ""}, model.values[name][recent]
        figure.add_scatter(x=line.step[recent] - line.step[recent[-1]], y=real, line_color=GREY, **place)
        figure.add_scatter(x=np.arange(steps + 1), y=[real[-1], *table[name][:steps]], line_color=PALETTE[0], **place)
    _show(figure.update_traces(line_width=1.4, mode="lines"), shown, "The real series and its continuation")
    units = " The plots show the first unit, and the file has all." if len(table) > steps else ""
    st.caption(f"Grey is real. Blue is one way in which it could go on, and another seed gives another.{units}")


def _panels(names: list[str], across: str) -> go.Figure:
    rows, columns = -(-len(names) // PER_ROW), min(len(names), PER_ROW)
    figure = make_subplots(rows, columns, subplot_titles=[plotly_safe(name[:30]) for name in names])
    figure.update_xaxes(title_text=across, row=rows)
    return figure.update_annotations(font_size=13).update_layout(showlegend=False)


def _show(figure: go.Figure, names: list[str], description: str) -> None:
    show_chart(figure, description, key="generate series", height=80 + 190 * -(-len(names) // PER_ROW))
