"""The evidence of an experiment: a variable in the perturbed rows, beside the controls."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.evaluate.perturbed import Experiments, Response
from causal_core.graphs.graph import Edge
from causal_core.graphs.layout import label
from causal_core.graphs.result import UNMEASURED, Result
from causal_core.ui.charts import GREY, PALETTE
from causal_core.ui.components import require_data
from causal_core.ui.graph import plots
from causal_core.ui.text import markdown_safe, plotly_safe
from causal_core.ui.workspace import Workspace

HEIGHT, MOST_SHOWN = 150, 3
_TABLES: WeakKeyDictionary[Dataset, pd.DataFrame] = WeakKeyDictionary()


def edge_evidence(data: Dataset, result: Result, edge: Edge) -> None:
    """What perturbing each end did to the other."""
    experiments = Experiments(data)
    ways = [way for way in (edge, edge[::-1]) if way[0] in experiments.of_target]
    for (target, other), column in zip(ways, st.columns(len(ways)) if ways else (), strict=True):
        with column:
            _show(experiments, result, target, other)


def cause_evidence(data: Dataset, result: Result, cause: str) -> None:
    """A screen draws a target that is no column as a hidden cause."""
    experiments, target = Experiments(data), cause.removesuffix(UNMEASURED)
    if target in experiments.of_target and cause in result.graph.hidden:
        other = st.selectbox("Its effect on", result.graph.hidden[cause], key=f"graph effect of {cause}", width=200)
        _show(experiments, result, target, other)


def targets_view(workspace: Workspace) -> None:
    data = require_data(workspace)
    if data not in _TABLES:
        _TABLES[data] = Experiments(data).table()
    shift = st.column_config.NumberColumn("Its own shift", format="%.2f", help="In the controls' standard deviations.")
    columns: dict[str, Any] = {"target": "Target", "rows": "Rows", "shift": shift, "moved": "Did it move?"}
    st.dataframe(_TABLES[data], hide_index=True, column_config=columns, height=min(280, 38 + 35 * len(_TABLES[data])))
    st.caption("A drug or a knockout can block a target without changing its measured level, so all of these are used.")


def _show(experiments: Experiments, result: Result, target: str, other: str) -> None:
    if not (responses := experiments.responses(target, other)[:MOST_SHOWN]):
        return
    is_number = experiments.data.types[other] == "continuous"
    figure = (_boxes if is_number else _shares)(responses, other)
    plots.show_plot(figure, HEIGHT, f"{other} under perturbation, beside the controls", key=f"graph response {target}")
    st.caption(markdown_safe(f"{_sentence(responses, target, other, is_number)} {_route(result, target, other)}"))


def _sentence(responses: Sequence[Response], target: str, other: str, is_number: bool) -> str:
    best = max(responses, key=lambda response: (response.moved, abs(response.shift)))
    if not best.moved:
        return f"{other} hardly moves when {target} is perturbed."
    if not is_number:
        return f"The shares of {other} change when {target} is perturbed."
    way = "higher" if best.shift > 0 else "lower"
    return f"With {best.label}, {other} is {abs(best.shift):.1f} standard deviations {way}."


def _route(result: Result, target: str, other: str) -> str:
    if (table := result.details.get("responses")) is None:
        return ""
    through = table.loc[(table["source"] == target) & (table["target"] == other), "through"]
    return "".join(f"Its effect on {name} could explain that." for name in through if name)


def _groups(responses: Sequence[Response]) -> list[tuple[str, pd.Series, str]]:
    perturbed = [(plotly_safe(response.label), response.perturbed, PALETTE[1]) for response in responses]
    return [("Controls", responses[0].controls, GREY), *perturbed]


def _boxes(responses: Sequence[Response], name: str) -> go.Figure:
    groups = _groups(responses)
    boxes = [
        go.Box(x=values, name=title, marker_color=colour, boxmean=True, boxpoints="all" if len(values) < 20 else False)
        for title, values, colour in groups
    ]
    axis = plots.axis(name, pd.concat([values for _, values, _ in groups]), True)
    return go.Figure(boxes, {"xaxis": axis, "yaxis": {"autorange": "reversed"}, "showlegend": False})


def _shares(responses: Sequence[Response], name: str) -> go.Figure:
    bars = []
    for title, values, colour in _groups(responses):
        shares = values.astype(str).value_counts(normalize=True).sort_index()
        bars.append(go.Bar(x=list(map(plotly_safe, shares.index)), y=shares, name=title, marker_color=colour))
    return go.Figure(
        bars, {"xaxis": {"title": plotly_safe(label(name)), "type": "category"}, "yaxis_tickformat": ".0%"}
    )
