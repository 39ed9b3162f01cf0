"""What a picture shows, apart from how it is painted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from causal_core.drawing.styles import BETWEEN_RUNS, STYLES, Style
from causal_core.evaluate.report import Report
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.layout import Positions

_ALWAYS_LISTED = ("correct", "reversed", "extra", "missing", "undecided")


class Stroke(NamedTuple):
    source: str
    target: str
    kind: str
    """A key of STYLES."""
    directed: bool
    confidence: float | None = None
    """Where it is known and shown, it sets the stroke's width."""

    @property
    def arrow(self) -> str:
        return f"{self.source} {'→' if self.directed else '–'} {self.target}"

    @property
    def width(self) -> float:
        return STYLES[self.kind].width if self.confidence is None else 0.7 + 1.6 * self.confidence**2


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """One or two titled panes, which share their node positions."""

    panes: tuple[tuple[str, list[Stroke]], ...]
    legend: Mapping[str, Style] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)
    positions: Positions = field(default_factory=dict)
    node_colours: Mapping[str, str] = field(default_factory=dict)
    node_notes: Mapping[str, str] = field(default_factory=dict)

    @property
    def strokes(self) -> list[Stroke]:
        return [stroke for _, strokes in self.panes for stroke in strokes]

    def at(self, positions: Positions, stretch: float = 1.0) -> Scene:
        """Only the variables in `positions`, with their places widened by `stretch`."""
        panes = tuple(
            (title, [stroke for stroke in strokes if stroke.source in positions and stroke.target in positions])
            for title, strokes in self.panes
        )
        return replace(self, panes=panes, positions={name: (x * stretch, y) for name, (x, y) in positions.items()})


def plain(graph: Graph) -> Scene:
    return Scene(panes=(("", [Stroke(*edge, "edge", edge not in graph.undirected) for edge in _links(graph)]),))


def signed(graph: Graph, given: Collection[Edge]) -> Scene:
    """One graph with no truth: width for confidence, colour for the sign of the effect."""
    kinds = {1: "raises", -1: "lowers", 0: "unsigned"}
    strokes = [
        Stroke(*edge, "given", True)
        if edge in given
        else Stroke(*edge, kinds[graph.signs.get(edge, 0)], edge not in graph.undirected, graph.confidence.get(edge))
        for edge in _links(graph)
    ]
    counts = Counter(stroke.kind for stroke in strokes)
    return Scene(panes=(("", strokes),), legend=_legend([*kinds.values(), "given"], counts), counts=counts)


def side_by_side(report: Report, titles: tuple[str, str] = ("Predicted", "True")) -> Scene:
    both = overlay(report)
    predicted = [stroke for stroke in both.strokes if stroke.kind != "missing"]
    statuses = report.statuses
    true = [
        Stroke(a, b, statuses.get((a, b)) or statuses[b, a], (a, b) not in report.truth.undirected)
        for a, b in _links(report.truth)
    ]
    return replace(both, panes=((titles[0], predicted), (titles[1], true)))


def overlay(report: Report) -> Scene:
    """The predicted edges, and the true ones that are missing."""
    strokes = [
        Stroke(*edge, status, edge not in (report.truth if status == "missing" else report.predicted).undirected)
        for edge, status in report.statuses.items()
    ]
    return Scene(panes=(("", strokes),), legend=_legend(STYLES, report.counts, _ALWAYS_LISTED), counts=report.counts)


def between_runs(report: Report, titles: tuple[str, str]) -> Scene:
    """Side by side, in words that call neither graph wrong."""
    scene = side_by_side(report, titles)
    legend = {kind: replace(STYLES[kind], label=label, meaning=text) for kind, (label, text) in BETWEEN_RUNS.items()}
    return replace(scene, legend=legend)


def _links(graph: Graph) -> list[Edge]:
    return [(source, target) for source, target in graph.edges if source != target]


def _legend(kinds: Iterable[str], counts: Mapping[str, int], always: Collection[str] = ()) -> dict[str, Style]:
    return {kind: STYLES[kind] for kind in kinds if counts.get(kind) or kind in always}
