"""Small statistics that several exhibits share."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError, quoted
from causal_core.graphs.graph import Edge, Graph
from causal_core.simulation.scenario import simulate

CHANCE = 0.001
"""A pattern counts as real if chance alone would give it less often than this."""
FEWEST_ROWS = 20
CURVE_DEGREE = 7


def numbers(data: Dataset, names: Sequence[str]) -> np.ndarray:
    """Those columns, without the rows where one is missing."""
    known = [name for name in data.frame if pd.api.types.is_numeric_dtype(data.frame[name])]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"There is no column of numbers called {quoted(unknown)}. Choose from {quoted(known)}.")
    values = data.frame[list(names)].to_numpy(float, na_value=np.nan)
    values = values[np.isfinite(values).all(axis=1)]
    if len(set(names)) < len(names) or len(values) < FEWEST_ROWS or not np.ptp(values, axis=0).all():
        raise InputError(f"{quoted(names)} must be different columns that vary, with {FEWEST_ROWS} rows or more.")
    return values


def true_graph(data: Dataset) -> Graph:
    if data.truth is None:
        raise InputError(f'This needs a true graph, and "{data.name}" has none.')
    return data.truth


def simulate_again(data: Dataset, **changes: Any) -> Dataset:
    if "scenario" not in data.origin:
        raise InputError(f'This needs a simulated scenario, and "{data.name}" is a fixed table.')
    return simulate(**data.origin["scenario"] | changes)


def regress(target: np.ndarray, predictors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slopes of a straight fit, and what it leaves over."""
    target, predictors = target - target.mean(), predictors - predictors.mean(axis=0)
    slopes = np.linalg.lstsq(predictors, target)[0]
    return slopes, target - predictors @ slopes


def curve_leftover(target: np.ndarray, predictor: np.ndarray) -> np.ndarray:
    degree = min(CURVE_DEGREE, len(np.unique(predictor)) - 1)
    return target - np.polynomial.Chebyshev.fit(predictor, target, degree)(predictor)


def partial_correlation(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[float, float]:
    """With the columns of `given` held fixed, and the chance of one as large where there is none (Fisher's z)."""
    correlation = float(np.corrcoef(regress(x, given)[1], regress(y, given)[1])[0, 1])
    z = math.atanh(min(abs(correlation), 1 - 1e-12)) * math.sqrt(max(len(x) - given.shape[1] - 3, 0))
    return correlation, math.erfc(z / math.sqrt(2))


def skew(values: np.ndarray) -> float:
    return float(np.mean(((values - values.mean()) / values.std()) ** 3))


def spell_edges(edges: Iterable[Edge], lines: Iterable[Edge] = ()) -> str:
    plain = set(lines)
    return ", ".join(f"{source} {'–' if (source, target) in plain else '→'} {target}" for source, target in edges)
