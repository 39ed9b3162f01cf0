"""`series`: continue a series, or follow a push through time."""

from pathlib import Path
from typing import Annotated

import typer

import causal_core as cc
from causal_core.cli import inputs
from causal_core.cli.flags import Flags, assignments, with_flags
from causal_core.cli.output import check_outputs, progress_report, say, write_table
from causal_core.errors import InputError


@with_flags("flags", inputs.READING_AND_PREPARING)
def series(
    file: inputs.DataFile = None,
    *,
    example: inputs.Example = None,
    graph: Annotated[Path | None, typer.Option(help="The graph, with lags. By default, auto learns one.")] = None,
    steps: Annotated[int, typer.Option("--steps", "-n", help="How many steps.")] = 50,
    push: Annotated[list[str] | None, typer.Option(metavar="NAME=SIZE", help="Add to a variable, once.")] = None,
    do: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Hold a variable at a value.")] = None,
    response: Annotated[bool, typer.Option("--response", help="Write what one push changes at each step.")] = False,
    seed: inputs.Seed = 0,
    out: inputs.TableOut = None,
    flags: Flags,
) -> None:
    """Continue a time series as CSV, or show how a push spreads."""
    pushes, held = assignments(push, "--push"), assignments(do, "--do")
    if response and (len(pushes) != 1 or held):
        raise InputError("--response takes one --push NAME=SIZE, and no --do.")
    check_outputs([out], [file, graph])
    data = inputs.read_and_prepare(file, example, flags)
    if data.design("time").columns.empty:
        raise InputError("These data have no time. Give a column the type time, or use --types row=time.")
    with progress_report() as progress:
        given = cc.read_graph(graph) if graph else cc.discover(data, seed=seed, progress=progress)
    model = cc.fit_series(data, given)
    say([*given.notes, *model.notes])
    if response:
        write_table(model.response(*pushes.popitem(), steps=steps, seed=seed), out)
    else:
        write_table(model.continued(steps, push=pushes, do=held, seed=seed), out)
