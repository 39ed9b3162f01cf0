"""Runs under way: progress, the falling loss, the edges so far, and Cancel."""

from concurrent import futures

import streamlit as st

from causal_core.errors import counted
from causal_core.graphs.graph import Graph
from causal_core.graphs.layout import circle
from causal_core.jobs.job import Work
from causal_core.methods.registry import METHODS
from causal_core.ui.discover.history import runs_table
from causal_core.ui.graph.canvas import draw_graph
from causal_core.ui.job_status import POLL_SECONDS, QUICK_JOB_SECONDS, progress_bar, show_failure
from causal_core.ui.navigation import go_to_while_polling
from causal_core.ui.workspace import Workspace

MOST_VARIABLES_DRAWN_LIVE = 150
LIVE_HEIGHT = 340


def follow_attempts(workspace: Workspace) -> None:
    """While methods run, the page shows only them. Afterwards it compares them, and says which gave no result."""
    futures.wait([attempt.job for attempt in workspace.attempts], QUICK_JOB_SECONDS)
    if not all(attempt.ended for attempt in workspace.attempts):
        st.session_state["awaiting graph"] = False  # Whoever leaves now is not sent to the graph on return.
        _watch(workspace)
        st.stop()
    ended, project = workspace.attempts, workspace.project
    runs = [attempt.run for attempt in ended if attempt.run and attempt.run in project.runs]
    # The Graph page ends the wait, so a late poll that runs this again changes nothing.
    if st.session_state.get("awaiting graph") and len(ended) == len(runs) == 1:
        project.select_run(runs[0])
        go_to_while_polling("graph")
    st.session_state["awaiting graph"] = False
    failed = [attempt for attempt in ended if attempt.run is None]
    if not failed and len(runs) < 2:
        return
    with st.container():  # It stays until the next run, however often the page is drawn.
        for attempt in failed:
            show_failure(attempt.job, METHODS[attempt.method].label)
        if len(ended) > 1 and runs:
            st.subheader("All suitable methods", anchor=False)
            runs_table(workspace, runs)
        st.button("Dismiss", type="tertiary", on_click=workspace.forget_attempts)


@st.fragment(run_every=POLL_SECONDS)
def _watch(workspace: Workspace) -> None:
    running = [attempt for attempt in workspace.attempts if not attempt.ended]
    if not running:
        st.session_state["awaiting graph"] = True
        st.rerun()
    for attempt in running:
        progress_bar(attempt.job, METHODS[attempt.method].label)
    st.button("Cancel", on_click=workspace.cancel_attempts)
    if len(workspace.attempts) == 1:
        _training_view(running[0].job.work, running[0].variables)


def _training_view(work: Work, variables: list[str]) -> None:
    loss, edges = st.columns(2)
    if work.losses:
        import plotly.graph_objects as go

        figure = go.Figure(go.Scatter(y=list(work.losses), mode="lines"))
        figure.update_layout(height=LIVE_HEIGHT, margin={"t": 10, "b": 10}, xaxis_visible=False)
        loss.caption("Training loss")
        loss.plotly_chart(figure, key="live loss", config={"staticPlot": True})
    if work.edges is not None:
        with edges:
            st.caption(f"{counted(len(work.edges), 'edge')} so far")
            if len(variables) <= MOST_VARIABLES_DRAWN_LIVE:
                graph = Graph.from_edges(work.edges, variables)
                draw_graph(graph, key="live graph", height=LIVE_HEIGHT, positions=circle(variables))
