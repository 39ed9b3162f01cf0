"""Bend each edge just enough to pass the nodes in its way."""

import numpy as np

from causal_core.drawing.scene import Scene
from causal_core.graphs.graph import Edge
from causal_core.graphs.layout import NODE_HEIGHT, node_width

Point = complex | np.ndarray

_BENDS = np.array([0, 0.07, -0.07, 0.14, -0.14, 0.21, -0.21, 0.3, -0.3, 0.4, -0.4])
_LOOP = 0.22
"""How far the two edges of a feedback loop bow apart, which leaves room for their lags."""
_MOST_WORK = 20_000
"""Edges times nodes. A larger picture keeps its edges straight."""


def bends(scene: Scene) -> dict[Edge, float]:
    """How far each edge bows, as a curve from its alphabetically first end. A pair bows alike in every pane."""
    edges = {(stroke.source, stroke.target) for stroke in scene.strokes}
    pairs = sorted({(min(edge), max(edge)) for edge in edges})
    small = 0 < len(pairs) * len(scene.positions) <= _MOST_WORK
    bend = dict(zip(pairs, _clearest(scene, pairs) if small else [0.0] * len(pairs), strict=True))
    bend |= {(b, a): value for (a, b), value in bend.items()}
    for _, strokes in scene.panes:
        drawn = {(stroke.source, stroke.target) for stroke in strokes}
        for a, b in drawn:
            if a < b and (b, a) in drawn and bend[a, b] == bend[b, a]:
                bend[a, b], bend[b, a] = bend[a, b] + _LOOP, bend[a, b] - _LOOP
    return bend


def curve_points(start: Point, end: Point, bend: float, along: np.ndarray) -> np.ndarray:
    """Points on a bowed edge. Points are complex numbers, and `along` runs from 0 to 1."""
    return (1 - along) ** 2 * start + 2 * along * (1 - along) * control_point(start, end, bend) + along**2 * end


def control_point(start: Point, end: Point, bend: float) -> np.ndarray:
    """The quadratic curve's control point, where vis-network puts it for "curvedCW" with this roundness."""
    return start + (end - start) * (1 + np.abs(bend)) / 2 * np.exp(-0.5j * np.pi * bend)


def _clearest(scene: Scene, pairs: list[Edge]) -> list[float]:
    index = {name: i for i, name in enumerate(scene.positions)}
    centres = np.array([complex(*place) for place in scene.positions.values()])
    reach = np.array([node_width(name) / 2 + 7 for name in index], np.float32)
    first, second = np.array([(index[a], index[b]) for a, b in pairs]).T
    along = np.linspace(0.06, 0.94, 28)
    best, least = np.zeros(len(pairs)), np.full(len(pairs), np.inf)
    for bend in _BENDS:
        price = abs(bend) * (0.8 + np.abs(centres[first] - centres[second]) / 120)
        unsettled = np.flatnonzero(least > price)
        a, b = first[unsettled], second[unsettled]
        points = curve_points(centres[a, None], centres[b, None], bend, along)
        gap = points.astype(np.complex64)[:, :, None] - centres.astype(np.complex64)
        inside = 1 - np.maximum(np.abs(gap.real) / reach, np.abs(gap.imag) / (NODE_HEIGHT / 2 + 7))
        depth = inside.max(1).clip(0)
        depth[np.arange(len(a)), a] = depth[np.arange(len(a)), b] = 0
        cost = (3 * depth + 0.2 * (depth > 0)).sum(1) + price[unsettled]
        better = cost < least[unsettled]
        best[unsettled[better]], least[unsettled[better]] = bend, cost[better]
    return list(map(float, best))


def bounds(scene: Scene, bend: dict[Edge, float]) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of the nodes and the bowed edges."""
    centre = {name: complex(*place) for name, place in scene.positions.items()}
    points = []
    for name, at in centre.items():
        width = max(node_width(name), node_width(scene.note(name)))
        corner = complex(width, NODE_HEIGHT + 16) / 2
        points += [at - corner, at + corner]
    along = np.array([0.3, 0.5, 0.7])
    for (a, b), value in bend.items():
        if value:
            points += list(curve_points(centre[min(a, b)], centre[max(a, b)], value, along))
    corners = np.array(points or [-1 - 1j, 1 + 1j])
    return float(corners.real.min()), float(corners.imag.min()), float(corners.real.max()), float(corners.imag.max())
