"""`discover` and `compare`: the commands that make or judge a graph."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import causal_core as cc
from causal_core.cli import inputs
from causal_core.cli.flags import Flags, with_flags
from causal_core.cli.output import check_outputs, progress_report, say, write_table
from causal_core.errors import counted
from causal_core.methods.registry import METHODS


@with_flags("flags", inputs.READING_AND_PREPARING)
@with_flags("options", {method.label: method.options_class for method in METHODS.values()})
def discover(
    file: inputs.DataFile = None,
    *,
    example: inputs.Example = None,
    method: Annotated[str, typer.Option("--method", "-m", help=f"One of: {', '.join(METHODS)}.")] = "auto",
    seed: inputs.Seed = 0,
    device: inputs.Device = "auto",
    knowledge: Annotated[Path | None, typer.Option(help="A Tetrad knowledge file.")] = None,
    prior: Annotated[Path | None, typer.Option(help="A known gene network, such as TRRUST, as evidence.")] = None,
    fixed_first: Annotated[bool, typer.Option(help="Let nothing cause columns such as age, sex and genotype.")] = True,
    truth: Annotated[Path | None, typer.Option(help="A true graph to count the errors against.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Write .csv, .tsv, .graphml, .dot, .dagitty, .svg or .html.")
    ] = None,
    ranking: Annotated[Path | None, typer.Option(help="Also write the ranked candidate edges to this file.")] = None,
    project: Annotated[Path | None, typer.Option(help="Also save a project that the app can open.")] = None,
    stability: Annotated[
        int | None, typer.Option(min=2, help="Rerun on this many resamples, and print how often each edge returns.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="Run the resamples on this Dask cluster.")] = None,
    options: Flags,
    flags: Flags,
) -> None:
    """Learn a causal graph, and print its edges as CSV."""
    from causal_core.graphs.matching import match_truth

    check_outputs([out, ranking, project], [file, knowledge, prior, truth])
    if out and not stability:
        from causal_core.drawing.exports import check_ending

        check_ending(out.suffix.lower())
    data = inputs.read_and_prepare(file, example, flags, options.get("regulators"))
    if truth:
        data = replace(data, truth=match_truth(cc.read_graph(truth), data.frame.columns))
    known = cc.read_knowledge(knowledge) if knowledge else None
    settings = {"seed": seed, "device": device, "knowledge": known, "fixed_first": fixed_first, **options}
    network = cc.read_graph(prior) if prior else None
    settings |= {"prior": network} if network else {}
    with progress_report() as progress:
        if stability:
            table = cc.stability(data, method, resamples=stability, scheduler=scheduler, progress=progress, **settings)
        else:
            result = cc.discover(data, method, progress=progress, **settings)
    if stability:
        write_table(table, out)
        return
    say([*result.notes, f"Found {counted(len(result.edges), 'edge')} in {result.seconds:.2f} s on {result.device}."])
    if data.truth:
        report = cc.compare(result, data.truth)
        say(
            [
                *report.notes,
                f"Against the truth: {counted(report.errors, 'error')}, {report.counts['undecided']} undecided.",
            ]
        )
    _write_result(data, result, out, ranking)
    if project:
        work = cc.Project(data=data, knowledge=known)
        work.current.fixed_first, work.current.prior = fixed_first, network
        work.add_run(result)
        cc.save_project(work, project)


def _write_result(data: "cc.Dataset", result: "cc.Result", out: Path | None, ranking: Path | None) -> None:
    from causal_core.methods.regulators.network import with_known

    if out and "prior" in result.details and out.suffix.lower() in (".csv", ".tsv"):
        write_table(with_known(result.edges, result), out)
    elif out:
        from causal_core.drawing.exports import export_bytes
        from causal_core.drawing.review import Review
        from causal_core.io.export import write_atomically

        write_atomically(out, export_bytes(out.suffix.lower(), Review(result, data)))
    else:
        write_table(with_known(result.edges, result), None)
    if ranking:
        write_table(result.ranking, ranking)


def compare(
    predicted: Annotated[Path, typer.Argument(help="The predicted graph, such as the output of discover.")],
    truth: Annotated[Path, typer.Argument(help="The true graph.")],
    *,
    edges: Annotated[bool, typer.Option("--edges", help="Print each edge's status as CSV instead.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the metrics as JSON.")] = False,
    flip: Annotated[bool, typer.Option("--flip", help="Turn every true edge round.")] = False,
    partial: Annotated[bool, typer.Option("--partial", help="Score only the sources that the truth covers.")] = False,
) -> None:
    """Score a predicted graph against the true one."""
    report = cc.compare(cc.read_graph(predicted), cc.read_graph(truth, flip=flip), partial=partial)
    say(report.notes)
    if edges:
        write_table(report.edges, None)
    else:
        print(json.dumps(report.metrics) if as_json else _metric_lines(report.metrics))


def _metric_lines(metrics: Mapping[str, Any]) -> str:
    width = max(map(len, metrics))
    shown = {name: "undefined" if value is None else f"{round(value, 3):g}" for name, value in metrics.items()}
    return "\n".join(f"{name:{width}}  {value}" for name, value in shown.items())
