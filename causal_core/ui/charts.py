"""The look that Plotly charts share."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

GREY = "#8A8F98"
PALETTE = ("#2B8CCB", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8E6BD6")
"""After Okabe and Ito. They stay apart for colour-blind readers, on a light or a dark page."""


def show_chart(figure: go.Figure, description: str, *, key: str, height: int, **events: Any) -> None:
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0, "traceorder": "normal"}
    figure.update_layout(height=height, margin={"t": 30, "b": 10, "l": 10, "r": 10}, legend=legend)
    st.plotly_chart(figure, key=key, alt=description, config={"displayModeBar": False}, **events)
