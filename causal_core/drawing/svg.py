"""A scene as an SVG picture, in the light theme."""

import re
from html import escape

import numpy as np

from causal_core.drawing.curves import bends, bounds, control_point, curve_points
from causal_core.drawing.scene import Scene, Stroke
from causal_core.drawing.styles import MARKS, STYLES, Style
from causal_core.graphs.layout import FONT_SIZE, NODE_HEIGHT, label, node_width

_MARGIN, _TITLE, _LEGEND, _CELL = 20, 30, 40, 24
_INK = "#1a2730"
_ALONG = np.linspace(0, 1, 200)


def picture_svg(scene: Scene) -> str:
    return _matrix(scene) if scene.matrix else _panes(scene)


def _panes(scene: Scene) -> str:
    bend = bends(scene)
    left, top, right, bottom = bounds(scene, bend)
    legend, legend_width = _legend(scene)
    pane_width = max(right - left + 2 * _MARGIN, legend_width / len(scene.panes) - _MARGIN)
    pane_height = bottom - top + 2 * _MARGIN + _TITLE * any(title for title, _ in scene.panes)
    width, height = len(scene.panes) * (pane_width + _MARGIN) + _MARGIN, pane_height + _LEGEND + 2 * _MARGIN
    parts = [legend]
    for i, (title, strokes) in enumerate(scene.panes):
        ordered = sorted(scene.visible(strokes), key=lambda stroke: bool(STYLES[stroke.kind].dashes))
        nodes = "".join(_node(name, scene) for name in scene.nodes_in(ordered))
        edges = "".join(_edge(stroke, scene, bend[stroke.source, stroke.target]) for stroke in ordered)
        parts.append(
            f'<g transform="translate({_MARGIN + i * (pane_width + _MARGIN):.0f} {_MARGIN + _LEGEND})">'
            f'<rect width="{pane_width:.0f}" height="{pane_height:.0f}" rx="12" fill="#fafbfc" stroke="#d5dfe4"/>'
            f'<text x="16" y="26" font-weight="600">{_text(title)}</text>'
            f'<g transform="translate({(pane_width - left - right) / 2:.1f} {pane_height - _MARGIN - bottom:.1f})">'
            f"{edges}{nodes}</g></g>"
        )
    return _document(parts, width, height)


def _matrix(scene: Scene) -> str:
    """Causes in rows and effects in columns."""
    index, (legend, legend_width) = {name: i for i, name in enumerate(scene.matrix)}, _legend(scene)
    room = max(map(node_width, index))
    left, top, side = _MARGIN + _TITLE + room, _MARGIN + _LEGEND + _TITLE + room, len(index) * _CELL
    parts = [
        legend,
        f'<text x="{left}" y="{top - room - 8}" font-weight="600">Effect</text>',
        f'<text transform="translate({_MARGIN + 14} {top}) rotate(-90)" text-anchor="end" '
        'font-weight="600">Cause</text>',
    ]
    for name, i in index.items():
        words, middle = _text(label(name)), i * _CELL + _CELL / 2 + 5
        parts.append(f'<text x="{left - 6}" y="{top + middle}" text-anchor="end">{words}</text>')
        parts.append(f'<text transform="translate({left + middle} {top - 6}) rotate(-90)">{words}</text>')
    grid = "".join(f"M{left + at} {top}v{side}M{left} {top + at}h{side}" for at in range(0, side + 1, _CELL))
    parts.append(f'<path d="{grid}" stroke="#d5dfe4"/>')
    for stroke in scene.visible(scene.strokes):
        row, column = stroke.cell(index)
        x, y = left + column * _CELL, top + row * _CELL
        parts.append(
            f'<g class="{stroke.kind}"><title>{_text(stroke.arrow)}</title><rect x="{x + 1}" y="{y + 1}" '
            f'width="{_CELL - 2}" height="{_CELL - 2}" fill="{STYLES[stroke.kind].light}"/><text x="{x + _CELL / 2}" '
            f'y="{y + _CELL / 2 + 5}" text-anchor="middle" fill="#fff">{MARKS.get(stroke.kind, "")}</text></g>'
        )
    return _document(parts, max(left + side + _MARGIN, legend_width), top + side + _MARGIN)


def _document(parts: list[str], width: float, height: float) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" role="img" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="{FONT_SIZE}" fill="{_INK}"><rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _text(text: str) -> str:
    """XML has no way to write a control character."""
    return escape(re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text))


def _line(path: str, style: Style, width: float) -> str:
    dashes = f' stroke-dasharray="{" ".join(map(str, style.dashes))}"' if style.dashes else ""
    pen = f'stroke="{style.light}" stroke-width="{width:.1f}" stroke-linecap="round"{dashes}'
    return f'<path d="{path}" fill="none" {pen}/>'


def _legend(scene: Scene) -> tuple[str, float]:
    parts, x, counts = [], float(_MARGIN), scene.counts
    for kind, style in scene.legend.items():
        words = f"{counts[kind]:,} {style.label.lower()}{', not drawn' * (kind in scene.switched_off)}"
        sample = _line(f"M{x:.0f} 32h32", style, style.width)
        if scene.matrix:
            sample = f'<rect x="{x + 16:.0f}" y="24" width="16" height="16" fill="{style.light}"/>'
        parts.append(f'{sample}<text x="{x + 40:.0f}" y="37">{words}</text>')
        x += 60 + 0.52 * FONT_SIZE * len(words)
    return "".join(parts), x


def _node(name: str, scene: Scene) -> str:
    (x, y), width = scene.positions[name], node_width(name)
    look = 'rx="9" fill="#fff" stroke="#aab3c0"'
    if name in scene.hidden:
        look = f'rx="14" fill="#e3f5f1" stroke="{STYLES["hidden"].light}" stroke-width="1.6" stroke-dasharray="5 3"'
    note = scene.note(name) and f'<text x="{x:.1f}" y="{y - 17:.1f}" font-size="12">{_text(scene.note(name))}</text>'
    return (
        f'<g text-anchor="middle"><title>{_text(name)}</title><rect x="{x - width / 2:.1f}" '
        f'y="{y - NODE_HEIGHT / 2:.1f}" width="{width:.1f}" height="{NODE_HEIGHT}" {look}/>'
        f'<text x="{x:.1f}" y="{y + 0.35 * FONT_SIZE:.1f}">{_text(label(name))}</text>{note}</g>'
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
    if stroke.label:
        middle, halo = points[len(points) // 2], 'stroke="#fafbfc" stroke-width="5" paint-order="stroke"'
        place = f'x="{middle.real:.1f}" y="{middle.imag + 4:.1f}" text-anchor="middle"'
        drawn += f'<text {place} font-size="12" {halo}>{stroke.label}</text>'
    return f'<g class="{stroke.kind}"><title>{_text(stroke.arrow)}</title>{drawn}</g>'


def _xy(point: complex | np.ndarray) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
