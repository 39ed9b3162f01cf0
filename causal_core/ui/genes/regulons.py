"""Regulons and their activity, from a learned network or from the prior alone."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.genes.differences import LEVEL
from causal_core.genes.regulons import Regulons, regulons
from causal_core.graphs.graph import GraphLike
from causal_core.io.export import csv_bytes
from causal_core.ui.charts import GREY, show_chart
from causal_core.ui.components import show_notes
from causal_core.ui.genes.shared import all_genes, choose_groups, number, prior_network, remembered, show_table
from causal_core.ui.text import plotly_safe
from causal_core.ui.workspace import Workspace

MOST_REGULONS, MOST_COLUMNS = 20, 60
_COLUMNS = {
    "regulator": "Regulator",
    "targets": "Targets",
    "highest": "Highest in",
    "explained": number("Explained", "%.2f", "The share of the activity's variance that lies between the groups."),
    "q": number("q", "%.2g", "Of the regulons with q up to 0.05, about 5% differ only by chance."),
}


def activity_from_the_prior(workspace: Workspace) -> None:
    entry = workspace.project.current
    if entry.prior is None:
        st.caption("With a known network, each regulator's activity is read from its targets. A few samples will do.")
    prior_network(workspace)
    if entry.prior is not None:
        regulon_view(workspace, entry.data, entry.source, entry.prior, (entry.prior, 0.0))


def regulon_view(
    workspace: Workspace, data: Dataset, source: Dataset | None, network: GraphLike, version: tuple[object, float]
) -> None:
    """`version` stands for the network from one drawing of the page to the next."""
    table, preparation = all_genes(data, source)
    by = choose_groups(data, "Compare by", "regulon groups")
    work = partial(regulons, table, network, by=by, preparation=preparation)
    found = remembered(workspace, "regulons", (data, by, *version), work)
    show_notes(found.notes)
    figure = heat_map(found)
    show_chart(figure, "Each regulon's activity, by group.", key="activity", height=140 + 20 * len(figure.data[0].y))
    if found.differences is not None:
        show_table(found.differences[list(_COLUMNS)], _COLUMNS, 250)
    by_sample = found.activity.reset_index(names="sample", allow_duplicates=True)
    files: dict[str, tuple[Callable[[], str | bytes], str]] = {
        "targets (GMT)": (found.gmt, "regulons.gmt"),
        "targets (CSV)": (partial(csv_bytes, found.targets), "regulons.csv"),
    }
    files["activities"] = partial(csv_bytes, by_sample), "activities.csv"
    if found.differences is not None:
        files["differences"] = partial(csv_bytes, found.differences), "differences.csv"
    with st.container(horizontal=True):
        for label, (content, name) in files.items():
            st.download_button(f"Download {label}", content, name, on_click="ignore")


def heat_map(found: Regulons) -> go.Figure:
    """The regulons that differ or vary most. Few samples each get a column, and many get their group's mean."""
    activity, groups = found.activity, found.groups
    if found.differences is None or groups is None:
        table = activity[activity.var().nlargest(MOST_REGULONS).index]
        table = table.iloc[np.argsort(table.iloc[:, 0].to_numpy())].iloc[:: 1 + len(table) // (5 * MOST_COLUMNS)]
        labels = list(table.index) if len(table) <= MOST_COLUMNS else [""] * len(table)
    else:
        clearest = found.differences[:MOST_REGULONS]
        best = clearest.assign(unclear=clearest["q"] > LEVEL).sort_values(["unclear", "highest"])["regulator"]
        table, groups = activity.loc[(groups != "").to_numpy(), best], groups[groups != ""]
        if len(table) > MOST_COLUMNS:
            table = table.groupby(groups.to_numpy()).mean()
            labels = list(table.index)
        else:
            order = np.argsort(groups.to_numpy(), kind="stable")
            table, labels = table.iloc[order], list(groups.iloc[order])
    places = {label: np.flatnonzero(np.array(labels, object) == label) for label in dict.fromkeys(labels) if label}
    hover = [[plotly_safe(f"{name} in {row}") for row in table.index] for name in table]
    cells = go.Heatmap(z=table.T.to_numpy(), y=list(map(plotly_safe, table)), text=hover, zmid=0, colorscale="RdBu_r")
    figure = go.Figure(cells.update(hovertemplate="%{text}: %{z:.1f}<extra></extra>", colorbar={"title": "Activity"}))
    for columns in list(places.values())[1:] if groups is not None else ():
        edge = float(columns[0]) - 0.5
        figure.add_shape(type="line", x0=edge, x1=edge, y0=0, y1=1, yref="paper", line={"color": GREY, "width": 4})
    figure.update_xaxes(tickvals=[each.mean() for each in places.values()], ticktext=list(map(plotly_safe, places)))
    return figure.update_yaxes(type="category", autorange="reversed", dtick=1)
