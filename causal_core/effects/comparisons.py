"""What an estimate can be held against: the plain means of the data, and a simulator's own answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.effects.answer import Effect
from causal_core.effects.effect import effect
from causal_core.effects.question import Question, ask
from causal_core.graphs.graph import GraphLike
from causal_core.simulation.scenario import simulate

BINS = 10
ROWS = 4_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    answer: Effect
    is_dose: bool
    seeing: pd.DataFrame
    truth: pd.DataFrame | None


def compare_effect(data: Dataset, graph: GraphLike, treatment: str, outcome: str, **options: Any) -> Comparison:
    """`options` are those of `effect`."""
    answer, category = effect(data, graph, treatment, outcome, **options), options.get("category")
    question = ask(data, treatment, outcome, options.get("among", "all"), None, category)
    doses = answer.curve.loc[answer.curve["assumes"] == "", "dose"].tolist()
    return Comparison(
        answer=answer,
        is_dose=question.treatment.categories is None,
        seeing=observed_response(question),
        truth=true_response(data, question, doses, category),
    )


def observed_response(question: Question) -> pd.DataFrame:
    """dose, mean: the mean outcome of the rows in which the treatment happens to be near each dose."""
    pairs = pd.DataFrame({"dose": question.treatment.values, "mean": question.outcome.values}).dropna()
    if question.treatment.categories is None:
        return pairs.groupby(np.ceil(pairs["dose"].rank(pct=True).to_numpy() * BINS)).mean()
    means = pairs.groupby("dose", as_index=False).mean()
    return means.assign(dose=[question.treatment.label(dose) for dose in means["dose"]])


def true_response(data: Dataset, question: Question, doses: Sequence[Any], category: Any = None) -> pd.DataFrame | None:
    """dose, mean: the answer of the simulator that made `data`, if one did, and it can be asked."""
    scenario = data.origin.get("scenario")
    if not scenario or question.among_treated or data.design_types:
        return None
    # A standardised scenario takes its units from its own rows, so their number must stay.
    rows = {} if scenario.get("standardise") else {"rows": ROWS}
    settings = (scenario.get("do", {}) | {question.treatment.name: dose} for dose in doses)
    worlds = (simulate(**scenario | rows | {"do": do}) for do in settings)
    outcomes = (world.frame[question.outcome.name].dropna() for world in worlds)
    means = [(own if category is None else own.astype(str) == str(category)).mean() for own in outcomes]
    return pd.DataFrame({"dose": doses, "mean": means})
