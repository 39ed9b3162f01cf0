"""The one path from a table to a graph."""

import time
from dataclasses import replace
from numbers import Integral
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from causal_core.dataset import DataLike, as_dataset
from causal_core.errors import InputError
from causal_core.graphs.knowledge import Knowledge
from causal_core.methods.auto.suitability import objection
from causal_core.methods.protocol import Estimate
from causal_core.methods.registry import find_method
from causal_core.methods.screening import screen
from causal_core.methods.settle import settle
from causal_core.options import check_options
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
    if refusal := objection(entry, dataset):
        raise InputError(refusal)
    nodes, seed = tuple(dataset.frame.columns), checked_seed(seed)
    knowledge = _matched(knowledge, nodes)
    problem, notes = screen(dataset, seed)
    forbidden, required = knowledge.masks(problem.names) if knowledge else (None, None)
    problem = replace(
        problem, forbidden=forbidden, required=required, device=device, progress=progress or ignore_progress
    )
    estimate: Estimate = resolve_name(entry.run)(problem, entry.options_class(**options))
    edges, settling_notes = settle(estimate.edges, nodes, knowledge)
    return Result(
        nodes=nodes,
        edges=edges,
        ranking=_permitted(estimate.ranking, knowledge),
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


def checked_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed}.")
    return int(seed)


def _matched(knowledge: Knowledge | None, names: tuple[str, ...]) -> Knowledge | None:
    if not isinstance(knowledge, Knowledge | None):
        raise InputError("Give knowledge as Knowledge(tiers=..., forbidden=..., required=...) or read_knowledge(path).")
    return knowledge.matched(names) if knowledge else None


def _permitted(ranking: pd.DataFrame, knowledge: Knowledge | None) -> pd.DataFrame:
    if not knowledge or ranking.empty:
        return ranking
    return ranking[list(map(knowledge.allows, ranking["source"], ranking["target"]))].reset_index(drop=True)
