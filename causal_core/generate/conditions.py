"""The batch, site or setting of generated rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.design import conditions, perturbations
from causal_core.effects.question import parse_value

CONDITION = "(condition)"
"""Inside a model, the name of a parent of every variable."""
MOST_CONDITIONS = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class Conditions:
    labels: tuple[str, ...]
    cells: pd.DataFrame
    """What the data's condition columns hold in each."""
    shares: np.ndarray
    """Among the rows that nothing perturbed."""
    targets: Mapping[int, tuple[str, ...]]
    """The variables that were perturbed in all rows of a condition."""

    @classmethod
    def of(cls, data: Dataset) -> Conditions | None:
        groups, perturbed = conditions(data), perturbations(data)
        if not groups or len(groups.labels) > MOST_CONDITIONS:
            return None
        usual = groups.codes[perturbed.controls] if perturbed and perturbed.controls.any() else groups.codes
        targets = {}
        for code in range(len(groups.labels)) if perturbed else ():
            sets = (
                [set(perturbed.sets[at]) for at in np.unique(perturbed.codes[groups.codes == code])]
                if perturbed
                else []
            )
            if always := set(data.variables).intersection(*sets):
                targets[code] = tuple(sorted(always))
        return cls(
            labels=groups.labels,
            cells=data.design("condition").iloc[np.unique(groups.codes, return_index=True)[1]],
            shares=np.bincount(usual, minlength=len(groups.labels)) / len(usual),
            targets=targets,
        )

    def position(self, condition: Any) -> int:
        return int(parse_value(", ".join(self.cells), condition, self.labels))

    def columns(self, positions: np.ndarray) -> dict[str, pd.Series]:
        return dict(self.cells.iloc[positions.astype(int)].reset_index(drop=True).items())
