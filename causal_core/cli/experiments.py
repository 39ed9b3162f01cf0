"""`contrast` and `next-experiments`: the commands that compare groups and plan experiments."""

from pathlib import Path
from typing import Annotated

import typer

import causal_core as cc
from causal_core.cli import inputs
from causal_core.cli.flags import Flags, with_flags
from causal_core.cli.output import check_outputs, progress_report, say, write_table
from causal_core.errors import InputError, counted


@with_flags("flags", inputs.READING_AND_PREPARING)
def contrast(
    file: inputs.DataFile = None,
    *,
    by: Annotated[str, typer.Option(help="The column that holds each row's group.")],
    example: inputs.Example = None,
    graph: Annotated[Path | None, typer.Option(help="The edges to test. By default they are learned.")] = None,
    seed: inputs.Seed = 0,
    out: inputs.TableOut = None,
    flags: Flags,
) -> None:
    """Test whether each edge differs between groups, and print the table as CSV."""
    from causal_core.experiments.contrast import LEVEL

    check_outputs([out], [file, graph])
    data = inputs.read_and_prepare(file, example, flags)
    with progress_report() as progress:
        table = cc.contrast(data, by, graph=cc.read_graph(graph) if graph else None, seed=seed, progress=progress)
    say([f"Of {counted(len(table), 'edge')}, {(table['q'] <= LEVEL).sum():,} differ, with q up to {LEVEL}."])
    write_table(table, out)


@with_flags("flags", inputs.READING_AND_PREPARING)
def next_experiments(
    file: Annotated[Path | None, typer.Argument(help="Data, or a saved project.", show_default=False)] = None,
    *,
    example: inputs.Example = None,
    seed: inputs.Seed = 0,
    out: inputs.TableOut = None,
    flags: Flags,
) -> None:
    """Rank the variables by how many open edges perturbing each would direct."""
    check_outputs([out], [file])
    if file and file.suffix.lower() == ".causal":
        if (run := cc.open_project(file).run) is None:
            raise InputError("The project has no run yet. Run a method and save it, or name the data file.")
        result = run.shown
    else:
        data = inputs.read_and_prepare(file, example, flags)
        with progress_report() as progress:
            result = cc.discover(data, seed=seed, progress=progress)
    table = cc.next_experiments(result)
    say(["No open edge is left that a new perturbation would direct."] * table.empty)
    write_table(table, out)
