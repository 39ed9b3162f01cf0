"""The probabilities of links, v-structures and hidden causes behind a PAIRE result."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from causal_core.errors import counted
from causal_core.graphs.result import Result
from causal_core.ui.text import plotly_safe

MOST_IN_GRID = 40
HEIGHT = 380
LIKELY = 0.5
SHADES = [[0, "rgba(138,143,152,0.08)"], [1, "#2B8CCB"]]


def paire_evidence(result: Result) -> None:
    """Draws nothing for another method's result."""
    if "v_structures" not in result.details:
        return
    left, right = st.columns(2, gap="large")
    # A series keeps only the tables that name no earlier value, and older projects have no hidden causes.
    if "skeleton" in result.details:
        with left:
            _skeleton(result.details["skeleton"], result.nodes)
    with right:
        _v_structures(result.details["v_structures"])
    if "confounded" in result.details:
        _confounded(result.details["confounded"])


def _skeleton(pairs: pd.DataFrame, nodes: tuple[str, ...]) -> None:
    st.subheader("Which pairs are linked?", anchor=False)
    lead = "PAIRE's probability that one of the two directly causes the other."
    if len(nodes) > MOST_IN_GRID:
        st.caption(f"{lead} Pairs below 1% are not listed.")
        _table("Pair", pairs["a"] + " – " + pairs["b"], pairs)
    else:
        st.caption(f"{lead} A dot marks each pair that it drew.")
        st.plotly_chart(_grid(pairs, nodes), key="skeleton probabilities", config={"displayModeBar": False})


def _grid(pairs: pd.DataFrame, nodes: tuple[str, ...]) -> go.Figure:
    a, b = (pd.Index(nodes).get_indexer(pairs[end]) for end in ("a", "b"))
    rows, columns, drawn = np.r_[a, b], np.r_[b, a], np.tile(pairs["drawn"].to_numpy(bool), 2)
    probability = np.zeros((len(nodes), len(nodes)))
    probability[rows, columns] = np.tile(pairs["probability"], 2)
    np.fill_diagonal(probability, np.nan)
    labels = [plotly_safe(node) for node in nodes]
    cells = go.Heatmap(
        z=probability,
        text=[[f"{row} – {column}" for column in labels] for row in labels],
        hovertemplate="%{text}: %{z:.0%}<extra></extra>",
        hoverongaps=False,
        zmin=0,
        zmax=1,
        colorscale=SHADES,
        colorbar={"tickformat": ".0%", "thickness": 10, "outlinewidth": 0},
        xgap=1,
        ygap=1,
    )
    marker = {"color": "white", "size": float(np.clip(90 / len(nodes), 3, 8))}
    dots = go.Scatter(x=columns[drawn], y=rows[drawn], mode="markers", marker=marker, hoverinfo="skip")
    ticks = [plotly_safe(node if len(node) <= 16 else f"{node[:15]}…") for node in nodes]
    axis = {"tickvals": list(range(len(nodes))), "ticktext": ticks, "showgrid": False, "zeroline": False}
    axis["tickfont"] = {"size": 12 if len(nodes) <= 20 else 9}
    return go.Figure([cells, dots]).update_layout(
        height=max(HEIGHT, 13 * len(nodes) + 60),
        margin={"t": 0, "b": 0, "l": 0, "r": 0},
        xaxis=axis | {"range": [-0.5, len(nodes) - 0.5]},
        yaxis=axis | {"range": [len(nodes) - 0.5, -0.5]},
        dragmode=False,
    )


def _v_structures(triples: pd.DataFrame) -> None:
    st.subheader("Where do the arrows come from?", anchor=False)
    if triples.empty:
        st.caption("No two unlinked variables share a neighbour, so no v-structure could reveal a direction.")
        return
    st.caption(
        "A v-structure is two unlinked causes of one effect. "
        f"PAIRE drew {triples['drawn'].sum():,} of {counted(len(triples), 'candidate')}. "
        "The graph above also weighs curves and noise, and keeps only the arrows that are likely enough."
    )
    _table("V-structure", triples["a"] + " → " + triples["collider"] + " ← " + triples["b"], triples)


def _confounded(pairs: pd.DataFrame) -> None:
    likely = pairs[pairs["probability"] > LIKELY]
    if likely.empty:
        return
    st.subheader("Which pairs may share a hidden cause?", anchor=False)
    st.caption(
        "PAIRE's probability that something unrecorded, such as a batch, acts on both. "
        f"It is above {LIKELY:.0%} for {counted(len(likely), 'pair')}. If you can, add it as a column."
    )
    _table("Pair", likely["a"] + " – " + likely["b"], likely)


def _table(title: str, labels: pd.Series, rows: pd.DataFrame) -> None:
    shown = pd.DataFrame({title: labels, "Probability": 100 * rows["probability"]})
    st.dataframe(
        shown.assign(Drawn=rows["drawn"]) if "drawn" in rows else shown,
        hide_index=True,
        height=HEIGHT if len(rows) > 10 else "auto",
        column_config={"Probability": st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100)},
    )
