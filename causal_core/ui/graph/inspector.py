"""The card under the picture: the errors at a glance, or the selected edge or variable."""

from collections.abc import Iterable
from itertools import islice

import streamlit as st

from causal_core.drawing.review import Review
from causal_core.drawing.scene import Scene
from causal_core.drawing.styles import STYLES
from causal_core.errors import listed
from causal_core.graphs.edits import add_edge, remove_edge, reverse_edge
from causal_core.graphs.graph import Edge
from causal_core.project.run import Run
from causal_core.ui.components import show_error
from causal_core.ui.graph import plots
from causal_core.ui.graph.state import GraphState
from causal_core.ui.text import markdown_safe

_LISTED = 4
_PLOT_HEIGHT = 210
_BADGES = {"reversed": "orange", "extra": "red", "missing": "blue", "undecided": "violet"}


def inspector(state: GraphState, run: Run, review: Review, scene: Scene) -> None:
    if edge := selected_edge(state, review):
        _inspect_edge(state, run, review, edge)
    elif state.selected:
        _inspect_node(state, run, review, state.selected[0])
    else:
        in_view = (edge for edge in review.highlights if all(end in scene.positions for end in edge))
        _list_highlights(state, run, review, list(islice(in_view, _LISTED)))


def selected_edge(state: GraphState, review: Review) -> Edge | None:
    """The selected pair, in the direction in which the result or else the truth has it."""
    if len(set(state.selected)) != 2:
        return None
    a, b = state.selected
    known = review.report.statuses if review.report else review.confidence
    return (b, a) if (a, b) not in known and (b, a) in known else (a, b)


def _list_highlights(state: GraphState, run: Run, review: Review, edges: list[Edge]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        invitation = "to learn why" if review.report else "for its evidence"
        st.markdown(f"**Click an edge** {invitation}, or a variable to see its parents and children.", width="stretch")
        _undo_button(state, run)
    with st.container(gap="xsmall"):
        for i, edge in enumerate(edges):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                name = markdown_safe(review.arrow(edge))
                st.button(name, key=f"graph highlight {i}", on_click=state.select, args=[list(edge)], width=140)
                st.markdown(f"{_badge(review, edge)} {markdown_safe(review.explanations(edge)[0].sentence)}")


def _inspect_edge(state: GraphState, run: Run, review: Review, edge: Edge) -> None:
    source, target = edge
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(
            f"**{markdown_safe(review.arrow(edge))}** &nbsp;{_badge(review, edge)} {_confidence(review, edge)}",
            width="stretch",
        )
        _edit_buttons(state, run, review, edge)
        _undo_button(state, run)
        if following := _following(review.highlights, edge):
            st.button("Next", help="The next edge worth a look", on_click=state.select, args=[list(following)])
    _show_refusal(state)
    first, *further = review.explanations(edge)
    st.markdown(markdown_safe(first.sentence))
    if edge in review.shown.graph.undirected and not review.report:
        st.caption("The method left the direction open: the data fit both ways.")
    for explanation in further:
        st.caption(markdown_safe(explanation.sentence))
    is_missing = review.report is not None and review.report.statuses.get(edge) == "missing"
    graph = review.report.truth if review.report and is_missing else review.shown.graph
    others = [parent for parent in graph.parents[target] if parent not in edge]
    if effect := review.effects.effect(source, target, others):
        figure = plots.relation_figure(review.effects, effect, source, target, adjusted=bool(others))
        plots.show_plot(figure, _PLOT_HEIGHT, "Scatter plot and partial-residual plot", key="graph relation")
        if review.effects.is_number(target):
            parents = (
                f"other {'true ' * is_missing}parents: {listed(others)}"
                if others
                else "other parents, of which it has none"
            )
            st.caption(markdown_safe(f"Left, the data. Right, the partial residuals of {target} given its {parents}."))


def _edit_buttons(state: GraphState, run: Run, review: Review, edge: Edge) -> None:
    graph, back = review.shown.graph, (edge[1], edge[0])
    if edge not in graph.edges:
        actions = [("Add", add_edge, edge)]
    elif edge in graph.undirected:
        actions = [("Point →", add_edge, edge), ("Point ←", add_edge, back), ("Remove", remove_edge, edge)]
    else:
        actions = [("Reverse", reverse_edge, edge), ("Remove", remove_edge, edge)]
    for name, change, ends in actions:
        st.button(name, on_click=state.edit, args=[run, change, *ends])


def _inspect_node(state: GraphState, run: Run, review: Review, name: str) -> None:
    graph = review.shown.graph
    key = f"graph effect of {name}"

    def add() -> None:
        target, st.session_state[key] = st.session_state[key], None
        state.edit(run, add_edge, name, target)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{markdown_safe(name)}**", width="stretch")
        targets = [other for other in graph.nodes if other != name]
        prompt = "Add an edge to…"
        st.selectbox(
            prompt, targets, None, key=key, on_change=add, placeholder=prompt, label_visibility="collapsed", width=200
        )
        _undo_button(state, run)
    _show_refusal(state)
    lines = {a if b == name else b for a, b in graph.undirected if name in (a, b)}
    truth = review.report.truth if review.report else None
    relatives, distribution = st.columns([2, 3])
    with relatives:
        _relatives(
            "Parents", [p for p in graph.parents[name] if p not in lines], truth.parents[name] if truth else None
        )
        _relatives(
            "Children", [c for c in graph.children[name] if c not in lines], truth.children[name] if truth else None
        )
        if lines:
            _relatives("Undirected", lines, None)
    with distribution:
        if review.effects.column(name).notna().any():
            plots.show_plot(
                plots.distribution_figure(review.effects, name), _PLOT_HEIGHT, "Distribution", key="graph values"
            )


def _relatives(title: str, found: Iterable[str], true: Iterable[str] | None) -> None:
    text = f"**{title}:** {markdown_safe(listed(sorted(found), 12)) or 'none'}"
    st.markdown(text if true is None else f"{text}  \n:gray[True: {markdown_safe(listed(sorted(true), 12)) or 'none'}]")


def _undo_button(state: GraphState, run: Run) -> None:
    if state.can_undo(run):
        st.button("Undo", on_click=state.undo, args=[run])


def _show_refusal(state: GraphState) -> None:
    if state.refusal:
        show_error(state.refusal)
        state.refusal = None


def _following(edges: list[Edge], edge: Edge) -> Edge | None:
    later = edges[edges.index(edge) + 1 :] if edge in edges else []
    return next((other for other in (*later[:1], *edges[:1]) if other != edge), None)


def _badge(review: Review, edge: Edge) -> str:
    if review.report and (status := review.report.statuses.get(edge)):
        return f":{_BADGES.get(status, 'gray')}-badge[{STYLES[status].label}]"
    return "" if review.confidence.get(edge, -1) >= review.threshold else ":gray-badge[No edge]"


def _confidence(review: Review, edge: Edge) -> str:
    if edge in review.confidence:
        return f":gray[confidence {review.confidence[edge]:.2f}]"
    ranking = review.result.ranking
    places = ((ranking["source"] == edge[0]) & (ranking["target"] == edge[1])).to_numpy().nonzero()[0]
    return f":gray[candidate {places[0] + 1:,} in the ranking]" if len(places) else ":gray[not among the candidates]"
