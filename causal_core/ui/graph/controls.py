"""The top of the Graph page: which run, how well it did, and which view of it."""

from dataclasses import dataclass
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from causal_core.drawing.focus import READABLE, Reach
from causal_core.drawing.review import Review
from causal_core.project.project import Project
from causal_core.project.run import Run
from causal_core.ui.graph.state import GraphState

SIDE_BY_SIDE, OVERLAY, GRAPH, MATRIX, TWO_RUNS = "Side by side", "Overlay", "Graph", "Matrix", "Two runs"


@dataclass(frozen=True, kw_only=True)
class View:
    kind: str
    focus: str | None
    reach: Reach
    show_all: bool
    other: Run | None
    """The run on the right, in TWO_RUNS."""


def headline(project: Project, run: Run, review: Review) -> DeltaGenerator:
    """Returns its row, which has room for one more control."""
    figure, context = review.headline
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        st.title(figure, anchor=False, width="content")
        st.markdown(context, width="stretch")
        _run_picker(project, run)
    return row


def _run_picker(project: Project, run: Run) -> None:
    runs = {other.label: other for other in sorted(project.runs_on_data, key=lambda other: other.number)}
    st.session_state["graph run"] = run.label

    def switch() -> None:
        project.select_run(runs[st.session_state["graph run"]])

    st.selectbox("Run", runs, key="graph run", on_change=switch, label_visibility="collapsed", width=210)


def view_controls(state: GraphState, run: Run) -> View:
    kinds = [SIDE_BY_SIDE, OVERLAY] if run.data.truth else [GRAPH]
    others = {other.label: other for other in reversed(state.project.runs_on_data) if other is not run}
    kinds += [MATRIX, TWO_RUNS] if others else [MATRIX]
    finder = f"graph focus {id(state)} {state.origin}"
    hidden: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.segmented_control("View", kinds, default=kinds[0], required=True, key="graph view", **hidden)
        other = st.selectbox("Against", others, key="graph other", width=200, **hidden) if kind == TWO_RUNS else None
        st.space("stretch")
        focus = st.selectbox(
            "Find a variable",
            run.result.nodes,
            index=None,
            placeholder="Find a variable",
            key=finder,
            on_change=lambda: state.select([name] if (name := st.session_state[finder]) else []),
            width=180,
            **hidden,
        )
        reach: Reach = "neighbours"
        if focus is not None:
            reach = st.selectbox(
                "Show its", get_args(Reach), format_func=str.title, key="graph reach", width=150, **hidden
            )
        show_all = len(run.result.nodes) > READABLE and st.toggle("Show all", key=f"graph all {id(state)}")
    return View(kind=kind, focus=focus, reach=reach, show_all=show_all, other=others.get(other or ""))
