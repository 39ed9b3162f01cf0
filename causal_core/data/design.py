"""What the cells of the four design types mean. Each function gives None if the data have no such column."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from causal_core.data.cells import as_levels
from causal_core.data.dataset import Dataset
from causal_core.data.targets import Perturbations, TargetNames, read_targets
from causal_core.data.times import as_times

__all__ = ["Groups", "Perturbations", "conditions", "perturbations", "times", "units"]


class Groups(NamedTuple):
    """Row i belongs to `labels[codes[i]]`."""

    codes: np.ndarray
    labels: tuple[str, ...]


def perturbations(data: Dataset) -> Perturbations | None:
    """Each row's targets, from all the `perturbed` columns together."""
    columns = data.design("perturbed")
    return read_targets(columns, TargetNames(data.variables, data.genes)) if columns.shape[1] else None


def conditions(data: Dataset) -> Groups | None:
    """Each combination of the `condition` columns is one condition. A blank is a value like any other."""
    columns = data.design("condition")
    return _groups(_joined(columns)) if columns.shape[1] else None


def units(data: Dataset) -> Groups | None:
    """Each combination of the `unit` columns is one unit. A row that names none is a unit of its own."""
    columns = data.design("unit")
    if not columns.shape[1]:
        return None
    labels, unnamed = _joined(columns), np.flatnonzero(columns.isna().all(axis=1))
    labels[unnamed] = [f"(row {row + 1})" for row in unnamed]
    return _groups(labels)


def times(data: Dataset) -> np.ndarray | None:
    """Each row's time, or NaN, on a scale on which regular observations are evenly spaced. Rows keep their order."""
    columns = data.design("time")
    return as_times(columns) if columns.shape[1] else None


def _joined(columns: pd.DataFrame) -> np.ndarray:
    first, *others = (as_levels(columns[name]).replace("", "(blank)").to_numpy() for name in sorted(columns))
    for other in others:
        first = first + ", " + other
    return first.copy()


def _groups(labels: np.ndarray) -> Groups:
    codes, found = pd.factorize(labels, sort=True)
    return Groups(codes, tuple(found))
