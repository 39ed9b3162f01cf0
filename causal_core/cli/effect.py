"""`effect`: how much one variable changes another."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import causal_core as cc
from causal_core.cli import inputs
from causal_core.cli.flags import Flags, with_flags
from causal_core.cli.output import check_outputs, printable, progress_report, say, write_table
from causal_core.errors import listed


@with_flags("flags", inputs.READING_AND_PREPARING)
def effect(
    file: inputs.DataFile = None,
    *,
    treatment: Annotated[str, typer.Option("--treatment", "-t", help="Categories or a dose. It came first.")],
    outcome: Annotated[str, typer.Option("--outcome", "-y", help="Numbers or categories.")],
    example: inputs.Example = None,
    graph: Annotated[Path | None, typer.Option(help="Chooses what to adjust for. By default, auto learns one.")] = None,
    knowledge: Annotated[Path | None, typer.Option(help="A Tetrad knowledge file, with tiers.")] = None,
    before: Annotated[list[str] | None, typer.Option(help='A variable that came before the treatment, or "*".')] = None,
    after: Annotated[list[str] | None, typer.Option(help="A variable that came after it.")] = None,
    among: Annotated[Literal["all", "treated"], typer.Option(help="Whose effect it is.")] = "all",
    values: Annotated[tuple[str, str] | None, typer.Option(metavar="FROM TO", help="The values to compare.")] = None,
    category: Annotated[str | None, typer.Option(help="The outcome's category whose share is compared.")] = None,
    lag: Annotated[int | None, typer.Option(help="In a series, take the outcome so many steps later.")] = None,
    seed: inputs.Seed = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
    curve: Annotated[Path | None, typer.Option(help="Write the mean outcome at each dose to this file.")] = None,
    flags: Flags,
) -> None:
    """Estimate the effect of a treatment on an outcome, with a 95% interval."""
    from causal_core.effects.question import ask

    check_outputs([curve], [file, graph, knowledge])
    data = inputs.read_and_prepare(file, example, flags)
    ask(data, treatment, outcome, among, values, category)  # Refuse a bad question before a graph is learned.
    known = cc.read_knowledge(knowledge) if knowledge else None
    with progress_report() as progress:
        given = cc.read_graph(graph) if graph else cc.discover(data, seed=seed, knowledge=known, progress=progress)
    answer = cc.effect(
        data,
        given,
        treatment,
        outcome,
        among=among,
        values=values,
        category=category,
        lag=lag,
        before=before or (),
        after=after or (),
        knowledge=known if graph else None,
        seed=seed,
    )
    say([*given.notes, *answer.notes])
    if curve:
        write_table(answer.curve, curve)
    if as_json:
        low, high = (answer.low, answer.high) if answer.knowable else (None, None)
        figures = {"estimate": answer.estimate, "low": low, "high": high}
        print(json.dumps(figures | {"adjust_for": answer.adjust_for, "notes": answer.notes}))
        return
    print(printable(f"{answer}\nAdjusted for {listed(answer.adjust_for, 30) or 'nothing'}."))
    for name, _, role, reason in answer.roles[~answer.roles["adjusted"]].head(30).to_numpy():
        print(printable(f"Left alone: {name} ({role}). {reason}"))
