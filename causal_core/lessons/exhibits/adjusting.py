"""An effect in real data, where no experiment can be run."""

from dataclasses import dataclass

import numpy as np

from causal_core.data.dataset import Dataset
from causal_core.effects.comparisons import compare_effect
from causal_core.graphs.graph import Graph
from causal_core.lessons.pictures import Finding, Plot, Series
from causal_core.options import option


@dataclass(frozen=True, kw_only=True)
class AdjustedEffect:
    cause: str = option("", "The treatment. All other variables must have come before it.")
    effect: str = option("", "The outcome.")

    def measure(self, data: Dataset) -> Finding:
        """The plain difference or slope, and the estimate with everything else held fixed."""
        found = compare_effect(data, Graph((), ()), self.cause, self.effect, before=["*"])
        answer, seeing, doing = found.answer, found.seeing, found.answer.curve
        plain = seeing["mean"].iloc[-1] - seeing["mean"].iloc[0]
        if found.is_dose:
            plain = np.polyfit(seeing["dose"], seeing["mean"], 1)[0]
        series = [
            Series(
                name,
                curve["dose"].tolist() if found.is_dose else list(map(str, curve["dose"])),
                curve["mean"].tolist(),
                "line" if found.is_dose else "bars",
                colour,
            )
            for name, curve, colour in (("Seeing", seeing, 5), ("Doing", doing, 2))
        ]
        numbers = {"seeing": float(plain), "doing": answer.estimate, "low": answer.low, "high": answer.high}
        return Finding(Plot(self.cause, f"Mean {self.effect}", series), numbers)
