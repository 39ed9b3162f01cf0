"""The type of each column and of each fact about the samples, which the user can correct."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from causal_core.data.dataset import ColumnType
from causal_core.preparation.pipeline import as_expression
from causal_core.project.revisions import read_again, set_types
from causal_core.ui.components import require_data
from causal_core.ui.forms import change_of
from causal_core.ui.workspace import Workspace

FEWEST_GENES = 15

Types = Mapping[ColumnType, tuple[str, str]]
"""Each type's name on the page, and what it means."""

_DESIGN: Types = {
    "perturbed": ("What was perturbed", "Names the variables that an experiment changed in this row, or a control."),
    "condition": ("Batch or condition", "The batch, site or setting. Any variable may shift with it; none causes it."),
    "time": ("Time", "A date or a step. The rows are then a series, and an effect may come with a delay."),
    "unit": ("Who was measured", "The patient, plot or series that was measured repeatedly, in several rows."),
}
_OF_COLUMNS: Types = {
    "continuous": ("Amount", "A variable of the graph that holds numbers."),
    "categorical": ("Category", "A variable of the graph with a few groups."),
    "label": ("Label", "An ID or a remark, which no method uses."),
    **_DESIGN,
}
_OF_ANNOTATIONS: Types = {"label": ("Description", "It describes the sample, and is no variable."), **_DESIGN}


def column_types(workspace: Workspace) -> None:
    data = require_data(workspace)
    _type_editor(workspace, data.frame, "Column", _OF_COLUMNS)
    about = "Select genes, normalise counts and adjust for batches."
    if data.frame.shape[1] >= FEWEST_GENES and st.button("These columns are genes", help=about):
        with workspace.revising() as project:
            read_again(project, as_expression(data))
        st.rerun()


def annotation_types(workspace: Workspace) -> None:
    annotations = require_data(workspace).annotations
    assert annotations is not None
    _type_editor(workspace, annotations, "Fact", _OF_ANNOTATIONS)


def _type_editor(workspace: Workspace, columns: pd.DataFrame, noun: str, choices: Types) -> None:
    given = require_data(workspace).types
    types: dict[str, ColumnType] = {name: given[name] if given.get(name) in choices else "label" for name in columns}
    table = pd.DataFrame(
        {
            noun: list(types),
            "Type": [choices[kind][0] for kind in types.values()],
            "Missing cells": columns.isna().sum().to_numpy(),
            "First values": [
                ", ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
                for cells in columns[:3].to_numpy(object).T
            ],
        }
    )
    left, right = st.columns([5, 2], gap="medium")
    left.dataframe(table, hide_index=True, height=min(280, 38 + 35 * len(table)))
    with right:
        name = st.selectbox(noun, list(types))
        kind = change_of(st.selectbox, "Type", list(choices), types[name], format_func=lambda kind: choices[kind][0])
        st.caption(choices[types[name]][1])
    if kind:
        with workspace.revising() as project:
            set_types(project, {name: kind})
        st.rerun()
