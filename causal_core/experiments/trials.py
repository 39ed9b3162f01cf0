"""The engine of a sweep: run a function over many settings, keep each result as it arrives, and resume."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from functools import partial
from pathlib import Path
from typing import Any

from causal_core.errors import InputError

Settings = dict[str, Any]
Record = dict[str, Any]
"""{"settings": ...} with the function's own fields, or with "failure" and its message."""


def run_trials(
    function: Callable[..., Record],
    trials: Sequence[Settings],
    executor: Executor | None = None,
    journal: Path | None = None,
) -> Iterator[Record]:
    """Yield one record for each `function(**settings)`: those in `journal` first, then the rest as they end.

    A trial that fails is recorded and the others go on. Without an executor they run here, one by one.
    """
    waiting = {_key(settings): settings for settings in trials}
    for record in _read_journal(journal) if journal else ():
        if waiting.pop(_key(record["settings"]), None) is not None:
            yield record
    for record in _run(function, list(waiting.values()), executor):
        if journal:
            with journal.open("a", encoding="utf-8") as file:
                file.write(json.dumps(record) + "\n")
        yield record


def _run(function: Callable[..., Record], trials: list[Settings], executor: Executor | None) -> Iterator[Record]:
    if executor is None:
        for settings in trials:
            yield _record(settings, partial(function, **settings))
    else:
        submitted = {executor.submit(function, **settings): settings for settings in trials}
        for future in as_completed(submitted):
            if not future.cancelled():
                yield _record(submitted[future], future.result)


def _record(settings: Settings, outcome: Callable[[], Record]) -> Record:
    try:
        return {"settings": settings, **outcome()}
    except Exception as error:
        return {"settings": settings, "failure": str(error) or type(error).__name__}


def _read_journal(journal: Path) -> list[Record]:
    """One JSON record a line. A last line that a kill cut short is dropped."""
    journal.parent.mkdir(parents=True, exist_ok=True)
    journal.touch()
    whole, newline, cut_short = journal.read_bytes().rpartition(b"\n")
    lines = whole.splitlines()
    opening = b'{"settings": '
    if not all(line.startswith(opening) for line in lines) or not opening.startswith(cut_short[: len(opening)]):
        raise InputError(f'"{journal}" is not the results file of a sweep. Choose another name.')
    os.truncate(journal, len(whole + newline))
    return [json.loads(line) for line in lines]


def _key(settings: Settings) -> str:
    return json.dumps(settings, sort_keys=True)
