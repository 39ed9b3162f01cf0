"""When `discover` ranks genes, and with what beside their values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.graphs.graph import Graph, GraphLike, as_graph
from causal_core.methods.auto.suitability import objection
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.registry import METHODS, Method
from causal_core.methods.regulators.options import RegulatorsOptions
from causal_core.preparation.perturbed import is_perturbed

RANKING_METHODS = ("auto", "regulators")
MOST_GENES_FOR_A_SEARCH = 100


def with_prepared_regulators(data: Dataset, method: Method, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with the list that `prepare` was given where they have none."""
    listed = data.origin.get("preparation", {}).get("options", {}).get("regulators")
    if listed and method.name in RANKING_METHODS and options.get("regulators") is None:
        return options | {"regulators": tuple(listed)}
    return options


@dataclass(frozen=True, eq=False)
class Ranker:
    """Runs Regulators with the samples' annotations and the prior, which a `Problem` does not hold."""

    data: Dataset
    options: RegulatorsOptions
    prior: Graph | None
    because: str
    """Why Auto chose it. Empty where the user did."""

    @classmethod
    def of(cls, data: Dataset, method: Method, options: dict[str, Any], prior: GraphLike | None) -> Ranker | None:
        """None where another method is to run."""
        if method.name not in RANKING_METHODS:
            if prior is not None:
                raise InputError(f'{method.label} cannot weigh a prior network. Use the method "auto" or "regulators".')
            return None
        because = _reason(data, bool(options.get("regulators")), prior is not None) if method.name == "auto" else ""
        if because is None:
            return None
        if refusal := objection(METHODS["regulators"], data):
            raise InputError(refusal)
        return cls(data, RegulatorsOptions(**options), None if prior is None else as_graph(prior), because)

    def __call__(self, problem: Problem) -> Estimate:
        study = resolve_name("causal_core.methods.regulators.study:Study").of(self.data)
        estimate: Estimate = resolve_name(METHODS["regulators"].run)(problem, self.options, study, self.prior)
        if not self.because:
            return estimate
        note = f"Auto chose Regulators, because {self.because}."
        return replace(estimate, chosen="regulators", notes=(note, *estimate.notes))


def _reason(data: Dataset, listed: bool, has_prior: bool) -> str | None:
    if listed or has_prior:
        return f"it can use {'a list of regulators' if listed else 'a prior network'}"
    if not data.is_expression or is_perturbed(data):
        return None
    if len(data.variables) > min(len(data.frame), MOST_GENES_FOR_A_SEARCH):
        return "among so many genes a ranking says more than one graph"
    counts = data.origin.get("preparation", {}).get("counts")
    return "a search for one graph would take the noise of counts for edges" if counts else None
