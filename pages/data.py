"""What do I have?"""

import streamlit as st

from causal_core.ui.components import page_header
from causal_core.ui.data.overview import data_summary, data_views
from causal_core.ui.data.sources import choose_source
from causal_core.ui.visitors import current_workspace

workspace = current_workspace()
page_header("What do I have?")
choose_source(workspace)

if workspace.project.data is not None:
    with st.container(border=True):
        data_summary(workspace)
        data_views(workspace)
