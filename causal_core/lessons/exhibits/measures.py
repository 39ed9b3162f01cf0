"""Small statistics that several exhibits share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError, quoted
from causal_core.graphs.graph import Edge, Graph
from causal_core.simulation.scenario import simulate
from causal_core.stats.bases import natural_bends
from causal_core.stats.regression import residual
from causal_core.stats.transforms import standardised

CHANCE = 0.001
"""A pattern counts as real if chance alone would give it less often than this."""
FEWEST_ROWS = 20
SPLINES = 7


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


def curve_leftover(target: np.ndarray, predictor: np.ndarray) -> np.ndarray:
    # Knots at quantiles would leave a long tail straight, and its misfit would pass for a pattern.
    x = standardised(predictor)
    return residual(target, np.vstack([x, natural_bends(x, np.linspace(x.min(), x.max(), SPLINES + 1))]).T)


def slope_error(target: np.ndarray, predictor: np.ndarray, given: np.ndarray) -> float:
    """The standard error of the predictor's slope, with the columns of `given` held fixed."""
    noise = residual(target, np.column_stack([predictor, given]))
    return float(noise.std() / np.linalg.norm(residual(predictor, given)))


def spell_edges(edges: Iterable[Edge], lines: Iterable[Edge] = ()) -> str:
    plain = set(lines)
    return ", ".join(f"{source} {'–' if (source, target) in plain else '→'} {target}" for source, target in edges)
