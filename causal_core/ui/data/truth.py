"""The optional true graph."""

from dataclasses import replace
from functools import partial

import streamlit as st

from causal_core.graphs.graph import Graph
from causal_core.io.graphs import graph_bytes, read_graph
from causal_core.ui.components import require_data, show_notes
from causal_core.ui.data.opening import take_file
from causal_core.ui.graph.canvas import draw_graph
from causal_core.ui.workspace import Workspace

_FORMATS = "An edge list (source, target), an adjacency matrix, GraphML, SIF, DOT, DAGitty or Tetrad text."
_FLIPPED = "Flipped as asked: every edge is turned round."


def true_graph(workspace: Workspace) -> None:
    picture, controls = st.columns([3, 2], gap="medium")
    with controls:
        take_file(workspace, "True graph file", _FORMATS, lambda file: _use_truth(workspace, read_graph(file)))
    if (truth := require_data(workspace).truth) is None:
        if workspace.project.current.truth:
            picture.info("Your true graph shares no variable with the data as they are now. It is kept.")
            return
        picture.info(f"If you know the true graph, add it, and each wrong edge will be highlighted. {_FORMATS}")
        return
    with controls:
        _switches(workspace, truth)
        show_notes(truth.notes)
    with picture:
        draw_graph(truth, key="true graph", height=340)


def _switches(workspace: Workspace, truth: Graph) -> None:
    entry = workspace.project.current
    given = entry.truth or truth
    flipped = _FLIPPED in given.notes
    about = "For a file that lists each effect before its cause, or a matrix whose columns are the causes."
    if st.toggle("Flip every edge", flipped, help=about) != flipped:
        _use_truth(workspace, _flip(given))
    about = "It lists only some regulators, so edges from the other variables are not counted as errors."
    if st.toggle("This is a partial reference", entry.partial_truth, help=about) != entry.partial_truth:
        workspace.project.set_truth(given, partial=not entry.partial_truth)
        st.rerun()
    with st.container(horizontal=True):
        st.download_button(
            "Download the true graph", partial(graph_bytes, truth, ".csv"), "truth.csv", "text/csv", on_click="ignore"
        )
        if st.button("Remove", type="tertiary"):
            _use_truth(workspace, None)


def _flip(truth: Graph) -> Graph:
    notes = [note for note in truth.notes if note != _FLIPPED] if _FLIPPED in truth.notes else [*truth.notes, _FLIPPED]
    return replace(truth.turned(), notes=tuple(notes))


def _use_truth(workspace: Workspace, truth: Graph | None) -> None:
    workspace.project.set_truth(truth, partial=truth is not None and workspace.project.current.partial_truth)
    st.rerun()
