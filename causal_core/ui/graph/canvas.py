"""Draw a graph on any page, in one call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import streamlit as st

from causal_core.drawing import scene as scenes
from causal_core.drawing.focus import READABLE, readable_part
from causal_core.drawing.scene import Scene
from causal_core.evaluate.report import compare
from causal_core.graphs.graph import Edge, Graph, GraphLike, as_graph
from causal_core.graphs.layout import HALF_PAGE, WHOLE_PAGE, Positions, layered
from causal_core.ui.graph.network import network_data
from causal_core.ui.graph.script import graph_asset, loader


def draw_graph(
    graph: GraphLike,
    *,
    key: str,
    height: int = 360,
    node_colours: Mapping[str, str] | None = None,
    node_notes: Mapping[str, str] | None = None,
    positions: Positions | None = None,
) -> None:
    """One graph. `node_colours` are fills such as "#1d6fe0", and `node_notes` a second line under each name."""
    drawn = as_graph(graph)
    scene = replace(scenes.plain(drawn), node_colours=node_colours or {}, node_notes=node_notes or {})
    placed = scene.at(positions or _layout(scene, drawn, (HALF_PAGE + WHOLE_PAGE) / 2))
    draw_scene(placed, key=key, height=height)
    _say_if_partial(placed, drawn)


def draw_comparison(result: GraphLike, truth: GraphLike, *, key: str, height: int = 380) -> None:
    """Predicted beside true, with the wrong edges highlighted and counted."""
    report = compare(result, truth)
    scene = scenes.side_by_side(report)
    placed = scene.at(_layout(scene, report.backbone, HALF_PAGE))
    draw_scene(placed, key=key, height=height)
    _say_if_partial(placed, report.truth)


def draw_scene(
    scene: Scene,
    *,
    key: str,
    height: int,
    frame: str = "",
    selected: Sequence[str] = (),
    evidence: Sequence[Edge] = (),
    on_select: Callable[[list[str]], None] | None = None,
    on_move: Callable[[str, float, float], None] | None = None,
    on_tidy: Callable[[], None] | None = None,
    on_filter: Callable[[list[str]], None] | None = None,
) -> None:
    """`selected` names a node, or the two ends of an edge. `evidence` stays bright beside it."""
    data = network_data(scene, frame) | {
        "height": height,
        "selected": list(selected),
        "evidence": list(evidence),
        "switchedOff": sorted(scene.switched_off),
        "reports": on_select is not None,
    }

    def relay(event: str, handler: Callable[..., None] | None) -> Callable[[], None]:
        def callback() -> None:
            if handler and (value := st.session_state[key].get(event)):
                handler(*value["arguments"])

        return callback

    handlers = {"select": on_select, "move": on_move, "tidy": on_tidy, "filter": on_filter}
    _component()(key=key, data=data, **{f"on_{event}_change": relay(event, act) for event, act in handlers.items()})


def _component() -> Callable[..., Any]:
    return st.components.v2.component("graph_view", js=loader(), css=graph_asset("view.css"))


def _layout(scene: Scene, graph: Graph, aspect: float) -> Positions:
    shown = graph.nodes if len(graph.nodes) <= READABLE else readable_part(scene) or graph.nodes[:READABLE]
    return _cached_layout(graph.subgraph(shown), aspect)


_cached_layout = lru_cache(maxsize=64)(layered)


def _say_if_partial(scene: Scene, graph: Graph) -> None:
    if len(scene.variables) < len(graph.nodes):
        st.caption(f"Showing {len(scene.variables):,} of {len(graph.nodes):,} variables.")
