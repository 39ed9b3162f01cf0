"""An effect's two pictures: the graph with what is adjusted for, and the response to each dose."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from causal_core.drawing import scene as scenes
from causal_core.drawing.styles import STYLES
from causal_core.effects.answer import Effect
from causal_core.effects.comparisons import Comparison
from causal_core.graphs.layout import HALF_PAGE, layered
from causal_core.ui.generate.fitted import Source
from causal_core.ui.generate.plots import BLUE, GREEN, ORANGE, faded, show
from causal_core.ui.generate.shortcut import choose_pair
from causal_core.ui.graph.canvas import draw_scene
from causal_core.ui.text import markdown_safe, plotly_safe

HEIGHT = 380
MOST_DRAWN = 24
ASKED_COLOUR, ADJUSTED_COLOUR, SPARED_COLOUR = "#A3D0F0", "#D5D9E0", "#F8CB85"
LEGEND = {
    "raises": replace(STYLES["raises"], label="The effect", meaning="A path from the treatment to the outcome."),
    "lowers": replace(STYLES["lowers"], label="Blocked", meaning="A path from a common cause, which adjusting blocks."),
    "edge": replace(STYLES["edge"], label="Other", meaning="It neither carries nor confounds the effect."),
}
CASE_LINES = [("#CC79A7", "longdash"), ("#D55E00", "dashdot"), ("#8E6FD8", "dash"), ("#8A8F98", "longdashdot")]
"""The other cases differ in both colour and dashes. Only the weightiest are drawn."""


def adjustment_picture(source: Source, answer: Effect) -> None:
    """A click on one variable and then another asks for the effect of the first on the second."""
    paths, roles, ends = answer.paths, answer.roles, (answer.treatment, answer.paths.outcome)
    on_paths = {name for edge in paths.causal | paths.blocked for name in edge}
    near = on_paths.union(*(links[end] for end in ends for links in (paths.graph.parents, paths.graph.children)))
    ranked = [*ends, *sorted(roles["variable"], key=lambda name: (name not in on_paths, name not in near))]
    graph = paths.graph.subgraph(ranked[:MOST_DRAWN])
    kinds = dict.fromkeys(paths.blocked if answer.knowable else (), "lowers") | dict.fromkeys(paths.causal, "raises")
    plain = scenes.plain(graph)
    strokes = [stroke._replace(kind=kinds.get(stroke[:2], stroke.kind)) for stroke in plain.strokes]
    notes = dict(zip(roles["variable"], roles["role"].mask(roles["adjusted"], "adjusted"), strict=True))
    colours = {name: ADJUSTED_COLOUR if note == "adjusted" else SPARED_COLOUR for name, note in notes.items()}
    scene = replace(
        plain,
        panes=(("", strokes),),
        legend={**plain.legend, **{kind: LEGEND[kind] for kind in LEGEND if kind in {each.kind for each in strokes}}},
        node_colours=colours | dict.fromkeys(ends, ASKED_COLOUR),
        node_notes=notes | dict(zip(ends, ("treatment", "outcome"), strict=True)),
    )
    key = source.key("first click")
    first = st.session_state.get(key, [])

    def click(names: list[str]) -> None:
        pair = list(dict.fromkeys(names if len(names) != 1 else [*first, *names]))
        pair = pair if set(pair) <= set(source.data.variables) else []
        st.session_state[key] = pair if len(pair) == 1 else []
        if len(pair) == 2:
            choose_pair(source, *pair)

    draw_scene(scene.at(layered(graph, HALF_PAGE)), key="adjustment", height=HEIGHT, selected=first, on_select=click)
    part = f"Showing {MOST_DRAWN} of {len(ranked):,} variables. " * (len(ranked) > MOST_DRAWN)
    hint = f"Now click the outcome of {first[0]}." if first else "Click two variables to ask about them."
    st.caption(markdown_safe(f"{part}Grey variables are adjusted for, and orange ones left alone. {hint}"))


def roles_table(answer: Effect) -> None:
    if len(answer.roles):
        table = answer.roles.rename(columns=str.capitalize)
        widths = {"Reason": st.column_config.TextColumn(width="large")}
        st.dataframe(table, hide_index=True, height=min(38 + 35 * len(table), 390), column_config=widths)


def response_plot(found: Comparison) -> None:
    answer, smooth = found.answer, found.is_dose

    def line(curve: pd.DataFrame, name: str, colour: str, dash: str = "solid", width: int = 3) -> dict[str, Any]:
        return {
            "x": curve["dose"] if smooth else [plotly_safe(dose) for dose in curve["dose"]],
            "y": curve["mean"],
            "name": plotly_safe(name),
            "mode": "lines" if smooth else "lines+markers",
            "line": {"color": colour, "dash": dash, "width": width},
            "marker": {"size": 10},
        }

    likeliest, *others = (curve for _, curve in answer.curve.groupby("assumes", sort=False))
    doing = line(likeliest, "Doing" if answer.knowable else "Adjusted as far as possible", BLUE)
    edge = {"x": doing["x"], "mode": "lines", "line": {"width": 0}, "showlegend": False, "hoverinfo": "skip"}
    band = [
        edge | {"y": likeliest["low"]},
        edge | {"y": likeliest["high"], "fill": "tonexty", "fillcolor": faded(BLUE, 0.2)},
    ]
    bars = {
        "error_y": {"array": likeliest["high"] - likeliest["mean"], "arrayminus": likeliest["mean"] - likeliest["low"]}
    }
    traces = [*band, doing] if smooth else [doing | bars]
    traces.append(line(found.seeing, "Seeing", ORANGE, "dot", 2) | {"mode": "lines+markers"})
    if found.truth is not None:
        traces.append(line(found.truth, "The simulator's truth", GREEN, "dash"))
    for curve, (colour, dash) in zip(others, CASE_LINES, strict=False):
        traces.append(line(curve, f"If {curve['assumes'].iloc[0]}", colour, dash, 2))
    across = {"title": {"text": plotly_safe(answer.treatment)}, "type": "linear" if smooth else "category"}
    measure = answer.measure.removeprefix("the ")
    show(
        traces,
        "dose",
        HEIGHT + 30,
        xaxis=across,
        yaxis={"title": {"text": plotly_safe(measure[0].upper() + measure[1:])}},
    )
    st.caption("**Doing**: had all been given that value, with its 95% interval. **Seeing**: the rows that had it.")
