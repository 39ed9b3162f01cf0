"""A system that runs through time: each variable keeps part of its last value, and its causes act after a lag."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from causal_core.data.dataset import ColumnType, Dataset
from causal_core.errors import InputError, quoted
from causal_core.graphs.graph import Graph
from causal_core.simulation.mechanisms import Linear
from causal_core.simulation.options import Scenario
from causal_core.simulation.system import System

WARM_UP = 100
MOST_STEPS = 5_000_000
"""Rows times variables."""
LEAST_MEMORY = 0.3


def check_series(scenario: Scenario, variables: tuple[str, ...], hidden: Sequence[str], perturb: Sequence[str]) -> None:
    clashes = [name for name in ("selection", "everyday_columns", "cancelling_paths") if getattr(scenario, name)]
    clashes += ["hidden"] * bool(hidden and scenario.lags)
    clashes += ["targets"] * bool(scenario.targets or perturb)
    if clashes or scenario.mechanism == "discrete":
        raise InputError(f"A series cannot be combined with {quoted(clashes or ['discrete'])}. Turn one of them off.")
    if (scenario.rows + WARM_UP * scenario.units * bool(scenario.lags)) * len(variables) > MOST_STEPS:
        raise InputError(
            f"The simulator makes series of at most {MOST_STEPS:,} values. Ask for fewer rows or variables."
        )
    if taken := {"time", "unit"}.intersection(variables):
        raise InputError(f"A series needs the name {quoted(taken)} for its own column. Rename that variable.")


def draw_lags(graph: Graph, most: int, rng: np.random.Generator) -> Graph:
    """Each edge gets one lag from 0 to `most`."""
    drawn = rng.integers(most + 1, size=len(graph.edges)).tolist()
    return replace(graph, lags={edge: (lag,) for edge, lag in zip(graph.edges, drawn, strict=True) if lag})


def draw_series(
    system: System, lagged: Graph, scenario: Scenario, rng: np.random.Generator, do: Mapping[str, float]
) -> pd.DataFrame:
    """Unit after unit. A variable moves only part of the way to what its causes ask, so that nothing runs away."""
    nodes, units, steps = system.graph.nodes, scenario.units, -(-scenario.rows // scenario.units)
    start, values = WARM_UP if scenario.lags else 0, dict[str, np.ndarray]()
    streams = dict(zip(nodes, rng.spawn(len(nodes)), strict=True))
    for node in (node for layer in system.graph.layers() for node in layer):
        stream, parents = streams[node], system.graph.parents[node]
        memory = stream.uniform(LEAST_MEMORY, 0.8) if scenario.lags else 0.0
        slope, level = stream.uniform(1, 2) * stream.choice([-1, 1]), stream.normal(size=units) * (units > 1)
        causes = np.zeros((start + steps, units, len(parents)))
        for at, parent in enumerate(parents):
            lag = min(lagged.lags_of((parent, node))[0], len(causes))
            causes[lag:, :, at] = values[parent][: len(causes) - lag]
        equation = system.equations[node]
        if isinstance(equation, Linear):
            equation = Linear(equation.weights * (1 - memory))
        own = equation(causes.reshape(len(causes) * units, len(parents)), partial(system.draw_noise, node, stream))
        own = own.reshape(-1, units) + 2 * level * (1 - memory)
        for step in range(1, len(own) if memory else 0):
            own[step] += memory * own[step - 1]
        own += scenario.trend * slope * (np.arange(len(own)) - start)[:, None] / steps
        values[node] = np.full_like(own, do[node]) if node in do else own
    return pd.DataFrame({node: values[node][start:].T.ravel()[: scenario.rows] for node in nodes})


def with_time_and_units(data: Dataset, scenario: Scenario) -> Dataset:
    unit, step = np.divmod(np.arange(scenario.rows), -(-scenario.rows // scenario.units))
    design = {"unit": unit + 1} if scenario.units > 1 else {}
    design |= {"time": step + 1} if scenario.lags or scenario.trend else {}
    frame = pd.concat([pd.DataFrame(design), data.frame], axis=1)
    kinds: dict[str, ColumnType] = {"unit": "unit", "time": "time"}
    return replace(data, frame=frame, types={**{name: kinds[name] for name in design}, **data.types})
