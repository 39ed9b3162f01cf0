"""A fitted causal model: plain arrays that draw new rows, with or without an intervention."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from causal_core.data.dataset import Dataset
from causal_core.effects.study import outside_note
from causal_core.errors import InputError, quoted
from causal_core.generate.bounds import Bounds
from causal_core.generate.columns import Column
from causal_core.generate.conditions import CONDITION, Conditions
from causal_core.generate.contradictions import contradictions
from causal_core.generate.derived import Formula, Recoding
from causal_core.generate.fitting import Variable
from causal_core.generate.mechanism import Outlook
from causal_core.graphs.graph import Graph, GraphLike
from causal_core.graphs.paths import reachable
from causal_core.names import match_names
from causal_core.options import whole_number

MAX_CELLS = 200_000_000
BLOCK_ROWS = 4096
LISTED_VARIABLES = 50


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    graph: Graph
    """The DAG that was fitted. Its `undirected` edges show the direction that was chosen for them."""
    columns: Mapping[str, Column]
    """Of the measured variables, in the data's order."""
    variables: Mapping[str, Variable]
    """The mechanisms, those of hidden causes too."""
    derived: Mapping[str, Formula | Recoding]
    bounds: Bounds
    conditions: Conditions | None
    perturbed: Mapping[int, Mapping[str, Variable]]
    """For a condition that is an experiment, the mechanisms of its targets."""
    hidden_values: Mapping[str, np.ndarray]
    """What the hidden causes were taken to be in the rows that the model learned from."""
    header: tuple[str, ...]
    """The columns of generated rows: the variables and the conditions."""
    notes: tuple[str, ...]
    seed: int
    device: str
    """Where the diffusions were trained."""
    source: tuple[Dataset, GraphLike] | None = field(repr=False)
    """The real rows and the graph as given, against which an intervention is checked."""
    _contradictions: dict[frozenset[str], list[str]] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """A saved or sent model holds no real rows, so it no longer checks `do` against them."""
        return self.__dict__ | {"source": None}

    def sample(
        self, rows: int = 1000, *, do: Mapping[str, Any] | None = None, condition: Any = None, seed: int = 0
    ) -> pd.DataFrame:
        """Draw new rows, in the data's own units, types and column order.

        What `notes_on(do)` has to say is raised as warnings, and kept in the rows' `attrs["notes"]`.

        Args:
            rows: How many to draw.
            do: Variables to set whatever their causes are, each with its value or category, such as {"dose": 2.5}.
            condition: The batch, site or setting to draw from. By default they are mixed as in the unperturbed rows.
            seed: One seed gives the same noise with and without `do`, so only the descendants of what is set change.
        """
        table, notes = self.table(rows, do, condition, seed), self.notes_on(do)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        table.attrs = {"notes": notes} if notes else {}
        return table

    def table(self, rows: int, do: Mapping[str, Any] | None, condition: Any, seed: int) -> pd.DataFrame:
        """The rows of `sample`, without its notes."""
        rows, most = whole_number(rows, "rows", least=1), MAX_CELLS // len(self.columns)
        if rows > most:
            raise InputError(f"This model draws at most {most:,} rows at once. Draw several parts with other seeds.")
        model, rng = self.within(condition), np.random.default_rng(whole_number(seed, "seed", least=0))
        values = model.draw(rows, self.settings(do), rng)
        cells = self.conditions.columns(values[CONDITION]) if self.conditions else {}
        cells |= {name: column.decode(values.pop(name)) for name, column in self.columns.items()}
        return pd.DataFrame({name: cells[name] for name in self.header}, copy=False)

    def within(self, condition: Any) -> Model:
        """The model of one condition."""
        if condition is None:
            return self
        if not self.conditions:
            raise InputError('The data have no conditions. Give a column the type "condition", and fit again.')
        at = self.conditions.position(condition)
        only = replace(self.conditions, shares=np.eye(len(self.conditions.labels))[at])
        return replace(self, conditions=only, variables={**self.variables, **self.perturbed.get(at, {})})

    def column(self, name: str) -> Column:
        if name not in self.columns:
            valid = quoted(self.columns, LISTED_VARIABLES)
            raise InputError(f'The model has no variable "{name}". Its variables are {valid}.')
        return self.columns[name]

    def settings(self, do: Mapping[str, Any] | None) -> dict[str, float]:
        """An intervention in the model's own numbers. Setting a copy sets what it copies."""
        if not isinstance(do, Mapping | None):
            raise InputError('"do" must map variables to values, such as {"dose": 2.5}.')
        spelled = match_names(map(str, do or {}), list(self.columns))
        columns = [self.column(spelled.get(str(name), name)) for name in do or {}]
        settings = {
            column.name: column.parse(value) for column, value in zip(columns, (do or {}).values(), strict=True)
        }
        for name, rule in self.derived.items():
            if name in settings and (source := rule.source_of(settings[name])) is not None:
                settings.setdefault(rule.parents[0], source)
        return settings

    def notes_on(self, do: Mapping[str, Any] | None) -> list[str]:
        """Where `do` leaves the data's range, breaks one of its rules, or gives an effect that the data contradict."""
        settings = self.settings(do)
        notes = [
            outside_note(name, value, column.low, column.high)
            for name, value in settings.items()
            if not (column := self.column(name)).low <= value <= column.high
        ]
        notes += [
            f'"{name}" follows from {quoted(rule.parents)}, which setting it leaves as they are. Set those instead.'
            for name, rule in self.derived.items()
            if name in settings and not settings.keys() >= set(rule.parents)
        ]
        notes += [
            f'In the data "{smaller}" never exceeds "{larger}". Setting "{name}" may break that rule.'
            for smaller, larger, _ in self.bounds.inequalities
            for name, other in ((smaller, larger), (larger, smaller))
            if name in settings and other not in reachable(self.graph.children, [name])
        ]
        if self.source and (causes := frozenset(settings)) not in self._contradictions:
            self._contradictions[causes] = contradictions(self, *self.source, causes)
        return notes + self._contradictions.get(frozenset(settings), [])

    def draw_some(
        self, names: Collection[str], rows: int, settings: Mapping[str, float], seed: int
    ) -> dict[str, np.ndarray]:
        """These variables and their ancestors, which is faster than all."""
        needed = {*names, *reachable(self._whole_graph.parents, names)}
        return self.draw(rows, settings, np.random.default_rng(seed), only=needed)

    def draw(
        self,
        rows: int,
        settings: Mapping[str, float | np.ndarray],
        rng: np.random.Generator,
        *,
        only: Collection[str] | None = None,
        full_steps: bool = False,
    ) -> dict[str, np.ndarray]:
        """Rows in the model's own numbers. A setting is one number, or one per row.

        `only` must hold its members' parents. `full_steps` runs all 1,000 steps of the reverse process.
        """
        layers = [kept for layer in self._layers if (kept := [name for name in layer if only is None or name in only])]
        values = {name: np.empty(rows) for name in (*(name for layer in layers for name in layer), CONDITION)}
        with threadpool_limits(1, "blas"):
            for start in range(0, rows, BLOCK_ROWS):
                block = slice(start, min(start + BLOCK_ROWS, rows))
                fixed = {name: np.broadcast_to(value, rows)[block] for name, value in settings.items()}
                for name, drawn in self._draw_block(block.stop - start, layers, fixed, rng, full_steps).items():
                    values[name][block] = drawn
        return values

    def _draw_block(
        self, rows: int, layers: list[list[str]], fixed: Mapping[str, np.ndarray], rng: np.random.Generator, full: bool
    ) -> dict[str, np.ndarray]:
        drawn: dict[str, np.ndarray] = {}
        if self.conditions:
            drawn[CONDITION] = rng.choice(len(self.conditions.labels), rows, p=self.conditions.shares).astype(float)

        def inputs(parents: Collection[str]) -> np.ndarray:
            return np.array([drawn[parent] for parent in parents]).reshape(-1, rows)

        for layer in layers:
            random = {name: self.variables[name] for name in layer if name not in self.derived}
            outlooks = {name: own.mechanism.outlook(inputs(own.parents)) for name, own in random.items()}
            scores = self._scores(outlooks, rng, full)
            for name in layer:
                if name in fixed:
                    drawn[name] = fixed[name]
                elif name in random:
                    drawn[name] = random[name].mechanism.values(
                        outlooks[name], scores[name], *self.bounds.of(name, drawn)
                    )
                else:
                    drawn[name] = self.derived[name].values(inputs(self.derived[name].parents))
        return drawn

    @cached_property
    def _whole_graph(self) -> Graph:
        return self.graph.with_hidden_nodes()

    @cached_property
    def _layers(self) -> list[list[str]]:
        return self._whole_graph.layers()

    def _scores(self, outlooks: dict[str, Outlook], rng: np.random.Generator, full: bool) -> dict[str, np.ndarray]:
        """Run the reverse process for one layer in one batch. An untrained denoiser leaves its noise as it is."""
        scores = {name: rng.standard_normal(len(outlook.centre)) for name, outlook in outlooks.items()}
        networks = {name: network for name in outlooks if (network := self.variables[name].network)}
        if networks:
            from causal_core.generate.noise import denoise

            contexts = np.array([outlooks[name].context for name in networks])
            noise = np.array([scores[name] for name in networks])
            full_seed = int(rng.integers(2**62)) if full else None
            denoised = denoise(list(networks.values()), contexts, noise, full_seed)
            scores.update(zip(networks, denoised.astype(float), strict=True))
        return scores
