"""What the Graph page keeps for a visitor, and the edits that change their runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from causal_core.data.dataset import Dataset
from causal_core.drawing.review import Review
from causal_core.errors import InputError, counted
from causal_core.graphs.graph import Edge
from causal_core.graphs.layout import Positions
from causal_core.graphs.questions import answer, with_answers, without_answers
from causal_core.graphs.result import Result
from causal_core.methods.signs import signed
from causal_core.project.project import Project
from causal_core.project.run import Run
from causal_core.ui.workspace import Workspace

_REVIEWS_KEPT = 8


@dataclass(eq=False, kw_only=True)
class GraphState:
    """It lasts for as long as one version of the data and its truth is on screen, and holds none of the user's work."""

    project: Project
    data: Dataset
    origin: int = 0
    """The number of the method's run that is on screen, edited or not."""
    selected: list[str] = field(default_factory=list)
    """One name for a node, or two for an edge."""
    opening: list[str] | None = None
    """The part of a large graph that is shown first."""
    layouts: dict[frozenset[str], Positions] = field(default_factory=dict)
    """Those in which the user has moved nothing. The data set keeps the others."""
    tidied: int = 0
    switched_off: frozenset[str] = frozenset()
    skipped: frozenset[frozenset[str]] = frozenset()
    """The questions that the user could not answer."""
    refusal: InputError | None = None
    news: str = ""
    _reviews: list[Review] = field(default_factory=list)

    def review(self, run: Run) -> Review:
        """The last few are kept, so that going back to a run or a threshold computes nothing again."""
        wanted = Review(run.result, run.data, run.threshold)
        if wanted not in self._reviews:
            self._reviews = [*self._reviews[1 - _REVIEWS_KEPT :], wanted]
        return self._reviews[self._reviews.index(wanted)]

    def select(self, names: list[str]) -> None:
        self.selected = list(names[:2])

    def switch_off(self, kinds: list[str]) -> None:
        self.switched_off = frozenset(kinds)

    def skip(self, topic: frozenset[str]) -> None:
        self.skipped |= {topic}

    def edit(self, seen: Result, change: Callable[[Result], Result], select: list[str]) -> bool:
        """Change the current run, unless it is no longer the one that was `seen`, as after a double click."""
        run = self.project.run
        if run is None or run.result is not seen:
            return False
        try:
            result = change(seen)
        except InputError as error:
            self.refusal = error
            return False
        self.project.edit(run, signed(result, run.data, targets=select[1:]))
        self.selected = select
        return True

    def answer(self, review: Review, arrows: list[Edge]) -> None:
        """Direct the lines and all that follows, and keep the answer for later runs on these data."""

        def change(result: Result) -> Result:
            knowledge = with_answers(self.project.knowledge, arrows)
            answered = answer(result, arrows, review.relations.passes_on, review.threshold)
            self.project.knowledge = knowledge
            lines = counted(len(result.graph.undirected) - len(answered.graph.undirected), "line")
            self.news = f"That directed {lines}. Your answer is now prior knowledge for later runs on these data."
            return answered

        self.edit(review.result, change, self.selected)

    def undo(self, seen: Result) -> None:
        if (run := self.project.run) and run.result is seen and run.history:
            self.project.knowledge = without_answers(self.project.knowledge, seen, run.history[-1])
            self.project.undo(run)


def graph_state(workspace: Workspace, run: Run) -> GraphState:
    state: GraphState | None = workspace.memory.get("graph")
    if state is None or state.project is not workspace.project or state.data is not run.data:
        state = workspace.memory["graph"] = GraphState(project=workspace.project, data=run.data)
    if state.origin != (origin := run.edited_from or run.number):
        state.origin, state.selected, state.opening = origin, [], None
    # The names may come from another tab, or be those of a hidden cause that is gone.
    hidden = state.review(run).hidden
    if not all(name in hidden or name in run.result.graph.parents for name in state.selected):
        state.selected = []
    state.selected = [name for name in state.selected if name in hidden] or state.selected
    return state
