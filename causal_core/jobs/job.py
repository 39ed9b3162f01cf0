"""One piece of work, and a caller's handle on it."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from causal_core.jobs.progress import Progress

Task = str | Callable[..., Any]
"""A function, or its path as "module:name". A path spares the caller the import."""


@dataclass(eq=False)
class Work:
    """A call to be made once, for every job that waits on it."""

    call: tuple[Task, tuple[Any, ...], dict[str, Any]] | None
    owner: Hashable
    lane: Hashable
    share: Hashable | None = None
    batch: bool = False
    jobs: list[Job] = field(default_factory=list)
    started: float | None = None
    progress: Progress | None = None
    losses: list[float] = field(default_factory=list)
    edges: tuple[tuple[str, str], ...] | None = None

    def record(self, progress: Progress) -> None:
        self.progress = progress
        if progress.loss is not None:
            self.losses.append(progress.loss)
        if progress.edges is not None:
            self.edges = progress.edges


class Job(Future[Any]):
    """A Future that reports progress, and that `cancel` stops even while it runs."""

    def __init__(self, work: Work, position: Callable[[Work], int]) -> None:
        super().__init__()
        self.work = work
        self._position = position

    @property
    def position(self) -> int:
        """Its place in the queue from 1, or 0 once it has started."""
        return self._position(self.work)

    @property
    def seconds_running(self) -> float:
        return 0.0 if self.work.started is None else time.monotonic() - self.work.started

    @property
    def succeeded(self) -> bool:
        return self.done() and not self.cancelled() and self.exception() is None
