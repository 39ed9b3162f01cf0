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
_HIDDEN_NOTES = {"extra": "extra", "missing": "missed"}


class Stroke(NamedTuple):
    source: str
    target: str
    kind: str
    """A key of STYLES."""
    directed: bool
    confidence: float | None = None
    """Where it is known and shown, it sets the stroke's width."""
    direction: float | None = None
    lags: tuple[int, ...] = ()

    @classmethod
    def of(cls, graph: Graph, edge: Edge, kind: str) -> Stroke:
        return cls(*edge, kind, not graph.is_line(edge), lags=graph.lags.get(edge, ()))

    @property
    def arrow(self) -> str:
        return f"{self.source} {'→' if self.directed else '–'} {self.target}"

    @property
    def label(self) -> str:
        return f"lag{'s' * (len(self.lags) > 1)} {', '.join(map(str, self.lags))}" if self.lags else ""

    def cell(self, index: Mapping[str, int]) -> tuple[int, int]:
        """Its row and column in a matrix. A line goes above the diagonal, where it does not look reversed."""
        row, column = index[self.source], index[self.target]
        return (row, column) if self.directed or row < column else (column, row)

    @property
    def width(self) -> float:
        return STYLES[self.kind].width if self.confidence is None else 0.7 + 1.6 * self.confidence**2


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """One or two titled panes, which share their node positions."""

    panes: tuple[tuple[str, list[Stroke]], ...]
    legend: Mapping[str, Style] = field(default_factory=dict)
    positions: Positions = field(default_factory=dict)
    node_colours: Mapping[str, str] = field(default_factory=dict)
    node_notes: Mapping[str, str] = field(default_factory=dict)
    hidden: Mapping[str, str] = field(default_factory=dict)
    """The nodes that are hidden causes, each with a note such as "missed", or none."""
    switched_off: frozenset[str] = frozenset()
    """The kinds of stroke that the user has hidden in the legend."""
    matrix: tuple[str, ...] = ()
    """The order of the rows, if it is drawn as a matrix."""

    @property
    def strokes(self) -> list[Stroke]:
        return [stroke for _, strokes in self.panes for stroke in strokes]

    @property
    def variables(self) -> list[str]:
        return [name for name in self.positions if name not in self.hidden]

    @property
    def counts(self) -> Counter[str]:
        """Of the edges in the picture, each once though two panes show it, and of the hidden causes."""
        later = (stroke for _, strokes in self.panes[1:] for stroke in strokes if stroke.kind == "missing")
        counts = Counter(stroke.kind for stroke in (*self.panes[0][1], *later))
        counts["hidden"] = len({stroke.source for stroke in self.strokes if stroke.kind == "hidden"})
        return counts

    def note(self, name: str) -> str:
        return self.node_notes.get(name) or self.hidden.get(name, "")

    def nodes_in(self, strokes: Iterable[Stroke]) -> list[str]:
        """A hidden cause stands only in a pane where it acts."""
        acting = {stroke.source for stroke in strokes}
        return [name for name in self.positions if name not in self.hidden or name in acting]

    def visible(self, strokes: Iterable[Stroke]) -> list[Stroke]:
        return [stroke for stroke in strokes if stroke.kind not in self.switched_off]

    def at(self, positions: Positions, stretch: float = 1.0) -> Scene:
        """Only the nodes in `positions`, with their places widened by `stretch`."""
        panes = tuple(
            (title, [stroke for stroke in strokes if stroke.source in positions and stroke.target in positions])
            for title, strokes in self.panes
        )
        return replace(self, panes=panes, positions={name: (x * stretch, y) for name, (x, y) in positions.items()})


def plain(graph: Graph) -> Scene:
    strokes = [*(Stroke.of(graph, edge, "edge") for edge in _links(graph)), *_from_hidden(graph.hidden)]
    return Scene(panes=(("", strokes),), hidden=dict.fromkeys(graph.hidden, ""))


def signed(graph: Graph, given: Collection[Edge]) -> Scene:
    """One graph with no truth: width for confidence, colour for the sign of the effect."""
    kinds = {1: "raises", -1: "lowers", 0: "unsigned"}
    strokes = [
        Stroke.of(graph, edge, "given")
        if edge in given
        else Stroke.of(graph, edge, kinds[graph.signs.get(edge, 0)])._replace(
            confidence=graph.confidence.get(edge), direction=graph.direction.get(edge)
        )
        for edge in _links(graph)
    ]
    strokes += _from_hidden(graph.hidden)
    return Scene(panes=(("", strokes),), legend=_legend(strokes), hidden=dict.fromkeys(graph.hidden, ""))


def side_by_side(report: Report, titles: tuple[str, str] = ("Predicted", "True")) -> Scene:
    both, statuses = overlay(report), report.statuses
    predicted = [stroke for stroke in both.strokes if stroke.kind not in ("missing", "hidden")]
    predicted += _from_hidden(report.predicted.hidden)
    true = [Stroke.of(report.truth, edge, statuses.get(edge) or statuses[edge[::-1]]) for edge in _links(report.truth)]
    true += _from_hidden({name: cause.true for name, cause in report.hidden.items()})
    return replace(both, panes=((titles[0], predicted), (titles[1], true)))


def overlay(report: Report) -> Scene:
    """The predicted edges and hidden causes, and the true ones that are missing."""
    strokes = [
        Stroke.of(report.truth if status == "missing" else report.predicted, edge, status)
        for edge, status in report.statuses.items()
    ]
    strokes += _from_hidden({name: cause.found or cause.true for name, cause in report.hidden.items()})
    hidden = {name: _HIDDEN_NOTES.get(cause.status, "") for name, cause in report.hidden.items()}
    return Scene(panes=(("", strokes),), legend=_legend(strokes, _ALWAYS_LISTED), hidden=hidden)


def between_runs(report: Report, titles: tuple[str, str]) -> Scene:
    """Side by side, in words that call neither graph wrong."""
    scene = side_by_side(report, titles)
    legend = {kind: replace(STYLES[kind], label=label, meaning=text) for kind, (label, text) in BETWEEN_RUNS.items()}
    return replace(scene, legend={**scene.legend, **legend}, hidden=dict.fromkeys(scene.hidden, ""))


def _links(graph: Graph) -> list[Edge]:
    return [(source, target) for source, target in graph.edges if source != target]


def _from_hidden(causes: Mapping[str, Iterable[str]]) -> list[Stroke]:
    return [Stroke(cause, child, "hidden", True) for cause, children in causes.items() for child in children]


def _legend(strokes: Iterable[Stroke], always: Collection[str] = ()) -> dict[str, Style]:
    kinds = {*always, *(stroke.kind for stroke in strokes)}
    return {kind: style for kind, style in STYLES.items() if kind in kinds}
