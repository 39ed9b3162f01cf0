"""What an intervention does: the shift of each descendant, and the response to a range of doses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.generate.columns import Column
from causal_core.generate.model import Model
from causal_core.generate.structure import intervened
from causal_core.graphs.paths import reachable
from causal_core.simulation.scenario import simulate
from causal_core.stats.bayesian_ridge import DRAWS

ROWS = 4_000
DOSES = 15
ROWS_PER_FIT = 250
"""Plausible fits share their noise, so a few rows show how they differ."""
OBSERVED_BINS = 10
NINETY_FIVE = 1.96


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
    names = [name for name in model.variables if name in moved]
    worlds = [[_draw(each, ROWS, fixed, names, seed) for fixed in ({}, settings)] for each in models]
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


def dose_response(
    model: Model, cause: str, effect: str, *, category: Any = None, doses: Sequence[Any] | None = None, seed: int = 0
) -> pd.DataFrame:
    """dose, mean, low, high: the mean of `effect` with `cause` set to each dose, and a 95% band for the fit.

    Where `effect` has categories, the mean is the share of `category`, by default the last.
    """
    column, position = model.column(cause), _position(model.column(effect), category)
    grid = _usual_doses(model, cause, seed) if doses is None else np.array([column.parse(dose) for dose in doses])
    outcomes = _outcomes(model, cause, effect, grid, position, seed)
    repeated = np.repeat(grid, ROWS_PER_FIT)
    fits = [_draw(model, len(repeated), {cause: repeated}, [effect], seed, plausible) for plausible in range(DRAWS)]
    curves = np.array([_outcome(fit[effect], position).reshape(len(grid), -1).mean(axis=1) for fit in fits])
    mean = np.mean(outcomes, axis=1)
    margin = NINETY_FIVE * np.sqrt(curves.var(axis=0, ddof=1) + np.var(outcomes, axis=1) / ROWS)
    limits = (-np.inf, np.inf) if position is None else (0, 1)
    low, high = (mean - margin).clip(*limits), (mean + margin).clip(*limits)
    return pd.DataFrame({"dose": column.decode(grid), "mean": mean, "low": low, "high": high})


def mean_response(model: Model, cause: str, effect: str, doses: Sequence[Any], category: Any = None) -> pd.DataFrame:
    """dose, mean: the curve of `dose_response` without its band."""
    grid = np.array([model.column(cause).parse(dose) for dose in doses])
    outcomes = _outcomes(model, cause, effect, grid, _position(model.column(effect), category), seed=0)
    return pd.DataFrame({"dose": doses, "mean": np.mean(outcomes, axis=1)})


def observed_response(model: Model, real: pd.DataFrame, cause: str, effect: str, category: Any = None) -> pd.DataFrame:
    """dose, mean: the mean of `effect` among the real rows in which `cause` happens to be near each dose."""
    column, outcome = model.column(cause), model.column(effect)
    pairs = pd.DataFrame({"dose": column.encode(real[cause]), "mean": outcome.encode(real[effect])}).dropna()
    pairs["mean"] = _outcome(pairs["mean"].to_numpy(), _position(outcome, category))
    if column.categories is None:
        return pairs.groupby(np.ceil(pairs["dose"].rank(pct=True).to_numpy() * OBSERVED_BINS)).mean()
    means = pairs.groupby("dose", as_index=False).mean()
    return means.assign(dose=column.decode(means["dose"].to_numpy()))


def true_response(
    model: Model, data: Dataset, cause: str, effect: str, doses: Sequence[Any], category: Any = None
) -> pd.DataFrame | None:
    """dose, mean: the answer of the simulator that made `data`, if one did."""
    if not (scenario := data.origin.get("scenario")):
        return None
    # A standardised scenario takes its units from its own rows, so their number must stay.
    rows = {} if scenario.get("standardise") else {"rows": ROWS}
    outcome, means = model.column(effect), []
    for dose in doses:
        world = simulate(**scenario | rows | {"do": scenario.get("do", {}) | {cause: dose}})
        means.append(_outcome(outcome.encode(world.frame[effect]), _position(outcome, category)).mean())
    return pd.DataFrame({"dose": doses, "mean": means})


def _outcomes(
    model: Model, cause: str, effect: str, grid: np.ndarray, position: float | None, seed: int
) -> list[np.ndarray]:
    """Every dose meets the same noise, which keeps the curve smooth."""
    return [_outcome(_draw(model, ROWS, {cause: dose}, [effect], seed)[effect], position) for dose in grid]


def _usual_doses(model: Model, cause: str, seed: int) -> np.ndarray:
    """Every category, or even steps across all but the rarest values."""
    column = model.column(cause)
    if not column.body:
        return column.atoms
    low, high = np.quantile(_draw(model, ROWS, {}, [cause], seed)[cause], [0.02, 0.98]).clip(column.low, column.high)
    grid = np.linspace(low, high, DOSES)
    return np.unique(grid.round() if column.body.decimals == 0 else grid)


def _draw(
    model: Model, rows: int, settings: Mapping[str, Any], names: Sequence[str], seed: int, plausible: int | None = None
) -> dict[str, np.ndarray]:
    needed = {*names, *reachable(model.graph.parents, names)}
    return model.draw(rows, settings, np.random.default_rng(seed), only=needed, plausible=plausible)


def _position(column: Column, category: Any) -> float | None:
    if column.categories is None:
        return None
    return float(column.atoms[-1]) if category is None else column.parse(category)


def _outcome(values: np.ndarray, position: float | None) -> np.ndarray:
    return values if position is None else (values == position).astype(float)
