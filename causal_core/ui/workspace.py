"""One visitor's work. It lives on the server, so a reload or a dropped connection loses nothing."""

import json
import time
from collections.abc import Hashable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError, quoted
from causal_core.io.text import MAX_BYTES, Source, Upload
from causal_core.jobs.job import Job, Task
from causal_core.jobs.pool import Lane, Pool
from causal_core.methods.registry import find_method
from causal_core.methods.regulators.request import RANKING_METHODS
from causal_core.options import describe_options
from causal_core.project.autosave import Autosave
from causal_core.project.entry import Entry
from causal_core.project.file import MAX_UNPACKED_BYTES, open_project
from causal_core.project.project import Project
from causal_core.project.revisions import keep_regulators
from causal_core.project.run import Run

ROOM_BYTES_PER_VISITOR = 50_000_000
ROOM_RUNS_PER_VISITOR = 200
SHARED_RUN_MAX_VARIABLES = 100


@dataclass(eq=False)
class Attempt:
    """A discovery job, and the run that it becomes."""

    method: str
    settings: dict[str, Any]
    variables: list[str]
    job: Job
    run: Run | None = None
    ended: bool = False


class Workspace:
    def __init__(self, pool: Pool, autosave: Autosave | None) -> None:
        self.autosave = autosave
        self.project = autosave.restore() if autosave else Project()
        self.local = autosave is not None
        """Whether the visitor is this machine's own user, who may open files by path."""
        self.memory: dict[str, Any] = {}
        """What pages keep for this visitor. One key per purpose keeps it bounded."""
        self.files: dict[Entry, Source] = {}
        """The file behind each data set, so that it can be read again another way. A project does not save it."""
        self.downloads: dict[str, Upload] = {}
        self.jobs: dict[str, Job] = {}
        self._attempts: dict[Entry | None, list[Attempt]] = {}
        self.last_seen = time.monotonic()
        self._pool = pool
        self._lane = pool.lane(self)
        self._batches: dict[str, Lane] = {}

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in (self._lane, *self._batches.values()))

    @property
    def attempts(self) -> list[Attempt]:
        """The latest on the current data set. Those on others go on in the background."""
        return self._attempts.get(self.project.entry, [])

    def open(self, source: Source) -> None:
        """Add a saved project's data sets and runs to the current ones."""
        opened = open_project(source, limit=MAX_UNPACKED_BYTES if self.local else ROOM_BYTES_PER_VISITOR)
        self._check_room(opened.datasets, len(opened.runs))
        self.project.merge(opened)

    def use_data(self, data: Dataset, source: Dataset | None = None) -> None:
        """Add a data set and make it current. An unchanged example or simulation is not added twice."""
        if same := next((entry for entry in self.project.entries if _is_unchanged(entry, data)), None):
            return self.project.select_data(same)
        self._check_room([data, source])
        self.project.use_data(data, source)
        return None

    def keep_file(self, source: Source) -> None:
        """Keep the file behind the current data set. Past the size of one upload, the oldest are let go."""
        self.files[self.project.current] = source
        room = MAX_BYTES if self.local else ROOM_BYTES_PER_VISITOR
        for entry, file in reversed(list(self.files.items())):
            room -= len(file.content) if isinstance(file, Upload) else 0
            if room < 0 and file is not source:
                del self.files[entry]

    def delete_data(self, entry: Entry) -> None:
        for attempt in reversed(self._attempts.pop(entry, [])):
            attempt.job.cancel()
        self.files.pop(entry, None)
        self.project.delete_data(entry)

    @contextmanager
    def revising(self) -> Iterator[Project]:
        """For a change to the current data set, which is taken back if a room cannot hold it."""
        project = self.project
        entry, run = project.current, project.run
        before = {name: dict(value) if isinstance(value, dict) else value for name, value in vars(entry).items()}
        yield project
        try:
            self._check_room()
        except InputError:
            vars(entry).update(before)
            project.run = run
            raise

    def submit(self, slot: str, task: Task, /, *args: Any, share: Hashable | None = None, **kwargs: Any) -> Job:
        """Start `task` in a worker as `jobs[slot]`, cancelling the job that was there.

        Jobs with one `share` key are computed once for all visitors, so it suits public data only.
        """
        if earlier := self.jobs.get(slot):
            earlier.cancel()
        self.jobs[slot] = self._lane.start(task, *args, share=share, **kwargs)
        return self.jobs[slot]

    def call(self, task: Task, /, *args: Any, **kwargs: Any) -> Any:
        """Wait for a task that needs a worker's libraries but ends in a moment."""
        return self._pool.lane(self).start(task, *args, **kwargs).result()

    def executor(self, slot: str) -> Executor:
        """A place for a batch of tasks, cancelling the earlier batch of that slot."""
        if earlier := self._batches.get(slot):
            earlier.shutdown(wait=False, cancel_futures=True)
        self._batches[slot] = self._pool.lane(self)
        return self._batches[slot]

    def discover(self, methods: Mapping[str, Mapping[str, Any]], *, seed: int = 0, device: str = "auto") -> None:
        """Run each method, with its options, on the current data. Results are kept whether or not anyone watches."""
        self._check_room(runs=len(methods))
        for name, options in methods.items():
            self.check_options(name, options)
            if options.get("regulators"):
                with self.revising() as project:
                    keep_regulators(project, options["regulators"])
        entry, running = self.project.current, [attempt for attempt in self.attempts if not attempt.ended]
        settings = {"seed": seed, "device": device, "fixed_first": entry.fixed_first}
        asked = [(name, settings | dict(options)) for name, options in methods.items()]
        under_way = [(attempt.method, attempt.settings) for attempt in running]  # As after a double click.
        self._attempts[entry] = running + [self._attempt(*request) for request in asked if request not in under_way]

    def check_options(self, method: str, options: Mapping[str, Any]) -> None:
        """A run or sweep from a visitor's project file could name a file on the server."""
        hidden = [each.name for each in describe_options(find_method(method).options_class) if not each.app]
        if not self.local and (named := [name for name in hidden if name in options]):
            raise InputError(f"A shared room cannot run a method with the option {quoted(named)}.")

    def forget_attempts(self) -> None:
        self._attempts[self.project.entry] = [attempt for attempt in self.attempts if not attempt.ended]

    def cancel_attempts(self) -> None:
        for attempt in reversed(self.attempts):
            attempt.job.cancel()

    def _attempt(self, method: str, settings: dict[str, Any]) -> Attempt:
        project = self.project
        entry, data, source = project.current, project.data, project.source
        assert data is not None
        # Knowledge may name genes that are not kept just now.
        knowledge = (entry.knowledge and entry.knowledge.within(list(data.frame))) or None
        prior = entry.prior if method in RANKING_METHODS else None
        share = None if knowledge or prior else public_key(data, method, settings)
        job = self._lane.start(
            "causal_core.methods.discover:discover",
            data,
            method,
            knowledge=knowledge,
            prior=prior,
            share=share,
            **settings,
        )
        attempt = Attempt(method, settings, data.variables, job)

        def keep(_: object) -> None:
            if job.succeeded and entry in project.entries:
                attempt.run = project.keep_run(job.result(), entry, data, source)
            attempt.ended = True

        job.add_done_callback(keep)
        return attempt

    def _check_room(self, data: Iterable[Dataset | None] = (), runs: int = 0) -> None:
        if self.local:
            return
        elsewhere = "or run Causal Explorer on your own machine."
        frames = {id(held.frame): held.frame for held in (*self.project.datasets, *data) if held}
        joined = sum(len(file.content) for entry in self.project.entries for file in entry.attachments.values())
        if joined + sum(frame.memory_usage(deep=True).sum() for frame in frames.values()) > ROOM_BYTES_PER_VISITOR:
            raise InputError(
                f"A shared room holds {ROOM_BYTES_PER_VISITOR // 10**6} MB of data for each visitor. "
                f"Delete a data set on the Data page, use a smaller table, {elsewhere}"
            )
        if runs and len(self.project.runs) + runs > ROOM_RUNS_PER_VISITOR:
            raise InputError(
                f"A shared room holds {ROOM_RUNS_PER_VISITOR} runs for each visitor. "
                f"Delete a data set or some past runs, {elsewhere}"
            )


def public_key(data: Dataset, *settings: Any) -> str | None:
    """A `share` key for work on a small example or simulation. Uploaded data has none."""
    public = data.origin and set(data.origin) <= {"example", "scenario"}
    if not public or data.frame.shape[1] > SHARED_RUN_MAX_VARIABLES:
        return None
    return json.dumps([data.origin, dict(data.types), *settings], sort_keys=True)


def _is_unchanged(entry: Entry, data: Dataset) -> bool:
    """Whether the entry is this very example or simulation, with nothing added that would change a run or its score."""
    held = entry.data
    if not data.origin or not set(data.origin) <= {"example", "scenario"} or held.origin != data.origin:
        return False
    added = entry.knowledge or entry.prior or not entry.fixed_first
    return not added and held.truth == data.truth and held.frame.equals(data.frame)
