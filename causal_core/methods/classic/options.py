"""The options of PC and GES."""

from dataclasses import dataclass

from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class PcOptions:
    alpha: float = option(
        0.01, "The level of each independence test. Lower it for a sparser graph.", low=1e-12, high=0.5
    )


@dataclass(frozen=True, kw_only=True)
class GesOptions:
    penalty: float = option(1.0, "Scales the price of an edge. Raise it for a sparser graph.", low=0.1, high=20)
