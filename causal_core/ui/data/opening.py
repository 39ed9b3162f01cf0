"""The file that a visitor has open, which is kept so that it can be read again another way."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from causal_core.errors import InputError
from causal_core.io.data import read_data
from causal_core.io.text import MAX_BYTES, MEGABYTE, Source, Upload
from causal_core.project.entry import Entry
from causal_core.project.revisions import prepared_by_default, read_again
from causal_core.ui.components import show_error
from causal_core.ui.workspace import ROOM_BYTES_PER_VISITOR, Workspace


@dataclass(kw_only=True)
class OpenFile:
    source: Source
    reading: dict[str, Any] = field(default_factory=dict)
    refusal: InputError | None = None
    entry: Entry | None = None
    """The data set that it gave."""


def open_file(workspace: Workspace) -> OpenFile | None:
    """The file behind the current data, with the way that these were read."""
    entry, data = workspace.project.entry, workspace.project.data
    if entry is None or data is None or entry not in workspace.files:
        return None
    return OpenFile(source=workspace.files[entry], reading=dict(data.origin.get("reading", {})), entry=entry)


def refused_file(workspace: Workspace) -> OpenFile | None:
    """A new file that was just refused, or the current data's file when it was read another way."""
    file: OpenFile | None = workspace.memory.get("refused file")
    return file if file and file.entry in (None, workspace.project.entry) else None


def read_file(workspace: Workspace, file: OpenFile, **changes: Any) -> None:
    """Add a new file to the data sets, or read one of them again. If it is refused, the current data stay."""
    file = replace(file, reading=file.reading | changes, refusal=None)
    workspace.memory.pop("refused file", None)
    try:
        with st.spinner("Reading the file"):
            data = read_data(file.source, **file.reading)
            if file.entry:
                with workspace.revising() as project:
                    read_again(project, data)
            else:
                workspace.use_data(*(prepared_by_default(data), data) if data.is_expression else (data,))
                workspace.keep_file(file.source)
    except InputError as refusal:
        workspace.memory["refused file"] = replace(file, refusal=refusal.with_traceback(None))
    st.rerun()


def ask_for_files(workspace: Workspace, label: str, *, several: bool = False, **look: Any) -> list[Upload]:
    """An upload box that hands over its files once, and is then empty again."""
    counter = f"uploads to {label}"
    limit = (MAX_BYTES if workspace.local else ROOM_BYTES_PER_VISITOR) // MEGABYTE
    key = f"{label} {st.session_state.setdefault(counter, 0)}"
    given = st.file_uploader(label, accept_multiple_files=several, key=key, max_upload_size=limit, **look)
    files: list[UploadedFile] = given if isinstance(given, list) else [given] if given else []
    st.session_state[counter] += bool(files)
    return [Upload(file.name, file.getvalue()) for file in files]


def take_file(workspace: Workspace, label: str, about: str, use: Callable[[Upload], None]) -> None:
    """An upload box whose file goes to `use`. A refusal shows below the emptied box."""
    refusal = f"refusal of {label}"
    for upload in ask_for_files(workspace, label, help=about):
        try:
            use(upload)
        except InputError as error:
            st.session_state[refusal] = error.with_traceback(None)
        st.rerun()
    if refusal in st.session_state:
        show_error(st.session_state.pop(refusal))
