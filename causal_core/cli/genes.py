"""`regulators`, `regulons` and `networks`: the analyst's questions about expression data."""

from pathlib import Path
from typing import Annotated

import typer

import causal_core as cc
from causal_core.cli import inputs
from causal_core.cli.flags import Flags, with_flags
from causal_core.cli.output import check_outputs, progress_report, say, write_table
from causal_core.errors import InputError, counted
from causal_core.methods.regulators.options import RegulatorList, RegulatorsOptions

Prior = Annotated[Path | None, typer.Option(help="A known gene network, such as TRRUST.")]


@with_flags("flags", inputs.READING_AND_PREPARING)
@with_flags("options", {"": RegulatorList})
def regulators(
    file: inputs.DataFile = None,
    *,
    of: Annotated[str, typer.Option(help="The gene to ask about.")],
    prior: Prior = None,
    top: Annotated[int, typer.Option(min=1, help="How many to list.")] = 10,
    seed: inputs.Seed = 0,
    out: inputs.TableOut = None,
    options: Flags,
    flags: Flags,
) -> None:
    """Rank the likeliest regulators of one gene, with their signs and stability, as CSV."""
    check_outputs([out], [file, prior])
    data, steps = inputs.read_with_steps(file, None, flags)
    known = cc.read_graph(prior) if prior else None
    answer = cc.regulators_of(data, of, prior=known, top=top, seed=seed, preparation=steps, **options)
    say([*answer.notes, answer.summary])
    write_table(answer.table, out)


@with_flags("flags", inputs.READING_AND_PREPARING)
@with_flags("options", {"": RegulatorsOptions})
def regulons(
    file: inputs.DataFile = None,
    *,
    by: Annotated[str | None, typer.Option(help="Compare the groups of this annotation.")] = None,
    network: Annotated[
        Path | None, typer.Option(help="Take the regulons from this network, such as TRRUST, and learn none.")
    ] = None,
    prior: Prior = None,
    fewest_targets: Annotated[int, typer.Option(min=1, help="Leave out the regulators with fewer.")] = 5,
    seed: inputs.Seed = 0,
    out: inputs.TableOut = None,
    activity: Annotated[Path | None, typer.Option(help="Also write each sample's activities to this file.")] = None,
    targets: Annotated[Path | None, typer.Option(help="Also write the targets, as .gmt or .csv.")] = None,
    options: Flags,
    flags: Flags,
) -> None:
    """Score each regulator's activity, and print it as CSV: by group with --by, or else by sample."""
    from causal_core.io.export import write_atomically
    from causal_core.preparation.checks import FEWEST_SAMPLES

    check_outputs([out, activity, targets], [file, network, prior])
    if network and (prior or options):
        raise InputError("With --network no network is learned. Leave it out, or the flags for learning one.")
    data, steps = inputs.read_with_steps(file, None, flags)
    links: cc.Graph | cc.Result | None = cc.read_graph(given) if (given := network or prior) else None
    if not network:
        genes = cc.prepare(data, **steps, regulators=options.get("regulators"))
        if links and len(genes.frame) < FEWEST_SAMPLES:
            say([f"With fewer than {FEWEST_SAMPLES} samples no network is learned, so the regulons are the prior's."])
        else:
            with progress_report() as progress:
                links = cc.discover(genes, "regulators", prior=links, seed=seed, progress=progress, **options)
            say([*genes.notes, *links.notes])
    found = cc.regulons(data, links, by=by, fewest_targets=fewest_targets, preparation=steps)
    say(found.notes)
    by_sample = found.activity.reset_index(names="sample", allow_duplicates=True)
    write_table(by_sample if found.differences is None else found.differences, out)
    if activity:
        write_table(by_sample, activity)
    if targets and targets.suffix.lower() == ".gmt":
        write_atomically(targets, found.gmt().encode())
    elif targets:
        write_table(found.targets, targets)


@with_flags("flags", inputs.READING_AND_PREPARING)
@with_flags("options", {"": RegulatorsOptions})
def networks(
    file: inputs.DataFile = None,
    *,
    by: Annotated[str, typer.Option(help="The annotation that holds the groups, such as the cell type.")],
    prior: Prior = None,
    seed: inputs.Seed = 0,
    out: inputs.TableOut = None,
    project: Annotated[Path | None, typer.Option(help="Also save the networks as a project for the app.")] = None,
    options: Flags,
    flags: Flags,
) -> None:
    """Learn a gene network for each group, and print each edge's strength in every group as CSV."""
    check_outputs([out, project], [file, prior])
    data = inputs.read_and_prepare(file, None, flags, options.get("regulators"))
    known = cc.read_graph(prior) if prior else None
    with progress_report() as progress:
        found = cc.networks_by(data, by, prior=known, seed=seed, progress=progress, **options)
    say([*found.notes, *(f"{group}: {counted(len(its.edges), 'edge')}." for group, its in found.results.items())])
    write_table(found.edges, out)
    if project:
        work = cc.Project()
        for group, result in found.results.items():
            work.use_data(found.data[group])
            work.add_run(result)
        cc.save_project(work, project)
