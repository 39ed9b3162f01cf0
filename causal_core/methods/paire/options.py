"""PAIRE's options."""

from dataclasses import dataclass

from causal_core.methods.hidden.options import find_hidden_option
from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class PaireOptions:
    threshold: float = option(0.5, "Draw a pair whose skeleton probability is above this.", low=0.05, high=0.99)
    rounds: int | None = option(
        None, "How often the network revises its answer. By default, until it settles.", low=1, high=50
    )
    find_hidden: bool = find_hidden_option(False)
    weights: str | None = option(None, "A safetensors file from `causal-explorer train`.", app=False)


def estimate_seconds(rows: int, variables: int) -> float:
    """A run with default options on two cores, on curved data. A dense graph takes up to four times as long."""
    return 0.02 + variables * (min(variables, 100) * 4e-5 + min(rows, 5000) * 2e-6)
