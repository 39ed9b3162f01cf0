"""Training recipes."""

from dataclasses import dataclass, field, replace

from causal_core.errors import InputError, quoted
from causal_core.methods.paire.network import Architecture


@dataclass(frozen=True, kw_only=True)
class Recipe:
    architecture: Architecture = field(default_factory=Architecture)
    steps: int = 15_500
    seed: int = 0
    pairs_per_step: int = 1600
    """A step takes as many tables of one size as hold about this many ordered pairs."""
    variables: tuple[int, int] = (2, 100)
    rows: tuple[int, int] = (50, 10_000)
    rounds: tuple[int, ...] = (2, 3, 3, 4, 4, 5, 8)
    """Each step draws one of these, so that the network can be stopped after any round."""
    learning_rate: float = 3e-3


_SHORT = Recipe(steps=1000)

PRESETS = {
    "shipped": Recipe(),
    "paper": Recipe(
        architecture=Architecture(
            width=128, heads=8, node_width=128, node_layers=6, rows=1000, blocks=0, statistics=False, literal=True
        ),
        steps=100_000,
        variables=(30, 30),
        rows=(1000, 1000),
        rounds=(0,),
        learning_rate=3e-4,
    ),
    "short": _SHORT,
    "no-pairwise-encoder": replace(_SHORT, architecture=Architecture(pairwise_encoder=False, blocks=0)),
    "adjacency-target": replace(_SHORT, architecture=Architecture(adjacency_target=True)),
    "no-statistics": replace(_SHORT, architecture=Architecture(statistics=False)),
    "no-rounds": replace(_SHORT, rounds=(0,)),
}


def find_recipe(preset: str, seed: int = 0, steps: int | None = None) -> Recipe:
    if preset.lower() not in PRESETS:
        raise InputError(f'There is no preset "{preset}". Choose from {quoted(PRESETS)}.')
    recipe = PRESETS[preset.lower()]
    return replace(recipe, seed=seed, steps=steps or recipe.steps)
