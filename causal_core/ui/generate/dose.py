"""One cause and one effect: what doing gives, beside what seeing suggests."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from causal_core.generate.columns import Column
from causal_core.generate.tasks import Responses, responses
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.paths import reachable
from causal_core.ui.generate.fitted import Fitted, alternatives, computed, name_open_directions, reversals
from causal_core.ui.generate.plots import BLUE, GREEN, GREY, ORANGE, axis, faded, show
from causal_core.ui.text import markdown_safe, plotly_safe

EDGES_CONSIDERED = 200


def dose_view(fitted: Fitted) -> None:
    model = fitted.model
    if len(model.variables) < 2:
        st.info("A response needs two variables, and these data have one.")
        return
    controls, picture = st.columns([1, 3], gap="large")
    with controls:
        cause, effect, category = _question(fitted)
        others = alternatives(fitted, [cause])
        name_open_directions(model, others, [cause])
        if effect not in reachable(model.graph.children, [cause]):
            st.info(markdown_safe(f"No path leads from {cause} to {effect} in this graph, so doing changes nothing."))
        st.caption(
            "**Doing** sets the cause and lets the graph do the rest. Its band holds 95% of the fit's uncertainty, "
            "if the graph is right.\n\n**Seeing** averages the real rows where the cause happened to have that value. "
            "Common causes pull the two apart."
        )
    with picture:
        question = cause, effect, category
        if curves := computed(fitted.workspace, "Trying each dose", responses, model, others, fitted.data, question):
            labels = [f"Doing, if {reversals(model, other, [cause])}" for other in others]
            outcome = f"Mean of {effect}" if category is None else f"Share of {effect} = {category}"
            traces = _traces(model.column(cause), curves, labels)
            show(traces, "dose", 470, xaxis=axis(model.column(cause)), yaxis={"title": {"text": plotly_safe(outcome)}})


def _question(fitted: Fitted) -> tuple[str, str, str | None]:
    def choose(label: str, options: Sequence[str], first: str, about: str = "") -> str:
        key = fitted.key(f"{label} {about}")
        return st.selectbox(label, options, options.index(first), key=key, persist_state="session")

    graph = fitted.model.graph
    first_cause, first_effect = _telling_pair(graph)
    cause = choose("Cause", graph.nodes, first_cause)
    others = [name for name in graph.nodes if name != cause]
    likely = first_effect if cause == first_cause else next(iter(graph.children[cause]), others[0])
    effect = choose("Effect", others, likely, cause)
    if (categories := fitted.model.column(effect).categories) is None:
        return cause, effect, None
    return cause, effect, choose("Category", [str(category) for category in categories], str(categories[-1]), effect)


def _telling_pair(graph: Graph) -> Edge:
    """An arrow whose ends share causes, since there seeing and doing differ."""

    def interest(edge: Edge) -> tuple[bool, int]:
        cause, effect = edge
        others = set(graph.parents[effect]) - {cause}
        shared = reachable(graph.parents, [cause]) & (others | reachable(graph.parents, others))
        return edge not in graph.undirected, len(shared) + 3 * len(others.intersection(graph.parents[cause]))

    return max(graph.edges[:EDGES_CONSIDERED], key=interest, default=(graph.nodes[0], graph.nodes[1]))


def _traces(cause: Column, curves: Responses, alternative_labels: Sequence[str]) -> list[dict[str, Any]]:
    smooth = cause.categories is None

    def line(curve: pd.DataFrame, name: str, colour: str, dash: str = "solid", width: int = 3) -> dict[str, Any]:
        return {
            "x": cause.encode(curve["dose"]),
            "y": curve["mean"],
            "name": plotly_safe(name),
            "mode": "lines" if smooth else "lines+markers",
            "line": {"color": colour, "dash": dash, "width": width},
            "marker": {"size": 10},
        }

    doing = line(curves.doing, "Doing", BLUE)
    edge = {"x": doing["x"], "mode": "lines", "line": {"width": 0}, "showlegend": False, "hoverinfo": "skip"}
    traces = [
        edge | {"y": curves.doing["low"]},
        edge | {"y": curves.doing["high"], "fill": "tonexty", "fillcolor": faded(BLUE, 0.2)},
        doing,
        line(curves.seeing, "Seeing", ORANGE, "dot", 2) | {"mode": "lines+markers"},
    ]
    if curves.truth is not None:
        traces.append(line(curves.truth, "The simulator's truth", GREEN, "dash"))
    others = zip(curves.alternatives, alternative_labels, strict=True)
    return traces + [line(curve, label, GREY, "longdash", 2) | {"zorder": -1} for curve, label in others]
