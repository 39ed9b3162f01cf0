"""The Export menu. The pictures and the report show what is on screen, and the graph files the whole run."""

from functools import partial

import streamlit as st

from causal_core.drawing.exports import export_bytes
from causal_core.drawing.review import Review
from causal_core.drawing.scene import Scene
from causal_core.drawing.svg import picture_svg
from causal_core.project.run import Run
from causal_core.ui.graph.script import graph_asset

_FILES = {
    ".html": ("Report (HTML)", "text/html"),
    ".csv": ("Edges (CSV)", "text/csv"),
    ".graphml": ("GraphML, for Cytoscape", "application/graphml+xml"),
    ".dot": ("DOT, for Graphviz", "text/vnd.graphviz"),
    ".dagitty": ("DAGitty", "application/octet-stream"),
    ".svg": ("Picture (SVG)", "image/svg+xml"),
}


def export_menu(run: Run, review: Review, scene: Scene, other: Review | None) -> None:
    menu = st.popover("Export", key="graph export", on_change="rerun")
    if not menu.open:
        return
    stem = f"graph-run-{run.number}"
    with menu, st.container(gap="xsmall"):
        for ending, (label, mime) in _FILES.items():
            content = partial(export_bytes, ending, review, scene, other)
            st.download_button(label, content, stem + ending, mime, on_click="ignore", width="stretch")
        png_button = st.components.v2.component(
            "graph_png", html="<button>Picture (PNG)</button>", css=graph_asset("png.css"), js=graph_asset("png.js")
        )
        png_button(key="graph png", data={"svg": picture_svg(scene), "name": f"{stem}.png"})
