"""Past runs, in one table."""

from typing import Any

import pandas as pd
import streamlit as st

from causal_core.evaluate.report import compare
from causal_core.project.run import Run
from causal_core.ui.navigation import go_to
from causal_core.ui.workspace import Workspace


def past_runs(workspace: Workspace) -> None:
    runs = workspace.project.runs[::-1]
    if not runs:
        return
    st.subheader("Past runs", anchor=False)
    runs_table(runs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Run to open", range(len(runs)), format_func=lambda i: runs[i].label, width=280)
        if st.button("Open its graph"):
            workspace.project.select_run(runs[chosen])
            go_to("graph")


def runs_table(runs: list[Run]) -> None:
    table = pd.DataFrame(map(_summary, runs)).dropna(axis="columns", how="all")
    st.dataframe(table, hide_index=True, column_config={"Seconds": st.column_config.NumberColumn(format="%.2f")})


def _summary(run: Run) -> dict[str, Any]:
    shown = run.shown
    report = compare(shown, run.data.truth) if run.data.truth else None
    return {
        "Run": run.label,
        "Data": run.data.name,
        "Edges": len(shown.edges),
        "Errors": report.errors if report else None,
        "Undecided": report.counts.get("undecided", 0) if report else None,
        "Seconds": shown.seconds,
        "Device": shown.device.upper(),
        "Seed": shown.seed,
    }
