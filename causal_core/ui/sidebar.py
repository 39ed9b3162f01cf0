"""The sidebar switches between data sets, names the current run, and saves and opens projects."""

import re
from functools import partial

import streamlit as st

from causal_core.errors import counted
from causal_core.io.text import Upload
from causal_core.project.file import ENDING, project_bytes
from causal_core.ui.components import shown_errors
from causal_core.ui.forms import change_of
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace


def current_work(workspace: Workspace) -> None:
    """With several data sets, the current one's name is a list to switch by."""
    project = workspace.project
    with st.sidebar.container(gap="xxsmall"):
        if project.data is None:
            st.markdown("No data yet")
            return
        entries = {entry.name: entry for entry in reversed(project.entries)}
        if len(entries) == 1:
            st.markdown(f"**{markdown_safe(project.current.name)}**")
        elif name := change_of(st.selectbox, "Data set", list(entries), project.current.name):
            project.select_data(entries[name])
            st.rerun()
        size = f"{counted(len(project.data.variables), 'variable')}, {counted(len(project.data.frame), 'row')}"
        st.markdown(f":small[{size}]  \n{markdown_safe(project.run.label if project.run else 'No run yet')}")


def project_controls(workspace: Workspace) -> None:
    with st.sidebar:
        with st.expander("Project file"):
            _save(workspace)
            _open(workspace)
        if workspace.autosave and workspace.autosave.failure:
            st.warning(markdown_safe(workspace.autosave.failure))


def _save(workspace: Workspace) -> None:
    data = workspace.project.data
    stem = re.sub(r"\W+", "-", data.name).strip("-")[:80] if data else ""
    st.download_button(
        "Save project",
        partial(project_bytes, workspace.project),
        f"{stem or 'project'}{ENDING}",
        "application/zip",
        on_click="ignore",
        width="stretch",
    )


def _open(workspace: Workspace) -> None:
    file = st.file_uploader("Open a saved project", key="project file")
    if file and st.button("Open it", help="Its data sets and runs are added to yours.", width="stretch"):
        with shown_errors():
            workspace.open(Upload(file.name, file.getvalue()))
            st.rerun()
