"""Does the network differ between groups? A picture of the edges that do."""

from functools import partial

import streamlit as st

from causal_core.drawing.contrast import contrast_scene
from causal_core.errors import counted
from causal_core.experiments.contrast import LEVEL, MOST_VARIABLES, contrast, group_columns
from causal_core.io.export import csv_bytes
from causal_core.project.run import Run
from causal_core.ui.graph.canvas import draw_scene
from causal_core.ui.job_status import job_result
from causal_core.ui.workspace import Workspace

SLOT = "contrast"


def has_groups(run: Run) -> bool:
    data = run.data
    is_table = "time" not in data.types.values() and "responses" not in run.result.details
    return is_table and len(data.variables) <= MOST_VARIABLES and bool(group_columns(data))


def contrast_panel(workspace: Workspace, run: Run) -> None:
    by = st.selectbox("Groups", group_columns(run.data), key="contrast by", width=260)
    asked = workspace.memory.get(SLOT)
    if asked is None or asked[0] is not run.data or asked[1] != by or SLOT not in workspace.jobs:
        workspace.memory[SLOT] = run.data, by
        workspace.submit(SLOT, contrast, run.data, by)
    table = job_result(workspace.jobs[SLOT], "The contrast", lambda: workspace.jobs.pop(SLOT, None))
    if table is None:
        return
    count = int((table["q"] <= LEVEL).sum())
    st.markdown(
        f"**{count:,} of {counted(len(table), 'edge')} differ{'s' * (count == 1)}.** At most about {LEVEL:.0%} of "
        "such findings are chance."
        if count
        else "**No edge differs by more than chance.** Small differences may need more rows to show."
    )
    if count:
        draw_scene(contrast_scene(table, LEVEL, run.shown.graph), key="contrast picture", height=320)
    numbers = {name: st.column_config.NumberColumn(format="%.2f") for name in table.columns[2:-1]}
    numbers["q"] = st.column_config.NumberColumn(format="%.2g")
    st.dataframe(table, hide_index=True, column_config=numbers, height=min(250, 38 + 35 * len(table)))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "An effect is a slope in standard deviations, with the target's other causes held fixed. The edges are "
            "learned anew for these groups, so they may not be those above.",
            width="stretch",
        )
        st.download_button("Contrast (CSV)", partial(csv_bytes, table), "contrast.csv", "text/csv", on_click="ignore")
