"""What surrounds every page: the style, the navigation and the sidebar."""

import streamlit as st

from causal_core.project.folders import ASSETS
from causal_core.ui.components import shown_errors
from causal_core.ui.navigation import TITLES, page
from causal_core.ui.sidebar import current_work, project_controls
from causal_core.ui.visitors import current_workspace, warm_up_soon


def show_current_page() -> None:
    st.set_page_config(page_title="Causal Explorer", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    current = st.navigation([page(name) for name in TITLES])
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    st.html(ASSETS / "style.css")
    with shown_errors():
        workspace = current_workspace()
        current_work(workspace)
        project_controls(workspace)
        current.run()
    warm_up_soon()
