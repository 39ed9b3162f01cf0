"""Moving about the Workshop page. The address names the lesson, so a teacher can hand it out."""

from typing import Any

import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.ui.navigation import go_to
from causal_core.ui.workspace import Workspace

CHALLENGE = "challenge"


def lesson_button(label: str, lesson: str | None, **style: Any) -> None:
    """Without a lesson, it leads back to the list."""
    query = {"lesson": lesson} if lesson else {}
    st.button(label, key=f"open {lesson}", on_click=st.query_params.from_dict, args=(query,), **style)


def explore(workspace: Workspace, data: Dataset) -> None:
    workspace.use_data(data)
    go_to("discover")
