"""The edges as a heat map, with causes in rows and effects in columns."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from causal_core.drawing.focus import READABLE
from causal_core.drawing.scene import Scene, Stroke
from causal_core.drawing.styles import MARKS
from causal_core.graphs.layout import label
from causal_core.ui.graph.plots import GRID, colour_of, is_dark, show_plot
from causal_core.ui.graph.state import GraphState
from causal_core.ui.text import plotly_safe

MOST_VARIABLES = 300


def draw_matrix(scene: Scene, state: GraphState, height: int) -> None:
    names = list(scene.matrix)
    readable = len(names) <= READABLE
    _legend(scene, state)
    figure = go.Figure()
    for kind in scene.legend:
        if kind not in scene.switched_off:
            figure.add_traces(_traces(kind, scene, names, readable))
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plotly_safe(label(name)) for name in names]}
    axis = {"showgrid": False, "zeroline": False, "constrain": "domain", "showticklabels": readable}
    if readable:
        borders = {"tickvals": np.arange(len(names) + 1) - 0.5, "showgrid": True, "gridcolor": GRID}
        axis |= ticks | {"minor": borders, "tickfont": {"size": 13 if len(names) <= 20 else 10}}
    figure.update_layout(
        xaxis=axis | {"title": "Effect", "side": "top", "range": [-0.5, len(names) - 0.5]},
        yaxis=axis | {"title": "Cause", "range": [len(names) - 0.5, -0.5]},
        legend={"y": 0.5, "itemsizing": "constant", "font": {"size": 14}, "itemclick": False, "itemdoubleclick": False},
        showlegend=True,
        dragmode=False if readable else "zoom",
    )

    def select() -> None:
        for point in st.session_state["graph matrix"].selection.points[:1]:
            state.select([names[int(point["y"])], names[int(point["x"])]])

    show_plot(figure, height, "The edges as a matrix", key="graph matrix", on_select=select, selection_mode="points")


def _legend(scene: Scene, state: GraphState) -> None:
    """Plotly's own legend cannot tell the page what it hides, and the exports must know."""
    key = "graph matrix kinds"
    st.session_state[key] = [kind for kind in scene.legend if kind not in scene.switched_off]
    st.pills(
        "Show",
        list(scene.legend),
        selection_mode="multi",
        format_func=lambda kind: scene.legend[kind].label,
        key=key,
        on_change=lambda: state.switch_off([kind for kind in scene.legend if kind not in st.session_state[key]]),
        label_visibility="collapsed",
    )


def _traces(kind: str, scene: Scene, names: list[str], readable: bool) -> list[go.Heatmap | go.Scatter]:
    """A heat map cannot be clicked, so a marker lies on each filled cell. It also carries a sign for its kind."""
    index, style, colour = {name: i for i, name in enumerate(names)}, scene.legend[kind], colour_of(kind)
    strokes: list[Stroke] = [stroke for stroke in scene.strokes if stroke.kind == kind]
    places = [stroke.cell(index) for stroke in strokes]
    rows, columns = [row for row, _ in places], [column for _, column in places]
    cells = np.zeros((len(names), len(names)), np.uint8)
    cells[rows, columns] = 1
    mark, gap = MARKS.get(kind, ""), 2 if readable else 0
    colours = [[0, "rgba(0,0,0,0)"], [1, colour]]
    filled = {"zmin": 0, "zmax": 1, "colorscale": colours, "xgap": gap, "ygap": gap, "showscale": False}
    return [
        go.Heatmap(z=cells, hoverinfo="skip", legendgroup=kind, **filled),
        go.Scatter(
            x=columns if places else [None],
            y=rows if places else [None],
            mode="markers",
            marker={"symbol": "square", "color": colour, "size": 12 if len(names) <= 20 else 6 if readable else 3},
            name=f"{len(strokes):,} {style.label}" + f" ({mark})" * bool(mark),
            legendgroup=kind,
            hovertext=[f"{plotly_safe(stroke.arrow)} · {style.label.lower()}" for stroke in strokes],
            hoverinfo="text",
            unselected={"marker": {"opacity": 1}},
        ),
        go.Scatter(
            x=columns if readable else [],
            y=rows if readable else [],
            mode="text",
            text=mark,
            textfont={
                "color": "#11181d" if is_dark() else "#ffffff",
                "size": 15 if len(names) <= 20 else 10,
                "weight": 700,
            },
            unselected={"textfont": {"color": "#11181d" if is_dark() else "#ffffff"}},
            legendgroup=kind,
            showlegend=False,
            hoverinfo="skip",
        ),
    ]
