"""One visitor's work. It lives on the server, so a reload or a dropped connection loses nothing."""

import json
import time
from collections.abc import Hashable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.io.text import Source
from causal_core.jobs.job import Job, Task
from causal_core.jobs.pool import Lane, Pool
from causal_core.project.autosave import Autosave
from causal_core.project.file import MAX_UNPACKED_BYTES, open_project
from causal_core.project.project import Project
from causal_core.project.run import Run

ROOM_BYTES_PER_VISITOR = 50_000_000
ROOM_RUNS_PER_VISITOR = 50
SHARED_RUN_MAX_VARIABLES = 100


@dataclass(eq=False)
class Attempt:
    """A discovery job, and the run that it becomes."""

    method: str
    variables: list[str]
    job: Job
    run: Run | None = None

    @property
    def ended(self) -> bool:
        return self.job.done() and (self.run is not None or not self.job.succeeded)


class Workspace:
    def __init__(self, pool: Pool, autosave: Autosave | None) -> None:
        self.autosave = autosave
        self.project = autosave.restore() if autosave else Project()
        self.local = autosave is not None
        """Whether the visitor is this machine's own user, who may open files by path."""
        self.memory: dict[str, Any] = {}
        """What pages keep for this visitor. One key per purpose keeps it bounded."""
        self.jobs: dict[str, Job] = {}
        self.attempts: list[Attempt] = []
        self.last_seen = time.monotonic()
        self._pool = pool
        self._lane = pool.lane(self)
        self._batches: dict[str, Lane] = {}

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in (self._lane, *self._batches.values()))

    def open(self, source: Source) -> None:
        """Replace the project by a saved one. If that is refused, the current work stays."""
        opened = open_project(source, limit=MAX_UNPACKED_BYTES if self.local else ROOM_BYTES_PER_VISITOR)
        self.cancel_attempts()
        self.project, self.attempts = opened, []
        self.memory.clear()

    def use_data(self, data: Dataset, source: Dataset | None = None) -> None:
        """Make `data` current. `source` is what it was prepared from."""
        if not self.local and _size(data) + _size(source) > ROOM_BYTES_PER_VISITOR:
            raise InputError(
                f"A shared room holds {ROOM_BYTES_PER_VISITOR // 10**6} MB of data for each visitor. "
                "Use a smaller table, or run Causal Explorer on your own machine."
            )
        self.project.use_data(data, source)
        self._drop_oldest_runs()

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

    def discover(self, methods: list[str], *, seed: int = 0, device: str = "auto", **options: Any) -> None:
        """Run each method on the current data. Each result joins the project, whether or not anyone watches."""
        self.cancel_attempts()
        settings = {"seed": seed, "device": device, **options}
        self.attempts = [self._attempt(method, settings) for method in methods]

    def cancel_attempts(self) -> None:
        for attempt in reversed(self.attempts):
            attempt.job.cancel()

    def _attempt(self, method: str, settings: dict[str, Any]) -> Attempt:
        data, knowledge = self.project.data, self.project.knowledge
        assert data is not None
        # Knowledge outlives the data that it was written for.
        knowledge = (knowledge and knowledge.within(list(data.frame))) or None
        share = None if knowledge else public_key(data, method, settings)
        job = self._lane.start(
            "causal_core.methods.discover:discover", data, method, knowledge=knowledge, share=share, **settings
        )
        attempt = Attempt(method, list(data.frame), job)

        def keep(_: object) -> None:
            if job.succeeded:
                attempt.run = self.project.add_run(job.result(), data)
                self._drop_oldest_runs()

        job.add_done_callback(keep)
        return attempt

    def _drop_oldest_runs(self) -> None:
        project = self.project

        def too_much() -> bool:
            held = {
                id(data.frame): data for data in (project.data, project.source, *(r.data for r in project.runs)) if data
            }
            return len(project.runs) > ROOM_RUNS_PER_VISITOR or sum(map(_size, held.values())) > ROOM_BYTES_PER_VISITOR

        while not self.local and too_much() and (old := [run for run in project.runs if run is not project.run]):
            project.runs.remove(old[0])


def public_key(data: Dataset, *settings: Any) -> str | None:
    """A `share` key for work on a small example or simulation. Uploaded data has none."""
    public = data.origin and set(data.origin) <= {"example", "scenario"}
    if not public or data.frame.shape[1] > SHARED_RUN_MAX_VARIABLES:
        return None
    return json.dumps([data.origin, dict(data.types), *settings], sort_keys=True)


def _size(data: Dataset | None) -> int:
    return 0 if data is None else int(data.frame.memory_usage(deep=True).sum())
