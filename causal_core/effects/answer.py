"""What `effect` returns."""

import math
from dataclasses import dataclass

import pandas as pd

from causal_core.effects.roles import Paths


@dataclass(frozen=True, eq=False, kw_only=True)
class Effect:
    """An effect in the outcome's units. `print` gives it as a sentence."""

    treatment: str
    outcome: str
    change: str
    """What is done, such as "Setting qsmk to 1 in place of 0"."""
    measure: str
    """What that changes, such as "the mean of weight"."""
    estimate: float
    """In the likeliest case."""
    low: float
    high: float
    """With `low`, the 95% interval over all cases. It is infinite where the effect cannot be known."""
    adjust_for: tuple[str, ...]
    notes: tuple[str, ...]
    roles: pd.DataFrame
    """variable, adjusted, role, reason: why each other variable is adjusted for or left alone."""
    cases: pd.DataFrame
    """assumes, estimate, low, high: the likeliest case, then each other way that open directions may run."""
    curve: pd.DataFrame
    """assumes, dose, mean, low, high: the mean outcome, had all been given each dose or category, in each case."""
    open: tuple[str, ...]
    """The variables for which it matters whether they came before the treatment, the weightiest first."""
    overlap: float
    """The share of rows that could have had either treatment, or of a dose's variance that is left to compare."""
    robustness: float
    """The share of both treatment and outcome that a further hidden cause must explain to undo the effect."""
    paths: Paths

    @property
    def knowable(self) -> bool:
        return math.isfinite(self.low)

    @property
    def question(self) -> str | None:
        """The question whose answer would narrow the interval most, if open directions widen it."""
        return f"Did {self.open[0]} come before {self.treatment}?" if self.open else None

    def rounded(self, value: float) -> str:
        """To the digits that chance leaves meaningful."""
        width = float(self.cases["high"].iloc[0] - self.cases["low"].iloc[0])
        places = 1 - math.floor(math.log10(max(width / 2, 1e-6 * abs(value), 1e-300)))
        return f"{value:z,.{max(places, 0)}f}" if places < 9 else f"{value:.3g}"

    def __str__(self) -> str:
        if not self.knowable:
            return f"These data cannot tell the effect of {self.treatment} on {self.outcome}."
        estimate, low, high = map(self.rounded, (self.estimate, self.low, self.high))
        return f"{self.change} changes {self.measure} by {estimate} (95% interval {low} to {high})."

    __repr__ = __str__
