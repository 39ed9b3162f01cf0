"""What the inspector's cards share."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from causal_core.drawing.review import Review
from causal_core.drawing.styles import STYLES
from causal_core.graphs.graph import Edge
from causal_core.graphs.layout import label
from causal_core.ui.components import show_error
from causal_core.ui.graph.state import GraphState
from causal_core.ui.text import markdown_safe

PLOT_HEIGHT = 210
_BADGES = {"reversed": "orange", "extra": "red", "missing": "blue", "undecided": "violet"}


def edit_button(text: str, about: object, act: Callable[..., Any], *args: Any, **look: Any) -> None:
    """The key says what it acts on, so a late click never acts on something else. view.js knows it by its start."""
    st.button(markdown_safe(text), key=f"graph edit {text} {about}", on_click=act, args=args, **look)


def answer_buttons(state: GraphState, review: Review, pair: Edge) -> None:
    for first, then in (pair, pair[::-1]):
        edit_button(f"{label(first)} comes first", (first, then), state.answer, review, [(first, then)])


def undo_button(state: GraphState, review: Review) -> None:
    if state.project.run and state.project.run.history:
        st.button("Undo", on_click=state.undo, args=[review.result])


def show_outcome(state: GraphState) -> None:
    """Of the last edit, once."""
    if state.refusal:
        show_error(state.refusal)
    elif state.news:
        st.success(markdown_safe(state.news))
    state.refusal, state.news = None, ""


def badge(status: str) -> str:
    return f":{_BADGES.get(status, 'gray')}-badge[{STYLES[status].label}]"


def edge_badge(review: Review, edge: Edge) -> str:
    if review.report and (status := review.report.statuses.get(edge)):
        return badge(status)
    return "" if edge in review.shown.graph.confidence else ":gray-badge[No edge]"
