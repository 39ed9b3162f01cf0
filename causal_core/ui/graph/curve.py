"""The curve beside the slider. It is plain SVG, since loading and redrawing Plotly would delay every picture."""

import numpy as np
import pandas as pd
import streamlit as st

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 228, 10, 150
_MOST_POINTS = 300


def draw_curve(x: pd.Series, y: pd.Series, current: tuple[float, float] | None, top: float = 1.0) -> None:
    """x runs from 0 to 1, and y from 0 to `top`. The series' names label the axes, and a dot marks `current`."""

    def place(across: float, up: float) -> tuple[float, float]:
        return round(_LEFT + across * (_RIGHT - _LEFT), 1), round(_BOTTOM - up / top * (_BOTTOM - _TOP), 1)

    parts = []
    for share in (0, 0.5, 1):
        across, up = place(share, share * top)
        tick = f"{share * top:,.0f}" if top > 1 else f"{share:g}"
        parts += [
            f'<path d="M{_LEFT} {up}H{_RIGHT}" stroke="currentColor" opacity=".15"/>',
            f'<text x="{_LEFT - 5}" y="{up + 4}" text-anchor="end" font-size="11">{tick}</text>',
            f'<text x="{across}" y="{_BOTTOM + 16}" font-size="11">{share:g}</text>',
        ]
    chosen = np.unique(np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).astype(int))
    points = " ".join("{},{}".format(*place(*point)) for point in zip(x.iloc[chosen], y.iloc[chosen], strict=True))
    parts += [
        f'<polyline points="{points}" fill="none" stroke="#848f9d" stroke-width="2" stroke-linejoin="round"/>',
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_BOTTOM + 33}">{x.name}</text>',
        f'<text transform="translate(11 {(_TOP + _BOTTOM) / 2}) rotate(-90)">{y.name}</text>',
        '<circle cx="{}" cy="{}" r="6" fill="#1d93b5"/>'.format(*place(*current)) if current else "",
    ]
    st.markdown(
        f'<svg viewBox="0 0 238 188" role="img" aria-label="{y.name} against {x.name}" fill="currentColor" '
        f'text-anchor="middle" font-size="13" style="max-height: 240px; width: 100%">{"".join(parts)}</svg>',
        unsafe_allow_html=True,
    )
