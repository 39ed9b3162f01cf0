"""The commands, and how they end."""

import sys

import typer

from causal_core.cli.serve import serve
from causal_core.errors import InputError, JobError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(serve)


def main() -> None:
    try:
        app(prog_name="causal-explorer")
    except (InputError, JobError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
