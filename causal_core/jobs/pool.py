"""A pool of warm workers that takes turns between owners."""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Hashable, Sequence
from concurrent import futures
from concurrent.futures import Executor, InvalidStateError
from contextlib import suppress
from typing import Any

from causal_core.jobs.compute import thread_count
from causal_core.jobs.job import Job, Task, Work
from causal_core.jobs.process import WorkerProcess

LONG_JOB_SECONDS = 4.0
SPARE_WORKERS = 2
PRESTARTED_WORKERS = 2
SHARED_RESULTS_KEPT = 100


class Pool:
    """Runs one job per core. A long job stops counting, so spare workers keep the queue moving behind it."""

    def __init__(self, *, cores: int | None = None, per_owner: int | None = None, warm_up: Sequence[str] = ()) -> None:
        self.cores = cores or thread_count()
        self._per_owner = per_owner or self.cores + SPARE_WORKERS
        self._warm_up = warm_up
        self._lock = threading.RLock()
        self._queue: list[Work] = []
        self._running: dict[Work, WorkerProcess] = {}
        self._shared_results: dict[Hashable, Any] = {}
        self._idle: list[WorkerProcess] = []

    def prestart(self) -> None:
        """Start the first workers now, so that they warm up before anyone waits for them."""
        with self._lock:
            while len(self._idle) + len(self._running) < min(self.cores, PRESTARTED_WORKERS):
                self._idle.append(WorkerProcess(self._warm_up))

    def lane(self, owner: Hashable = None) -> Lane:
        return Lane(self, owner)

    def enqueue(self, work: Work) -> Job:
        """Work with the same `share` key is done once, and cancelled only when nobody waits for it."""
        with self._lock:
            twins = (other for other in (*self._running, *self._queue) if other.share == work.share and other.jobs)
            twin = None if work.share is None else next(twins, None)
            job = Job(twin or work, self._position)
            if work.share in self._shared_results:
                work.call = None
                job.set_result(self._shared_results[work.share])
                return job
            job.work.jobs.append(job)
            job.add_done_callback(lambda _: self._withdraw(job))
            if twin is None:
                self._queue.append(work)
                self._dispatch()
            return job

    def shutdown(self) -> None:
        with self._lock:
            for work in (*self._queue, *self._running):
                for job in list(work.jobs):
                    job.cancel()
            while self._idle:
                self._idle.pop().close()

    def _in_turn(self) -> list[Work]:
        """The queue in serving order: everyone's first job before anyone's second, then first come."""
        load = Counter[Hashable]()
        for work in self._running:
            load.update([work.owner, work.lane])
        turn = {}
        for work in self._queue:
            turn[work] = [load[work.lane]]
            load[work.lane] += 1
        for work in sorted(self._queue, key=turn.__getitem__):
            turn[work].insert(0, load[work.owner])
            load[work.owner] += 1
        return sorted(self._queue, key=turn.__getitem__)

    def _position(self, work: Work) -> int:
        with self._lock:
            return self._in_turn().index(work) + 1 if work in self._queue else 0

    def _dispatch(self) -> None:
        with self._lock:
            while self._has_room() and (work := next(filter(self._may_start, self._in_turn()), None)):
                self._start(work)

    def _has_room(self) -> bool:
        now = time.monotonic()
        young = sum(now - (work.started or now) < LONG_JOB_SECONDS for work in self._running)
        return young < self.cores and len(self._running) < self.cores + SPARE_WORKERS

    def _may_start(self, work: Work) -> bool:
        return (
            sum(other.lane is work.lane for other in self._running) < self.cores
            and sum(other.owner == work.owner for other in self._running) < self._per_owner
        )

    def _share_of_cores(self, work: Work) -> int:
        """A job keeps its share to the end. So one side job, such as the last page's scores, must not halve it."""
        side_job = any(other.owner in (work.owner, None) and not other.batch for other in self._running)
        return max(1, self.cores // (len(self._running) + len(self._queue) - side_job))

    def _start(self, work: Work) -> None:
        threads = 1 if work.batch else self._share_of_cores(work)
        self._queue.remove(work)
        # An owner's last worker may still hold what it computed for them.
        self._idle = sorted((idle for idle in self._idle if idle.alive), key=lambda idle: idle.last_owner == work.owner)
        worker = self._idle.pop() if self._idle else WorkerProcess(self._warm_up)
        self._running[work], work.started = worker, time.monotonic()
        threading.Thread(target=self._run, args=(work, worker, threads), daemon=True).start()

    def _run(self, work: Work, worker: WorkerProcess, threads: int) -> None:
        becomes_long = threading.Timer(LONG_JOB_SECONDS, self._dispatch)
        becomes_long.daemon = True
        becomes_long.start()
        outcome, value = worker.run(work, threads)
        becomes_long.cancel()
        with self._lock:
            del self._running[work]
            jobs, work.jobs, work.call = work.jobs, [], None
            if worker.alive:
                self._idle.append(worker)
            if work.share is not None and outcome == "result":
                self._shared_results[work.share] = value
                if len(self._shared_results) > SHARED_RESULTS_KEPT:
                    del self._shared_results[next(iter(self._shared_results))]
            # The owner has had a turn, so their other jobs go behind everyone else's.
            self._queue.sort(key=lambda waiting: waiting.owner == work.owner)
            self._dispatch()
        for job in jobs:
            with suppress(InvalidStateError):  # It was cancelled this instant.
                job.set_result(value) if outcome == "result" else job.set_exception(value)

    def _withdraw(self, job: Job) -> None:
        if not job.cancelled():
            return
        job.set_running_or_notify_cancel()
        with self._lock:
            work = job.work
            work.jobs = [other for other in work.jobs if other is not job]
            if not work.jobs and work in self._running:
                self._running[work].kill()
            elif not work.jobs and work in self._queue:
                self._queue.remove(work)
                work.call = None


class Lane(Executor):
    """One owner's line of jobs. A task that takes `progress` is given one that reports to its Job."""

    def __init__(self, pool: Pool, owner: Hashable) -> None:
        self._pool, self._owner = pool, owner
        self._unfinished: set[Job] = set()

    @property
    def busy(self) -> bool:
        return bool(self._unfinished)

    def submit(self, task: Task, /, *args: Any, **kwargs: Any) -> Job:
        """Queue one task of a batch. It gets one thread, since the batch fills the cores."""
        return self._enqueue(Work((task, args, kwargs), self._owner, self, batch=True))

    def start(self, task: Task, /, *args: Any, share: Hashable | None = None, **kwargs: Any) -> Job:
        """Queue a job that may use all the idle cores."""
        return self._enqueue(Work((task, args, kwargs), self._owner, self, share=share))

    def _enqueue(self, work: Work) -> Job:
        job = self._pool.enqueue(work)
        self._unfinished.add(job)
        job.add_done_callback(lambda _: self._unfinished.discard(job))
        return job

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        # Waiting jobs go first, or each would start as the one before it is stopped.
        jobs = sorted(self._unfinished.copy(), key=lambda job: job.work.started is not None)
        if cancel_futures:
            for job in jobs:
                job.cancel()
        if wait:
            futures.wait(jobs)
