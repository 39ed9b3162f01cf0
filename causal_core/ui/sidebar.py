"""The sidebar names the current data and run."""

import streamlit as st

from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace


def sidebar(workspace: Workspace) -> None:
    data, run = workspace.project.data, workspace.project.run
    with st.sidebar:
        st.caption("Data")
        st.markdown(markdown_safe(data.name) if data else "None yet")
        st.caption("Run")
        st.markdown(markdown_safe(run.label) if run else "None yet")
