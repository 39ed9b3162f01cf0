"""The one path from a table to a graph."""

import time
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from causal_core.dataset import DataLike, as_dataset
from causal_core.errors import InputError
from causal_core.graphs.knowledge import Knowledge
from causal_core.options import check_options
from causal_core.methods.protocol import Estimate
from causal_core.methods.registry import find_method
from causal_core.methods.screening import screen
from causal_core.methods.settle import settle
from causal_core.progress import OnProgress, ignore_progress
from causal_core.result import Result


def discover(
    data: DataLike,
    method: str = "auto",
    *,
    seed: int = 0,
    knowledge: Knowledge | None = None,
    device: str = "auto",
    progress: OnProgress | None = None,
    **options: Any,
) -> Result:
    """Learn a causal graph. Further keywords are the method's own options."""
    started = time.perf_counter()
    dataset, entry = as_dataset(data), find_method(method)
    options = check_options(entry.options_class, options, entry.label)
    if dataset.frame.shape[1] > entry.max_variables:
        raise InputError(
            f"{entry.label} takes at most {entry.max_variables:,} variables, and this data set has "
            f"{dataset.frame.shape[1]:,}. Select fewer, for example the most variable genes."
        )
    problem, notes = screen(dataset)
    forbidden, required = knowledge.masks(problem.names) if knowledge else (None, None)
    problem = replace(
        problem, forbidden=forbidden, required=required, seed=seed, device=device, progress=progress or ignore_progress
    )
    estimate: Estimate = resolve_name(entry.run)(problem, entry.options_class(**options))
    edges, settling_notes = settle(estimate.edges, problem)
    return Result(
        nodes=tuple(dataset.frame.columns),
        edges=edges,
        ranking=estimate.ranking,
        method=entry.name,
        chosen=estimate.chosen,
        notes=(*notes, *estimate.notes, *settling_notes),
        options=options,
        knowledge=knowledge,
        seed=seed,
        device=estimate.device,
        seconds=time.perf_counter() - started,
        details=estimate.details,
    )
