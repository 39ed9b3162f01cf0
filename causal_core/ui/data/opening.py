"""The file that a visitor has open, which is kept so that it can be read again another way."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.io.data import read_data
from causal_core.io.text import MAX_BYTES, MEGABYTE, Source, Upload
from causal_core.preparation.pipeline import prepare
from causal_core.ui.components import show_error
from causal_core.ui.workspace import ROOM_BYTES_PER_VISITOR, Workspace


@dataclass(kw_only=True)
class OpenFile:
    source: Source
    reading: dict[str, Any] = field(default_factory=dict)
    refusal: InputError | None = None
    origin: object = None
    """The `reading` in the origin of the data that it gave. Being that very object ties the file to those data."""

    def gave(self, data: Dataset | None) -> bool:
        return data is not None and self.origin is not None and data.origin.get("reading") is self.origin


def open_file(workspace: Workspace) -> OpenFile | None:
    """The file behind the current data, or one that was just refused."""
    file: OpenFile | None = workspace.memory.get("refused file") or workspace.memory.get("open file")
    return file if file and (file.refusal or file.gave(workspace.project.data)) else None


def read_file(workspace: Workspace, file: OpenFile, **changes: Any) -> None:
    """Make the file the current data, prepared as suits it. If it is refused, the current data stay."""
    file = replace(file, reading=file.reading | changes, refusal=None)
    workspace.memory.pop("refused file", None)
    try:
        with st.spinner("Reading the file"):
            data = read_data(file.source, **file.reading)
            if file.gave(earlier := workspace.project.source or workspace.project.data) and earlier:
                same = set(earlier.frame.columns) == set(data.frame.columns)
                data = replace(data, truth=earlier.truth) if same else data
            use_with_default_preparation(workspace, data)
    except InputError as refusal:
        workspace.memory["refused file"] = replace(file, refusal=refusal.with_traceback(None))
    else:
        workspace.memory["open file"] = replace(file, origin=data.origin["reading"])
    st.rerun()


def use_with_default_preparation(workspace: Workspace, data: Dataset) -> None:
    if not data.is_expression:
        return workspace.use_data(data)
    try:
        prepared = prepare(data)
    except InputError as error:
        prepared = data.with_notes(f"Left unprepared. {error}")
    return workspace.use_data(prepared, data)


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
