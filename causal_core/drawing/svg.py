"""A scene as an SVG picture, in the light theme."""

import re
from html import escape

import numpy as np

from causal_core.drawing.curves import bends, bounds, control_point, curve_points
from causal_core.drawing.scene import Scene, Stroke
from causal_core.drawing.styles import STYLES, Style
from causal_core.graphs.layout import FONT_SIZE, NODE_HEIGHT, label, node_width

_MARGIN, _TITLE, _LEGEND = 20, 30, 40
_INK = "#1a2730"
_ALONG = np.linspace(0, 1, 200)


def picture_svg(scene: Scene) -> str:
    bend = bends(scene)
    left, top, right, bottom = bounds(scene, bend)
    legend, legend_width = _legend(scene)
    pane_width = max(right - left + 2 * _MARGIN, legend_width / len(scene.panes) - _MARGIN)
    pane_height = bottom - top + 2 * _MARGIN + _TITLE * any(title for title, _ in scene.panes)
    width, height = len(scene.panes) * (pane_width + _MARGIN) + _MARGIN, pane_height + _LEGEND + 2 * _MARGIN
    nodes = "".join(_node(name, x, y) for name, (x, y) in scene.positions.items())
    parts = [f'<rect width="100%" height="100%" fill="#fff"/>{legend}']
    for i, (title, strokes) in enumerate(scene.panes):
        ordered = sorted(strokes, key=lambda stroke: bool(STYLES[stroke.kind].dashes))
        edges = "".join(_edge(stroke, scene, bend[stroke.source, stroke.target]) for stroke in ordered)
        parts.append(
            f'<g transform="translate({_MARGIN + i * (pane_width + _MARGIN):.0f} {_MARGIN + _LEGEND})">'
            f'<rect width="{pane_width:.0f}" height="{pane_height:.0f}" rx="12" fill="#fafbfc" stroke="#d5dfe4"/>'
            f'<text x="16" y="26" font-weight="600">{_text(title)}</text>'
            f'<g transform="translate({(pane_width - left - right) / 2:.1f} {pane_height - _MARGIN - bottom:.1f})">'
            f"{edges}{nodes}</g></g>"
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" role="img" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="{FONT_SIZE}" fill="{_INK}">{"".join(parts)}</svg>'
    )


def _text(text: str) -> str:
    """XML has no way to write a control character."""
    return escape(re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text))


def _line(path: str, style: Style, width: float) -> str:
    dashes = f' stroke-dasharray="{" ".join(map(str, style.dashes))}"' if style.dashes else ""
    pen = f'stroke="{style.light}" stroke-width="{width:.1f}" stroke-linecap="round"{dashes}'
    return f'<path d="{path}" fill="none" {pen}/>'


def _legend(scene: Scene) -> tuple[str, float]:
    parts, x = [], float(_MARGIN)
    for kind, style in scene.legend.items():
        words = f"{scene.counts.get(kind, 0):,} {style.label.lower()}"
        parts.append(_line(f"M{x:.0f} 32h32", style, style.width) + f'<text x="{x + 40:.0f}" y="37">{words}</text>')
        x += 60 + 0.52 * FONT_SIZE * len(words)
    return "".join(parts), x


def _node(name: str, x: float, y: float) -> str:
    width = node_width(name)
    return (
        f'<g><title>{_text(name)}</title><rect x="{x - width / 2:.1f}" y="{y - NODE_HEIGHT / 2:.1f}" '
        f'width="{width:.1f}" height="{NODE_HEIGHT}" rx="9" fill="#fff" stroke="#aab3c0"/>'
        f'<text x="{x:.1f}" y="{y + 0.35 * FONT_SIZE:.1f}" text-anchor="middle">{_text(label(name))}</text></g>'
    )


def _edge(stroke: Stroke, scene: Scene, bend: float) -> str:
    """The curve from the source's centre to where it meets the target's box, with an arrowhead there."""
    source, target, style = stroke.source, stroke.target, STYLES[stroke.kind]
    first, last = (complex(*scene.positions[name]) for name in sorted((source, target)))
    points = curve_points(first, last, bend, _ALONG)[:: 1 if source < target else -1]
    gap = points - points[-1]
    outside = (np.abs(gap.real) > node_width(target) / 2) | (np.abs(gap.imag) > NODE_HEIGHT / 2)
    tip, size = points[np.flatnonzero(outside).max(initial=0)], 7 + 2 * stroke.width
    stop = np.flatnonzero(outside & (np.abs(points - tip) > size * stroke.directed)).max(initial=0)
    control = points[0] + _ALONG[stop] * (control_point(first, last, bend) - points[0])
    drawn = _line(f"M{_xy(points[0])}Q{_xy(control)} {_xy(points[stop])}", style, stroke.width)
    if stroke.directed and tip != points[stop]:
        back = (points[stop] - tip) / abs(points[stop] - tip) * size
        corners = (tip, tip + back * (1 + 0.38j), tip + back * (1 - 0.38j))
        drawn += f'<polygon points="{" ".join(map(_xy, corners))}" fill="{style.light}"/>'
    return f'<g class="{stroke.kind}"><title>{_text(stroke.arrow)}</title>{drawn}</g>'


def _xy(point: complex | np.ndarray) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
