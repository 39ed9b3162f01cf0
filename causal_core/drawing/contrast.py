"""The edges that differ between groups of rows."""

from dataclasses import replace

import pandas as pd

from causal_core.drawing.focus import READABLE
from causal_core.drawing.scene import Scene, Stroke
from causal_core.drawing.styles import STYLES
from causal_core.graphs.graph import Graph
from causal_core.graphs.layout import WHOLE_PAGE, layered

_LEGEND = {
    "reversed": replace(STYLES["reversed"], label="Differs", meaning="Its effect differs between the groups."),
    "correct": replace(STYLES["correct"], label="No difference found", meaning="Chance could explain its difference."),
}


def contrast_scene(table: pd.DataFrame, level: float, graph: Graph) -> Scene:
    """A table from `contrast`, with the arrows of `graph`. Of a large one, the part with the smallest q-values."""
    pairs = list(zip(table["source"], table["target"], strict=True))
    arrows, listed = set(graph.edges) - graph.undirected, set(graph.edges)
    nodes = list(dict.fromkeys(end for pair in pairs for end in pair))[:READABLE]
    edges = [pair[::-1] if pair[::-1] in listed else pair for pair in pairs]
    strokes = [
        Stroke(*edge, "reversed" if q <= level else "correct", edge in arrows)
        for edge, q in zip(edges, table["q"], strict=True)
    ]
    return Scene(panes=(("", strokes),), legend=_LEGEND).at(
        layered(Graph.from_edges(edges).subgraph(nodes), WHOLE_PAGE)
    )
