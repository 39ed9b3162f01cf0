"""The commands, and how they end."""

import sys
from io import TextIOWrapper

import typer

from causal_core.cli.data import inspect, sample, simulate
from causal_core.cli.effect import effect
from causal_core.cli.experiments import contrast, next_experiments
from causal_core.cli.genes import networks, regulators, regulons
from causal_core.cli.graphs import compare, discover
from causal_core.cli.output import say
from causal_core.cli.series import series
from causal_core.cli.serve import serve
from causal_core.cli.sweep import sweep
from causal_core.cli.train import train
from causal_core.errors import InputError, JobError
from causal_core.jobs.compute import collect_garbage_less_often

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(serve)
for command in (simulate, inspect, discover, compare, effect, contrast, next_experiments, sample, series, sweep, train):
    app.command()(command)
for command in (regulators, regulons, networks):
    app.command()(command)


def main() -> None:
    collect_garbage_less_often()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would otherwise pipe names in a local code page.
    try:
        app(prog_name="causal-explorer")
    except (InputError, JobError) as error:
        say([f"Error: {error}"])
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        say(["Error: The machine ran out of memory. Try fewer variables or rows."])
        sys.exit(1)
