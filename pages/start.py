import streamlit as st

from causal_core.ui.components import page_header
from causal_core.ui.gallery import continue_earlier_work, example_cards
from causal_core.ui.navigation import next_step
from causal_core.ui.visitors import current_workspace

workspace = current_workspace()
page_header("From a table to a causal graph")
st.markdown(
    "Causal Explorer learns what causes what from your data, and shows exactly where its graph is wrong. "
    "Then it generates new data from that graph, so that you can ask *what if?*"
)
example_cards(workspace)

st.subheader("Or start from your own", anchor=False)
with st.container(horizontal=True):
    next_step("Simulate data", "data", primary=False, source="simulate")
    next_step("Upload a table", "data", primary=False, source="upload")
    next_step("Take a lesson", "workshop", primary=False)
    continue_earlier_work(workspace)
