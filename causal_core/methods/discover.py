"""The one path from a table to a graph."""

from __future__ import annotations

import time
from dataclasses import dataclass
from numbers import Integral
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from causal_core.data.columns import DESIGN_TYPES
from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.errors import InputError
from causal_core.graphs.fixed_columns import as_lines, fixed_columns, fixed_notes, put_first, still_fixed
from causal_core.graphs.graph import GraphLike
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.result import Result
from causal_core.jobs.progress import OnProgress, ignore_progress
from causal_core.methods.auto.suitability import objection
from causal_core.methods.registry import Method, find_method
from causal_core.methods.regulators.request import Ranker, with_prepared_regulators
from causal_core.methods.settle import settle
from causal_core.methods.signs import signed
from causal_core.options import check_options
from causal_core.preparation.perturbed import with_groups_as_conditions

STEPS = "causal_core.methods.steps:run_steps"
"""By path, because the server imports this module and must not load numba."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """The checked arguments of one call."""

    method: Method
    options: dict[str, Any]
    ranker: Ranker | None
    """It takes the method's place where regulators or a prior network were given."""
    knowledge: Knowledge | None
    fixed: list[str]
    seed: int
    device: str
    progress: OnProgress


def discover(
    data: DataLike,
    method: str = "auto",
    *,
    seed: int = 0,
    knowledge: Knowledge | None = None,
    prior: GraphLike | None = None,
    fixed_first: bool = True,
    device: str = "auto",
    progress: OnProgress | None = None,
    **options: Any,
) -> Result:
    """Learn a causal graph.

    Args:
        data: A `Dataset` or a pandas DataFrame, with a row for each sample.
        method: "auto", "d3pm", "paire", "order", "regulators", "pc", "ges" or "fci".
        seed: The same seed gives the same result on the same device.
        knowledge: What came first, and the edges that are forbidden or required.
        prior: A known gene network, such as TRRUST, as evidence and not as a rule. For "auto" and "regulators".
        fixed_first: Whether columns such as age, sex, race and genotype come first. `knowledge` overrules it.
        device: "auto", "cuda", "mps" or "cpu", for the methods that run a network.
        progress: Is called now and then with an object that has `fraction` and `message`.
        **options: The method's own options.
    """
    dataset = as_dataset(data)
    entry, knowledge, options = check_request(dataset, method, seed, knowledge, options)
    options = with_prepared_regulators(dataset, entry, options)
    fixed = fixed_variables(dataset, knowledge) if fixed_first else []
    knowledge, started = put_first(fixed, dataset.variables, knowledge), time.perf_counter()
    request = Request(
        method=entry,
        options=options,
        ranker=Ranker.of(dataset, entry, options, prior),
        knowledge=knowledge,
        fixed=fixed,
        seed=int(seed),
        device=device,
        progress=progress or ignore_progress,
    )
    dataset, notes = with_groups_as_conditions(dataset)
    estimate, problem = resolve_name(STEPS)(dataset, request)
    nodes = tuple(name for name in dataset.frame if dataset.types[name] not in DESIGN_TYPES)
    edges, settling_notes = settle(estimate.edges, nodes, knowledge)
    result = Result(
        nodes=nodes,
        edges=as_lines(edges, fixed, knowledge),
        ranking=_permitted(estimate.ranking, knowledge),
        method=entry.name,
        hidden=estimate.hidden,
        chosen=estimate.chosen,
        notes=(*fixed_notes(fixed), *notes, *estimate.notes, *(() if request.ranker else settling_notes)),
        options=options,
        knowledge=knowledge,
        fixed=tuple(fixed),
        seed=int(seed),
        device=estimate.device,
        seconds=time.perf_counter() - started,
        details=estimate.details,
    )
    return signed(result, dataset, problem) if problem else result


def fixed_variables(data: Dataset, knowledge: Knowledge | None = None) -> list[str]:
    """Those that `fixed_first` puts first. A gene is never one, whatever it is called."""
    if data.is_expression:
        return []
    return still_fixed(fixed_columns(data.frame, data.variables), data.variables, knowledge)


def check_request(
    data: Dataset, method: str, seed: int, knowledge: Knowledge | None, options: dict[str, Any]
) -> tuple[Method, Knowledge | None, dict[str, Any]]:
    """Refuse at once what cannot run. Return the method, the knowledge in the data's spelling, and the options."""
    entry = find_method(method)
    options = check_options(entry.options_class, options, entry.label)
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed}.")
    if not isinstance(knowledge, Knowledge | None):
        raise InputError("Give knowledge as Knowledge(tiers=..., forbidden=..., required=...) or read_knowledge(path).")
    if refusal := objection(entry, data):
        raise InputError(refusal)
    return entry, knowledge.matched(list(data.frame.columns)) if knowledge else None, options


def _permitted(ranking: pd.DataFrame, knowledge: Knowledge | None) -> pd.DataFrame:
    if not knowledge or ranking.empty:
        return ranking
    return ranking[list(map(knowledge.allows, ranking["source"], ranking["target"]))].reset_index(drop=True)
