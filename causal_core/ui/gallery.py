"""The Start page's example cards."""

import streamlit as st

from causal_core.examples.gallery import Example, gallery, load_example
from causal_core.methods.registry import METHODS
from causal_core.project.autosave import saved_files
from causal_core.ui.navigation import go_to
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

CARDS_PER_ROW = 3


def example_cards(workspace: Workspace) -> None:
    examples = gallery()
    for start in range(0, len(examples), CARDS_PER_ROW):
        for example, column in zip(examples[start:], st.columns(CARDS_PER_ROW), strict=False):
            with column.container(border=True, height="stretch", gap="xsmall", vertical_alignment="distribute"):
                _card(workspace, example, first=example is examples[0])


def continue_earlier_work(workspace: Workspace) -> None:
    """Work returns by itself in the browser that did it. This brings it to another."""
    saved = saved_files() if workspace.local and workspace.project.data is None else []
    if saved and st.button("Continue your last work"):
        workspace.open(saved[0])
        go_to("graph" if workspace.project.run else "data")


def _card(workspace: Workspace, example: Example, *, first: bool) -> None:
    st.markdown(f"**{markdown_safe(example.title)}**", help=markdown_safe(example.credit) or None)
    st.caption(markdown_safe(example.description))
    label = f"Run {METHODS[example.method].label}"
    if st.button(label, key=f"example {example.key}", type="primary" if first else "secondary"):
        workspace.use_data(load_example(example.key))
        workspace.project.knowledge = workspace.project.knowledge or example.knowledge
        workspace.discover({example.method: {}})
        st.session_state["awaiting graph"] = True
        go_to("discover", method=example.method)
