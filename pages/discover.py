import streamlit as st

from causal_core.ui.components import page_header, require_data
from causal_core.ui.discover.controls import choose_method, run_controls
from causal_core.ui.discover.history import past_runs
from causal_core.ui.discover.live import follow_attempts
from causal_core.ui.discover.sharing import follow_link
from causal_core.ui.knowledge import knowledge_editor
from causal_core.ui.visitors import current_workspace

workspace = current_workspace()
page_header("What causes what?", "Choose a method and run it. If in doubt, Auto chooses for you.")
follow_link(workspace)
data = require_data(workspace)
follow_attempts(workspace)

methods, controls = st.columns([6, 5], gap="large")
with methods:
    method = choose_method()
with controls:
    run_controls(workspace, data, method)
    knowledge_editor(workspace)
past_runs(workspace)
