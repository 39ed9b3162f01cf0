"""D³PM's options, and how long a run takes."""

from dataclasses import dataclass
from typing import Literal

from causal_core.methods.hidden.options import find_hidden_option
from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class D3pmOptions:
    preset: Literal["default", "paper"] = option(
        "default", "The paper's recipe, as published, is slow, depends on units, and takes no option but the epochs."
    )
    start: Literal["search", "cold"] = option(
        "search", "Start from the order search's graph, or from gradient descent under an acyclicity penalty."
    )
    penalty: float = option(1.0, "How much evidence an edge needs. Higher gives fewer edges.", low=0.1, high=100)
    diffusion: bool = option(True, "Learn each variable's noise with a denoiser. Without it, noise is normal and even.")
    rounds: int = option(40, "The most rounds of growing, pruning and turning edges, per stage.", low=0, high=1000)
    find_hidden: bool = find_hidden_option(False)
    epochs: int = option(1000, "Passes over the rows, for the paper's recipe only.", low=1, high=100_000)


def estimate_seconds(rows: int, variables: int) -> float:
    """A run with default options on two cores, at about three edges per variable."""
    return 0.2 + variables * max(rows, 300) * (1.2e-5 + variables * 4e-9)
