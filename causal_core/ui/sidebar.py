"""The sidebar names the current data and run, and saves and opens projects."""

import re
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from causal_core.errors import counted
from causal_core.io.text import Upload
from causal_core.project.file import ENDING, project_bytes
from causal_core.ui.components import shown_errors
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace


def name_current_work(place: DeltaGenerator, workspace: Workspace) -> None:
    data, run = workspace.project.data, workspace.project.run
    if data is None:
        place.markdown("No data yet")
        return
    size = f"{counted(data.frame.shape[1], 'variable')}, {counted(len(data.frame), 'row')}"
    place.markdown(
        f"**{markdown_safe(data.name)}**  \n:small[{size}]  \n{markdown_safe(run.label if run else 'No run yet')}"
    )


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
