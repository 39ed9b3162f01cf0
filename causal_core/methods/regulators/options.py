"""The options of the regulator ranking."""

from dataclasses import dataclass

from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class RegulatorsOptions:
    regulators: tuple[str, ...] | None = option(
        None, "The genes that may regulate others, such as transcription factors. By default, any gene may."
    )
    false_share: float = option(
        0.1, "Cut the ranking where shuffled data would give this share as many edges.", low=0.001, high=1
    )


def estimate_seconds(rows: int, variables: int) -> float:
    return 0.2 + variables * (6e-4 + 4e-7 * rows + 1e-10 * rows * variables)
