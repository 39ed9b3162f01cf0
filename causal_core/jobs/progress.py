"""How long work reports on itself."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """One report. `fraction` runs from 0 to 1 over the whole job."""

    fraction: float
    message: str
    loss: float | None = None
    edges: tuple[tuple[str, str], ...] | None = None


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The listener for callers who pass none."""
