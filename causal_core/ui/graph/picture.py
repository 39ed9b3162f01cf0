"""The picture on the Graph page: which variables it shows, where they stand, and what a click does."""

import streamlit as st

from causal_core.drawing import scene as scenes
from causal_core.drawing.focus import READABLE, around, densest_part, readable_part
from causal_core.drawing.review import Review
from causal_core.drawing.scene import Scene
from causal_core.evaluate.report import compare
from causal_core.graphs.layout import HALF_PAGE, WHOLE_PAGE, Positions
from causal_core.project.run import Run
from causal_core.ui.graph.canvas import draw_scene
from causal_core.ui.graph.controls import MATRIX, OVERLAY, View
from causal_core.ui.graph.inspector import selected_edge
from causal_core.ui.graph.matrix import MOST_VARIABLES, draw_matrix
from causal_core.ui.graph.state import GraphState
from causal_core.ui.text import markdown_safe

HEIGHT = 384
_MOST_DRAWN = 2_000
_LAYOUTS_KEPT = 20


def graph_picture(state: GraphState, run: Run, review: Review, view: View) -> Scene:
    """Draw the view, and return its scene for the exports."""
    pair = None
    if view.other:
        pair = scenes.between_runs(compare(review.shown.graph, view.other.shown.graph), (run.label, view.other.label))
    nodes, caption = _choose_nodes(state, review, view, pair)
    layout = _layout(state, review, nodes)
    scene = pair or review.scene(nodes, overlay=view.kind in (OVERLAY, MATRIX))
    stretch = WHOLE_PAGE / HALF_PAGE if review.report and len(scene.panes) == 1 else 1.0
    scene = scene.at({name: layout[name] for name in nodes}, stretch)

    def move(name: str, x: float, y: float) -> None:
        if name in layout:
            layout[name] = (round(x / stretch, 1), round(y, 1))

    if view.kind == MATRIX:
        draw_matrix(scene, review.backbone, state, height=min(max(HEIGHT + 38, 80 + 15 * len(nodes)), 760))
    else:
        edge = selected_edge(state, review)
        draw_scene(
            scene,
            key="graph picture",
            height=HEIGHT,
            frame=str(id(layout)),
            selected=state.selected,
            evidence=review.explanations(edge)[0].evidence if edge and not pair else (),
            on_select=state.select,
            on_move=move,
            on_tidy=layout.clear,
        )
    if review.report is None and not caption:
        caption = "To see errors, add a true graph on the Data page."
    if caption:
        st.caption(caption)
    return scene


def _choose_nodes(state: GraphState, review: Review, view: View, pair: Scene | None) -> tuple[list[str], str]:
    """The variables to draw, and a caption if some are left out. The threshold has no say, so nothing jumps."""
    everything = list(review.result.nodes)
    most = MOST_VARIABLES if view.kind == MATRIX else _MOST_DRAWN
    if view.focus is None and len(everything) <= READABLE:
        return everything, ""
    outline = pair or review.whole.outline
    if view.focus is not None:
        relatives = around(outline, view.focus, view.reach)
        nodes = relatives[: most if view.show_all else READABLE]
        of_what = f"of the {len(relatives) - 1:,} {view.reach} of {markdown_safe(view.focus)}"
        return nodes, f"Showing the nearest {len(nodes) - 1:,} {of_what}." if len(nodes) < len(relatives) else ""
    if view.show_all:
        nodes = densest_part(outline, everything, most)
        share = f"{len(nodes):,} of {len(everything):,}"
        return nodes, f"Showing the {share} variables with the most edges." if len(nodes) < len(everything) else ""
    state.opening = state.opening or readable_part(outline) or everything[:READABLE]
    nodes = state.opening
    if not set(state.selected) <= set(nodes):
        nodes = state.opening = readable_part(outline, state.selected)
    share = f"{len(nodes):,} of {len(everything):,}"
    return nodes, f"Showing {share} variables, around {markdown_safe(nodes[0])}. Find another variable, or show all."


def _layout(state: GraphState, review: Review, nodes: list[str]) -> Positions:
    """The project keeps the whole graph's layout. A part of a large graph gets a compact one of its own."""
    project, everything = state.project, review.result.nodes
    if len(nodes) == len(everything) or len(everything) <= READABLE:
        if project.layout.keys() != set(everything):
            project.layout = review.layout(everything)
        return project.layout
    part = frozenset(nodes)
    if not state.part_layouts.get(part):
        recent = list(state.part_layouts.items())[-_LAYOUTS_KEPT:]
        state.part_layouts = dict([*recent, (part, review.layout(nodes))])
    return state.part_layouts[part]
