"""A sweep: simulated scenarios that differ in some settings, over methods and seeds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any

import pandas as pd

from causal_core.errors import InputError, quoted
from causal_core.evaluate.report import compare
from causal_core.experiments.trials import Record, Settings, trial_key
from causal_core.methods.discover import discover
from causal_core.methods.registry import find_method
from causal_core.options import check_options
from causal_core.simulation.options import Scenario
from causal_core.simulation.scenario import simulate

MAX_RUNS = 20_000
METRICS = {
    "errors": "Wrong edges",
    "undecided": "Undecided edges",
    "shd": "SHD",
    "shd_cpdag": "SHD between CPDAGs",
    "sid": "SID",
    "skeleton_f1": "Skeleton F1",
    "auprc": "AUPRC",
    "seconds": "Seconds",
}


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """Build one with `plan_sweep`, which checks it."""

    vary: Mapping[str, Sequence[Any]]
    """Each setting with its values. Every combination is run."""
    methods: Mapping[str, Mapping[str, Any]]
    """Each method with its options."""
    seeds: Sequence[int]
    scenario: Mapping[str, Any]
    title: str = "Sweep"
    note: str = ""
    metric: str = "errors"
    published: Mapping[str, Mapping[str, Sequence[float]]] = field(default_factory=dict)
    """For each metric and each name, others' figures at the sweep's points."""

    @property
    def points(self) -> list[dict[str, Any]]:
        return [dict(zip(self.vary, values, strict=True)) for values in product(*self.vary.values())]

    @property
    def size(self) -> int:
        return math.prod(map(len, [*self.vary.values(), self.methods, self.seeds]))

    def trials(self) -> list[Settings]:
        """Seed by seed, so that whole curves appear early and then firm up."""
        return [
            {"scenario": {**self.scenario, **point, "seed": seed}, "method": method, "options": dict(options)}
            for seed in self.seeds
            for point in self.points
            for method, options in self.methods.items()
        ]

    def largest(self, setting: str) -> float:
        values = self.vary.get(setting) or [self.scenario.get(setting, getattr(Scenario(), setting))]
        return max(value or 0 for value in values)

    def table(self, records: Iterable[Record]) -> pd.DataFrame:
        """One row for each record, in the order of the trials, whichever ended first."""
        found = {trial_key(record["settings"]): record for record in records}
        rows = [
            trial["scenario"] | {"method": trial["method"]} | found[trial_key(trial)]
            for trial in self.trials()
            if trial_key(trial) in found
        ]
        table = pd.DataFrame(rows, columns=[*self.vary, "method", "seed", *METRICS, "failure"])
        return table.astype(dict.fromkeys(METRICS, float))

    def summary(self, table: pd.DataFrame, metric: str) -> pd.DataFrame:
        """The mean, the spread and the number of runs and failures, for each point and method."""
        groups = table.groupby([*self.vary, "method"], sort=False)
        return groups.agg(
            mean=(metric, "mean"), sd=(metric, "std"), runs=(metric, "count"), failed=("failure", "count")
        ).reset_index()


def plan_sweep(
    *,
    vary: Mapping[str, Any],
    methods: Sequence[str],
    seeds: int | Sequence[int] = 5,
    scenario: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    **description: Any,
) -> Sweep:
    """Check everything that can be checked before the first run. `seeds` lists them, or counts them from 0."""
    scenario = scenario or {}
    if "seed" in {**scenario, **vary}:
        raise InputError('Give the seeds as "seeds", at the top: a count such as 5, or a list.')
    if isinstance(seeds, int):
        seeds = range(min(seeds, MAX_RUNS + 1))
    sweep = Sweep(
        vary={setting: _values(setting, values) for setting, values in vary.items()},
        methods=_methods(methods, options or {}),
        seeds=_values("seed", list(seeds)),
        scenario=check_options(Scenario, scenario, "The simulator"),
        **description,
    )
    if sweep.size > MAX_RUNS:
        raise InputError(f"A sweep takes at most {MAX_RUNS:,} runs. Use fewer values or seeds, or split it.")
    if unknown := [metric for metric in (sweep.metric, *sweep.published) if metric not in METRICS]:
        raise InputError(f"There is no metric {quoted(unknown)}. Choose from {quoted(METRICS)}.")
    return sweep


def _values(setting: str, values: Any) -> list[Any]:
    if not isinstance(values, list | tuple) or not values:
        raise InputError(f'"{setting}" needs a list of at least one value.')
    return list(dict.fromkeys(check_options(Scenario, {setting: value}, "The simulator")[setting] for value in values))


def _methods(names: Sequence[str], options: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    methods: dict[str, dict[str, Any]] = {find_method(str(name)).name: {} for name in names}
    if not methods:
        raise InputError("Choose at least one method.")
    for name, given in options.items():
        if name.lower() not in methods or not isinstance(given, dict):
            raise InputError(f"Options go in a table named after one of the sweep's methods, {quoted(methods)}.")
        method = find_method(name)
        methods[method.name] = check_options(method.options_class, given, method.label)
    return methods


def run_trial(scenario: Mapping[str, Any], method: str, options: Mapping[str, Any]) -> Record:
    """One run of a sweep. The scenario's seed is the method's too."""
    data = simulate(**scenario)
    assert data.truth
    _warm_up(method)
    result = discover(data, method, seed=scenario["seed"], **options)
    scores = compare(result, data.truth).metrics | {"seconds": round(result.seconds, 3)}
    return {metric: scores.get(metric) for metric in METRICS}


@cache
def _warm_up(method: str) -> None:
    """Loading a method would otherwise count towards the seconds of a worker's first run."""
    discover(simulate("chain", rows=100), method)
