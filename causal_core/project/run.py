"""A result, the data it came from, and how the user left it."""

from dataclasses import dataclass

from causal_core.data.dataset import Dataset
from causal_core.graphs.edits import at_threshold
from causal_core.graphs.result import Result
from causal_core.methods.registry import METHODS


@dataclass(eq=False, kw_only=True)
class Run:
    number: int
    result: Result
    data: Dataset
    threshold: float = 0.0
    """Edges of lower confidence are hidden."""
    edited_from: int | None = None
    """The number of the run that this one edits."""

    @property
    def label(self) -> str:
        method = METHODS[self.result.method].label if self.result.method in METHODS else self.result.method
        return f"Run {self.number}: {method}{', edited' if self.result.edited else ''}"

    @property
    def shown(self) -> Result:
        """The result as the user left it, which is what exports and generation use."""
        return at_threshold(self.result, self.threshold)
