"""The card under the picture: what to look at first, or the selected edge, variable or hidden cause."""

from itertools import islice

import streamlit as st

from causal_core.drawing.differences import differences
from causal_core.drawing.review import Review
from causal_core.drawing.scene import Scene
from causal_core.errors import counted, listed
from causal_core.graphs.graph import Edge
from causal_core.graphs.questions import MOST_OTHERS, Question
from causal_core.ui.graph.cards import answer_buttons, edge_badge, edit_button, show_outcome, undo_button
from causal_core.ui.graph.edge_card import edge_card
from causal_core.ui.graph.hidden_card import hidden_card
from causal_core.ui.graph.state import GraphState
from causal_core.ui.graph.variable_card import variable_card
from causal_core.ui.text import markdown_safe

_LISTED = 4


def inspector(state: GraphState, review: Review, scene: Scene) -> None:
    if edge := selected_edge(state, review):
        edge_card(state, review, edge)
    elif state.selected and state.selected[0] in review.hidden:
        hidden_card(state, review, state.selected[0])
    elif state.selected:
        variable_card(state, review, state.selected[0])
    else:
        _overview(state, review, scene)


def selected_edge(state: GraphState, review: Review) -> Edge | None:
    """The selected pair, in the direction in which the result or else the truth has it."""
    if len(set(state.selected)) != 2:
        return None
    a, b = state.selected
    known = review.report.statuses if review.report else review.confidence
    return (b, a) if (a, b) not in known and (b, a) in known else (a, b)


def list_differences(state: GraphState, scene: Scene) -> None:
    """Of two runs."""
    table = differences(scene)
    st.markdown(
        f"**The runs differ on {counted(len(table), 'pair')}.**" + " Pick one for its evidence." * bool(len(table))
    )
    key = f"graph differences {hash(tuple(table.index))}"

    def select() -> None:
        for row, _ in st.session_state[key].selection.cells:
            state.select(list(table.index[row]))

    if len(table):
        rows, height = table.reset_index(drop=True), min(250, 38 + 35 * len(table))
        st.dataframe(rows, hide_index=True, height=height, key=key, on_select=select, selection_mode="single-cell")


def _overview(state: GraphState, review: Review, scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        invitation = "to learn why" if review.report else "for its evidence"
        st.markdown(f"**Click an edge** {invitation}, or a variable to see its parents and children.", width="stretch")
        undo_button(state, review)
    show_outcome(state)
    # With a truth the errors come first. Without one, the next step is to settle the lines.
    question = review.question(state.skipped)
    if question and not review.report:
        _ask(state, review, question)
    in_view = (edge for edge in review.highlights if all(end in scene.positions for end in edge))
    causes = [name for name in scene.positions if name in review.hidden]
    with st.container(gap="xsmall"):
        for i, edge in enumerate(islice(in_view, _LISTED)):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                name = markdown_safe(review.arrow(edge))
                st.button(name, key=f"graph highlight {i}", on_click=state.select, args=[list(edge)], width=160)
                st.markdown(f"{edge_badge(review, edge)} {markdown_safe(review.explanations(edge)[0].sentence)}")
    if causes:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"Hidden causes: {review.hidden_score}", width="content")
            for name in causes:
                st.button(markdown_safe(name), key=f"graph cause {name}", on_click=state.select, args=[[name]])
    if question and review.report:
        _ask(state, review, question)


def _ask(state: GraphState, review: Review, question: Question) -> None:
    name, others = question.variable, question.others
    least, most = sorted((question.if_first, question.if_last))
    gain = "their line" if most == 1 else f"{'up to ' * (least < most)}{counted(most, 'line')}"
    asked = f"Which comes first, {name} or {others[0]}?"
    if len(others) > 1:
        asked = f"Does {name} come before or after {listed(others, MOST_OTHERS)}?"
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{markdown_safe(asked)}** Your answer directs {gain}.")
        with st.container(horizontal=True, gap="xsmall"):
            if len(others) == 1:
                answer_buttons(state, review, (name, others[0]))
            else:
                edit_button("Before them all", question, state.answer, review, question.arrows(True))
                edit_button("After them all", question, state.answer, review, question.arrows(False))
            neither = "I don't know" if len(others) == 1 else "Neither, or I don't know"
            edit_button(neither, question, state.skip, question.topic, type="tertiary")
