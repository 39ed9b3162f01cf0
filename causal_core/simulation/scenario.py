"""From a scenario's settings to a data set with its true graph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Graph, GraphLike, as_graph
from causal_core.graphs.latent import hide
from causal_core.options import check_options
from causal_core.simulation import columns, series, violations
from causal_core.simulation.graphs import MOTIFS, SHAPES
from causal_core.simulation.mechanisms import LEVELS, MECHANISMS
from causal_core.simulation.noise import NOISES
from causal_core.simulation.options import MAX_CELLS, MAX_VARIABLES, Scenario
from causal_core.simulation.perturbations import COLUMN, choose_targets, perturbed_rows
from causal_core.simulation.system import System, draw_system

EdgeList = Sequence[Sequence[Any]]
"""Rows of (source, target), or of (source, target, weight) for the linear mechanism."""


class Stream(IntEnum):
    """Each purpose has its own random stream, so that changing one setting leaves the rest alone."""

    GRAPH, EQUATIONS, ROWS, SELECTION, MEASUREMENT, KINDS, TARGETS, EXPERIMENTS, LAGS = range(9)

    def of(self, scenario: Scenario) -> np.random.Generator:
        return np.random.default_rng([scenario.seed, self])


def simulate(
    graph: "str | GraphLike | EdgeList" = "er",
    *,
    nodes: Sequence[str] = (),
    hidden: Sequence[str] = (),
    noise_scales: Mapping[str, float] | None = None,
    do: Mapping[str, float] | None = None,
    perturb: Sequence[str] = (),
    **settings: Any,
) -> Dataset:
    """Draw a data set with its true graph. `simulate(**data.origin["scenario"])` gives `data` again.

    Args:
        graph: A shape's name, such as "er" or "chain", a graph of your own, or a list of edges.
        nodes: Variables without edges, to add to your own graph.
        hidden: Variables that act but are not measured.
        noise_scales: A factor for the noise of some variables.
        do: Variables to set to a value. No experiment is added then.
        perturb: Variables that each get an experiment, as `targets` gives one to random variables.
        **settings: The fields of `Scenario`, such as `variables`, `rows`, `mechanism`, `noise` and `seed`.
    """
    named = {"graph": graph} if isinstance(graph, str) else {}
    settings = check_options(Scenario, named | settings, "The simulator")
    scenario = Scenario(**settings)
    if scenario.everyday_columns and (scenario.standardise or scenario.mechanism == "discrete"):
        raise InputError('Everyday columns have their own scales. Turn off standardising and the mechanism "discrete".')
    if not isinstance(graph, Sequence):
        hidden, graph = [*hidden, *as_graph(graph).hidden], as_graph(graph).with_hidden_nodes()
    own_edges = None if named else _edge_rows(graph, weighted=scenario.mechanism == "linear")
    drawn = _random_graph(scenario) if own_edges is None else _own_graph(graph, own_edges, nodes)
    _check_variables(drawn, scenario, hidden)
    if scenario.is_series:
        series.check_series(scenario, drawn.nodes, hidden, perturb)
    fixed = _check_intervention(do or {}, drawn, scenario)

    system, notes = _system(scenario, drawn, own_edges or [])
    if isinstance(graph, Graph) and graph.weights and scenario.mechanism != "linear":
        notes.append("The edges' weights were not used, because only linear effects have them.")
    system = system.with_noise_scales(scales := _check_scales(noise_scales or {}, drawn))
    truth = hide(system.graph, [*hidden, *system.graph.nodes[len(drawn.nodes) :]])
    perturb = [perturb] if isinstance(perturb, str) else list(perturb)
    targets = [] if fixed else choose_targets(scenario, truth.nodes, perturb, Stream.TARGETS.of(scenario))
    if scenario.lags:
        truth = series.draw_lags(truth, scenario.lags, Stream.LAGS.of(scenario))
    frame = _measure(system, scenario, truth, fixed, targets, notes)
    types: dict[str, Any] = {name: "categorical" if frame[name].dtype.kind == "i" else "continuous" for name in frame}
    if targets:
        labels = np.repeat(["control", *targets], [scenario.rows, *[scenario.rows_per_target] * len(targets)])
        frame, types[COLUMN] = frame.assign(**{COLUMN: labels}), "perturbed"
        notes.append(f"Perturbed {quoted(targets)}, in {counted(scenario.rows_per_target, 'row')} each.")
    if fixed:
        notes.append(f"Set by intervention: {', '.join(f'{name} = {value:g}' for name, value in fixed.items())}.")
        full = truth.with_hidden_nodes()
        kept = full.with_edges(edge for edge in full.edges if edge[1] not in fixed)
        truth = replace(hide(kept, truth.hidden), lags=kept.lags)

    own = {} if own_edges is None else {"graph": own_edges, "nodes": list(drawn.nodes)}
    given = {"hidden": list(hidden), "noise_scales": scales, "do": fixed, "perturb": perturb}
    extras = {key: value for key, value in given.items() if value}
    data = Dataset(
        frame=frame,
        types=types,
        name=f"Simulated: {scenario.graph if named else 'own graph'}, {scenario.mechanism}, seed {scenario.seed}",
        truth=truth,
        notes=tuple(notes),
        origin={"scenario": settings | own | extras},
    )
    return series.with_time_and_units(data, scenario) if scenario.is_series else data


def _edge_rows(graph: Any, weighted: bool) -> list[list[Any]]:
    weights = graph.weights if isinstance(graph, Graph) and weighted else {}
    rows = [(*e, weights[e]) if e in weights else e for e in graph.edges] if isinstance(graph, Graph) else graph
    for row in rows:
        if isinstance(row, str) or len(row) not in (2, 3) or not all(_is_finite(weight) for weight in row[2:]):
            raise InputError(f"The edge {row} must be a source, a target and, if you like, a weight.")
    return [[str(source), str(target), *map(float, weight)] for source, target, *weight in rows]


def _own_graph(graph: Any, edges: EdgeList, nodes: Sequence[str]) -> Graph:
    listed = () if isinstance(graph, Sequence) else as_graph(graph).nodes
    return Graph.from_edges(((source, target) for source, target, *_ in edges), [*listed, *nodes])


def _random_graph(scenario: Scenario) -> Graph:
    size = scenario.variables or (3 if scenario.graph in MOTIFS else 10)
    matrix = SHAPES[scenario.graph](size, scenario.edges_per_variable, Stream.GRAPH.of(scenario))
    return Graph.from_matrix(matrix, [f"X{number + 1}" for number in range(size)])


def _check_variables(graph: Graph, scenario: Scenario, hidden: Sequence[str]) -> None:
    if unknown := [name for name in hidden if name not in graph.parents]:
        raise InputError(f"Cannot hide {quoted(unknown)}. The variables are {quoted(graph.nodes)}.")
    if not 2 <= len(graph.nodes) - len(set(hidden)) <= MAX_VARIABLES:
        raise InputError(f"The graph must have from 2 to {MAX_VARIABLES:,} measured variables.")
    if scenario.rows * len(graph.nodes) > MAX_CELLS:
        raise InputError(f"The simulator makes at most {MAX_CELLS:,} values. Ask for fewer rows or variables.")


def _check_intervention(do: Mapping[str, float], graph: Graph, scenario: Scenario) -> dict[str, float]:
    for name, value in do.items():
        if name not in graph.parents:
            raise InputError(f'Cannot set "{name}". The variables are {quoted(graph.nodes)}.')
        if scenario.mechanism == "discrete" and value not in range(LEVELS):
            raise InputError(f'"{name}" has no category "{value}". Its categories are {quoted(range(LEVELS))}.')
        if not _is_finite(value):
            raise InputError(f'"{name}" must be set to a number, not "{value}".')
    return {name: float(value) for name, value in do.items()}


def _check_scales(scales: Mapping[str, float], graph: Graph) -> dict[str, float]:
    for name, scale in scales.items():
        if name not in graph.parents or not _is_finite(scale) or scale < 0:
            raise InputError(f'Noise scales are numbers from 0 up, for {quoted(graph.nodes)}. Check "{name}".')
    return {name: float(scale) for name, scale in scales.items()}


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and bool(np.isfinite(float(value)))


def _system(scenario: Scenario, graph: Graph, own_edges: EdgeList) -> tuple[System, list[str]]:
    rng = Stream.EQUATIONS.of(scenario)
    full = violations.add_common_causes(graph, scenario.hidden_causes, scenario.hidden_children, rng)
    notes = [f"{quoted(full.children[cause])} share a hidden cause." for cause in full.nodes[len(graph.nodes) :]]
    system = draw_system(full, MECHANISMS[scenario.mechanism], NOISES[scenario.noise], scenario.equal_noise, rng)
    system.set_weights([(row[0], row[1], row[2]) for row in own_edges if len(row) == 3])
    if scenario.cancelling_paths:
        if not (cancelled := system.cancel_paths()):
            raise InputError("No effect in this graph is both direct and indirect, so none can cancel. Add edges.")
        notes.append(f"Indirect paths cancel {counted(cancelled, 'direct effect')}.")
    return system, notes


def _measure(
    system: System, scenario: Scenario, truth: Graph, do: Mapping[str, float], targets: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """The table that an observer gets. Its scales come from the undisturbed system, also under `do`."""

    def draw(fixed: Mapping[str, float]) -> pd.DataFrame:
        if scenario.is_series:
            return series.draw_series(system, truth, scenario, Stream.ROWS.of(scenario), fixed)
        rows = scenario.rows * (2 if scenario.selection else 1)
        return pd.DataFrame(system.draw(rows, Stream.ROWS.of(scenario), fixed), columns=system.graph.nodes)

    frame = draw({})
    mean, spread = frame.mean(), frame.std(ddof=0).replace(0, 1)
    categories = scenario.mechanism == "discrete"
    if scenario.standardise and not categories:
        centre, unit = mean, spread
    else:
        centre, unit = 0 * spread, 0 * spread + 1
    if do:
        frame = draw({name: centre[name] + unit[name] * value for name, value in do.items()})
    if targets:
        seed = scenario.seed, Stream.EXPERIMENTS
        frame = pd.concat(
            [frame, *(perturbed_rows(system, scenario, name, frame, seed) for name in targets)], ignore_index=True
        )
    if scenario.selection:
        pair = list(violations.unconnected_pair(truth, Stream.SELECTION.of(scenario)))
        frame = frame.iloc[violations.upper_half(frame[pair].to_numpy(), spread[pair].to_numpy())]
        notes.append(f"Only rows where {quoted(pair)} are high together were kept.")
    if error := scenario.measurement_error:
        rng = Stream.MEASUREMENT.of(scenario)
        if categories:
            frame = pd.DataFrame(violations.misread_categories(frame.to_numpy(), error, rng), columns=frame.columns)
        else:
            frame = frame + error * spread.to_numpy() * rng.normal(size=frame.shape)
        notes.append(f"Each value has a measurement error of {error:g} standard deviations.")
    if scenario.everyday_columns:
        scores = ((frame - mean) / spread / np.hypot(1, error))[list(truth.nodes)]
        notes.append("Each column records its variable in an everyday way. Effects follow the unrecorded value.")
        return _everyday_frame(scores, Stream.KINDS.of(scenario))
    frame = ((frame - centre) / unit)[list(truth.nodes)].reset_index(drop=True)
    return frame.astype(int) if categories else frame


def _everyday_frame(scores: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Columns with few values hold integers, which marks them as categories."""
    recorded = {}
    for name, stream in zip(scores, rng.spawn(scores.shape[1]), strict=True):
        values = columns.draw_kind(stream)(scores[name].to_numpy(), stream)
        few = len(np.unique(values)) <= columns.MOST_LEVELS and not (values % 1).any()
        recorded[name] = values.astype(int if few else float)
    return pd.DataFrame(recorded)
