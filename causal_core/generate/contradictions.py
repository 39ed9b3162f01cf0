"""Where rows drawn with `do` disagree with the effect that the real rows show.

A model follows its graph, so an edge that was too weak to be drawn gives no effect at all. `effect` does not.
"""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from causal_core.data.dataset import Dataset
from causal_core.effects.checks import margins
from causal_core.effects.effect import Analysis, known
from causal_core.effects.question import Question, Variable, ask, has_levels, has_mean
from causal_core.errors import InputError
from causal_core.graphs.graph import GraphLike
from causal_core.graphs.paths import reachable
from causal_core.stats.transforms import unit_length

if TYPE_CHECKING:
    from causal_core.generate.model import Model

MOST_OUTCOMES = 8
ROWS = 2_000
TOLERANCE = 0.1
"""By how many standard deviations a model that has the path may miss the interval, as it is only a fit itself."""


def contradictions(model: Model, data: Dataset, graph: GraphLike, causes: Collection[str]) -> list[str]:
    """A note for each variable that setting one of `causes` moves otherwise than the data say."""
    notes = []
    # Prepared values are in other units than generated ones, and a series is generated a step at a time.
    for cause in sorted(causes) if data.untransformed is None and not data.design("time").shape[1] else ():
        doses = None if has_levels(data, cause) else data.frame[cause].quantile([0.1, 0.9], "nearest").tolist()
        for family in _outcomes(model, data, graph, cause, causes):
            for outcome in family:
                with suppress(InputError):  # Too few rows for an estimate leave nothing to contradict.
                    analysis = Analysis(data, graph, ask(data, cause, outcome, "all", doses, None))
                    notes += _disagreement(model, analysis, level=1 - 0.05 / len(family))
    return notes


def _outcomes(model: Model, data: Dataset, graph: GraphLike, cause: str, causes: Collection[str]) -> list[list[str]]:
    """Those known to come later, and the others that might. Of many, the ones that go most closely with the cause."""
    knowledge, dag = known(data, graph, None), model.graph
    if cause in model.derived:
        return []
    earlier = reachable(dag.with_edges(set(dag.edges) - dag.undirected).parents, [cause])
    names = [
        name for name in dag.nodes if name not in {*causes, *earlier, *model.derived} and knowledge.allows(cause, name)
    ]
    later = reachable(dag.children, [cause]) | {name for name in names if not knowledge.allows(name, cause)}

    def ranks(name: str) -> np.ndarray:
        values = model.column(name).encode(data.frame[name][:ROWS])
        return unit_length(np.nan_to_num(values, nan=model.column(name).low))

    own = ranks(cause)
    names = sorted(names, key=lambda name: (name not in later, -abs(own @ ranks(name))))[:MOST_OUTCOMES]
    return [[name for name in names if (name in later) == is_later] for is_later in (True, False)]


def _disagreement(model: Model, analysis: Analysis, level: float) -> list[str]:
    question, likeliest = analysis.question, analysis.adjustment.likeliest
    cause, outcome = question.treatment.name, question.outcome.name
    has_path = outcome in reachable(model.graph.children, [cause])
    generated = _generated_effect(model, analysis.data, question) if has_path else 0.0
    slack = TOLERANCE * analysis.study.outcome.std() * has_path
    margin = margins(analysis.response(likeliest).effect, analysis.study.clusters, level)[0]
    if abs(generated - analysis.estimate(likeliest)) <= margin + slack:
        return []
    answer = analysis.answer()
    if answer.low <= generated <= answer.high:
        return []
    shown = (
        f"change it by {answer.rounded(generated)}" if has_path else "show no change, as their graph has no such path"
    )
    return [f"These rows contradict the data, if {cause} came before {outcome}. {answer} The rows {shown}."]


def _generated_effect(model: Model, data: Dataset, question: Question) -> float:
    treatment, name = question.treatment, question.outcome.name
    categories = None if has_mean(data, name) else Variable.of(data.frame[name], categorical=True).categories
    means = []
    for value in question.compared or ():
        drawn = model.draw_some([name], ROWS, model.settings({treatment.name: treatment.label(value)}), seed=0)[name]
        column = model.column(name)
        means.append(np.mean(drawn == column.parse(categories[-1]) if categories else column.amounts(drawn)))
    return float(means[1] - means[0])
