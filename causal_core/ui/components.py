"""Small pieces that every page uses."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError, JobError, counted
from causal_core.project.run import Run
from causal_core.ui.navigation import next_step
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

NOTES_SHOWN_OPEN = 3


def page_header(question: str, lead: str = "") -> None:
    st.title(question, anchor=False)
    if lead:
        st.caption(lead)


def show_error(error: BaseException) -> None:
    st.error(markdown_safe(error))


@contextmanager
def shown_errors() -> Iterator[None]:
    """A refusal inside the block becomes a message, and the page goes on."""
    try:
        yield
    except (InputError, JobError) as error:
        show_error(error)


def show_notes(notes: Sequence[str]) -> None:
    if notes:
        with st.container() if len(notes) <= NOTES_SHOWN_OPEN else st.expander(counted(len(notes), "note")):
            st.caption("\n".join(f"- {markdown_safe(note)}" for note in notes))


def empty_page(message: str, action: str, destination: str) -> NoReturn:
    st.info(message)
    next_step(action, destination)
    st.stop()


def require_data(workspace: Workspace) -> Dataset:
    if workspace.project.data is None:
        empty_page("There is no data yet. Pick an example, simulate some, or upload your own.", "Choose data", "data")
    return workspace.project.data


def require_run(workspace: Workspace) -> Run:
    require_data(workspace)
    if workspace.project.run is None:
        empty_page("No method has run on this data yet.", "Run a method", "discover")
    return workspace.project.run
