"""The options of the regulator ranking."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class RegulatorsOptions:
    pass
