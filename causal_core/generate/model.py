"""A fitted causal model: plain arrays that draw new rows, with or without an intervention."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from causal_core.data.dataset import DataLike, as_dataset
from causal_core.errors import InputError, quoted
from causal_core.generate.columns import Column
from causal_core.generate.fitting import Variable, fit_variables
from causal_core.generate.structure import admissible_dag, alternative_dags, respelled
from causal_core.generate.training_data import training_data
from causal_core.graphs.graph import Graph, GraphLike, as_graph
from causal_core.jobs.compute import choose_device
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress
from causal_core.names import match_names
from causal_core.options import whole_number

if TYPE_CHECKING:
    from causal_core.generate.mechanism import Outlook

MAX_CELLS = 200_000_000
BLOCK_ROWS = 4096
LISTED_VARIABLES = 50


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    graph: Graph
    """The DAG that was fitted. Its `undirected` edges show the direction that was chosen for them."""
    variables: Mapping[str, Variable]
    """In the data's column order."""
    notes: tuple[str, ...]
    seed: int
    device: str
    """Where the diffusions were trained."""

    def sample(self, rows: int = 1000, *, do: Mapping[str, Any] | None = None, seed: int = 0) -> pd.DataFrame:
        """Draw new rows, in the data's own units, types and column order.

        Args:
            rows: How many to draw.
            do: Variables to set whatever their causes are, each with its value or category, such as {"dose": 2.5}.
            seed: One seed gives the same noise with and without `do`, so only the descendants of what is set change.
        """
        rows, most = whole_number(rows, "rows", least=1), MAX_CELLS // len(self.variables)
        if rows > most:
            raise InputError(f"This model draws at most {most:,} rows at once. Draw several parts with other seeds.")
        values = self.draw(rows, self.settings(do), np.random.default_rng(whole_number(seed, "seed", least=0)))
        return pd.DataFrame({name: self.column(name).decode(values.pop(name)) for name in self.variables}, copy=False)

    def column(self, name: str) -> Column:
        if name not in self.variables:
            valid = quoted(self.variables, LISTED_VARIABLES)
            raise InputError(f'The model has no variable "{name}". Its variables are {valid}.')
        return self.variables[name].mechanism.column

    def settings(self, do: Mapping[str, Any] | None) -> dict[str, float]:
        """An intervention in the model's own numbers."""
        if not isinstance(do, Mapping | None):
            raise InputError('"do" must map variables to values, such as {"dose": 2.5}.')
        spelled = match_names(map(str, do or {}), list(self.variables))
        columns = [self.column(spelled.get(str(name), name)) for name in do or {}]
        return {column.name: column.parse(value) for column, value in zip(columns, (do or {}).values(), strict=True)}

    def notes_on(self, do: Mapping[str, Any] | None) -> list[str]:
        """A note for each value of `do` that the data never reached."""
        return [
            f'"{name}" = {value:g} lies outside the observed range, {column.low:g} to {column.high:g}. '
            "The answer is an extrapolation."
            for name, value in self.settings(do).items()
            if not (column := self.column(name)).low <= value <= column.high
        ]

    def draw(
        self,
        rows: int,
        settings: Mapping[str, float | np.ndarray],
        rng: np.random.Generator,
        *,
        only: Collection[str] | None = None,
        plausible: int | None = None,
        full_steps: bool = False,
    ) -> dict[str, np.ndarray]:
        """Rows in the model's own numbers. A setting is one number, or one per row.

        `only` must hold its members' parents. `plausible` picks one of the fits that the data allow, in place of
        the best. `full_steps` runs all 1,000 steps of the reverse process.
        """
        wanted = self.variables if only is None else only
        layers = [kept for layer in self._layers if (kept := [name for name in layer if name in wanted])]
        values = {name: np.empty(rows) for layer in layers for name in layer}
        with threadpool_limits(1, "blas"):
            for start in range(0, rows, BLOCK_ROWS):
                block = slice(start, min(start + BLOCK_ROWS, rows))
                for layer in layers:
                    outlooks = {name: self._outlook(name, values, block, plausible) for name in layer}
                    for name, scores in self._scores(outlooks, rng, full_steps).items():
                        if name in settings:
                            values[name][block] = np.broadcast_to(settings[name], rows)[block]
                        else:
                            values[name][block] = self.variables[name].mechanism.values(outlooks[name], scores)
        return values

    @cached_property
    def _layers(self) -> list[list[str]]:
        return self.graph.layers()

    def _outlook(self, name: str, values: Mapping[str, np.ndarray], block: slice, plausible: int | None) -> Outlook:
        variable = self.variables[name]
        parents = np.array([values[parent][block] for parent in variable.parents])
        return variable.mechanism.outlook(parents.reshape(-1, block.stop - block.start), plausible)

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


def fit_model(
    data: DataLike, graph: GraphLike, *, seed: int = 0, device: str = "auto", progress: OnProgress | None = None
) -> Model:
    """Learn how each variable follows from its parents, so that `Model.sample` can draw new rows.

    Args:
        data: A `Dataset` or a pandas DataFrame, with a row for each sample.
        graph: A `Result`, a `Graph`, a networkx DiGraph or a table of edges. It may have lines, but no cycle.
        seed: The same seed gives the same model on the same device.
        device: "auto", "cuda", "mps" or "cpu": where the diffusions are trained.
        progress: Is called now and then with an object that has `fraction` and `message`.
    """
    seed = whole_number(seed, "seed", least=0)
    table = training_data(as_dataset(data), seed)
    given = respelled(as_graph(graph), list(table.columns))
    dag, device = admissible_dag(given, list(table.columns)), choose_device(device)
    variables = fit_variables(table, dag.parents, seed, device, progress or ignore_progress)
    notes = list(table.notes)
    if absent := [name for name in table.columns if name not in given.parents]:
        notes.append(f"The graph does not mention {quoted(absent)}. Each is drawn independently of the rest.")
    if dag.undirected:
        chosen = quoted(f"{source} → {target}" for source, target in sorted(dag.undirected))
        notes.append(f"The graph leaves some directions open. The model uses {chosen}.")
    return Model(graph=dag, variables=variables, notes=tuple(notes), seed=seed, device=device)


def fit_alternatives(
    model: Model, data: DataLike, causes: Collection[str], progress: OnProgress = ignore_progress
) -> list[Model]:
    """A model for each other admissible direction of the plain lines at `causes`. Unchanged variables are shared."""
    table, dags = training_data(as_dataset(data), model.seed), alternative_dags(model.graph, causes)[0]
    models = []
    for done, dag in enumerate(dags):
        progress(Progress(done / len(dags), f"Direction {done + 1} of {len(dags)}"))
        changed = {name: own for name, own in dag.parents.items() if set(own) != set(model.graph.parents[name])}
        refitted = fit_variables(table, changed, model.seed, model.device, ignore_progress)
        models.append(replace(model, graph=dag, variables={**model.variables, **refitted}))
    return models
