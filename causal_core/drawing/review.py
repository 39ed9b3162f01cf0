"""A run as the user left it, with all that the page and the exports say about it. Each part is computed once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest

from causal_core.data.dataset import Dataset
from causal_core.drawing import scene as scenes
from causal_core.drawing.scene import Scene
from causal_core.errors import counted
from causal_core.evaluate.explanations import Explanation, explain
from causal_core.evaluate.hidden import HiddenCause
from causal_core.evaluate.relations import Relations
from causal_core.evaluate.report import Report, compare, given_edges
from causal_core.evaluate.statuses import ERRORS
from causal_core.graphs.edits import at_threshold
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.layout import HALF_PAGE, WHOLE_PAGE, Positions, layered
from causal_core.graphs.questions import Question, best_question
from causal_core.graphs.reasons import why_this_way
from causal_core.graphs.result import Result


@dataclass(frozen=True)
class Review:
    result: Result
    data: Dataset
    threshold: float = 0.0
    _explained: dict[Edge, list[Explanation]] = field(default_factory=dict, init=False, compare=False)
    _questions: dict[frozenset[frozenset[str]], Question | None] = field(
        default_factory=dict, init=False, compare=False
    )

    @property
    def partial(self) -> bool:
        """Whether the truth is a reference that covers only its own sources."""
        return bool(self.data.origin.get("partial_truth"))

    @cached_property
    def shown(self) -> Result:
        return at_threshold(self.result, self.threshold)

    @cached_property
    def report(self) -> Report | None:
        return None if self.data.truth is None else compare(self.shown, self.data.truth, partial=self.partial)

    @cached_property
    def whole(self) -> Review:
        """The same run with no threshold."""
        return replace(self, threshold=0.0) if self.threshold else self

    @cached_property
    def relations(self) -> Relations:
        return Relations(self.data, self.result.details.get("hidden values"), "responses" in self.result.details)

    @cached_property
    def confidence(self) -> dict[Edge, float]:
        """Of every edge that the method found, the most confident first."""
        return dict(sorted(self.result.graph.confidence.items(), key=lambda item: -item[1]))

    @cached_property
    def highlights(self) -> list[Edge]:
        """The edges to look at first: errors, then undecided edges. With no truth, the most confident."""
        if self.report is None:
            return [edge for edge, sure in self.confidence.items() if sure >= self.threshold]
        statuses = self.report.statuses
        groups = {status: [edge for edge in statuses if statuses[edge] == status] for status in (*ERRORS, "undecided")}
        # Taking each kind in turn makes the first few a fair sample.
        errors = zip_longest(groups["extra"], groups["missing"], groups["reversed"])
        return [edge for turn in errors for edge in turn if edge] + groups["undecided"]

    @cached_property
    def headline(self) -> tuple[str, str]:
        """The main figure, and what to hold it against."""
        if (report := self.report) is None:
            graph = self.shown.graph
            lines = sum(map(graph.is_line, graph.edges))
            hidden = f"and {counted(len(graph.hidden), 'hidden cause')}. " if graph.hidden else ""
            ways = f"{counted(len(graph.edges) - lines, 'arrow')}, and {counted(lines, 'line')} with no direction."
            return counted(len(graph.edges), "edge"), hidden + (ways if lines else "Thicker is more confident.")
        undecided, empty = report.counts["undecided"], report.true_edges
        verdict = "No better than an empty graph, with" if 0 < empty <= report.errors else "An empty graph would make"
        return counted(report.errors, "error"), f"and {undecided:,} undecided. {verdict} {counted(empty, 'error')}."

    @property
    def hidden_score(self) -> str:
        """Empty unless there is a truth, and one of the graphs has a hidden cause."""
        if not self.report or not self.hidden:
            return ""
        counts = Counter(cause.status for cause in self.hidden.values())
        return f"{counts['correct']} found, {counts['extra']} extra, {counts['missing']} missed"

    @cached_property
    def backbone(self) -> Graph:
        """What the layout follows: the truth, with the predicted edges of the variables that it leaves unlinked."""
        if self.report is None:
            return self.result.graph
        truth = self.report.backbone
        linked = {end for edge in truth.edges for end in edge}
        joined = replace(truth, edges=(*truth.edges, *(e for e in self.result.graph.edges if not linked.issuperset(e))))
        return truth if joined.find_cycle() else joined

    @cached_property
    def hidden(self) -> dict[str, HiddenCause]:
        """Every hidden cause in the picture."""
        found = {name: HiddenCause(children) for name, children in self.result.graph.hidden.items()}
        return self.report.hidden if self.report else found

    def question(self, skipped: frozenset[frozenset[str]] = frozenset()) -> Question | None:
        """What to ask the user about the lines that are shown."""
        if skipped not in self._questions:
            self._questions[skipped] = best_question(self.shown, self.relations.passes_on, skipped)
        return self._questions[skipped]

    def layout(self, nodes: Sequence[str]) -> Positions:
        """With a truth, the picture has two panes to fit. With none, it has one wide pane."""
        return layered(self.backbone.subgraph(nodes), HALF_PAGE if self.report else WHOLE_PAGE)

    @cached_property
    def outline(self) -> Scene:
        """Every edge in one pane."""
        return scenes.overlay(self.report) if self.report else scenes.plain(self.shown.graph)

    def scene(self, nodes: Sequence[str], *, overlay: bool = False) -> Scene:
        """The picture of these variables, not yet placed."""
        if self.report:
            return self.outline if overlay else scenes.side_by_side(self.report)
        return scenes.signed(self.shown.graph.subgraph(nodes), given_edges(self.shown))

    def explanations(self, edge: Edge) -> list[Explanation]:
        """For any pair of variables, whether or not a graph links them."""
        if edge not in self._explained:
            self._explained[edge] = explain(edge, self.result, self.shown.graph, self.report, self.relations)
        return self._explained[edge]

    def arrow(self, edge: Edge) -> str:
        """The edge in words, as it is drawn."""
        stroke = scenes.Stroke.of(self.graph_with(edge), edge, "edge")
        return f"{stroke.arrow}, {stroke.label}" if stroke.label else stroke.arrow

    def graph_with(self, edge: Edge) -> Graph:
        """The truth for a missing edge, and else what is shown."""
        return self.report.truth if self.report and self.report.statuses.get(edge) == "missing" else self.shown.graph

    def why_this_way(self, edge: Edge) -> str:
        """Empty for an edge that is not shown, or where the method gives no reason for its arrow."""
        return why_this_way(self.shown, edge) if edge in self.shown.graph.confidence else ""
