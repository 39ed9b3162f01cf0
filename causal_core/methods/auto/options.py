"""Auto's options."""

from dataclasses import dataclass

from causal_core.methods.hidden.options import find_hidden_option
from causal_core.methods.regulators.options import regulators_option


@dataclass(frozen=True, kw_only=True)
class AutoOptions:
    find_hidden: bool = find_hidden_option(True)
    regulators: tuple[str, ...] | None = regulators_option()
