"""Opening a share link, and offering one."""

from typing import Any
from urllib.parse import urljoin

import streamlit as st

from causal_core.ui.components import shown_errors
from causal_core.ui.forms import fill_form
from causal_core.ui.links import link_query, read_link
from causal_core.ui.workspace import Workspace

LINK_FIELDS = {"example", "scenario", "method", "seed", "options"}


def follow_link(workspace: Workspace) -> None:
    """Apply the address's settings once. They then leave the address, so that a reload keeps later choices."""
    query = {name: value for name, value in st.query_params.items() if name in LINK_FIELDS}
    if not query:
        return
    st.query_params.clear()
    with shown_errors():
        link = read_link(query)
        if link.data:
            workspace.use_data(link.data)
        st.session_state["seed"] = link.seed
        if link.method:
            st.session_state["method"] = link.method
            fill_form(link.method, link.options)
        st.rerun()  # For the sidebar, which is drawn first.


def share_link(workspace: Workspace, method: str, seed: int, options: dict[str, Any]) -> None:
    data = workspace.project.data
    as_given = not workspace.project.knowledge and workspace.project.current.fixed_first
    if data and as_given and (query := link_query(data, method, seed, options)):
        with st.expander("Share this scenario"):
            st.caption("Whoever opens this link gets the same data, method and seed.")
            st.code(urljoin(st.context.url or "", f"discover?{query}"), language=None, wrap_lines=True)
