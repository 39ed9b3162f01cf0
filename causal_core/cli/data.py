"""`simulate`, `inspect` and `sample`: the commands that make or describe a table."""

from pathlib import Path
from typing import Annotated

import typer

import causal_core as cc
from causal_core.cli import inputs
from causal_core.cli.flags import Flags, assignments, with_flags
from causal_core.cli.output import check_outputs, printable, progress_report, say, write_table
from causal_core.errors import InputError, counted
from causal_core.simulation.options import Scenario

COLUMNS_LISTED = 40
Do = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a variable. Repeat it for several.")]


@with_flags("settings", {"": Scenario})
def simulate(
    *,
    out: inputs.TableOut = None,
    truth: Annotated[Path | None, typer.Option(help="Write the true graph to this file.")] = None,
    edges: Annotated[str | None, typer.Option(help='Your own graph: a file, or text such as "A -> B -> C".')] = None,
    do: Do = None,
    perturb: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Add an experiment on a variable.")] = None,
    settings: Flags,
) -> None:
    """Simulate a table with a known graph, as CSV."""
    from causal_core.io.graphs import parse_graph

    check_outputs([out, truth])
    if edges:
        settings["graph"] = parse_graph(edges) if "->" in edges or "→" in edges else cc.read_graph(edges)
    try:
        fixed = {name: float(value) for name, value in assignments(do, "--do").items()}
    except ValueError:
        raise InputError("--do takes NAME=NUMBER.") from None
    data = cc.simulate(**settings, do=fixed, perturb=perturb or ())
    say(data.notes)
    if truth:
        cc.write_graph(data.truth, truth)
    write_table(data.frame, out)


@with_flags("flags", inputs.READING)
def inspect(file: inputs.DataFile = None, *, example: inputs.Example = None, flags: Flags) -> None:
    """Show how a file is read: its size, notes, columns and types."""
    data = inputs.read(file, example, flags)
    rows, columns = data.frame.shape
    print(printable(f"{data.name}: {counted(rows, 'sample')} × {counted(columns, 'variable')}"))
    for note in data.notes:
        print(printable(f"Note: {note}"))
    if data.annotations is not None:
        print(printable(f"Sample annotations: {', '.join(data.annotations)}"))
    listed = data.frame.iloc[:, :COLUMNS_LISTED]
    width = max(len("variable"), *map(len, listed))
    print(f"\n{'variable':{width}}  {'type':11}  {'missing':>7}  first value")
    for name, column in listed.items():
        print(printable(f"{name:{width}}  {data.types[name]:11}  {column.isna().sum():7}  {column.iloc[0]}"))
    if columns > COLUMNS_LISTED:
        print(f"and {columns - COLUMNS_LISTED:,} more")
    if "perturbed" in data.types.values():
        from causal_core.evaluate.perturbed import Experiments

        print(
            printable(
                "\n" + Experiments(data).table().round(2).to_string(index=False, na_rep="", max_rows=COLUMNS_LISTED)
            )
        )


@with_flags("flags", inputs.READING_AND_PREPARING)
def sample(
    file: inputs.DataFile = None,
    graph_file: Annotated[Path | None, typer.Argument(metavar="[GRAPH]", help="The same as --graph.")] = None,
    *,
    example: inputs.Example = None,
    graph: Annotated[Path | None, typer.Option(help="The graph to sample from. By default, auto learns one.")] = None,
    rows: Annotated[int, typer.Option("--rows", "-n", help="How many rows.")] = 1000,
    do: Do = None,
    condition: Annotated[str | None, typer.Option(help="Draw from this batch, site or setting alone.")] = None,
    seed: inputs.Seed = 0,
    device: inputs.Device = "auto",
    out: inputs.TableOut = None,
    flags: Flags,
) -> None:
    """Fit a model to a table on a graph, and generate new rows as CSV."""
    graph, fixed = graph or graph_file, assignments(do, "--do")
    check_outputs([out], [file, graph])
    data = inputs.read_and_prepare(file, example, flags)
    with progress_report() as progress:
        dag = cc.read_graph(graph) if graph else cc.discover(data, seed=seed, device=device, progress=progress)
        model = cc.fit_model(data, dag, seed=seed, device=device, progress=progress)
    say(dict.fromkeys([*dag.notes, *model.notes, *model.notes_on(fixed)]))
    write_table(model.table(rows, fixed, condition, seed), out)
