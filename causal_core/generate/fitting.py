"""Fit every variable of a DAG: mechanisms side by side in threads, then their diffusions in one batch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from causal_core.generate.mechanism import Mechanism, fit_mechanism
from causal_core.generate.training_data import TrainingData
from causal_core.jobs.compute import thread_count
from causal_core.jobs.progress import OnProgress, Progress

if TYPE_CHECKING:
    from causal_core.generate.noise import Network

GROUP = 48
"""How many variables are fitted at once, which bounds the memory."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Variable:
    parents: tuple[str, ...]
    mechanism: Mechanism
    network: Network | None = None


def fit_variables(
    table: TrainingData, families: Mapping[str, Sequence[str]], seed: int, device: str, progress: OnProgress
) -> dict[str, Variable]:
    """`families` maps each variable to its parents. Work goes by name, so the column order cannot matter."""
    from causal_core.generate.noise import train_networks

    names = sorted(families)
    streams = dict(zip(names, np.random.default_rng(seed).spawn(len(names)), strict=True))

    def fit(name: str) -> tuple[Variable, np.ndarray, np.ndarray]:
        parents = tuple(sorted(parent for parent in families[name] if table.columns[parent].spread))
        values, inputs = table.family(name, parents)
        columns = [table.columns[parent] for parent in parents]
        mechanism, scores = fit_mechanism(table.own_column(name), values, columns, inputs, streams[name])
        return Variable(parents=parents, mechanism=mechanism), scores, mechanism.outlook(inputs).context

    variables = {}
    for start in range(0, len(names), GROUP):
        group, scores, contexts = names[start : start + GROUP], {}, []
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(thread_count()) as pool:
            for done, (name, (variable, own, context)) in enumerate(zip(group, pool.map(fit, group), strict=True)):
                progress(Progress((start + done / 2) / len(names), "Fitting the mechanisms"))
                variables[name] = variable
                # Without parents there is nothing to condition on, and the scores are normal by construction.
                if variable.parents:
                    scores[name] = own
                    contexts.append(context)
        if scores:
            progress(Progress((start + len(group) / 2) / len(names), "Training the diffusions"))
            networks = train_networks(list(scores.values()), contexts, device)
            for name, network in zip(scores, networks, strict=True):
                variables[name] = replace(variables[name], network=network)
    progress(Progress(1.0, "Fitted"))
    return {name: variables[name] for name in families}
