"""What the Graph page keeps for a visitor, and the edits that change their runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from causal_core.drawing.review import Review
from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.graphs.layout import Positions
from causal_core.graphs.result import Result
from causal_core.project.project import Project
from causal_core.project.run import Run
from causal_core.ui.workspace import Workspace

_MOST_UNDOS = 50


@dataclass(eq=False, kw_only=True)
class GraphState:
    """It lasts for as long as the data and its truth do."""

    project: Project
    frame: pd.DataFrame
    truth: Graph | None
    selected: list[str] = field(default_factory=list)
    """One name for a node, or two for an edge."""
    opening: list[str] | None = None
    """The part of a large graph that is shown first."""
    part_layouts: dict[frozenset[str], Positions] = field(default_factory=dict)
    history: list[tuple[Run, Run]] = field(default_factory=list)
    """Each edit, as the run before it and the run after."""
    refusal: InputError | None = None
    _reviews: list[Review] = field(default_factory=list)

    def review(self, run: Run) -> Review:
        """The last few are kept, so that going back to a run or a threshold computes nothing again."""
        wanted = Review(run.result, run.data, run.threshold)
        if wanted not in self._reviews:
            self._reviews = [*self._reviews[-2:], wanted]
        return self._reviews[self._reviews.index(wanted)]

    def select(self, names: list[str]) -> None:
        """The names may come from a picture of other data, still open in another tab."""
        self.selected = list(names[:2]) if all(name in self.frame for name in names) else []

    def edit(self, run: Run, change: Callable[[Result, str, str], Result], source: str, target: str) -> None:
        """The first edit adds a run beside the method's own. Later edits replace that one."""
        try:
            result = change(run.shown, source, target)
        except InputError as error:
            self.refusal = error
            return
        edited = self.project.add_run(result, run.data, edited_from=run.edited_from or run.number)
        if run.result.edited and run in self.project.runs:
            self.project.runs.remove(run)
            edited.number = run.number
        self.history = [*self.history[1 - _MOST_UNDOS :], (run, edited)]
        self.selected = [source, target]

    def can_undo(self, run: Run) -> bool:
        return any(after is run for _, after in self.history)

    def undo(self, run: Run) -> None:
        for before, after in self.history:
            if after is run and run in self.project.runs:
                self.history.remove((before, after))
                self.project.runs.remove(run)
                if before not in self.project.runs:
                    self.project.runs.append(before)
                self.project.run = before
                return


def graph_state(workspace: Workspace, run: Run) -> GraphState:
    state: GraphState | None = workspace.memory.get("graph")
    project, data = workspace.project, run.data
    if state is None or state.project is not project or state.frame is not data.frame or state.truth != data.truth:
        if state is not None and state.project is project:
            project.layout = {}  # It suited another graph, even if the names are the same.
        state = workspace.memory["graph"] = GraphState(project=project, frame=data.frame, truth=data.truth)
    return state
