"""The options of PC, FCI and GES."""

from dataclasses import dataclass

from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class PcOptions:
    alpha: float | None = option(
        None, "The level of each independence test: 0.01, or less if rows are few.", low=1e-12, high=0.5
    )
    depth: int | None = option(
        None, "The most variables that one test holds fixed. Unlimited by default.", low=0, high=100
    )


@dataclass(frozen=True, kw_only=True)
class GesOptions:
    penalty: float | None = option(
        None,
        "Scales BIC's price of an edge: 1, or more if rows are few. Categories use BDeu instead.",
        low=0.1,
        high=20,
    )
