"""The current data set: what it is, and the tabs that look into it."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.data.limits import MAX_CELLS
from causal_core.errors import counted
from causal_core.io.export import csv_bytes
from causal_core.preparation.checks import check_sample_count
from causal_core.project.project import Project
from causal_core.ui.components import require_data, show_notes, shown_errors
from causal_core.ui.data.columns import annotation_types, column_types
from causal_core.ui.data.distributions import distributions
from causal_core.ui.data.prepare import preparation
from causal_core.ui.data.truth import true_graph
from causal_core.ui.data.upload import reading_switches
from causal_core.ui.forms import confirm_deletion
from causal_core.ui.genes.question import ask_about_a_gene
from causal_core.ui.genes.regulons import activity_from_the_prior
from causal_core.ui.navigation import next_step
from causal_core.ui.perturbations.evidence import targets_view
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 30


def data_summary(workspace: Workspace) -> None:
    data = require_data(workspace)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap=None):
            st.subheader(markdown_safe(workspace.project.current.name), anchor=False)
            st.markdown(_size(data, workspace.project.source))
        reading_switches(workspace)
        _delete(workspace)
        next_step("Find the causes", "discover")
    _earlier_version(workspace.project)
    if data.is_expression:
        with shown_errors():
            check_sample_count(len(data.frame))
    steps = data.origin.get("preparation", {}).get("steps", ())
    show_notes([note for note in data.notes if note not in steps])


def _delete(workspace: Workspace) -> None:
    entry = workspace.project.current
    runs = sum(run.entry is entry for run in workspace.project.runs)
    question = f'Delete "{entry.name}"' + (f" and its {counted(runs, 'run')}?" if runs else "?")
    confirm_deletion("Delete", question, partial(workspace.delete_data, entry), f"data {id(entry)}")


def _earlier_version(project: Project) -> None:
    if project.run and project.run.data is not project.current.data:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"These are the data as run {project.run.number} used them. You have changed them since.")
            st.button("Show the latest", type="tertiary", on_click=project.select_data, args=(project.current,))


def _size(data: Dataset, source: Dataset | None) -> str:
    rows, columns = data.frame.shape
    size = f"{counted(rows, 'row')} × {counted(len(data.variables), 'variable')}"
    if others := columns - len(data.variables):
        size += f" and {counted(others, 'other column')}"
    if data.is_expression:
        read = (source or data).frame
        size = f"**{counted(read.shape[1], 'gene')} × {counted(len(read), 'sample')}**"
        size += f", prepared to {columns:,} × {rows:,}" if read.shape != data.frame.shape else ""
    return f"{size}, with {counted(len(data.truth.edges), 'true edge')}" if data.truth else size


def data_views(workspace: Workspace) -> None:
    """Only the open tab is drawn."""
    data = require_data(workspace)
    views = {"Preview": _preview, "Column types": column_types}
    if data.is_expression:
        views = {
            "Preparation": preparation,
            "Ask about a gene": ask_about_a_gene,
            "Regulator activity": activity_from_the_prior,
            "Preview": _preview,
        }
    if data.annotations is not None:
        views["Sample facts"] = annotation_types
    if "perturbed" in data.types.values():
        views["Perturbations"] = targets_view
    views |= {"Distributions": distributions, "True graph": true_graph}
    tabs = st.tabs(list(views), key=f"data view {next(iter(views))}", on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab, shown_errors():
                view(workspace)


def _preview(workspace: Workspace) -> None:
    data = require_data(workspace)
    corner = data.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(_displayable(corner), height=280, hide_index=not _has_row_names(corner))
    with st.container(horizontal=True, vertical_alignment="center"):
        if data.frame.size <= MAX_CELLS:
            stem = re.sub(r"\W+", "-", data.name).strip("-")[:80] or "data"
            st.download_button(
                "Download this table", partial(_as_csv, data.frame), f"{stem}.csv", "text/csv", on_click="ignore"
            )
        if corner.shape != data.frame.shape:
            st.caption(f"Showing the first {counted(len(corner), 'row')} of {counted(corner.shape[1], 'column')}.")
    if data.annotations is not None:
        st.markdown("**Facts about the samples**")
        st.dataframe(_displayable(data.annotations.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]), height=200)


def _displayable(table: pd.DataFrame) -> pd.DataFrame:
    """The browser's table takes no sparse columns."""
    return pd.DataFrame({name: column.to_numpy() for name, column in table.items()}, table.index)


def _has_row_names(table: pd.DataFrame) -> bool:
    return table.index.dtype.kind == "O"


def _as_csv(table: pd.DataFrame) -> bytes:
    return csv_bytes(table.reset_index(names="sample", allow_duplicates=True) if _has_row_names(table) else table)
