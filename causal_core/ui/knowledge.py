"""Prior knowledge on the Discover page: tiers, forbidden and required edges, and Tetrad's files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

import streamlit as st

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Edge
from causal_core.graphs.knowledge import Knowledge
from causal_core.io.knowledge import knowledge_text, read_knowledge
from causal_core.io.text import Upload
from causal_core.project.project import Project
from causal_core.ui.components import require_data, show_error
from causal_core.ui.text import markdown_safe
from causal_core.ui.workspace import Workspace

REFUSAL = "knowledge refusal"
MOST_TIERS_SHOWN = 12
MOST_EDGES_SHOWN = 200


def knowledge_editor(workspace: Workspace) -> None:
    project, data = workspace.project, require_data(workspace)
    names, known = list(data.frame.columns), knowledge_about(project)
    with st.expander("Prior knowledge", key="knowledge open", on_change="rerun") as section:
        if section.open:
            show_refusal()
            variables = list(dict.fromkeys([*data.variables, *known.names]))
            tiers, edges, file = st.tabs(["Tiers", "Edges", "File"])
            with tiers:
                _tiers(project, known, variables)
            with edges:
                _edges(project, known, variables)
            with file:
                _file(project, known, names)
    _summary(project, known, names)


def knowledge_about(project: Project) -> Knowledge:
    """What the data set's knowledge says about the columns that it has just now."""
    return project.knowledge.within(list(project.data.frame)) if project.knowledge and project.data else Knowledge()


def change_knowledge(project: Project, make: Callable[[], Knowledge]) -> None:
    """`make` replaces `knowledge_about`. What is known of other genes stays, and so does all after a refusal."""
    old = project.knowledge or Knowledge()
    absent = set(old.unknown(list(project.data.frame) if project.data else []))
    try:
        new = make()
        tiers = zip_longest(new.tiers, ([name for name in tier if name in absent] for tier in old.tiers), fillvalue=())
        project.knowledge = (
            Knowledge(
                [[*shown, *kept] for shown, kept in tiers] if absent else new.tiers,
                [*new.forbidden, *(edge for edge in old.forbidden if absent.intersection(edge))],
                [*new.required, *(edge for edge in old.required if absent.intersection(edge))],
            )
            or None
        )
    except InputError as refusal:
        st.session_state[REFUSAL] = refusal


def show_refusal() -> None:
    if refusal := st.session_state.pop(REFUSAL, None):
        show_error(refusal)


def knowledge_in_brief(knowledge: Knowledge | None) -> str:
    """Such as "2 tiers, 1 required edge"."""
    known = knowledge or Knowledge()
    counts = {
        "tier": sum(map(bool, known.tiers)),
        "forbidden edge": len(known.forbidden),
        "required edge": len(known.required),
    }
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def chips(
    label: str, options: list[Any], chosen: list[Any], on_change: Callable[[list[Any]], None], **rest: Any
) -> None:
    """A multiselect that always shows the project's knowledge."""
    key = f"knowledge {label}"
    st.session_state[key] = chosen
    st.multiselect(label, options, key=key, on_change=lambda: on_change(st.session_state[key]), **rest)


def _tiers(project: Project, known: Knowledge, variables: list[str]) -> None:
    st.caption("No edge points from a later tier to an earlier one. A variable in no tier may stand anywhere.")
    tiers = [list(tier) for tier in known.tiers]
    tiers += [[] for _ in range(max(2 - len(tiers), 1))]
    for at, tier in enumerate(tiers[:MOST_TIERS_SHOWN]):

        def fill(chosen: list[str], at: int = at) -> None:
            moved = [chosen if i == at else [name for name in old if name not in chosen] for i, old in enumerate(tiers)]
            while moved and not moved[-1]:
                moved.pop()
            change_knowledge(project, lambda: replace(known, tiers=moved))

        chips(f"Tier {at + 1}", variables, tier, fill, placeholder="Choose variables")
    if len(known.tiers) > MOST_TIERS_SHOWN:
        st.caption("The later tiers also apply. Edit them in the file.")


def _edges(project: Project, known: Knowledge, variables: list[str]) -> None:
    left, right = st.columns(2)
    source = left.selectbox("From", variables, index=None, key="knowledge source", placeholder="Cause")
    target = right.selectbox("To", variables, index=None, key="knowledge target", placeholder="Effect")

    def put(field: str, edges: list[Any]) -> None:
        change_knowledge(project, lambda: replace(known, **{field: edges}))

    unready = source is None or target is None or source == target
    for column, action, field in ((left, "Forbid", "forbidden"), (right, "Require", "required")):
        edges: list[Edge] = list(getattr(known, field))
        column.button(action, disabled=unready, width="stretch", on_click=put, args=(field, [*edges, (source, target)]))
        if len(edges) > MOST_EDGES_SHOWN:
            st.caption(f"{counted(len(edges), f'{field} edge')}. Edit them in the file.")
        elif edges:
            chips(field.capitalize(), edges, edges, partial(put, field), format_func=" → ".join)


def _file(project: Project, known: Knowledge, names: list[str]) -> None:
    def load() -> None:
        if file := st.session_state["knowledge file"]:
            change_knowledge(project, lambda: read_knowledge(Upload(file.name, file.getvalue())).matched(names))

    st.file_uploader("Replace by a Tetrad knowledge file", key="knowledge file", on_change=load)
    st.download_button(
        "Download knowledge", knowledge_text(known), "knowledge.txt", disabled=not known, on_click="ignore"
    )


def _summary(project: Project, known: Knowledge, names: list[str]) -> None:
    """Knowledge shapes every run, so it shows while the editor is folded too."""
    if not project.knowledge:
        return
    parts = knowledge_in_brief(known)
    text = f"Every run obeys {parts}." if parts else ""
    if unknown := project.knowledge.unknown(names):
        text += f" Knowledge about {quoted(unknown, 3)} does not apply to this data."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(markdown_safe(text))
        st.button("Clear knowledge", type="tertiary", on_click=setattr, args=(project.current, "knowledge", None))
