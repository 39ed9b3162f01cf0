"""Where to draw each variable: in rows, with causes above their effects and few edges crossing."""

import heapq
import math
import unicodedata
from collections.abc import Sequence

import numpy as np

from causal_core.graphs.graph import Graph

Positions = dict[str, tuple[float, float]]
"""The centre of each node, in pixels at full zoom. y grows downwards."""

FONT_SIZE = 15
NODE_HEIGHT = 27
HALF_PAGE, WHOLE_PAGE = 1.28, 2.3
"""The width of a pane over its height."""
_LONGEST_LABEL = 20
_ROW_GAP = 56
_SEARCH_EFFORT = 10_000_000
"""How many pairs of edges the search for fewer crossings may look at. It bounds the time without a clock."""


def label(name: str) -> str:
    """The name as a node shows it: on one line, and cut in the middle if it is long."""
    text = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 7]}…{text[-6:]}"


def node_width(name: str) -> float:
    ems = sum(
        1 if unicodedata.east_asian_width(c) in "WF" or c in "MWmw…" else 0.7 if c.isupper() else 0.56
        for c in label(name)
    )
    return max(NODE_HEIGHT, ems * FONT_SIZE + 16)


def circle(names: Sequence[str]) -> Positions:
    """Positions that do not depend on the edges, for a graph that is still changing."""
    radius = max(130, sum(node_width(name) + 8 for name in names) / (2 * math.pi) / 1.15)
    angles = np.linspace(0, 2 * math.pi, len(names), endpoint=False)
    return {name: (1.5 * radius * math.sin(a), -radius * math.cos(a)) for name, a in zip(names, angles, strict=True)}


def layered(graph: Graph, aspect: float = HALF_PAGE) -> Positions:
    """Every edge points down, except one or more in each cycle. Variables without edges come last."""
    if not graph.nodes:
        return {}
    graph = graph.with_hidden_nodes()
    names = causal_order(graph)
    index = {name: i for i, name in enumerate(names)}
    downward = {tuple(sorted((index[a], index[b]))) for a, b in graph.edges if a != b}
    edges = np.array(sorted(downward), int).reshape(-1, 2)
    widths = np.array([node_width(name) for name in names])
    slot = widths.max() + 14
    row = _assign_rows(
        len(names), edges, most=max(3, math.ceil(1.1 * math.sqrt(len(names) * aspect * _ROW_GAP / slot)))
    )
    rows = row.max() + 1
    slots = max(np.bincount(row).max() + 1, min(round(max(rows, 5) * _ROW_GAP * aspect / slot), 15))
    place = _untangle(_order_by_neighbours(row, edges, slots), row, edges, slots, widths / slot)
    to_fill_pane = max((np.ptp(place) + 1) * slot / aspect - _ROW_GAP, 280)
    height = np.clip(to_fill_pane, (rows - 1) * _ROW_GAP, (rows - 1) * 2 * _ROW_GAP)
    spread = np.clip(((height + _ROW_GAP) * aspect - slot) / max(np.ptp(place), 1), slot, 2.4 * slot)
    x, y = (place - (place.min() + place.max()) / 2) * spread, (row / max(rows - 1, 1) - 0.5) * height
    return {name: (round(float(x[i]), 1), round(float(y[i]), 1)) for name, i in index.items()}


def free_place(name: str, children: Sequence[str], positions: Positions) -> tuple[float, float]:
    """For a cause that joins a finished layout: the empty spot nearest to a point above its children."""
    taken, (x, y) = np.array(list(positions.values())), np.array([positions[child] for child in children]).T
    clearance = (np.array([node_width(other) for other in positions]) + node_width(name)) / 2 + 12
    across, up = np.meshgrid(
        x.mean() + 30 * np.arange(-12, 13),
        np.arange(y.min() - _ROW_GAP, taken[:, 1].min() - 2 * _ROW_GAP, -_ROW_GAP / 2),
    )
    spots = np.column_stack([across.ravel(), up.ravel()])
    spots = spots[np.argsort(np.hypot(spots[:, 0] - x.mean(), spots[:, 1] - y.min()), kind="stable")]
    best = next(
        spot
        for spot in spots
        if ((np.abs(taken[:, 0] - spot[0]) > clearance) | (np.abs(taken[:, 1] - spot[1]) > 1.6 * NODE_HEIGHT)).all()
    )
    return round(float(best[0]), 1), round(float(best[1]), 1)


def causal_order(graph: Graph) -> list[str]:
    """Causes before effects. In a cycle, the variable with the fewest causes left goes first."""
    waiting = {node: sum(parent != node for parent in parents) for node, parents in graph.parents.items()}
    queue = sorted((waiting[node], -len(graph.children[node]), node) for node in graph.nodes)
    order: dict[str, None] = {}
    while queue:
        node = heapq.heappop(queue)[2]
        if node not in order:
            order[node] = None
            for child in graph.children[node]:
                waiting[child] -= 1
                heapq.heappush(queue, (waiting[child], -len(graph.children[child]), child))
    return list(order)


def _assign_rows(count: int, edges: np.ndarray, most: int) -> np.ndarray:
    """The first row below a node's causes that has room. Nodes with long chains of effects choose first."""
    parents: list[list[int]] = [[] for _ in range(count)]
    children: list[list[int]] = [[] for _ in range(count)]
    depth = [0] * count
    for source, target in edges[::-1].tolist():
        parents[target].append(source)
        children[source].append(target)
        depth[source] = max(depth[source], depth[target] + 1)
    row, filled = [0] * count, [0] * (count + 1)

    def settle(node: int, first: int) -> None:
        row[node] = next(r for r in range(first, count + 1) if filled[r] < most)
        filled[row[node]] += 1

    linked = sorted((node for node in range(count) if parents[node] or children[node]), key=lambda node: -depth[node])
    for node in linked:
        settle(node, max((row[parent] + 1 for parent in parents[node]), default=0))
    for node in reversed(linked):
        if len(children[node]) > len(parents[node]):
            filled[row[node]] -= 1
            row[node] = next(r for r in range(min(row[c] for c in children[node]) - 1, -1, -1) if filled[r] < most)
            filled[row[node]] += 1
    below = max((row[node] + 1 for node in linked), default=0)
    for node in sorted(set(range(count)) - set(linked)):
        settle(node, below)
    return np.unique(row, return_inverse=True)[1]


def _order_by_neighbours(row: np.ndarray, edges: np.ndarray, slots: int) -> np.ndarray:
    """Spread each row over the slots, with each node near the mean place of its neighbours."""
    size = np.bincount(row)
    ends, others = edges.ravel(), edges[:, ::-1].ravel()
    degree = np.bincount(ends, minlength=len(row))
    place = np.arange(len(row), dtype=float)
    for _ in range(12):
        wish = (np.bincount(ends, place[others], len(row)) + place) / (degree + 1)
        order = np.lexsort((wish, row))
        place[order] = np.arange(len(row)) - (np.cumsum(size) - size)[row[order]]
        place = np.floor((place + 0.5) * slots / size[row])
    return place


def _untangle(start: np.ndarray, row: np.ndarray, edges: np.ndarray, slots: int, widths: np.ndarray) -> np.ndarray:
    """Try each node in every slot of its row, swapping where the slot is taken, and keep the tidiest layout seen.

    Early moves may make things worse, which gets the search out of dead ends (simulated annealing).
    """
    if not 0 < len(edges) <= 300:
        return start
    tangle, movable, random = _Tangle(row, edges, widths), np.unique(edges), np.random.default_rng(0)
    tries = min(_SEARCH_EFFORT // (slots * tangle.size), 20 * len(movable), 600)
    best, least, place = start, np.inf, start
    for step, node in enumerate(np.resize(movable, tries)):
        options = np.tile(place, (slots, 1))
        mates = np.flatnonzero(row == row[node])
        options[place[mates].astype(int), mates] = place[node]
        options[:, node] = np.arange(slots)
        cost = tangle.cost(options)
        heat = max(0, 1.5 * (1 - 1.2 * step / tries))
        place = options[(cost - heat * random.gumbel(size=slots)).argmin()]
        if cost.min() < least:
            best, least = options[cost.argmin()], cost.min()
    return best


class _Tangle:
    """How untidy a layout looks when its edges are straight: crossings, edges through nodes, and long edges."""

    def __init__(self, row: np.ndarray, edges: np.ndarray, widths: np.ndarray) -> None:
        self.source, self.target = edges.T
        top, bottom, rows = row[self.source], row[self.target], row.max() + 1
        self.share = ((np.arange(rows) - top[:, None]) / (bottom - top)[:, None]).astype(np.float32)
        low, high = np.maximum.outer(top, top), np.minimum.outer(bottom, bottom)
        apart = (self.source[:, None] != self.source) & (self.target[:, None] != self.target)
        e, f = np.nonzero(np.triu((low < high) & apart))
        self.corners = [edge * rows + level[e, f] for level in (low, high) for edge in (e, f)]
        e, self.passed = np.nonzero((top[:, None] < row) & (row < bottom[:, None]))
        self.passing, self.clearance = e * rows + row[self.passed], widths[self.passed] / 2 + 0.1
        # An edge that runs nearly sideways is the hardest to follow.
        self.flatness = (0.1 / (bottom - top))[:, None]
        self.size = len(f) + len(e) + self.share.size

    def cost(self, layouts: np.ndarray) -> np.ndarray:
        x = layouts.T.astype(np.float32)
        slant = x[self.target] - x[self.source]
        at_row = (x[self.source, None] + self.share[:, :, None] * slant[:, None]).reshape(-1, len(layouts))
        a, b, c, d = (at_row[corner] for corner in self.corners)
        crossings = ((a - b) * (c - d) <= 0).sum(0)
        through = (np.abs(at_row[self.passing] - x[self.passed]) < self.clearance[:, None]).sum(0)
        return crossings + 2.0 * through + (slant**2 * self.flatness).sum(0)
