"""One variable: its relatives and its values."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from causal_core.drawing.review import Review
from causal_core.errors import listed
from causal_core.graphs.edits import add_edge
from causal_core.graphs.graph import Graph
from causal_core.ui.graph import plots
from causal_core.ui.graph.cards import PLOT_HEIGHT, show_outcome, undo_button
from causal_core.ui.graph.hidden_card import add_hidden_cause
from causal_core.ui.graph.state import GraphState
from causal_core.ui.text import markdown_safe


def variable_card(state: GraphState, review: Review, name: str) -> None:
    graph, key = review.shown.graph, f"graph effect of {name}"

    def add() -> None:
        target, st.session_state[key] = st.session_state[key], None
        change = partial(add_edge, source=name, target=target, threshold=review.threshold)
        state.edit(review.result, change, [name, target])

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{markdown_safe(name)}**", width="stretch")
        targets = [other for other in graph.nodes if other != name]
        prompt = "Add an edge to…"
        st.selectbox(
            prompt, targets, None, key=key, on_change=add, placeholder=prompt, label_visibility="collapsed", width=200
        )
        add_hidden_cause(state, review, name)
        undo_button(state, review)
    show_outcome(state)
    found, true = _relatives(graph, name), _relatives(review.report.truth, name) if review.report else {}
    relatives, distribution = st.columns([2, 3])
    with relatives:
        for title, names in found.items():
            if names or true.get(title) or title in ("Parents", "Children"):
                truly = (
                    f"  \n:gray[True: {_spell(true[title])}]" if true and (true[title] or title != "Lines to") else ""
                )
                st.markdown(f"**{title}:** {_spell(names)}{truly}")
    with distribution:
        if review.relations.column(name).notna().any():
            figure = plots.distribution_figure(review.relations, name)
            plots.show_plot(figure, PLOT_HEIGHT, "Distribution", key="graph values")


def _relatives(graph: Graph, name: str) -> dict[str, list[str]]:
    return {
        "Parents": [other for other in graph.parents[name] if not graph.is_line((other, name))],
        "Children": [other for other in graph.children[name] if not graph.is_line((name, other))],
        "Lines to": [a if b == name else b for a, b in graph.undirected if name in (a, b) and graph.is_line((a, b))],
        "Hidden causes": [cause for cause, children in graph.hidden.items() if name in children],
    }


def _spell(names: Iterable[str]) -> str:
    return markdown_safe(listed(sorted(names), 12)) or "none"
