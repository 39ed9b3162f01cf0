"""The one path from a table to a graph."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial
from itertools import combinations
from numbers import Integral
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from causal_core.data.columns import DESIGN_TYPES
from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.data.environments import Environments
from causal_core.errors import InputError
from causal_core.graphs.fixed_columns import as_lines, fixed_columns, fixed_notes, put_first, still_fixed
from causal_core.graphs.graph import GraphLike
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.result import Result
from causal_core.jobs.progress import OnProgress, ignore_progress
from causal_core.methods.auto.suitability import objection
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.registry import Method, find_method
from causal_core.methods.regulators.request import Ranker, with_prepared_regulators
from causal_core.methods.screening import screen
from causal_core.methods.screening.confirming import confirm_edges
from causal_core.methods.settle import settle
from causal_core.methods.signs import signed
from causal_core.options import check_options
from causal_core.preparation.perturbed import with_groups_as_conditions

IS_SCREEN = "causal_core.methods.perturbations.screens:is_screen"
RANK_SCREEN = "causal_core.methods.perturbations.screens:rank_screen"
ACROSS = "causal_core.methods.perturbations.step:run_across"
WITH_HIDDEN = "causal_core.methods.hidden.step:run_with_hidden_causes"
OVER_TIME = "causal_core.methods.series.step:run_over_time"
DIRECTIONS = "causal_core.methods.hidden.directing:direct_given_causes"
"""By path, because the server imports this module and must not load numba."""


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
    ranker = Ranker.of(dataset, entry, options, prior)
    fixed = fixed_variables(dataset, knowledge) if fixed_first else []
    knowledge = put_first(fixed, dataset.variables, knowledge)
    started, progress = time.perf_counter(), progress or ignore_progress
    dataset, notes = with_groups_as_conditions(dataset)
    environments, problem = Environments.of_data(dataset), None
    if environments and entry.name in ("auto", "regulators") and resolve_name(IS_SCREEN)(dataset, environments):
        estimate = resolve_name(RANK_SCREEN)(dataset, environments, knowledge, options, progress)
    else:
        problem, screening_notes = screen(dataset, int(seed), keep_tails=entry.handles_tails or bool(ranker))
        notes += screening_notes
        forbidden, required = knowledge.masks(problem.names) if knowledge else (None, None)
        problem = replace(problem, forbidden=forbidden, required=required, device=device, progress=progress)
        learn = partial(_search, entry=entry, options=options, environments=environments, fixed=fixed, ranker=ranker)
        if {"time", "unit"} & set(dataset.types.values()):
            estimate, problem = resolve_name(OVER_TIME)(learn, problem, dataset, entry.max_variables), None
        else:
            estimate, problem = learn(problem)
    nodes = tuple(name for name in dataset.frame if dataset.types[name] not in DESIGN_TYPES)
    edges, settling_notes = settle(estimate.edges, nodes, knowledge)
    result = Result(
        nodes=nodes,
        edges=as_lines(edges, fixed, knowledge),
        ranking=_permitted(estimate.ranking, knowledge),
        method=entry.name,
        hidden=estimate.hidden,
        chosen=estimate.chosen,
        notes=(*fixed_notes(fixed), *notes, *estimate.notes, *(() if ranker else settling_notes)),
        options=options,
        knowledge=knowledge,
        fixed=tuple(fixed),
        seed=int(seed),
        device=estimate.device,
        seconds=time.perf_counter() - started,
        details=estimate.details,
    )
    return signed(result, dataset, problem) if problem else result


def _search(
    problem: Problem,
    entry: Method,
    options: dict[str, Any],
    environments: Environments | None,
    fixed: list[str],
    ranker: Ranker | None,
) -> tuple[Estimate, Problem]:
    """The method and the steps that all share. The problem comes back as the method saw it."""
    settings = entry.options_class(**options)

    def run(problem: Problem) -> Estimate:
        if ranker:  # It seeks hidden factors in its own way.
            return confirm_edges(problem, ranker(problem))
        method = partial(resolve_name(entry.run), options=settings)
        seeks = getattr(settings, "find_hidden", False) and not problem.past
        return confirm_edges(problem, resolve_name(WITH_HIDDEN)(method, problem) if seeks else method(problem))

    estimate, problem = (
        resolve_name(ACROSS)(run, entry, problem, environments) if environments else (run(problem), problem)
    )
    if not estimate.keeps_arrows:
        # Fixed columns do not cause one another, so what joins two of them is hidden.
        unknowable = dict.fromkeys(combinations(fixed, 2), (0.5, "hidden"))
        estimate = resolve_name(DIRECTIONS)(
            problem, replace(estimate, directions={**unknowable, **estimate.directions})
        )
    return estimate, problem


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
