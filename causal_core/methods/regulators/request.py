"""When genes are ranked, and with which regulators. The server imports this module."""

from typing import Any

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.graphs.graph import Graph, GraphLike, as_graph
from causal_core.methods.protocol import Problem
from causal_core.methods.registry import Method
from causal_core.preparation.checks import FEWEST_SAMPLES

RANKING_METHODS = ("auto", "regulators")
MOST_GENES_FOR_A_SEARCH = 100


def with_prepared_regulators(data: Dataset, method: Method, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with the list that `prepare` was given where they have none."""
    listed = data.origin.get("preparation", {}).get("options", {}).get("regulators")
    if listed and method.name in RANKING_METHODS and options.get("regulators") is None:
        return options | {"regulators": tuple(listed)}
    return options


def check_prior(prior: GraphLike | None, method: Method) -> Graph | None:
    if prior is not None and method.name not in RANKING_METHODS:
        raise InputError(f'{method.label} cannot weigh a prior network. Use the method "auto" or "regulators".')
    return None if prior is None else as_graph(prior)


def ranks_alone(problem: Problem, regulators: tuple[str, ...] | None) -> bool:
    """Whether Auto leaves everything to Regulators. A search for one DAG takes noisy counts and batches for edges."""
    rows, genes = problem.values.shape
    if regulators or problem.prior is not None:
        return True
    if problem.study is None or problem.perturbed or rows < FEWEST_SAMPLES:
        return False
    return problem.study.counts or genes > min(rows, MOST_GENES_FOR_A_SEARCH)
