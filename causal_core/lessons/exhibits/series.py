"""Two series, and what their correlation is worth."""

from dataclasses import dataclass, replace

import numpy as np

from causal_core.data.dataset import Dataset
from causal_core.lessons.exhibits.measures import numbers
from causal_core.lessons.exhibits.runs import Discovery
from causal_core.lessons.pictures import Finding, Plot, Series
from causal_core.options import option
from causal_core.stats.transforms import standardised


@dataclass(frozen=True, kw_only=True)
class Courses:
    first: str = option("", "One variable.")
    second: str = option("", "Another.")

    def measure(self, data: Dataset) -> Finding:
        """The two along the rows, with the correlations of their levels and of their changes from step to step."""
        values = standardised(numbers(data, [self.first, self.second]))
        lines = [
            Series(name, np.arange(1, len(values) + 1), values[:, at], "line", at)
            for at, name in enumerate((self.first, self.second))
        ]
        found = {"levels": np.corrcoef(values.T)[0, 1], "changes": np.corrcoef(np.diff(values, axis=0).T)[0, 1]}
        return Finding(Plot("Step", "Standard deviations", lines), {name: float(r) for name, r in found.items()})


@dataclass(frozen=True, kw_only=True)
class Timeless(Discovery):
    def measure(self, data: Dataset) -> Finding:
        """What a method draws when it is told neither the time nor the units."""
        types = {name: data.types[name] for name in data.variables}
        return super().measure(replace(data, frame=data.frame[data.variables], types=types))
