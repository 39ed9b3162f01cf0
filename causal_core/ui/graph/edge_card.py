"""One edge: is it there, which way does it run, and what do the data show?"""

from functools import partial

import streamlit as st

from causal_core.drawing.review import Review
from causal_core.errors import listed
from causal_core.evaluate.explanations import held_fixed
from causal_core.graphs.edits import add_edge, remove_edge, reverse_edge
from causal_core.graphs.graph import Edge
from causal_core.ui.graph import plots
from causal_core.ui.graph.cards import PLOT_HEIGHT, answer_buttons, edge_badge, edit_button, show_outcome, undo_button
from causal_core.ui.graph.series import series_panel
from causal_core.ui.graph.state import GraphState
from causal_core.ui.perturbations.evidence import edge_evidence
from causal_core.ui.text import markdown_safe


def edge_card(state: GraphState, review: Review, edge: Edge) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{markdown_safe(review.arrow(edge))}** &nbsp;{edge_badge(review, edge)}", width="stretch")
        _edit_buttons(state, review, edge)
        undo_button(state, review)
        if following := _following(review.highlights, edge):
            st.button("Next", help="The next edge worth a look", on_click=state.select, args=[list(following)])
    show_outcome(state)
    explanations = review.explanations(edge)
    sentences = markdown_safe(" ".join(explanation.sentence for explanation in explanations))
    # A reversed or undecided edge is there, so what went wrong with it belongs to the second question.
    is_turned = review.report is not None and review.report.statuses.get(edge) in ("reversed", "undecided")
    st.markdown(f"**Is there an edge?** {_confidence(review, edge)} {'' if is_turned else sentences}")
    if edge in review.shown.graph.confidence:
        why = markdown_safe(review.why_this_way(edge))
        why = "" if is_turned and explanations[0].kind == "edited" else why
        st.markdown(f"**Which way?** {_direction(review, edge)} {sentences if is_turned else ''} {why}")
    if edge in review.shown.graph.undirected:
        with st.container(horizontal=True, gap="xsmall"):
            answer_buttons(state, review, edge)
    edge_evidence(review.data, review.result, edge)
    _evidence(review, edge)


def _evidence(review: Review, edge: Edge) -> None:
    if series_panel(review, edge):
        return
    (source, target), graph, relations = edge, review.graph_with(edge), review.relations
    others = held_fixed(edge, graph, relations)
    if edge in graph.lags or not (relation := relations.between(source, target, others)):
        return
    figure = plots.relation_figure(relations, relation, source, target, adjusted=bool(others))
    plots.show_plot(figure, PLOT_HEIGHT, "Scatter plot and partial-residual plot", key="graph relation")
    if relations.is_number(target):
        are_parents = not any((other, target) in graph.undirected for other in (source, *others))
        whose = f"its other {'true ' * (graph is not review.shown.graph)}parents: " if are_parents else ""
        given = f"given {whose}{listed(others)}" if others else "with nothing else to hold fixed"
        st.caption(markdown_safe(f"Left, the data. Right, the partial residuals of {target} {given}."))


def _edit_buttons(state: GraphState, review: Review, edge: Edge) -> None:
    graph, (source, target) = review.shown.graph, edge
    add, reverse = (
        partial(change, source=source, target=target, threshold=review.threshold) for change in (add_edge, reverse_edge)
    )
    if edge not in graph.confidence:
        edit_button("Add", edge, state.edit, review.result, add, list(edge))
        return
    if edge not in graph.undirected and edge not in graph.lags:
        edit_button("Reverse", edge, state.edit, review.result, reverse, list(edge[::-1]))
    edit_button(
        "Remove", edge, state.edit, review.result, partial(remove_edge, source=source, target=target), list(edge)
    )


def _following(edges: list[Edge], edge: Edge) -> Edge | None:
    later = edges[edges.index(edge) + 1 :] if edge in edges else []
    return next((other for other in (*later[:1], *edges[:1]) if other != edge), None)


def _confidence(review: Review, edge: Edge) -> str:
    if edge in review.confidence:
        return f"Confidence {review.confidence[edge]:.2f}."
    ranking = review.result.ranking
    places = ((ranking["source"] == edge[0]) & (ranking["target"] == edge[1])).to_numpy().nonzero()[0]
    return (
        f"Not in this graph, and candidate {places[0] + 1:,} in the ranking." if len(places) else "Not in this graph."
    )


def _direction(review: Review, edge: Edge) -> str:
    graph, arrow = review.shown.graph, markdown_safe(" → ".join(edge))
    chance = graph.direction.get(edge)
    if not graph.is_line(edge):
        return f"{arrow}." if chance in (None, 1) or edge in graph.lags else f"{arrow}, with probability {chance:.2f}."
    return "Open." if chance is None or chance < 0.55 else f"Open. {arrow} has probability {chance:.2f}."
