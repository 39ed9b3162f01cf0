"""A result, the data it came from, and how the user left it."""

from dataclasses import dataclass, field

import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.graphs.edits import at_threshold
from causal_core.graphs.result import Result
from causal_core.methods.registry import METHODS
from causal_core.project.entry import Entry


@dataclass(eq=False, kw_only=True)
class Run:
    number: int
    result: Result
    entry: Entry
    data: Dataset
    """The version of the entry's data that the method ran on."""
    source: Dataset | None = None
    """The table that `data` was prepared from."""
    threshold: float = 0.0
    """Edges of lower confidence are hidden."""
    edited_from: int | None = None
    """The number of the run that this one edits."""
    history: list[Result] = field(default_factory=list)
    """The result before each edit that can be undone, the oldest first."""
    stability: pd.DataFrame | None = None
    """The table of a finished stability check."""

    @property
    def label(self) -> str:
        method = METHODS[self.result.method].label if self.result.method in METHODS else self.result.method
        return f"Run {self.number}: {method}{', edited' if self.result.edited else ''}"

    @property
    def shown(self) -> Result:
        """The result as the user left it, which is what exports and generation use."""
        return at_threshold(self.result, self.threshold)
