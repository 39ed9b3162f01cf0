"""Progress reports, a few times a second."""

import math
import time
from collections.abc import Iterable

from causal_core.errors import InputError
from causal_core.jobs.progress import Progress
from causal_core.methods.protocol import Problem

INTERVAL = 0.2
"""Seconds."""


class Reporter:
    """Remembers the latest loss and edges, so that every report carries them."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.sent, self.fraction = problem, -math.inf, 0.0
        self.losses: list[float] = []
        self.edges: tuple[tuple[str, str], ...] | None = None

    def record(self, loss: float, edges: Iterable[Iterable[int]]) -> None:
        if not math.isfinite(loss):
            raise InputError(
                "D³PM's training diverged, so there is no graph. Look for extreme values in the data, or use Auto."
            )
        names = self.problem.names
        self.losses.append(loss)
        self.edges = tuple((names[source], names[target]) for source, target in edges)
        if len(self.losses) == 1:
            self.sent = -math.inf

    def send(self, fraction: float, message: str) -> None:
        if fraction == 1 or time.monotonic() - self.sent > INTERVAL:
            self.sent, self.fraction = time.monotonic(), max(fraction, self.fraction)
            self.problem.progress(
                Progress(self.fraction, message, self.losses[-1] if self.losses else None, self.edges)
            )
