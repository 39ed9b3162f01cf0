"""One treatment and one outcome: how large the effect is, and what was adjusted for."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from causal_core.effects.answer import Effect
from causal_core.effects.comparisons import Comparison, compare_effect
from causal_core.effects.question import Variable, has_levels, has_mean
from causal_core.graphs.graph import Edge, Graph, as_graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.paths import reachable
from causal_core.graphs.result import Result
from causal_core.ui.generate.effect_pictures import adjustment_picture, response_plot, roles_table
from causal_core.ui.generate.fitted import Source, computed
from causal_core.ui.text import markdown_safe

EDGES_CONSIDERED = 200


def effect_view(source: Source) -> None:
    if len(source.data.variables) < 2:
        st.info("An effect needs two variables, and these data have one.")
        return
    knowledge = (source.workspace.project.knowledge or Knowledge()).within(source.data.variables)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        treatment, outcome = _pair(source, knowledge)
        options = _options(source, treatment, outcome) | {"knowledge": knowledge or None}
        with st.popover("What came first"):
            options |= _sides(source, treatment, outcome)
    asked = source.data, source.graph, treatment, outcome
    found: Comparison | None = computed(source.workspace, "Estimating the effect", compare_effect, *asked, **options)
    if found is None:
        return
    answer = found.answer
    st.subheader(markdown_safe(str(answer)), anchor=False)
    _ask(source, answer)
    if not answer.knowable:
        st.warning(markdown_safe(" ".join(note for note in answer.notes if "cannot be known" in note)))
    picture, plot = st.columns([3, 2], gap="medium")
    with picture:
        adjustment_picture(source, answer)
    with plot:
        response_plot(found)
    st.markdown("\n".join(f"- {markdown_safe(note)}" for note in answer.notes if "cannot be known" not in note))
    roles_table(answer)


def _choose(source: Source, label: str, options: Sequence[str], first: str, about: str = "") -> str:
    key = source.key(f"{label} {about}".strip())
    if st.session_state.get(key) not in options:
        st.session_state[key] = first
    return st.selectbox(label, options, key=key, persist_state="session", width=170)


def _pair(source: Source, knowledge: Knowledge) -> Edge:
    """At first the two that end the tiers, or else a pair for which adjusting matters."""
    names = source.data.variables
    graph = as_graph(source.graph).subgraph(names)
    tiers = (
        (knowledge or (isinstance(source.graph, Result) and source.graph.knowledge) or Knowledge()).within(names).tiers
    )
    ends = [tier[0] for tier in tiers[-2:] if len(tier) == 1]
    first_treatment, first_outcome = ends if len(ends) == 2 else _telling_pair(graph)
    treatment = _choose(source, "Treatment", names, first_treatment)
    others = [name for name in names if name != treatment]
    likely = [first_outcome] if treatment == first_treatment else graph.children[treatment]
    return treatment, _choose(
        source, "Outcome", others, next(name for name in (*likely, *others) if name in others), treatment
    )


def _options(source: Source, treatment: str, outcome: str) -> dict[str, Any]:
    """Only those that these two variables call for."""

    def categories(name: str) -> list[str]:
        return [str(category) for category in Variable.of(source.data.frame[name], categorical=True).categories or ()]

    options: dict[str, Any] = {}
    if not has_mean(source.data, outcome) and (ends := categories(outcome)):
        options["category"] = _choose(source, "Category", ends, ends[-1], outcome)
    if has_levels(source.data, treatment):
        if len(levels := categories(treatment)) > 2:
            treated = _choose(source, "Compare", levels, levels[-1], treatment)
            others = [level for level in levels if level != treated]
            options["values"] = _choose(source, "With", others, others[0], treatment), treated
        treated_only = _choose(source, "Among", ["Everyone", "The treated"], "Everyone") == "The treated"
        options["among"] = "treated" if treated_only else "all"
    return options


def _sides(source: Source, treatment: str, outcome: str) -> dict[str, list[str]]:
    """What the user knows about the order overrules the graph."""
    others, sides = [name for name in source.data.variables if name not in (treatment, outcome)], {}
    for side in ("before", "after"):
        key = source.key(f"{side} {treatment} {outcome}")
        sides[side] = st.multiselect(
            markdown_safe(f"Came {side} {treatment}"), others, key=key, persist_state="session"
        )
    return sides


def _ask(source: Source, answer: Effect) -> None:
    def place(side: str, names: Sequence[str]) -> None:
        key = source.key(f"{side} {answer.treatment} {answer.outcome}")
        st.session_state[key] = list(dict.fromkeys([*st.session_state.get(key, []), *names]))

    if answer.question:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{markdown_safe(answer.question)}** The effect depends on it.", width="stretch")
            st.button("Yes, before", on_click=place, args=("before", answer.open[:1]))
            st.button("No, after", on_click=place, args=("after", answer.open[:1]))


def _telling_pair(graph: Graph) -> Edge:
    """An arrow whose ends share causes, since there seeing and doing differ."""

    def interest(edge: Edge) -> tuple[bool, int]:
        cause, effect = edge
        others = set(graph.parents[effect]) - {cause}
        shared = reachable(graph.parents, [cause]) & (others | reachable(graph.parents, others))
        return edge not in graph.undirected, len(shared) + 3 * len(others.intersection(graph.parents[cause]))

    return max(
        graph.same_step().edges[:EDGES_CONSIDERED] or graph.edges[:1],
        key=interest,
        default=(graph.nodes[0], graph.nodes[1]),
    )
