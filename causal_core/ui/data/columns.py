"""Each column's type, which the user can correct, and its distribution."""

from typing import Any, get_args

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from causal_core.data.columns import as_text
from causal_core.data.dataset import ColumnType
from causal_core.preparation.pipeline import as_expression
from causal_core.project.revisions import read_again, set_types
from causal_core.ui.components import require_data
from causal_core.ui.graph.plots import GRID, show_plot
from causal_core.ui.text import plotly_safe
from causal_core.ui.workspace import Workspace

PLOTS, PLOTS_PER_ROW, MOST_BARS = 12, 4, 12
FEWEST_GENES = 15


def column_types(workspace: Workspace) -> None:
    data = require_data(workspace)
    names = list(data.frame.columns)
    table = pd.DataFrame(
        {
            "Column": names,
            "Type": [data.types[name] for name in names],
            "Missing cells": data.frame.isna().sum().to_numpy(),
            "First values": [
                ", ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
                for cells in data.frame[:3].to_numpy(object).T
            ],
        }
    )
    left, right = st.columns([5, 2], gap="medium")
    left.dataframe(table, hide_index=True, height=min(280, 38 + 35 * len(table)))
    with right:
        name = st.selectbox("Column", names)
        kinds = get_args(ColumnType)
        captions = ("Amounts", "A few groups", "An ID or a remark; not modelled")
        kind = st.radio(
            "Type",
            kinds,
            kinds.index(data.types[name]),
            str.capitalize,
            f"type {name} {data.types[name]} {id(data.frame)}",
            captions=captions,
        )
    if kind != data.types[name]:
        with workspace.revising() as project:
            set_types(project, {name: kind})
        st.rerun()
    about = "Select genes, normalise counts and adjust for batches."
    if len(names) >= FEWEST_GENES and left.button("These columns are genes", help=about):
        with workspace.revising() as project:
            read_again(project, as_expression(data))
        st.rerun()


def distributions(workspace: Workspace) -> None:
    data = require_data(workspace)
    modelled = data.variables
    chosen = []
    if len(modelled) > PLOTS:
        hint = f"Showing the first {PLOTS}. Type a name to see others."
        chosen = st.multiselect(
            "Variables", modelled, max_selections=PLOTS, placeholder=hint, label_visibility="collapsed"
        )
    if not (names := chosen or modelled[:PLOTS]):
        st.info("Every column is a label, so there is nothing to plot. Change a column's type.")
        return
    rows = -(-len(names) // PLOTS_PER_ROW)
    layout: dict[str, Any] = {"grid": {"rows": rows, "columns": PLOTS_PER_ROW, "pattern": "independent", "ygap": 0.5}}
    bars = []
    for number, name in enumerate(names, 1):
        categorical = data.types[name] == "categorical"
        x, y = (_category_counts if categorical else _histogram)(data.frame[name])
        bars.append(
            {
                "type": "bar",
                "x": x,
                "y": y,
                "xaxis": f"x{number}",
                "yaxis": f"y{number}",
                "name": "",
                "marker": {"color": "#16809e"},
            }
        )
        title = {"text": plotly_safe(name[:30]), "standoff": 4}
        layout[f"xaxis{number}"] = {"title": title, "type": "category" if categorical else "linear", "fixedrange": True}
        layout[f"yaxis{number}"] = {"showticklabels": False, "gridcolor": GRID, "fixedrange": True}
    show_plot(
        go.Figure(bars, layout | {"showlegend": False, "bargap": 0.08}), 30 + 135 * rows, "Histograms of the variables"
    )


def _category_counts(column: pd.Series) -> tuple[list[Any], list[int]]:
    counts = as_text(column.dropna()).value_counts()[:MOST_BARS].sort_index()
    return [plotly_safe(level[:20]) for level in counts.index], counts.tolist()


def _histogram(column: pd.Series) -> tuple[list[Any], list[int]]:
    values = column.to_numpy(float)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    edges = np.linspace(low, high, 31)
    return (edges[:-1] / 2 + edges[1:] / 2).tolist(), np.histogram(values, edges)[0].tolist()
