"""The picture on the Graph page: which variables it shows, where they stand, and what a click does."""

from dataclasses import replace

import streamlit as st

from causal_core.drawing import scene as scenes
from causal_core.drawing.focus import READABLE, around, busiest, densest_part, readable_part
from causal_core.drawing.review import Review
from causal_core.drawing.scene import Scene
from causal_core.evaluate.report import compare
from causal_core.graphs.layout import HALF_PAGE, WHOLE_PAGE, Positions, causal_order, free_place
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
    scene = pair or review.scene(nodes, overlay=view.kind in (OVERLAY, MATRIX))
    laid_out = list(review.result.nodes) if len(review.result.nodes) <= READABLE else nodes
    layout = _layout(state, run, review, laid_out)
    places = _with_hidden_causes({name: layout[name] for name in nodes}, layout, scene)
    stretch = WHOLE_PAGE / HALF_PAGE if review.report and len(scene.panes) == 1 else 1.0
    scene = replace(scene.at(places, stretch), switched_off=state.switched_off.intersection(scene.legend))

    def move(name: str, x: float, y: float) -> None:
        if name in places:
            layout[name] = (round(x / stretch, 1), round(y, 1))
            run.entry.layout_of(laid_out).update(layout)

    def tidy() -> None:
        for layouts in (state.layouts, run.entry.layouts):
            layouts.pop(frozenset(laid_out), None)
        state.tidied += 1

    if view.kind == MATRIX:
        order = causal_order(review.backbone.subgraph(nodes))
        scene = replace(scene, matrix=(*(name for name in places if name in scene.hidden), *order))
        draw_matrix(scene, state, height=min(max(HEIGHT, 80 + 15 * len(nodes)), 760))
    else:
        edge = selected_edge(state, review)
        draw_scene(
            scene,
            key="graph picture",
            height=HEIGHT,
            frame=f"{id(state)} {state.tidied}",
            selected=state.selected,
            evidence=review.explanations(edge)[0].evidence if edge and not pair else (),
            on_select=state.select,
            on_move=move,
            on_tidy=tidy,
            on_filter=state.switch_off,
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
    if not {name for name in state.selected if name not in outline.hidden} <= set(nodes):
        nodes = state.opening = readable_part(outline, state.selected)
    share = f"{len(nodes):,} of {len(everything):,} variables"
    if (linked := busiest(outline)) and set(linked) <= set(nodes):
        return nodes, f"Showing the {share} that have an edge."
    return nodes, f"Showing {share}, around {markdown_safe(nodes[0])}. Find another variable, or show all."


def _layout(state: GraphState, run: Run, review: Review, nodes: list[str]) -> Positions:
    """Each set of variables has one layout for all runs, so that nothing jumps between them."""
    part = frozenset(nodes)
    if (moved := run.entry.layouts.get(part, {})).keys() >= part:
        return moved
    if part not in state.layouts:
        state.layouts = dict([*list(state.layouts.items())[-_LAYOUTS_KEPT:], (part, review.layout(nodes))])
    return state.layouts[part]


def _with_hidden_causes(places: Positions, layout: Positions, scene: Scene) -> Positions:
    """Those that act on a variable in the picture. One that is new to the layout joins it."""
    children: dict[str, list[str]] = {}
    for stroke in scene.strokes:
        if stroke.kind == "hidden" and stroke.target in places:
            children.setdefault(stroke.source, []).append(stroke.target)
    for cause in children:
        if cause not in layout:
            layout[cause] = free_place(cause, children[cause], layout)
    return places | {cause: layout[cause] for cause in children}
