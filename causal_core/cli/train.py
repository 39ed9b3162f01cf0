"""`causal-explorer train`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def train(
    out: Annotated[Path, Option("--out", "-o", help="Where to write the weights.")] = Path("paire.safetensors"),
    preset: Annotated[str, Option(help="shipped, paper, short, or an ablation of short.")] = "shipped",
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="It decides the starting weights and all data.")] = 0,
    steps: Annotated[int | None, Option(min=1, help="In place of the preset's number of steps.")] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or mps.")] = "auto",
) -> None:
    """Train PAIRE on simulated data. If it is interrupted, the same command resumes it."""
    from causal_core.methods.paire.training import loop
    from causal_core.methods.paire.training.presets import find_recipe

    loop.train(find_recipe(preset, seed, steps), out, device)
