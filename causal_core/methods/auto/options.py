"""Auto's options."""

from dataclasses import dataclass

from causal_core.methods.hidden.options import find_hidden_option
from causal_core.methods.regulators.options import RegulatorList


@dataclass(frozen=True, kw_only=True)
class AutoOptions(RegulatorList):
    find_hidden: bool = find_hidden_option(True)
