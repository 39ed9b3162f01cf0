"""Results go to standard output or a file. Notes and progress go to standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from causal_core.errors import InputError
from causal_core.jobs.progress import OnProgress, Progress

if TYPE_CHECKING:
    import pandas as pd

SECONDS_BETWEEN_LOG_LINES = 5


def printable(text: object) -> str:
    """A name from a file must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in str(text))


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


@contextmanager
def progress_report() -> Iterator[OnProgress]:
    """A bar on a terminal, and a line every few seconds in a log."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(progress: Progress) -> None:
            nonlocal last
            if time.monotonic() - last > SECONDS_BETWEEN_LOG_LINES:
                last = time.monotonic()
                say([f"{progress.fraction:4.0%} {progress.message}"])

        yield log
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda progress: bar.update(task, completed=progress.fraction, description=escape(progress.message))


def write_table(table: pd.DataFrame, out: Path | None) -> None:
    """CSV on standard output, or the format that the file's ending names."""
    from causal_core.io.export import csv_bytes, csv_text, parquet_bytes, write_atomically

    if out is None:
        sys.stdout.write(csv_text(table))
    elif out.suffix.lower() == ".parquet":
        write_atomically(out, parquet_bytes(table))
    elif out.suffix.lower() in ("", ".csv", ".tsv"):
        write_atomically(out, csv_bytes(table, "\t" if out.suffix.lower() == ".tsv" else ","))
    else:
        raise InputError(f'A table cannot be written as "{out.suffix}". End the name in .csv, .tsv or .parquet.')


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work, to write into a missing folder or over a file that this command uses."""
    taken = {path.resolve() for path in inputs if path}
    for out in filter(None, outputs):
        if out.resolve() in taken:
            raise InputError(
                f'"{out}" is already one of this command\'s files, and would be lost. Choose another name.'
            )
        if not out.parent.is_dir():
            raise InputError(f'There is no folder "{out.parent}" to write "{out.name}" in. Create it first.')
        taken.add(out.resolve())
