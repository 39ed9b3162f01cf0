"""The table under screening, and the columns that never enter it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from causal_core.data.columns import DESIGN_TYPES
from causal_core.data.dataset import Dataset
from causal_core.data.environments import Environments
from causal_core.errors import InputError, counted, quoted

FEWEST_ROWS = 10
MOST_LEVELS = 50


@dataclass
class Screened:
    """`values` is our own copy, with NaN in each missing cell. `levels` is 0 for a column of numbers."""

    values: np.ndarray
    names: np.ndarray
    levels: np.ndarray
    rows: np.ndarray
    """Each row's position in the data set."""
    notes: list[str] = field(default_factory=list)
    ranked: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    environments: Environments | None = None
    """Of all the data set's rows."""

    @classmethod
    def of(cls, data: Dataset) -> Screened:
        if len(data.frame) < FEWEST_ROWS:
            raise InputError(
                f"The data has {counted(len(data.frame), 'row')}, and finding a graph takes at least {FEWEST_ROWS}. "
                "Each row should be one sample, and each column one variable."
            )
        names = np.array(sorted(name for name in data.frame if data.types[name] not in DESIGN_TYPES), object)
        kinds = np.array([data.types[name] for name in names], object)
        numbers = kinds == "continuous"
        values = np.zeros((len(data.frame), len(names)), order="F")
        values[:, numbers] = _as_numbers(data.frame[names[numbers]])
        table = cls(values, names, np.zeros(len(names), np.int64), np.arange(len(values)))
        table.environments = Environments.of_data(data)
        for j in np.flatnonzero(kinds == "categorical").tolist():
            column = data.frame[names[j]]
            table.recode(j, column.replace([np.inf, -np.inf], np.nan) if column.dtype.kind == "f" else column)
        table.leave_out(kinds == "label", "IDs, dates and free text describe a row and are not modelled")
        table.leave_out(
            table.levels > min(MOST_LEVELS, max(len(values) // 2, 5)),
            f"a column can have at most {MOST_LEVELS} categories, with two rows for each. Merge the rare ones",
        )
        table._mark_infinities()
        table._avoid_overflow()
        return table

    def perturbed(self) -> np.ndarray:
        """A mask of the perturbed rows. However far they lie from the rest, they are no outliers."""
        if self.environments is None:
            return np.zeros(len(self.values), bool)
        return ~self.environments.is_control[self.environments.codes[self.rows]]

    def levelled(self) -> np.ndarray:
        """`values` with every environment moved to the same median, since a shift between them is no long tail."""
        if self.environments is None:
            return self.values
        frame, codes = pd.DataFrame(self.values), self.environments.codes[self.rows]
        shifts = (frame.groupby(codes).transform("median") - frame.median()).fillna(0).to_numpy()
        return self.values - shifts * (np.bincount(codes)[codes] >= FEWEST_ROWS)[:, None] * (self.levels == 0)

    def usual(self) -> np.ndarray:
        """The rows by which to judge a column's shape: the levelled controls, or all where those are few."""
        perturbed, values = self.perturbed(), self.levelled()
        return values[~perturbed] if perturbed.any() and (~perturbed).sum() >= 10 * FEWEST_ROWS else values

    def recode(self, j: int, column: pd.Series | np.ndarray) -> None:
        """Number a column's categories from 0, with none unused."""
        codes, found = pd.factorize(column, sort=True)
        self.values[:, j], self.levels[j] = np.where(codes < 0, np.nan, codes), len(found)

    def leave_out(self, columns: np.ndarray, why: str) -> None:
        """Drop the columns of a mask, and refuse to go on with fewer than two."""
        if columns.any():
            self.notes.append(f"Left out {quoted(self.names[columns])}: {why}.")
            self.values, self.names, self.levels = self.values[:, ~columns], self.names[~columns], self.levels[~columns]
        if len(self.names) < 2:
            left = f"only {quoted(self.names)}" if len(self.names) else "none"
            reasons = " ".join(self.notes) or "Add a column, or check how the file was read."
            raise InputError(f"A graph needs at least two usable columns, and this data set has {left}. {reasons}")

    def keep_rows(self, rows: np.ndarray) -> None:
        self.values, self.rows = self.values[rows], self.rows[rows]
        for j in np.flatnonzero(self.levels).tolist():
            self.recode(j, self.values[:, j])
        leave_out_constants(self)

    def _mark_infinities(self) -> None:
        if (infinite := np.isinf(self.values)).any():
            self.values[infinite], columns = np.nan, quoted(self.names[infinite.any(0)])
            self.notes.append(f"Treated {counted(infinite.sum(), 'infinite value')} in {columns} as missing.")

    def _avoid_overflow(self) -> None:
        """Scale by a power of two, which changes no digit, where a power of the values would not fit a float."""
        exponent = np.frexp(np.fmax(np.fmax.reduce(self.values), -np.fmin.reduce(self.values)))[1]
        extreme = np.abs(exponent) > 60
        self.values[:, extreme] = np.ldexp(self.values[:, extreme], -exponent[extreme])


def _as_numbers(frame: pd.DataFrame) -> np.ndarray:
    if text := [name for name, dtype in frame.dtypes.items() if dtype.kind not in "biuf"]:
        raise InputError(f"Found more than numbers in {quoted(text)}. Mark the text as missing, or use categories.")
    return frame.to_numpy(float, na_value=np.nan)


def leave_out_constants(table: Screened) -> None:
    """A column that varies only in its last digits, as 0.3 and 0.1 + 0.2 do, is constant too."""
    low, high = np.fmin.reduce(table.values), np.fmax.reduce(table.values)
    table.leave_out(np.isnan(low), "a column with no values says nothing about the others")
    low, high = low[~np.isnan(low)], high[~np.isnan(low)]
    table.leave_out(high - low <= 4 * np.spacing(np.abs(high)), "a constant column says nothing about the others")
