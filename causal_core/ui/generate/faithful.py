"""Real beside generated rows."""

import numpy as np
import pandas as pd
import streamlit as st

from causal_core.errors import counted
from causal_core.evaluate.fidelity import Fidelity, Score
from causal_core.generate.tasks import Check, check
from causal_core.ui.generate.fitted import Fitted, Source, computed, require_model
from causal_core.ui.generate.plots import BLUE, GREY, ORANGE, axis, distributions, faded, show
from causal_core.ui.text import plotly_safe

POINTS = 800
PASSING = 0.53
CORRELATION_REACH = 0.5


def faithful_view(source: Source) -> None:
    fitted = require_model(source)
    checked: Check | None = computed(fitted.workspace, "Comparing with the data", check, fitted.model, fitted.data)
    if checked is None:
        return
    names = list(checked.generated)
    score, pairs = st.columns(2, gap="large")
    with score:
        _score(checked.score, held_out=checked.held_out)
        if len(names) < len(fitted.model.columns):
            st.caption(f"This check covers the {len(names)} variables with the most edges.")
    with pairs:
        _unexplained(checked.fidelity.unexplained)
    distributions(fitted, {"Real": checked.real, "Generated": checked.generated}, names, "real and generated")
    if len(names) > 1:
        pair, correlations = st.columns(2, gap="large")
        with pair:
            _pair(fitted, checked)
        with correlations:
            _correlations(checked.fidelity)


def _score(score: Score, *, held_out: bool) -> None:
    passes = score.accuracy - score.margin <= PASSING
    verdict = "They pass for real" if passes else "Close to real" if score.accuracy < 0.7 else "Easy to tell apart"
    st.subheader(f"{verdict}: {score.accuracy:.0%}", anchor=False)
    st.caption(
        "This is how often a classifier guesses right whether a row is real or generated. 50% is a coin toss, "
        f"give or take {score.margin:.0%}, and 100% means that every row gives itself away. "
        + ("The real rows were held out of the fit." if held_out else "With so few rows, none were held out.")
    )


def _unexplained(pairs: pd.DataFrame) -> None:
    if pairs.empty:
        st.subheader("The graph explains every pair", anchor=False)
        st.caption("No two variables go together in the data in a way that the generated rows clearly lack.")
        return
    st.subheader(f"The graph fails to explain {counted(len(pairs), 'pair')}", anchor=False)
    hint = {True: "Their edge does not account for it", False: "An edge or a common cause may be missing"}
    table = pd.DataFrame(
        {"Pair": pairs["first"] + " – " + pairs["second"], "Gap": pairs["gap"], "Why": pairs["joined"].map(hint)}
    )
    gap = st.column_config.NumberColumn(format="%.2f", help="How much their dependence differs: 0 is not at all.")
    st.dataframe(table, hide_index=True, height=min(38 + 35 * len(table), 143), column_config={"Gap": gap})


def _pair(fitted: Fitted, checked: Check) -> None:
    st.subheader("Two variables together", anchor=False)
    names, worst = list(checked.generated), checked.fidelity.unexplained
    edges = [edge for edge in fitted.model.graph.edges if set(edge) <= set(names)]
    first = [*zip(worst["first"], worst["second"], strict=True), *edges, names[:2]][0]
    across, up = (
        fitted.model.column(place.selectbox(label, names, names.index(name), key=fitted.key(label)))
        for place, label, name in zip(st.columns(2), ("Across", "Up"), first, strict=True)
    )
    rng, count, traces = np.random.default_rng(0), min(POINTS, len(checked.real)), []
    for label, colour, table in (("Real", ORANGE, checked.real), ("Generated", BLUE, checked.generated)):
        x, y = (
            column.encode(table[column.name][:count]) + (column.categories is not None) * rng.uniform(-0.3, 0.3, count)
            for column in (across, up)
        )
        traces.append({"x": x, "y": y, "name": label, "mode": "markers", "marker": {"color": faded(colour, 0.5)}})
    x_range, y_range = (_without_outliers(np.concatenate([trace[side] for trace in traces])) for side in "xy")
    show(traces, "pair", 380, xaxis=axis(across) | {"range": x_range}, yaxis=axis(up) | {"range": y_range})


def _without_outliers(values: np.ndarray) -> list[float]:
    low, high = np.nanquantile(values, [0.005, 0.995])
    return [low - 0.1 * (high - low), high + 0.1 * (high - low)]


def _correlations(fidelity: Fidelity) -> None:
    st.subheader("Correlation: real minus generated", anchor=False)
    difference = fidelity.real_correlation - fidelity.generated_correlation
    names = [plotly_safe(name) for name in difference]
    heatmap = {
        "type": "heatmap",
        "z": difference.to_numpy(),
        "x": names,
        "y": names,
        "zmin": -CORRELATION_REACH,
        "zmax": CORRELATION_REACH,
        "colorscale": [[0, BLUE], [0.5, faded(GREY, 0.1)], [1, ORANGE]],
        "hovertemplate": "%{x} and %{y}: %{z:+.2f}<extra></extra>",
    }
    show(
        [heatmap],
        "correlations",
        430,
        xaxis={"type": "category"},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )
    st.caption("Rank correlations. A coloured cell is a pair that the model gets wrong.")
