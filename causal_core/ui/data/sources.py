"""The three doors to data: an example, a simulation or a file."""

import streamlit as st

from causal_core.examples.gallery import gallery, load_example
from causal_core.ui.components import shown_errors
from causal_core.ui.data.opening import refused_file
from causal_core.ui.data.simulate import simulate_form
from causal_core.ui.data.upload import show_refusal, upload_form
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace


def choose_source(workspace: Workspace) -> None:
    doors = {"Examples": _examples, "Simulate": simulate_form, "Upload": upload_form}
    if (asked := st.query_params.pop("source", "").capitalize()) in doors:
        st.session_state["data source"] = asked
    st.session_state.setdefault("data source", _door_of_current_data(workspace))
    door = st.segmented_control(
        "Source", list(doors), required=True, key="data source", label_visibility="collapsed", persist_state="session"
    )
    with shown_errors():
        doors[door or "Examples"](workspace)
    if door != "Upload" and (file := refused_file(workspace)) and file.entry:  # As for another sheet.
        show_refusal(workspace)


def _door_of_current_data(workspace: Workspace) -> str:
    origin = workspace.project.data.origin if workspace.project.data else {}
    return (
        "Upload" if "file" in origin else "Simulate" if "scenario" in origin and "example" not in origin else "Examples"
    )


def _examples(workspace: Workspace) -> None:
    current = workspace.project.data.origin.get("example") if workspace.project.data else None
    examples = gallery()
    with st.container(horizontal=True):
        for example in examples:
            if st.button(markdown_safe(example.title), key=f"load {example.key}"):
                workspace.use_data(load_example(example.key))
                st.rerun()
    if chosen := next((example for example in examples if example.key == current), None):
        st.caption(markdown_safe(f"{chosen.description} {chosen.credit}"))
    elif workspace.project.data is None:
        st.caption("Pick an example. Each comes with its true graph, so you can see where a method goes wrong.")
