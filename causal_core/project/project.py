"""A piece of work: a list of data sets, a list of runs, and the finished sweeps."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from causal_core.data.columns import DESIGN_TYPES
from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.result import Result
from causal_core.project.entry import Entry, Positions, fit_truth
from causal_core.project.run import Run

MOST_UNDOS = 50


@dataclass(frozen=True, eq=False)
class FinishedSweep:
    plan: dict[str, Any]
    """The fields of its `Sweep`."""
    records: list[dict[str, Any]]


@dataclass(eq=False, init=False)
class Project:
    """Data sets and the runs on them, which `save_project` writes to one file that the app can open.

    Each data set keeps its own table as read, true graph, knowledge and layout. `data`, `source`, `knowledge` and
    `layout` are those of the current one. Nothing goes until it is deleted.

    Args:
        data: The first data set, as a `Dataset` or a pandas DataFrame. Add more with `use_data`.
        source: The table as read, if `data` was prepared from it. The app can then prepare it in another way.
        knowledge: What is known about `data`.

    Attributes:
        entries: The data sets, each with `name`, `data`, `source`, `truth` and `knowledge`.
        entry: The current one.
        runs: The runs on all of them, each with `result`, `data`, `threshold` and `stability`.
        run: The current run, if the current data have one.
        sweeps: The sweeps that finished in the app.
    """

    entries: list[Entry]
    entry: Entry | None
    runs: list[Run]
    run: Run | None
    sweeps: list[FinishedSweep]
    waiting_knowledge: Knowledge | None
    """Given before any data. The first data set takes it."""

    def __init__(
        self, *, data: DataLike | None = None, source: Dataset | None = None, knowledge: Knowledge | None = None
    ) -> None:
        self.entries, self.runs, self.sweeps = [], [], []
        self.entry = self.run = None
        self.waiting_knowledge = knowledge
        if data is not None:
            self.use_data(data, source)

    @property
    def current(self) -> Entry:
        if self.entry is None:
            raise InputError("The project has no data yet. Start with Project(data=...).")
        return self.entry

    @property
    def data(self) -> Dataset | None:
        """What the methods run on. While an earlier run is open, it is the version that this run used."""
        holder = self.run or self.entry
        return holder.data if holder else None

    @property
    def source(self) -> Dataset | None:
        holder = self.run or self.entry
        return holder.source if holder else None

    @property
    def knowledge(self) -> Knowledge | None:
        return self.entry.knowledge if self.entry else self.waiting_knowledge

    @knowledge.setter
    def knowledge(self, knowledge: Knowledge | None) -> None:
        if self.entry:
            self.entry.knowledge = knowledge
        else:
            self.waiting_knowledge = knowledge

    @property
    def layout(self) -> Positions:
        """Where each variable stands in the picture of the whole graph."""
        if (data := self.data) is None:
            return {}
        return self.current.layout_of(name for name in data.frame if data.types[name] not in DESIGN_TYPES)

    @layout.setter
    def layout(self, positions: Positions) -> None:
        layout, positions = self.layout, dict(positions)
        layout.clear()
        layout.update(positions)

    @property
    def runs_on_data(self) -> list[Run]:
        return [run for run in self.runs if run.entry is self.entry and run.data is self.data]

    @property
    def datasets(self) -> list[Dataset]:
        """Every version of every data set that is held, and the tables that they were prepared from."""
        holders: list[Entry | Run] = [*self.entries, *self.runs]
        return list(dict.fromkeys(data for holder in holders for data in (holder.data, holder.source) if data))

    def use_data(self, data: DataLike, source: Dataset | None = None) -> Entry:
        """Add a data set and make it the current one. `source` is the table that it was prepared from."""
        entry = self._add_entry(as_dataset(data), source)
        self.select_data(entry)
        return entry

    def revise_data(self, data: Dataset, source: Dataset | None = None) -> None:
        """Put another version in place of the current data, such as other genes. Its truth and knowledge stay."""
        entry = self.current
        entry.data, entry.source = entry.with_truth(data, source), source
        self.run = None

    def set_truth(self, truth: Graph | None, *, partial: bool = False) -> None:
        """Give the current data set and all its runs a true graph. A `partial` one lists only some causes."""
        entry, shown = self.current, self.run or self.current
        if truth:
            fit_truth(truth, shown.data, shown.source)
        entry.truth, entry.partial_truth = truth, partial
        holders: list[Entry | Run] = [entry, *(run for run in self.runs if run.entry is entry)]
        versions = {holder.data: holder.source for holder in holders}
        scored = {data: entry.with_truth(data, source) for data, source in versions.items()}
        for holder in holders:
            holder.data = scored[holder.data]

    def select_data(self, entry: Entry) -> None:
        """Make one of `entries` current, as the user last changed it, with its newest run."""
        self.run = next((run for run in reversed(self.runs) if run.entry is entry and run.data is entry.data), None)
        self.entry = entry

    def delete_data(self, entry: Entry) -> None:
        """Remove one of `entries` with its runs."""
        self.entries = [other for other in self.entries if other is not entry]
        self.runs = [run for run in self.runs if run.entry is not entry]
        if self.entry is entry:
            self.entry = self.run = None
            if self.entries:
                self.select_data(self.entries[-1])

    def add_run(self, result: Result, data: DataLike | None = None, *, edited_from: int | None = None) -> Run:
        """Keep a result. On the current data it becomes the current run.

        Args:
            result: What `discover` returned.
            data: What it ran on, by default the current data. Data that are new to the project join its list.
            edited_from: The number of the run that `result` was made from.
        """
        shown = [self.run or self.current] if self.entry or data is None else []
        holders: list[Entry | Run] = [*shown, *self.entries, *self.runs]
        if data is not None:
            dataset = as_dataset(data)
            holders = [held for held in holders if _same_version(held.data, dataset)] or [self._add_entry(dataset)]
        holder = holders[0]
        run = self.keep_run(result, holder.entry if isinstance(holder, Run) else holder, holder.data, holder.source)
        run.edited_from = edited_from
        if self.entry is None or run in self.runs_on_data:
            self.select_run(run)
        return run

    def keep_run(self, result: Result, entry: Entry, data: Dataset, source: Dataset | None) -> Run:
        """Keep a run that ended in the background. It becomes the current run only where there was none."""
        held = (entry.data, *(run.data for run in self.runs if run.entry is entry))
        data = next((same for same in held if _same_version(same, data)), None) or entry.with_truth(data, source)
        run = Run(number=self._last_number() + 1, result=result, entry=entry, data=data, source=source)
        self.runs.append(run)
        if self.run is None and run in self.runs_on_data:
            self.run = run
        return run

    def select_run(self, run: Run) -> None:
        """Make one of `runs` current, and its data with it."""
        self.entry, self.run = run.entry, run

    def delete_run(self, run: Run) -> None:
        """Remove one of `runs`. Its data stay."""
        siblings = [other for other in self.runs_on_data if other is not run]
        self.runs = [other for other in self.runs if other is not run]
        for other in self.runs:
            if other.edited_from == run.number:
                other.edited_from = None
        if self.run is run:
            self.run = siblings[-1] if siblings else None
            if not siblings:
                self.select_data(run.entry)

    def delete_sweep(self, sweep: FinishedSweep) -> None:
        self.sweeps = [other for other in self.sweeps if other is not sweep]

    def edit(self, run: Run, result: Result) -> Run:
        """Keep `result` as an edit of `run`. A method's own run stays as it is, and gets an edited one beside it."""
        if not (run.history or run.result.edited):
            run = replace(run, number=self._last_number() + 1, edited_from=run.number)
            self.runs.append(run)
        run.history, run.result = [*run.history[1 - MOST_UNDOS :], run.result], result
        self.select_run(run)
        return run

    def undo(self, run: Run) -> None:
        """Take back the last edit. Taking back the first returns to the method's own run."""
        if not run.history:
            return
        run.result = run.history.pop()
        if original := next((other for other in self.runs if other is not run and other.result is run.result), None):
            original.stability = run.stability if original.stability is None else original.stability
            self.delete_run(run)
            self.select_run(original)

    def merge(self, other: "Project") -> None:
        """Take over everything in `other`, beside what is here, and go to where it was left."""
        last = self._last_number()
        for run in other.runs:
            run.number, run.edited_from = run.number + last, run.edited_from and run.edited_from + last
        for entry in other.entries:
            entry.name = self._free_name(entry.name)
            self.entries.append(entry)
        self.runs += other.runs
        self.sweeps += other.sweeps
        self.waiting_knowledge = self.waiting_knowledge or other.waiting_knowledge
        if other.entry:
            self.entry, self.run = other.entry, other.run

    def _add_entry(self, data: Dataset, source: Dataset | None = None) -> Entry:
        entry = Entry(
            name=self._free_name(data.name),
            data=data,
            source=source,
            preparation=dict(data.origin.get("preparation", {}).get("options", {})),
            truth=(source and source.truth) or data.truth,
            partial_truth=bool(data.origin.get("partial_truth")),
            knowledge=self.waiting_knowledge,
        )
        self.entries.append(entry)
        self.waiting_knowledge = None
        return entry

    def _free_name(self, name: str) -> str:
        taken = {entry.name for entry in self.entries}
        return next(free for n in count(1) if (free := name if n == 1 else f"{name} ({n})") not in taken)

    def _last_number(self) -> int:
        return max((run.number for run in self.runs), default=0)


def _same_version(a: Dataset, b: Dataset) -> bool:
    """They differ at most in their truth."""
    return a.frame is b.frame and a.annotations is b.annotations and a.types == b.types
