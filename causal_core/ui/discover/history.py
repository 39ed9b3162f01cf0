"""Past runs, in one table."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from causal_core.drawing.review import Review
from causal_core.graphs.fixed_columns import users_part
from causal_core.graphs.result import Result
from causal_core.project.run import Run
from causal_core.ui.forms import confirm_deletion
from causal_core.ui.knowledge import knowledge_in_brief
from causal_core.ui.navigation import go_to
from causal_core.ui.workspace import Workspace

MOST_NAMES_LISTED = 3


def past_runs(workspace: Workspace) -> None:
    project = workspace.project
    runs = {run.label: run for run in reversed(project.runs)}
    if not runs:
        return
    st.subheader("Past runs", anchor=False)
    runs_table(workspace, list(runs.values()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = runs[st.selectbox("Run to open", runs, width=280)]
        if st.button("Open its graph"):
            project.select_run(run)
            go_to("graph")
        confirm_deletion("Delete", f'Delete "{run.label}"?', partial(project.delete_run, run), f"run {id(run)}")


def runs_table(workspace: Workspace, runs: list[Run]) -> None:
    # Scoring every run again at each click would make the page slower with every run.
    known = workspace.memory.get("run scores", {})
    reviews = {run: Review(run.result, run.data, run.threshold) for run in (*workspace.project.runs, *runs)}
    scores = {review: known.get(review) or _scores(review) for review in reviews.values()}
    workspace.memory["run scores"] = scores
    rows = [{"Run": run.label, "Data": run.entry.name, **scores[reviews[run]], **_settings(run.result)} for run in runs]
    table = pd.DataFrame(rows).dropna(axis="columns", how="all").fillna({"Options": "", "Knowledge": ""})
    st.dataframe(table, hide_index=True, column_config={"Seconds": st.column_config.NumberColumn(format="%.2f")})


def _scores(review: Review) -> dict[str, Any]:
    """The Graph page's own figures."""
    report = review.report
    return {
        "Edges": len(review.shown.graph.edges),
        "Errors": report.errors if report else None,
        "Undecided": report.counts.get("undecided", 0) if report else None,
    }


def _settings(result: Result) -> dict[str, Any]:
    options = (f"{name.replace('_', ' ')}: {_in_brief(value)}" for name, value in result.options.items())
    fixed = f"{_in_brief(result.fixed)} first" if result.fixed else ""
    knowledge = knowledge_in_brief(users_part(result.knowledge, result.fixed))
    return {
        "Options": "; ".join(options) or None,
        "Knowledge": "; ".join(filter(None, [fixed, knowledge])) or None,
        "Seed": result.seed,
        "Seconds": result.seconds,
        "Device": result.device.upper(),
    }


def _in_brief(value: object) -> str:
    if not isinstance(value, list | tuple):
        return str(value)
    more = len(value) - MOST_NAMES_LISTED
    return ", ".join(map(str, value[:MOST_NAMES_LISTED])) + (f" and {more:,} more" if more > 0 else "")
