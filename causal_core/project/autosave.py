"""A local user's work, kept on disk so that it survives a restart."""

import hashlib
import math
import os
import threading
import time
from pathlib import Path
from typing import Any

import pandas as pd

from causal_core.errors import InputError
from causal_core.io.export import write_atomically
from causal_core.project.entry import Entry
from causal_core.project.file import ENDING, open_project, project_bytes
from causal_core.project.folders import HOME_VARIABLE
from causal_core.project.project import Project
from causal_core.project.run import Run

BROWSERS_KEPT = 20
LARGEST_SOURCE_BYTES = 200_000_000
"""Above this, only the prepared data is saved. The user still has the file that it came from."""
PAUSE_PER_SECOND_OF_SAVING = 10


def folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or Path.home() / ".causal-explorer") / "autosave"


def saved_files() -> list[Path]:
    """The newest first."""
    return sorted(folder().glob(f"*{ENDING}"), key=lambda path: path.stat().st_mtime, reverse=True)


class Autosave:
    """One browser's file."""

    def __init__(self, visitor: str) -> None:
        self.path = folder() / f"{hashlib.sha256(visitor.encode()).hexdigest()[:16]}{ENDING}"
        self.failure: str | None = None
        self._saved = _state(Project())
        self._next_save = 0.0
        self._lock = threading.Lock()

    def restore(self) -> Project:
        if not self.path.exists():
            return Project()
        try:
            project = open_project(self.path, limit=math.inf)
        except InputError as error:
            kept = self.path.replace(self.path.with_suffix(f".{time.time():.0f}.unreadable"))
            self.failure = f"Your earlier work could not be restored, and is kept as {kept}. {error}"
            return Project()
        self._saved = _state(project)
        return project

    def save(self, project: Project, *, now: bool = False) -> None:
        """Save if anything changed. A large project is saved less often, unless `now` is set."""
        with self._lock:
            state, started = _state(project), time.monotonic()
            if state == self._saved or (started < self._next_save and not now):
                return
            self._saved = state
            try:
                self._write(project)
                self.failure = None
            except Exception as error:  # Whatever the cause, the user must learn that their work is not kept.
                self.failure = f"Your work is not being saved automatically. {error}"
            self._next_save = time.monotonic() + PAUSE_PER_SECOND_OF_SAVING * (time.monotonic() - started)

    def _write(self, project: Project) -> None:
        sources = {entry.source for entry in project.entries} | {run.source for run in project.runs}
        in_use = {entry.data for entry in project.entries} | {run.data for run in project.runs}
        large = [data for data in sources - in_use if data and data.frame.memory_usage().sum() > LARGEST_SOURCE_BYTES]
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(self.path, project_bytes(project, leave_out=large))
        for old in saved_files()[BROWSERS_KEPT:]:
            old.unlink()


def _state(value: Any) -> Any:
    """A copy of all that can change. Tables and frozen records never do, so their identity stands for them."""
    if isinstance(value, pd.DataFrame):
        return id(value)
    if isinstance(value, dict):
        return {key: _state(item) for key, item in dict(value).items()}
    if isinstance(value, list):
        return [_state(item) for item in list(value)]
    if isinstance(value, Project | Entry):
        return _state(vars(value))
    return _state(vars(value) | {"entry": id(value.entry)}) if isinstance(value, Run) else value
