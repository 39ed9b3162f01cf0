"""Where is it wrong?"""

import streamlit as st

from causal_core.ui.components import require_run
from causal_core.ui.generate.shortcut import effect_button
from causal_core.ui.graph.controls import headline, view_controls
from causal_core.ui.graph.evidence import evidence_sections
from causal_core.ui.graph.export import export_menu
from causal_core.ui.graph.inspector import inspector, list_differences
from causal_core.ui.graph.picture import graph_picture
from causal_core.ui.graph.scores import confidence_card, edges_section, metrics_section, notes_section
from causal_core.ui.graph.state import graph_state
from causal_core.ui.navigation import next_step
from causal_core.ui.perturbations.suggestion import suggested_experiment
from causal_core.ui.visitors import current_workspace

workspace = current_workspace()
st.session_state["awaiting graph"] = False
if workspace.project.run is None:
    st.title("Where is it wrong?", anchor=False)
run = require_run(workspace)
state = graph_state(workspace, run)
review = state.review(run)

top_row = headline(workspace.project, run, review)
view = view_controls(state, run)
scene = graph_picture(state, run, review, view)
with top_row:
    export_menu(run, review, scene, state.review(view.other) if view.other else None)
suggested_experiment(workspace, run, review.shown)

left, right = st.columns([7, 3], border=True)
with left:
    if view.other:
        list_differences(state, scene)
    if state.selected or not view.other:
        inspector(state, review, scene)
    effect_button(state.selected, run.data.variables)
with right:
    confidence_card(run, review)

metrics_section(workspace, review)
edges_section(state, review)
evidence_sections(workspace, run)
notes_section(review)
next_step("Generate data from this graph", "generate")
