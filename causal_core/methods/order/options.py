"""The order search's options."""

from dataclasses import dataclass
from typing import Literal

from causal_core.methods.hidden.options import find_hidden_option
from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class OrderOptions:
    effects: Literal["auto", "linear", "spline"] = option(
        "auto", "Straight lines, smooth curves, or whichever fits the data better."
    )
    penalty: float = option(1.0, "Scales the price of an edge. Raise it for a sparser graph.", low=0.1, high=20)
    find_hidden: bool = find_hidden_option(False)
    kicks: int | None = option(
        None, "How often the order is shaken and repaired. By default it follows the data's size.", low=0, high=100_000
    )
