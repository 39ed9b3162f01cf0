"""One network for each cell type or condition, side by side."""

from functools import partial

import streamlit as st

from causal_core.errors import counted
from causal_core.genes.differences import LEVEL
from causal_core.genes.groups import GroupNetworks
from causal_core.io.export import csv_bytes
from causal_core.preparation.annotations import groupings
from causal_core.preparation.checks import FEWEST_SAMPLES
from causal_core.project.run import Run
from causal_core.ui.components import show_notes
from causal_core.ui.genes.shared import choose_groups, number, show_table
from causal_core.ui.job_status import job_result
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

SLOT = "networks by group"
MOST_ROWS = 1000


def has_large_groups(run: Run) -> bool:
    facts = run.data.annotations
    return facts is not None and any(
        (facts[name].value_counts() >= FEWEST_SAMPLES).sum() > 1 for name in groupings(facts)
    )


def networks_by_group(workspace: Workspace, run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = choose_groups(run.data, "One network for each", "network groups")
        if st.button("Learn the networks"):
            result = run.result
            options = {name: each for name, each in result.options.items() if name in ("regulators", "false_share")}
            options |= {"prior": run.entry.prior, "seed": result.seed, "knowledge": result.knowledge}
            workspace.submit(SLOT, "causal_core.genes.groups:networks_by", run.data, by, **options)
            workspace.memory[SLOT] = run, by
    if workspace.memory.get(SLOT) != (run, by):
        return
    found: GroupNetworks | None = job_result(workspace.jobs.get(SLOT), "Networks")
    if found is None:
        return
    differing = int((found.edges["q"] <= LEVEL).sum())
    st.markdown(
        f"**{differing:,} of {counted(len(found.edges), 'edge')}** differ in strength between the groups. "
        "The rest may be missing from a group only because it is small."
    )
    show_notes(found.notes)
    st.caption("The edges that two groups share. The diagonal is each group's own.")
    st.dataframe(found.shared)
    columns = {name: number(name.removeprefix("correlation in ")) for name in found.edges if name.startswith("corr")}
    columns |= {"source": "Source", "target": "Target", "found_in": "Found in", "q": number("q", "%.2g")}
    st.caption("Each edge's correlation in every group, the clearest difference first.")
    show_table(found.edges[:MOST_ROWS], columns, 280)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.download_button(
            "Download the comparison", partial(csv_bytes, found.edges), "networks.csv", on_click="ignore"
        )
        group = st.selectbox("Group", list(found.results), label_visibility="collapsed", width=240)
        if st.button(f"Draw the network of {markdown_safe(group)}"):
            workspace.use_data(found.data[group])
            workspace.project.add_run(found.results[group])
            st.rerun()
