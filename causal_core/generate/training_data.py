"""The data as a model learns from them: in their original units, as floats, in random order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.design import conditions, perturbations
from causal_core.errors import InputError, counted, quoted
from causal_core.generate.columns import Column, describe_column
from causal_core.generate.conditions import CONDITION, MOST_CONDITIONS

MIN_ROWS = 10
MAX_ROWS = 20_000
MAX_VARIABLES = 6_000
MAX_CATEGORIES = 200
ENOUGH_COMPLETE = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingData:
    columns: Mapping[str, Column]
    values: Mapping[str, np.ndarray]
    positions: np.ndarray
    """Of the rows in the data."""
    skipped: Mapping[str, np.ndarray]
    """For some variables, the rows that must not teach their mechanism, such as those in which they were perturbed."""
    notes: tuple[str, ...]

    @property
    def rows(self) -> int:
        return len(self.positions)

    def with_columns(self, added: Mapping[str, np.ndarray]) -> TrainingData:
        columns = {name: describe_column(pd.Series(own, name=name), categorical=False) for name, own in added.items()}
        return replace(self, columns={**self.columns, **columns}, values={**self.values, **added})

    def counts_for(self, name: str) -> np.ndarray:
        known = ~np.isnan(self.values[name])
        usable = known & ~self.skipped[name] if name in self.skipped else known
        return usable if usable.sum() >= MIN_ROWS else known

    def own_column(self, name: str) -> Column:
        """The column as it is in the rows that count for it. A knockout's zeros are no spike of its usual values."""
        if name not in self.skipped or self.columns[name].categories is not None:
            return self.columns[name]
        return describe_column(pd.Series(self.values[name][self.counts_for(name)], name=name), categorical=False)

    def family(self, name: str, parents: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """A variable's values in the rows that count for it, and its parents' (parents × rows).

        Rows that lack a parent are left out while enough remain. Otherwise the parent's median stands in.
        """
        values = self.values[name]
        inputs = np.array([self.values[parent] for parent in parents]).reshape(-1, len(values))
        known = self.counts_for(name)
        complete = known & ~np.isnan(inputs).any(axis=0)
        if (complete == known).all() or (
            complete.sum() >= max(ENOUGH_COMPLETE * known.sum(), MIN_ROWS) and self._covers(name, values[complete])
        ):
            return values[complete], inputs[:, complete]
        medians = np.nanquantile(inputs, 0.5, axis=1, method="lower", keepdims=True)
        return values[known], np.where(np.isnan(inputs), medians, inputs)[:, known]

    def _covers(self, name: str, values: np.ndarray) -> bool:
        column, distinct = self.own_column(name), np.unique(values)
        return bool(np.isin(column.atoms, distinct).all()) and len(distinct) >= len(column.atoms) + 3 * bool(
            column.body
        )


def modelled_frame(data: Dataset) -> pd.DataFrame:
    """The columns that a model generates, in the units that were read."""
    return data.original_frame()[data.variables]


def training_data(data: Dataset, seed: int) -> TrainingData:
    labels = [name for name in data.frame if data.types[name] in ("label", "time", "unit")]
    _check_size(len(data.frame), len(data.variables))
    positions = np.random.default_rng(seed).permutation(len(data.frame))[:MAX_ROWS]
    frame = modelled_frame(data).iloc[positions]
    columns = {name: describe_column(frame[name], data.types[name] == "categorical") for name in frame}
    values = {name: column.encode(frame[name]) for name, column in columns.items()}
    if varied := [name for name, column in columns.items() if len(column.atoms) > MAX_CATEGORIES]:
        raise InputError(f"{quoted(varied)} may have at most {MAX_CATEGORIES} categories. Merge the rare ones.")
    known = {name: int((~np.isnan(own)).sum()) for name, own in values.items()}
    if scarce := [name for name, count in known.items() if count < MIN_ROWS]:
        raise InputError(f"A model needs {MIN_ROWS} values per column. Remove {quoted(scarce)}, or add rows.")

    notes = []
    if labels:
        notes.append(f"These describe real rows and are not generated: {quoted(labels)}.")
    if len(data.frame) > MAX_ROWS:
        notes.append(f"The model learned from {MAX_ROWS:,} of the {len(data.frame):,} rows, chosen at random.")
    if gaps := [name for name, count in known.items() if count < len(frame)]:
        notes.append(f"Cells are missing in {quoted(gaps)}. The model learns from the rest and generates none.")
    skipped = {}
    if perturbed := perturbations(data):
        skipped = {name: perturbed.rows(name)[positions] for name in perturbed.targets if name in columns}
        notes.append("A variable's mechanism is learned from the rows in which it was not perturbed.")
    if (groups := conditions(data)) and len(groups.labels) > MOST_CONDITIONS:
        notes.append(f"The model cannot tell more than {MOST_CONDITIONS} conditions apart, so it pools them.")
    elif groups:
        columns[CONDITION] = describe_column(pd.Series(groups.codes, name=CONDITION), categorical=True)
        values[CONDITION] = groups.codes[positions].astype(float)
    return TrainingData(columns=columns, values=values, positions=positions, skipped=skipped, notes=tuple(notes))


def _check_size(rows: int, variables: int) -> None:
    if rows < MIN_ROWS:
        raise InputError(f"A model needs at least {MIN_ROWS} rows, and the data have {counted(rows, 'row')}. Add rows.")
    if not variables:
        raise InputError("The data have no column of numbers or categories. Check the column types.")
    if variables > MAX_VARIABLES:
        raise InputError(f"A model takes at most {MAX_VARIABLES:,} variables, not {variables:,}. Select fewer.")
