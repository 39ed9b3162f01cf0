"""The one question before a run: what came first? Its answer is three tiers of the data set's knowledge."""

from dataclasses import replace

import streamlit as st

from causal_core.data.dataset import Dataset
from causal_core.graphs.knowledge import Knowledge
from causal_core.methods.discover import fixed_variables
from causal_core.project.project import Project
from causal_core.ui.knowledge import change_knowledge, chips, knowledge_about, show_refusal
from causal_core.ui.text import markdown_safe

FIRST, BETWEEN, LAST = range(3)
MOST_LISTED = 6


def what_came_first(project: Project, data: Dataset) -> None:
    if data.is_expression:
        return
    entry, known = project.current, knowledge_about(project)
    ends = _ends(known, _without(data.variables, fixed_variables(data)))
    # Merely standing in between does not overrule a fixed column, or its tick could not be put back.
    fixed = fixed_variables(data, replace(known, tiers=ends) if ends else known)

    def answer(first: list[str], last: list[str]) -> None:
        placed = {*first, *last, *(fixed if entry.fixed_first else ())}
        between = [name for name in data.variables if name not in placed]
        change_knowledge(project, lambda: replace(known, tiers=[first, between, last] if first or last else ()))

    def switch() -> None:
        entry.fixed_first = st.session_state["fixed first"]
        if ends and any(ends):
            answer(*ends)

    with st.container(border=True, gap="xsmall"):
        about = "Optional. Data alone often cannot tell which way an edge points, but an effect never comes first."
        st.markdown("**What came first?**", help=about)
        if fixed:
            st.session_state["fixed first"] = entry.fixed_first
            st.checkbox(f"Nothing here causes {_listed(fixed)}", key="fixed first", on_change=switch)
        if ends is None:
            st.caption("Your tiers say so. Change them under Prior knowledge.")
            return
        first, last = ends
        names = list(dict.fromkeys([*_without(data.variables, fixed if entry.fixed_first else []), *first, *last]))
        left, right = st.columns(2)
        with left:
            label = "Came next" if fixed and entry.fixed_first else "Came first"
            chips(label, names, first, lambda new: answer(new, _without(last, new)), placeholder="Such as a baseline")
        with right:
            chips("Came last", names, last, lambda new: answer(_without(first, new), new), placeholder="The outcome")
        show_refusal()


def _ends(known: Knowledge, variables: list[str]) -> tuple[list[str], list[str]] | None:
    """The first and the last, or None for tiers that this question did not make."""
    if not any(known.tiers):
        return [], []
    if len(known.tiers) != 3 or not set(variables) <= {name for tier in known.tiers for name in tier}:
        return None
    return list(known.tiers[FIRST]), list(known.tiers[LAST])


def _listed(names: list[str]) -> str:
    shown = [markdown_safe(name) for name in names[:MOST_LISTED]]
    *others, last = shown + ([f"{len(names) - MOST_LISTED:,} more"] if len(names) > MOST_LISTED else [])
    return f"{', '.join(others)} or {last}" if others else last


def _without(names: list[str], taken: list[str]) -> list[str]:
    return [name for name in names if name not in taken]
