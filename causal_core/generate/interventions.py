"""What an intervention does: the shift of each descendant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causal_core.generate.columns import Column
from causal_core.generate.model import Model
from causal_core.generate.structure import intervened
from causal_core.graphs.paths import reachable

ROWS = 4_000


@dataclass(frozen=True, eq=False)
class WhatIf:
    before: pd.DataFrame
    after: pd.DataFrame
    """The descendants, with the same noise as in `before`."""
    shifts: pd.DataFrame
    """variable, category, before, after, shift, low, high; the largest shift first.

    A number is summed up by its mean, and categories by the share of the one that gains most. `shift` is in standard
    deviations, and `low` to `high` is its range over the alternative models.
    """


def what_if(model: Model, do: Mapping[str, Any], alternatives: Sequence[Model] = (), seed: int = 0) -> WhatIf:
    models, settings = [model, *alternatives], model.settings(do)
    moved = set().union(*(reachable(intervened(each.graph, settings).children, settings) for each in models))
    names = [name for name in model.columns if name in moved and name not in settings]
    worlds = [[each.draw_some(names, ROWS, fixed, seed) for fixed in ({}, settings)] for each in models]
    shifts = pd.DataFrame(
        [_shift(model.column(name), [(before[name], after[name]) for before, after in worlds]) for name in names],
        columns=["variable", "category", "before", "after", "shift", "low", "high"],
    )
    before, after = (
        pd.DataFrame({name: model.column(name).decode(world[name]) for name in names}) for world in worlds[0]
    )
    return WhatIf(before, after, shifts.sort_values("shift", key=abs, ascending=False, ignore_index=True))


def _shift(column: Column, worlds: list[tuple[np.ndarray, np.ndarray]]) -> tuple[Any, ...]:
    label, position, unit = None, None, column.spread
    if column.categories is not None:
        gains = [
            [(after == atom).mean() - (before == atom).mean() for atom in column.atoms] for before, after in worlds
        ]
        position = float(np.argmax(next((gain for gain in gains if any(gain)), gains[0])))
        label, unit = str(column.categories[int(position)]), (worlds[0][0] == position).std()
    means = np.array([[_outcome(values, position).mean() for values in world] for world in worlds])
    shifts = (means[:, 1] - means[:, 0]) / (unit or 1)
    return column.name, label, *means[0], shifts[0], shifts.min(), shifts.max()


def _outcome(values: np.ndarray, position: float | None) -> np.ndarray:
    return values if position is None else (values == position).astype(float)
