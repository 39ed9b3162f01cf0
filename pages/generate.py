import streamlit as st

from causal_core.ui.components import page_header
from causal_core.ui.generate.dose import dose_view
from causal_core.ui.generate.faithful import faithful_view
from causal_core.ui.generate.fitted import choose_graph, require_model
from causal_core.ui.generate.rows import new_rows
from causal_core.ui.generate.what_if import what_if_view
from causal_core.ui.visitors import current_workspace

VIEWS = {
    "New rows": new_rows,
    "Intervene": what_if_view,
    "Dose and response": dose_view,
    "Is it faithful?": faithful_view,
}

workspace = current_workspace()
title, source = st.columns([3, 2], vertical_alignment="center")
with title:
    page_header("What if?", "Draw new data from the graph, or set a variable and see what follows.")
fitted = require_model(workspace, choose_graph(workspace, source))

for tab, view in zip(st.tabs(list(VIEWS), key="generate view", on_change="rerun"), VIEWS.values(), strict=True):
    if tab.open:
        with tab:
            view(fitted)
