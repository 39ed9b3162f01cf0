"""New rows: a preview, and the files."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from causal_core.errors import counted
from causal_core.generate.tasks import preview, sample_file
from causal_core.ui.components import show_notes
from causal_core.ui.generate.fitted import Fitted, computed

LOCAL_CELLS = 20_000_000
ROOM_CELLS = 1_000_000
FORMATS = {"CSV": ("csv", "text/csv"), "Parquet": ("parquet", "application/vnd.apache.parquet")}


def new_rows(fitted: Fitted) -> None:
    rows, seed = downloads(fitted, {})
    start = computed(fitted.workspace, "Drawing rows", preview, fitted.model, rows, seed)
    if start is not None:
        st.dataframe(start, hide_index=True, height=320)
        st.caption(
            f"The start of {counted(rows, 'new row')}. Each variable is drawn from its causes in the graph, "
            "in the data's own units. The rows are new, but that does not make them anonymous."
        )
    show_notes(fitted.model.notes)


def downloads(fitted: Fitted, do: Mapping[str, Any]) -> tuple[int, int]:
    """The number of rows, the seed, and a button per format. A file is drawn when its button is clicked."""
    workspace, model = fitted.workspace, fitted.model
    most = max((LOCAL_CELLS if workspace.local else ROOM_CELLS) // len(model.variables), 1000)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows = st.number_input("Rows", 1, most, 1000, 1000, key=fitted.key("rows"), width=160, persist_state="session")
        seed = st.number_input("Seed", 0, 2**32 - 1, 0, key=fitted.key("seed"), width=160, persist_state="session")
        for label, (ending, mime) in FORMATS.items():
            st.download_button(
                f"Download {label}",
                partial(workspace.call, sample_file, model, rows, do, seed, ending),
                f"{'intervened' if do else 'generated'}.{ending}",
                mime,
                on_click="ignore",
                type="primary" if ending == "csv" else "secondary",
            )
    return rows, seed
