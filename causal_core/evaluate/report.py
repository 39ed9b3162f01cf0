"""Compare a predicted graph with the true one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from causal_core.errors import InputError, counted
from causal_core.evaluate import structure
from causal_core.evaluate.hidden import HiddenCause, hidden_metrics, match_hidden, merge_hidden
from causal_core.evaluate.ranking import RankingCurve
from causal_core.evaluate.statuses import ERRORS, edge_statuses
from causal_core.graphs.equivalence import Pdag
from causal_core.graphs.graph import Edge, Graph, GraphLike, as_graph
from causal_core.graphs.matching import match_truth
from causal_core.graphs.result import Result
from causal_core.names import match_names

EAGER_SID_VARIABLES = 1_000


class Metrics(dict[str, Any]):
    """A dict in which a slow metric appears once it has been asked for by its key."""

    slow: dict[str, Callable[[], Any]]

    def __missing__(self, key: str) -> Any:
        return self.setdefault(key, self.slow[key]())

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self or key in self.slow else default

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return dict, (dict(self),)


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """Two graphs over the same variables, and how they differ."""

    predicted: Graph
    truth: Graph
    ranking: pd.DataFrame
    given: frozenset[Edge] = frozenset()
    """The edges that prior knowledge required."""
    covered: frozenset[str] | None = None
    """The sources of a partial reference."""
    notes: tuple[str, ...] = ()

    @cached_property
    def statuses(self) -> dict[Edge, str]:
        return edge_statuses(self.predicted, self.truth, self.given, self.covered)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """source, target, status. A predicted edge is listed as predicted, a missing one as it is in the truth."""
        rows = [(*edge, status) for edge, status in self.statuses.items()]
        return pd.DataFrame(rows, columns=["source", "target", "status"])

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.statuses.values())

    @property
    def errors(self) -> int:
        return sum(self.counts[status] for status in ERRORS)

    @property
    def true_edges(self) -> int:
        """How many true edges there are to find, which is how many errors the empty graph makes."""
        return sum(self.counts[status] for status in ("correct", "undecided", "reversed", "missing"))

    @cached_property
    def hidden_matches(self) -> dict[str, str]:
        """For each hidden cause that was rightly found, its name in the truth."""
        return match_hidden(self.predicted, self.truth)

    @cached_property
    def hidden(self) -> dict[str, HiddenCause]:
        return merge_hidden(self.predicted, self.truth, self.hidden_matches)

    @property
    def backbone(self) -> Graph:
        """The truth with the hidden causes of both graphs, for a layout that suits both."""
        return replace(self.truth, hidden={name: cause.true or cause.found for name, cause in self.hidden.items()})

    @cached_property
    def true_class(self) -> Graph | None:
        """The truth's CPDAG. A cyclic truth has none, and a partial reference does not show it."""
        return structure.equivalence_class(self.truth) if self.covered is None else None

    @cached_property
    def metrics(self) -> Metrics:
        """A metric that is undefined for these graphs is None."""
        counts = {status: self.counts[status] for status in ("undecided", "correct", *ERRORS)}
        metrics = Metrics(errors=self.errors, **counts, **self._edge_metrics(), **self._class_metrics())
        metrics |= RankingCurve.of(self.ranking, self.truth, self.given, self.covered).metrics()
        if self.predicted.hidden or self.truth.hidden:
            metrics |= hidden_metrics(self.predicted, self.truth, self.hidden_matches)
        if self.truth.lags:
            metrics["lag_f1"] = structure.f1(*map(structure.lagged_links, (self.predicted, self.truth)))
        metrics.slow = {"sid": self._sid}
        if len(self.truth.nodes) <= EAGER_SID_VARIABLES:
            metrics["sid"] = self._sid()
        return metrics

    def _sid(self) -> int | None:
        return structure.sid(self.predicted, self.truth) if self.covered is None else None

    def _edge_metrics(self) -> dict[str, float | None]:
        counts = self.counts
        right = counts["correct"] + counts["undecided"]
        found, true = right + counts["reversed"] + counts["extra"], self.true_edges
        tested = {edge for edge in self.predicted.edges if self.statuses.get(edge) != "untested"}
        free = structure.pairs(self.given) & structure.pairs(self.truth.edges)
        return {
            "shd": structure.hamming(tested, set(self.truth.edges)),
            "precision": right / found if found else None,
            "recall": right / true if true else None,
            "fdr": (found - right) / found if found else None,
            "skeleton_f1": structure.f1(structure.pairs(tested) - free, structure.pairs(self.truth.edges) - free),
        }

    def _class_metrics(self) -> dict[str, float | None]:
        true = self.true_class
        if true is None:
            return dict.fromkeys(("shd_cpdag", "v_structure_f1", "identifiable_f1"))
        found = structure.equivalence_class(self.predicted) or self.predicted
        free = self.given & set(self.truth.edges)
        found_vs, true_vs = (Pdag.of(graph).v_structures() for graph in (found, true))
        free_vs = {(a, c, b) for a, c, b in true_vs if (a, c) in free and (b, c) in free}
        return {
            "shd_cpdag": structure.hamming(structure.marks(found), structure.marks(true)),
            "v_structure_f1": structure.f1(found_vs - free_vs, true_vs - free_vs),
            "identifiable_f1": structure.f1(structure.arrows(found) - free, structure.arrows(true) - free),
        }


def compare(result: GraphLike, truth: GraphLike, *, partial: bool = False) -> Report:
    """Give each edge a status, and score the whole.

    Args:
        result: The graph to judge: a `Result`, a `Graph`, a networkx DiGraph, or a table with source and target.
        truth: The true graph, in any of those forms. Names match whatever their case.
        partial: The truth is a reference that covers only the variables that it lists as sources, so an edge
            from any other variable is "untested" and no error.

    Returns:
        A report. Its `edges` has source, target and status, which is "correct", "reversed", "extra", "missing"
        or "undecided". Its `metrics` is a dict with "errors", "shd", "precision", "recall" and more. An edge
        counts at any lag, and "lag_f1" also asks for the right lag where the truth has lags. Hidden causes are
        matched by the variables that they act on, and scored apart from the edges.
    """
    if truth is None:
        raise InputError("There is no true graph to compare with. Read one with read_graph, or simulate the data.")
    predicted, reference = as_graph(result), as_graph(truth)
    names = predicted.nodes
    # A Result lists all of its variables. A bare list of edges omits those that have none.
    if not isinstance(result, Result) and ((known := match_names(reference.nodes, names)) or not names):
        names += tuple(name for name in reference.nodes if name not in known)
    reference = match_truth(reference, names)
    given = given_edges(result)
    notes = list(reference.notes)
    if loops := sum(source == target for source, target in reference.edges):
        notes.append(f"The true graph has {counted(loops, 'self-loop')}. No method lists one, so none is scored.")
    if given:
        notes.append(f"Prior knowledge required {counted(len(given), 'edge')}. A required edge earns no credit.")
    return Report(
        predicted=replace(predicted, nodes=names),
        truth=reference,
        ranking=_ranking(result, predicted),
        given=given,
        covered=frozenset(a for a, b in structure.marks(reference) if a != b) if partial else None,
        notes=tuple(notes),
    )


def given_edges(result: GraphLike) -> frozenset[Edge]:
    """The edges of a result that the user required."""
    if not isinstance(result, Result) or not result.knowledge:
        return frozenset()
    return frozenset(result.graph.edges) & {(source, target) for source, target in result.knowledge.required}


def _ranking(result: GraphLike, graph: Graph) -> pd.DataFrame:
    if isinstance(result, Result):
        return result.ranking
    if isinstance(result, pd.DataFrame):
        for column in ("score", "confidence"):
            if column in result:
                score = pd.to_numeric(result[column], errors="coerce")
                return result[["source", "target"]].astype(str).assign(score=score)
    return pd.DataFrame(sorted(structure.marks(graph)), columns=["source", "target"]).assign(score=1.0)
