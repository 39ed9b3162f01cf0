"""New rows: a preview, and the files."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from causal_core.errors import counted
from causal_core.generate.tasks import preview, sample_file
from causal_core.ui.components import show_notes
from causal_core.ui.downloads import download_button
from causal_core.ui.generate.fitted import Fitted, Source, computed, require_model

LOCAL_CELLS = 20_000_000
ROOM_CELLS = 1_000_000
FORMATS = {"CSV": "csv", "Parquet": "parquet"}


def new_rows(source: Source) -> None:
    fitted = require_model(source)
    rows, condition, seed = downloads(fitted, {}, [])
    start = computed(fitted.workspace, "Drawing rows", preview, fitted.model, rows, condition, seed)
    if start is not None:
        st.dataframe(start, hide_index=True, height=320)
        st.caption(
            f"The start of {counted(rows, 'new row')}. Each variable is drawn from its causes in the graph, "
            "in the data's own units. The rows are new, but that does not make them anonymous."
        )
    show_notes(fitted.model.notes)


def downloads(fitted: Fitted, do: Mapping[str, Any], notes: Sequence[str]) -> tuple[int, str | None, int]:
    """The number of rows, the condition, the seed, and a button per format. A click on one draws the file."""
    workspace, model, condition = fitted.workspace, fitted.model, None
    most = max((LOCAL_CELLS if workspace.local else ROOM_CELLS) // len(model.columns), 1000)
    kept: dict[str, Any] = {"width": 160, "persist_state": "session"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows = st.number_input("Rows", 1, most, 1000, 1000, key=fitted.key("rows"), **kept)
        if model.conditions:
            labels, key = model.conditions.labels, fitted.key("condition")
            condition = st.selectbox("Condition", labels, None, placeholder="Mixed", key=key, **kept)
        seed = st.number_input("Seed", 0, 2**32 - 1, 0, key=fitted.key("seed"), **kept)
        for label, ending in FORMATS.items():
            make = partial(workspace.call, sample_file, model, rows, do, condition, seed, notes, ending)
            name = f"{'intervened' if do else 'generated'}.{ending}"
            download_button(f"Download {label}", make, name, type="primary" if ending == "csv" else "secondary")
    return rows, condition, seed
