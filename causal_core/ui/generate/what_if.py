"""Set variables, and see what follows."""

import math
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from causal_core.generate.columns import Column
from causal_core.generate.contradictions import contradictions
from causal_core.generate.interventions import what_if
from causal_core.generate.model import Model
from causal_core.generate.structure import intervened
from causal_core.graphs.paths import reachable
from causal_core.ui.generate.fitted import Fitted, Source, alternatives, computed, name_open_directions, require_model
from causal_core.ui.generate.plots import distributions
from causal_core.ui.generate.rows import downloads
from causal_core.ui.graph.canvas import draw_graph
from causal_core.ui.text import markdown_safe

MOST_SET = 6
SET_COLOUR = "#B9A4E6"
UP_COLOURS = ("#FCE9CB", "#F8CB85", "#F0A63A")
DOWN_COLOURS = ("#D8EBF8", "#A3D0F0", "#62B0E6")
SHIFT_STEPS = (0.2, 0.8)


def what_if_view(source: Source) -> None:
    fitted = require_model(source)
    controls, picture = st.columns(2, gap="medium")
    with controls:
        do = _intervention(fitted)
        if not do:
            st.info("Choose a variable to set.")
            return
        notes, causes, warnings = fitted.model.notes_on(do), set(fitted.model.settings(do)), st.container()
        others = alternatives(fitted, do)
        answer = computed(fitted.workspace, "Intervening", what_if, fitted.model, do, others)
        label = "Checking against the data"
        notes += (
            computed(fitted.workspace, label, contradictions, fitted.model, fitted.data, fitted.graph, causes) or []
        )
        for note in notes:
            warnings.warning(markdown_safe(note))
        if answer is None:
            return
        _shift_table(answer.shifts, with_range=bool(others))
        name_open_directions(fitted.model, others, do)
    with picture:
        _shifts_on_graph(fitted.model, do, answer.shifts)
    if len(answer.shifts):
        tables = {"Before": answer.before, "After": answer.after}
        distributions(fitted, tables, answer.shifts["variable"].tolist(), "before and after")
    st.subheader("Rows under this intervention", anchor=False)
    downloads(fitted, do, notes)


def _intervention(fitted: Fitted) -> dict[str, Any]:
    graph = fitted.model.graph
    busiest = max(graph.nodes, key=lambda name: len(graph.children[name]))
    choice, switch = st.columns([3, 2], vertical_alignment="bottom")
    names = choice.multiselect(
        "Set", graph.nodes, [busiest], max_selections=MOST_SET, key=fitted.key("set"), persist_state="session"
    )
    typed = switch.toggle("Type values", key=fitted.key("typed"), persist_state="session")
    return {name: _value(fitted, fitted.model.column(name), typed=typed) for name in names}


def _value(fitted: Fitted, column: Column, *, typed: bool) -> Any:
    label = markdown_safe(column.name)
    kept: dict[str, Any] = {"key": fitted.key(f"{typed} {column.name}"), "persist_state": "session"}
    if column.categories is not None:
        return st.selectbox(label, [str(category) for category in column.categories], **kept)
    low, high, start, step = _slider_range(column, column.encode(fitted.data.original_frame()[column.name]))
    if typed:
        return st.number_input(label, value=start, step=step, format="%g", **kept)
    return st.slider(label, low, high, start, step, format=f"%.{max(-math.floor(math.log10(step)), 0)}f", **kept)


def _slider_range(column: Column, values: np.ndarray) -> tuple[float, float, float, float]:
    """The ends, start and step, in round numbers. It reaches past the usual values, but keeps their sign."""
    low, start, high = np.nanquantile(values, [0.01, 0.9, 0.99])
    span = (high - low) or (column.high - column.low) or 1.0
    places = 2 - math.floor(math.log10(span))
    places = min(places, 0) if column.body and column.body.decimals == 0 else places
    low = max(low - span / 3, 0) if column.low >= 0 else low - span / 3
    low, high, start = (round(float(value), places) for value in (low, high + span / 3, start))
    return low, max(high, low + 10.0**-places), start, 10.0**-places


def _shift_table(shifts: pd.DataFrame, *, with_range: bool) -> None:
    if shifts.empty:
        st.info("Nothing lies downstream in this graph, so nothing else moves.")
        return
    names = [
        name if pd.isna(category) else f"{name}: share of {category}"
        for name, category in zip(shifts["variable"], shifts["category"], strict=True)
    ]
    table = pd.DataFrame({"Mean of": names})
    table["Before"], table["After"] = (shifts[when].map(_rounded) for when in ("before", "after"))
    table["Shift (sd)"] = shifts["shift"].map("{:+z.2f}".format)
    if with_range:
        table["Range"] = [f"{low:+z.2f} to {high:+z.2f}" for low, high in shifts[["low", "high"]].to_numpy()]
    st.markdown(markdown_safe(f"Largest shift: {names[0]}, by {shifts['shift'][0]:+z.2f} standard deviations."))
    st.dataframe(table, hide_index=True, height=min(38 + 35 * len(table), 250))


def _shifts_on_graph(model: Model, do: dict[str, Any], shifts: pd.DataFrame) -> None:
    graph = intervened(model.graph, do)
    moved = shifts[shifts["variable"].isin(reachable(graph.children, do))]
    colours, notes = dict.fromkeys(do, SET_COLOUR), {name: f"set to {_short(value)}" for name, value in do.items()}
    for name, category, before, after, shift in moved[["variable", "category", "before", "after", "shift"]].to_numpy():
        colours[name] = (UP_COLOURS if shift > 0 else DOWN_COLOURS)[int(np.searchsorted(SHIFT_STEPS, abs(shift)))]
        notes[name] = f"{shift:+z.2f} sd" if pd.isna(category) else f"{category}: {before:.0%} → {after:.0%}"
    draw_graph(graph, key="shifts", height=400, node_colours=colours, node_notes=notes)
    st.caption("Setting a variable cuts the arrows into it. Orange rises, blue falls, and the rest does not move.")


def _rounded(mean: float) -> str:
    return f"{mean:,.0f}" if abs(mean) >= 100 else f"{mean:.3g}"


def _short(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
