"""A histogram of each variable."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from causal_core.data.cells import as_text
from causal_core.ui.components import require_data
from causal_core.ui.graph.plots import GRID, show_plot
from causal_core.ui.text import plotly_safe
from causal_core.ui.workspace import Workspace

PLOTS, PLOTS_PER_ROW, MOST_BARS = 12, 4, 12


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
        st.info("No column is a variable, so there is nothing to plot. Change a column's type.")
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
