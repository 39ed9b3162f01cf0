"""`causal-explorer train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from causal_core.cli.output import check_outputs, progress_report, say
from causal_core.errors import InputError

PRESET_HELP = "shipped, paper, short, or an ablation of short that docs/methods/paire.md lists."


def train(
    out: Annotated[Path, Option("--out", "-o", help="Where to write the weights.")] = Path("paire.safetensors"),
    preset: Annotated[str, Option(help=PRESET_HELP)] = "shipped",
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="It decides the starting weights and all data.")] = 0,
    steps: Annotated[int | None, Option(min=1, help="In place of the preset's number of steps.")] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or mps.")] = "auto",
) -> None:
    """Train PAIRE on simulated data. If it is interrupted, the same command resumes it."""
    check_outputs([out])
    if out.exists():
        raise InputError(f'"{out}" already exists, and would be lost. Delete it, or choose another name with --out.')
    from causal_core.methods.paire.training import loop
    from causal_core.methods.paire.training.presets import find_recipe

    recipe = find_recipe(preset, seed, steps)
    if loop.checkpoint_path(out).exists():
        say([f'Resuming from "{loop.checkpoint_path(out)}".'])
    with progress_report() as report:
        loop.train(recipe, out, device, lambda now: report(replace(now, message=f"{now.message}, loss {now.loss:.3f}")))
    say([f'Wrote "{out}". Use it with: causal-explorer discover FILE --method paire --weights "{out}"'])
