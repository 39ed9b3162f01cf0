import streamlit as st

from causal_core.ui.components import page_header
from causal_core.ui.generate.effect import effect_view
from causal_core.ui.generate.faithful import faithful_view
from causal_core.ui.generate.fitted import choose_source
from causal_core.ui.generate.rows import new_rows
from causal_core.ui.generate.series import SERIES_TAB, series_view
from causal_core.ui.generate.shortcut import EFFECT_TAB, VIEW_KEY, open_asked_effect
from causal_core.ui.generate.what_if import what_if_view
from causal_core.ui.visitors import current_workspace

VIEWS = {
    "New rows": new_rows,
    "Intervene": what_if_view,
    EFFECT_TAB: effect_view,
    "Is it faithful?": faithful_view,
}

workspace = current_workspace()
title, choice = st.columns([3, 2], vertical_alignment="center")
with title:
    page_header("What if?", "Draw new data from the graph, set a variable and see what follows, or estimate an effect.")
source = choose_source(workspace, choice)
open_asked_effect(source)

views = {SERIES_TAB: series_view, **VIEWS} if "time" in source.data.types.values() else VIEWS
for tab, view in zip(st.tabs(list(views), key=VIEW_KEY, on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            view(source)
