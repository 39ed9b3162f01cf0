"""The options of the regulator ranking."""

from dataclasses import dataclass

from causal_core.methods.hidden.options import find_hidden_option
from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class RegulatorList:
    regulators: tuple[str, ...] | None = option(
        None, 'The genes that may regulate others. "transcription-factors" stands for a list of human and mouse ones.'
    )


@dataclass(frozen=True, kw_only=True)
class RegulatorsOptions(RegulatorList):
    false_share: float = option(
        0.1, "Cut the ranking where shuffled data would give this share as many edges.", low=0.001, high=1
    )
    find_hidden: bool = find_hidden_option(True)


def estimate_seconds(rows: int, variables: int) -> float:
    return 0.2 + variables * (6e-4 + 4e-7 * rows + 1e-10 * rows * variables)
