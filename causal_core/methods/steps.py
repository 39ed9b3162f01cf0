"""The steps around every method: screening, time, perturbations, hidden causes and directions, from the outside in."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from pkgutil import resolve_name

from causal_core.data.dataset import Dataset
from causal_core.data.environments import Environments
from causal_core.methods.discover import Request
from causal_core.methods.hidden.directing import direct_given_causes
from causal_core.methods.hidden.step import run_with_hidden_causes
from causal_core.methods.perturbations.screens import is_screen, rank_screen
from causal_core.methods.perturbations.step import run_across
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.screening import screen
from causal_core.methods.screening.confirming import confirm_edges
from causal_core.methods.series.step import run_over_time


def run_steps(data: Dataset, request: Request) -> tuple[Estimate, Problem | None]:
    """The problem comes back as the method saw it, unless the estimate already has its signs."""
    method, environments = request.method, Environments.of_data(data)
    if environments and method.name in ("auto", "regulators") and is_screen(data, environments):
        return rank_screen(data, environments, request.knowledge, request.options, request.progress), None
    problem, notes = screen(data, request.seed, keep_tails=method.handles_tails or bool(request.ranker))
    forbidden, required = request.knowledge.masks(problem.names) if request.knowledge else (None, None)
    problem = replace(problem, forbidden=forbidden, required=required, device=request.device, progress=request.progress)
    learn = partial(_learn, request, environments)
    if {"time", "unit"} & set(data.types.values()):
        estimate, seen = run_over_time(learn, problem, data, method.max_variables), None
    else:
        estimate, seen = learn(problem)
    return replace(estimate, notes=(*notes, *estimate.notes)), seen


def _learn(request: Request, environments: Environments | None, problem: Problem) -> tuple[Estimate, Problem]:
    run = partial(_run_method, request)
    estimate, problem = (
        run_across(run, request.method, problem, environments) if environments else (run(problem), problem)
    )
    if estimate.keeps_arrows:
        return estimate, problem
    # Fixed columns do not cause one another, so what joins two of them is hidden.
    unknowable = dict.fromkeys(combinations(request.fixed, 2), (0.5, "hidden"))
    return direct_given_causes(problem, replace(estimate, directions={**unknowable, **estimate.directions})), problem


def _run_method(request: Request, problem: Problem) -> Estimate:
    if request.ranker:  # It seeks hidden factors in its own way.
        return confirm_edges(problem, request.ranker(problem))
    options = request.method.options_class(**request.options)
    run = partial(resolve_name(request.method.run), options=options)
    seeks = getattr(options, "find_hidden", False) and not problem.past
    return confirm_edges(problem, run_with_hidden_causes(run, problem, request.fixed) if seeks else run(problem))
