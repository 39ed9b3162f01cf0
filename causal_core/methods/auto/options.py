"""Auto's options."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class AutoOptions:
    """Auto decides everything itself."""
