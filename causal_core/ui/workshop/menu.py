"""The list of lessons."""

from collections.abc import Sequence

import streamlit as st

from causal_core.errors import InputError
from causal_core.lessons.lesson import Lesson
from causal_core.ui.components import page_header, show_error
from causal_core.ui.text import markdown_safe
from causal_core.ui.workshop.lesson import lesson_notebook
from causal_core.ui.workshop.links import CHALLENGE, lesson_button
from causal_core.ui.workspace import Workspace

CARDS_PER_ROW = 4


def menu(workspace: Workspace, lessons: Sequence[Lesson], faults: Sequence[InputError], unknown: str | None) -> None:
    page_header("How do I learn this?", "Each lesson takes about ten minutes: guess first, then watch a live run.")
    if unknown:
        st.warning("That link names a lesson that is not here. Choose one below.")
    for fault in faults:
        show_error(fault)
    begun = {lesson.key for lesson in lessons if lesson_notebook(workspace, lesson).guess}
    cards = [(lesson.key, f"{number}. {lesson.title}", lesson.summary) for number, lesson in enumerate(lessons, 1)]
    cards.append(
        (CHALLENGE, "The challenge", "You see only the data. Draw the graph, and be scored beside the methods.")
    )
    suggested = next(key for key, _, _ in cards if key not in begun)
    for start in range(0, len(cards), CARDS_PER_ROW):
        for (key, title, summary), column in zip(cards[start:], st.columns(CARDS_PER_ROW), strict=False):
            with column.container(border=True, height="stretch", gap="xsmall", vertical_alignment="distribute"):
                with st.container(gap="xsmall"):
                    st.markdown(f"**{markdown_safe(title)}**")
                    st.caption(markdown_safe(summary))
                label = "Play" if key == CHALLENGE else "Look again" if key in begun else "Start"
                lesson_button(label, key, type="primary" if key == suggested else "secondary")
