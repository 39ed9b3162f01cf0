"""The engine of a sweep: run a function over many settings, keep each result as it arrives, and resume."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from functools import partial
from pathlib import Path
from typing import Any

from causal_core.errors import InputError, JobError, counted
from causal_core.jobs.executors import when_all_end

Settings = dict[str, Any]
Record = dict[str, Any]
"""{"settings": ...} with the function's own fields, or with "failure", its message, and whether it "crashed"."""


class Batch:
    """Trials that an executor is working through."""

    def __init__(self, function: Callable[..., Record], trials: Sequence[Settings], executor: Executor) -> None:
        self._futures = {executor.submit(function, **settings): settings for settings in trials}

    def __len__(self) -> int:
        return len(self._futures)

    @property
    def ended(self) -> bool:
        return all(future.done() for future in self._futures)

    def when_ended(self, then: Callable[[], None]) -> None:
        when_all_end(self._futures, then)

    def so_far(self) -> list[Record]:
        """The records that are ready, in the order of the trials."""
        ready = (future for future in self._futures if future.done() and not future.cancelled())
        return [_record(self._futures[future], future.result) for future in ready]

    def as_they_end(self) -> Iterator[Record]:
        for future in as_completed(self._futures):
            if not future.cancelled():
                yield _record(self._futures[future], future.result)
        if lost := sum(future.cancelled() for future in self._futures):
            raise JobError(f"The workers were lost with {counted(lost, 'run')} to go. Start again to resume.")

    def cancel(self) -> None:
        # The last go first, or each would start as the one before it is stopped.
        for future in reversed(self._futures):
            future.cancel()


def run_trials(
    function: Callable[..., Record],
    trials: Sequence[Settings],
    executor: Executor | None = None,
    journal: Path | None = None,
) -> Iterator[Record]:
    """Yield one record for each `function(**settings)`: those in `journal` first, then the rest as they end.

    A trial that fails is recorded and the others go on. Resuming tries a crashed one again, but not one whose input
    was refused. Without an executor they run here, one by one.
    """
    waiting = {trial_key(settings): settings for settings in trials}
    for record in _read_journal(journal) if journal else ():
        if not record.get("crashed") and waiting.pop(trial_key(record["settings"]), None) is not None:
            yield record
    if executor is None:
        records: Iterator[Record] = (_record(settings, partial(function, **settings)) for settings in waiting.values())
    else:
        records = Batch(function, list(waiting.values()), executor).as_they_end()
    for record in records:
        if journal:
            with journal.open("a", encoding="utf-8") as file:
                file.write(json.dumps(record) + "\n")
        yield record


def trial_key(settings: Settings) -> str:
    return json.dumps(settings, sort_keys=True)


def _record(settings: Settings, outcome: Callable[[], Record]) -> Record:
    try:
        return {"settings": settings, **outcome()}
    except Exception as error:
        crashed = not isinstance(error, InputError)
        return {"settings": settings, "failure": str(error) or type(error).__name__, "crashed": crashed}


def _read_journal(journal: Path) -> list[Record]:
    """One JSON record a line. A last line that a kill cut short is dropped."""
    opening = b'{"settings": '
    try:
        journal.parent.mkdir(parents=True, exist_ok=True)
        journal.touch()
        whole, newline, cut_short = journal.read_bytes().rpartition(b"\n")
        lines = [line for line in whole.splitlines() if line.strip()]
        if not all(line.startswith(opening) for line in lines) or not opening.startswith(cut_short[: len(opening)]):
            raise ValueError
        records = [json.loads(line) for line in lines]
        os.truncate(journal, len(whole + newline))
    except OSError as error:
        raise InputError(f'"{journal}" cannot be written: {error.strerror}. Choose another place.') from None
    except ValueError:
        raise InputError(f'"{journal}" is damaged, or is not the results of a sweep. Choose another name.') from None
    return records
