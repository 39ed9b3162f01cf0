"""The one path from data, a graph and two names to an effect."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from threadpoolctl import ThreadpoolController

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.effects import checks
from causal_core.effects.adjustment import EVERY_CASE, Adjustment, Case
from causal_core.effects.answer import Effect
from causal_core.effects.estimator import Response, estimate_response
from causal_core.effects.order import Order
from causal_core.effects.question import Among, Question, ask
from causal_core.effects.roles import Roles
from causal_core.effects.series import one_step, timeline
from causal_core.effects.study import design_study
from causal_core.errors import InputError, listed, quoted
from causal_core.graphs.graph import Graph, GraphLike, as_graph
from causal_core.graphs.knowledge import Knowledge
from causal_core.graphs.latent import hide
from causal_core.graphs.result import Result
from causal_core.names import match_names
from causal_core.options import whole_number

MATTERS = 0.5
"""An open direction matters where it moves the estimate by this share of the interval's margin."""

thread_pools = cache(ThreadpoolController)
"""Finding them takes a tenth of an estimate's time."""


def effect(
    data: DataLike,
    graph: GraphLike,
    treatment: str,
    outcome: str,
    *,
    among: Among = "all",
    values: Sequence[Any] | None = None,
    category: Any = None,
    lag: int | None = None,
    before: Sequence[str] = (),
    after: Sequence[str] = (),
    knowledge: Knowledge | None = None,
    seed: int = 0,
) -> Effect:
    """Estimate how much setting `treatment` would change `outcome`, with a 95% interval.

    Args:
        data: A `Dataset` or a pandas DataFrame, with a row for each sample.
        graph: A `Result`, a `Graph`, a networkx DiGraph or a table of edges. It chooses what to adjust for.
        treatment: Two or more categories, or a dose. Naming it says that it came before the outcome.
        outcome: Numbers, whose mean is compared, or categories.
        among: "all" for the effect on everyone, or "treated" for the effect on those who had the treatment.
        values: The treatment's two values to compare, such as ("placebo", "drug"). By default the last category is
            compared with the control or the first, and a dose gives the mean effect of one more unit.
        category: The outcome's category whose share is compared. By default it is the last, or "yes".
        lag: In a series, how many steps later the outcome is taken. By default, the graph's shortest delay.
        before: Variables that came before the treatment, whatever the graph says. "*" stands for all others.
        after: Variables that came after it.
        knowledge: Tiers that say what came first. By default, those that the result was learned with.
        seed: Splits units or stretches of time for cross-fitting, and picks the rows of a huge table.
    """
    dataset = as_dataset(data)
    question = ask(dataset, treatment, outcome, among, values, category)
    question = replace(question, **_sides(dataset, question, before, after))
    with thread_pools().limit(limits=1, user_api="blas"):
        return Analysis(dataset, graph, question, knowledge=knowledge, lag=lag, seed=seed).answer()


class Analysis:
    def __init__(
        self,
        data: Dataset,
        graph: GraphLike,
        question: Question,
        *,
        knowledge: Knowledge | None = None,
        lag: int | None = None,
        seed: int = 0,
    ) -> None:
        treatment, outcome = question.treatment.name, question.outcome.name
        seed, lag = whole_number(seed, "seed", least=0), lag if lag is None else whole_number(lag, "lag", least=0)
        whole = over_the_data(as_graph(graph), data)
        series = timeline(data, whole, treatment, outcome, lag)
        now, later = one_step(whole, outcome, series.lag if series else 0)
        self.data, self.question = data, question
        self.order = Order(now, known(data, graph, knowledge), treatment, later, question.before, question.after)
        self.adjustment = Adjustment(data, question, self.order)
        self.roles = Roles(self.adjustment)
        adjusted = self.adjustment.likeliest.adjust_for
        self.study = design_study(data, question, self.roles.common & adjusted, adjusted, series, seed)
        self._responses: dict[frozenset[str], Response] = {}

    def response(self, case: Case) -> Response:
        if case.adjust_for not in self._responses:
            self._responses[case.adjust_for] = estimate_response(self.study, self.study.covariates(case.adjust_for))
        return self._responses[case.adjust_for]

    def estimate(self, case: Case) -> float:
        return float(self.response(case).effect.values[0])

    def cases(self) -> list[Case]:
        """The likeliest first. Of many open directions, those that push one way are also turned together."""
        adjustment, likeliest = self.adjustment, self.adjustment.likeliest
        cases = [likeliest, *adjustment.other_cases()]
        if len(self.order.open) > EVERY_CASE:
            singles = [case for case in cases[:-1] if len(case.turned) == 1]
            for sign in (-1, 1):
                pushing = [case for case in singles if sign * (self.estimate(case) - self.estimate(likeliest)) > 0]
                cases.append(adjustment.case([name for case in pushing for name in case.turned]))
        distinct: dict[tuple[frozenset[str], bool], Case] = {}
        for case in cases:
            distinct.setdefault((case.adjust_for, bool(case.hidden)), case)
        return list(distinct.values())

    def answer(self) -> Effect:
        question, cases = self.question, self.cases()
        likeliest, response = cases[0], self.response(cases[0])
        table = pd.DataFrame([self._interval(case) for case in cases], columns=["assumes", "estimate", "low", "high"])
        # A case in which the treatment could not have varied is not one that these data can be about.
        possible = [checks.has_overlap(self.study, self.response(case)) for case in cases]
        knowable, covered = possible[0] and not any(case.hidden for case in cases), table[possible]
        moves = (table["estimate"] - table["estimate"][0]).abs() / (table["high"][0] - table["estimate"][0] + 1e-300)
        weighty = [
            at
            for at in covered.index
            if at and (moves[at] > MATTERS or bool(cases[at].hidden) != bool(likeliest.hidden))
        ]
        weighty.sort(key=lambda at: (len(cases[at].turned), -moves[at]))
        answer = Effect(
            treatment=question.treatment.name,
            outcome=question.outcome.name,
            change=self._change(),
            measure=question.measure + " among the treated" * question.among_treated,
            estimate=self.estimate(likeliest),
            low=float(covered["low"].min()) if knowable else -math.inf,
            high=float(covered["high"].max()) if knowable else math.inf,
            adjust_for=tuple(name for name in self.data.variables if name in likeliest.adjust_for)
            + tuple(self.data.design("condition")),
            notes=(),
            roles=self.roles.table(self.data.variables),
            cases=table,
            curve=pd.concat([self._curve(cases[at]) for at in (0, *weighty)], ignore_index=True),
            open=tuple(dict.fromkeys(name for at in weighty for name in sorted(cases[at].turned))),
            overlap=response.overlap,
            robustness=checks.robustness_value(response),
            paths=self.roles.paths(),
        )
        return replace(answer, notes=self._notes(answer, cases, [cases[at] for at in weighty]))

    def _interval(self, case: Case) -> tuple[str, float, float, float]:
        estimate, margin = self.estimate(case), checks.margins(self.response(case).effect, self.study.clusters)[0]
        return case.assumes, estimate, estimate - margin, estimate + margin

    def _curve(self, case: Case) -> pd.DataFrame:
        means, outcome = self.response(case).means, self.study.outcome
        margins = checks.margins(means, self.study.clusters)
        limits = (0, 1) if set(outcome[:100]) <= {0, 1} and outcome.max() == 1 else (-math.inf, math.inf)
        columns = {"mean": means.values, "low": means.values - margins, "high": means.values + margins}
        doses = [self.question.treatment.label(dose) for dose in self.study.doses]
        return pd.DataFrame(
            {"assumes": case.assumes, "dose": doses} | {name: own.clip(*limits) for name, own in columns.items()}
        )

    def _change(self) -> str:
        treatment = self.question.treatment
        if not self.question.compared:
            return f"One more unit of {treatment.name}"
        before, after = map(treatment.text, self.question.compared)
        return f"Setting {treatment.name} to {after} in place of {before}"

    def _notes(self, answer: Effect, cases: list[Case], weighty: list[Case]) -> tuple[str, ...]:
        treatment, outcome, study = answer.treatment, answer.outcome, self.study
        response, covariates = self.response(cases[0]), study.covariates(cases[0].adjust_for)
        notes = []
        if blamed := next((case for case in cases if case.hidden), None):
            notes.append(
                f"The effect cannot be known{f' if {blamed.assumes}' * bool(blamed.assumes)}: a hidden cause "
                f"({listed(blamed.hidden)}) ties {treatment} to {outcome}, and no adjustment blocks that. Measure it, "
                f"or set {treatment} in an experiment. Ignoring it gives {answer.rounded(answer.estimate)}."
            )
        if weighty:
            other = weighty[0]
            notes.append(
                f"Open directions change the answer, and the interval covers each case. If {other.assumes}, the effect "
                f"is {answer.rounded(self.estimate(other))}. {answer.question} Say so, or give tiers."
            )
        notes += [*self.order.notes, *self.order.learned_note(), *self.adjustment.notes, *study.notes]
        if self.data.untransformed is not None:
            notes.append("The effect is in the prepared values, such as logarithms, and not in those that were read.")
        notes.append(checks.overlap_note(study, response, covariates, treatment))
        if answer.knowable:
            notes.append(checks.robustness_note(study, response, covariates, treatment, outcome))
        return tuple(notes)


def _sides(data: Dataset, question: Question, before: Sequence[str], after: Sequence[str]) -> dict[str, Any]:
    """The variables named on each side of the treatment. A name beats a pattern."""
    given = [[names] if isinstance(names, str) else list(names) for names in (before, after)]
    named = [set(match_names(names, data.variables).values()) for names in given]
    ends = {question.treatment.name, question.outcome.name}
    early, late = (frozenset(Knowledge([names]).matched(data.variables).names) - ends for names in given)
    early, late = early - (named[1] - named[0]), late - (named[0] - named[1])
    if early & late:
        raise InputError(f"{quoted(sorted(early & late))} cannot come both before and after the treatment. Keep one.")
    return {"before": early, "after": late}


def over_the_data(graph: Graph, data: Dataset) -> Graph:
    """The graph in the data's spelling, with every variable. What the data lack is a hidden variable."""
    variables = data.variables
    spelled = match_names(graph.nodes, list(data.types))
    if graph.edges and not spelled:
        raise InputError("The graph and the data have no variable in common. Check that they belong together.")
    graph = graph.renamed(spelled)
    graph = graph.subgraph(name for name in graph.nodes if data.types.get(name) != "condition")
    if absent := set(graph.nodes).difference(variables):
        graph = hide(graph, sorted(absent))
    return replace(graph, nodes=tuple(variables))


def known(data: Dataset, graph: GraphLike, knowledge: Knowledge | None) -> Knowledge:
    """The knowledge that was given, or else the result's own."""
    if not isinstance(knowledge, Knowledge | None):
        raise InputError("Give knowledge as Knowledge(tiers=..., forbidden=..., required=...) or read_knowledge(path).")
    if knowledge:
        return knowledge.matched(list(data.types)).within(data.variables)
    own = graph.knowledge if isinstance(graph, Result) else None
    return (own or Knowledge()).within(data.variables)
