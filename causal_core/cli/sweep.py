"""`causal-explorer sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from causal_core.cli.output import say, write_table
from causal_core.errors import InputError, counted, quoted


def sweep(
    file: Annotated[str, Argument(help="A TOML file, or a preset: d3pm-f1, d3pm-f2 or paire-blocks.")],
    out: Annotated[
        Path | None, Option("--out", "-o", help="Where each result is kept. By default, FILE.results.jsonl.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Run methods over simulated scenarios and seeds, and print one CSV row for each run.

    If it is interrupted, the same command resumes it.
    """
    from causal_core.experiments.sweep import METRICS, run_trial
    from causal_core.experiments.sweep_file import presets, read_sweep
    from causal_core.experiments.trials import run_trials
    from causal_core.jobs.executors import open_executor

    if not Path(file).exists() and file not in presets():
        raise InputError(f'There is no file "{file}". Check the path, or choose a preset: {quoted(presets())}.')
    if out and out.suffix != ".jsonl":
        raise InputError(
            f'Results are kept as JSON lines, so "{out}" must end in .jsonl. For CSV, add > {out.stem}.csv'
        )
    plan = presets()[file] if file in presets() and not Path(file).is_file() else read_sweep(file)
    journal = out or Path(file).with_suffix(".results.jsonl")
    say([f"{plan.title}: {counted(plan.size, 'run')}, kept in {journal}"])

    records = []
    with open_executor(scheduler) as executor:
        for record in run_trials(run_trial, plan.trials(), executor, journal):
            records.append(record)
            scenario, method = record["settings"]["scenario"], record["settings"]["method"]
            point = ", ".join(f"{setting} {scenario[setting]}" for setting in (*plan.vary, "seed"))
            outcome = f"failed. {record['failure']}" if "failure" in record else f"{plan.metric} {record[plan.metric]}"
            say([f"[{len(records)}/{plan.size}] {method}, {point}: {outcome}"])

    table = plan.table(records)
    write_table(table, None)
    say([f"\n{METRICS[plan.metric]}\n{plan.summary(table, plan.metric).round(3).to_string(index=False)}"])
    for name, figures in plan.published.get(plan.metric, {}).items():
        say([f"{name}, as published: {', '.join(map(str, figures))}"])
    if plan.note:
        say([plan.note])
