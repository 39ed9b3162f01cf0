"""A piece of work: data, knowledge, runs and layout."""

from dataclasses import dataclass, field

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.result import Result
from causal_core.project.run import Run


@dataclass(eq=False, kw_only=True)
class Project:
    """Each run keeps the data that it ran on, so choosing other data loses none of them."""

    data: Dataset | None = None
    """What the methods run on."""
    source: Dataset | None = None
    """The data as read, where `data` was prepared from it."""
    knowledge: Knowledge | None = None
    runs: list[Run] = field(default_factory=list)
    run: Run | None = None
    """The current run. Its data is `data`."""
    layout: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Where each variable of `data` is drawn."""

    def __post_init__(self) -> None:
        self.data = None if self.data is None else as_dataset(self.data)

    @property
    def runs_on_data(self) -> list[Run]:
        return [run for run in self.runs if self.data and run.data.frame is self.data.frame]

    def use_data(self, data: DataLike, source: Dataset | None = None) -> None:
        """A data set that keeps the current `frame`, say with a new truth, keeps the runs too."""
        data = as_dataset(data)
        if self.data is None or data.frame is not self.data.frame or data.truth != self.data.truth:
            self.layout = {}
        self.data, self.source = data, source
        runs = self.runs_on_data
        for run in runs:
            run.data = data
        if self.run not in runs:
            self.run = runs[-1] if runs else None

    def add_run(self, result: Result, data: Dataset | None = None, *, edited_from: int | None = None) -> Run:
        """Keep a result of `data`, by default the current data. On the current data it becomes the current run."""
        on_current = data is None or (self.data is not None and data.frame is self.data.frame)
        data = self.data if on_current else data
        if data is None:
            raise ValueError("A project needs data before it can hold a run.")
        number = max((run.number for run in self.runs), default=0) + 1
        run = Run(number=number, result=result, data=data, edited_from=edited_from)
        self.runs.append(run)
        if on_current:
            self.run = run
        return run

    def select_run(self, run: Run) -> None:
        if run not in self.runs_on_data:
            before_preparation = {key: value for key, value in run.data.origin.items() if key != "preparation"}
            self.use_data(run.data, self.source if self.source and self.source.origin == before_preparation else None)
        self.run = run
