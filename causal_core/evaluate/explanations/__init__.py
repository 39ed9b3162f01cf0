"""Why an edge came out as it did, in sentences computed from the data and the two graphs."""

from causal_core.errors import counted, listed
from causal_core.evaluate.explanations.case import Case, Explanation, arrows, percent
from causal_core.evaluate.explanations.extra import why_extra
from causal_core.evaluate.explanations.missing import why_missing
from causal_core.evaluate.explanations.turned import why_turned
from causal_core.evaluate.relations import Relations
from causal_core.evaluate.report import Report
from causal_core.graphs.edits import edits_of
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.result import Result

_EDITS = {
    "added": "You added {}.",
    "removed": "You removed this edge.",
    "directed": "You chose the direction {}.",
    "answered": "You answered that the direction is {}.",
    "followed": "The direction {} follows from an answer of yours.",
}


def explain(edge: Edge, result: Result, shown: Graph, report: Report | None, relations: Relations) -> list[Explanation]:
    """The explanations that hold for any pair of variables, the most direct first. Never empty.

    `result` is the run before any threshold, `shown` is what is left of it, and `report` scores that.
    """
    status = report.statuses.get(edge, "") if report else ""
    reasons = {"missing": why_missing, "extra": why_extra, "reversed": why_turned, "undecided": why_turned}
    own = _by_the_user(edge, result, shown, is_wrong=status in reasons)
    if report and status in reasons and not own:
        if holding := list(reasons[status](Case(*edge, report, result, relations))):
            return holding
        support = describe_support(edge, report.truth if status == "missing" else shown, relations)
        return [
            Explanation("unexplained", f"None of the usual explanations holds. {support.sentence}", support.evidence)
        ]
    preface = {
        "given": "Prior knowledge required this edge, so it earns no credit.",
        "untested": f"The reference lists no edge from {edge[0]}, so it cannot say whether this one is right.",
    }
    own += [Explanation(status, preface[status])] if status in preface else []
    if report and report.truth.lags and status == "correct" and shown.lags_of(edge) != report.truth.lags_of(edge):
        found, true = (listed(map(str, graph.lags_of(edge))) for graph in (shown, report.truth))
        own.append(Explanation("lag", f"The pair is right, but it was found at lag {found}, and the truth has {true}."))
    return [*own, describe_support(edge, report.truth if report and status == "missing" else shown, relations)]


def held_fixed(edge: Edge, graph: Graph, relations: Relations) -> list[str]:
    """The other causes of the edge's target, and the lines listed into it."""
    hidden = [cause for cause, children in graph.hidden.items() if edge[1] in children and cause in relations.hidden]
    return [name for name in (*graph.parents[edge[1]], *hidden) if name not in edge]


def describe_support(edge: Edge, graph: Graph, relations: Relations) -> Explanation:
    """What the data alone say for an edge of `graph`."""
    (source, target), others = edge, held_fixed(edge, graph, relations)
    if relations.is_series or edge in graph.lags:
        return Explanation("timing", _timing(edge, graph))
    if relations.is_screen:
        return Explanation("response", f"It depends on how {target} responds where {source} is perturbed.")
    relation = relations.between(source, target, others)
    if relation is None:
        return Explanation("untestable", f"Too few complete rows vary in both {source} and {target} to test this edge.")
    what = f"what {listed(others, 3)} leave{'s' * (len(others) == 1)} unexplained" if others else "the variation"
    is_curved = relation.is_curved and not relation.ranked
    shape = ", along a curve" if is_curved else "" if relation.best.chance < 0.01 else ", which chance alone could give"
    ranks = ", judged by ranks" if {source, target} & set(relation.ranked) else ""
    sentence = f"{source} accounts for {percent(relation.best.share)} of {what} in {target}{ranks}{shape}."
    return Explanation("support", sentence, tuple((other, target) for other in others))


def _timing(edge: Edge, graph: Graph) -> str:
    if edge[1] not in graph.children[edge[0]]:
        return f"The graph has no edge {arrows(edge)} at any lag."
    when = [f"{counted(lag, 'step')} later" if lag else "in the same step" for lag in graph.lags_of(edge)]
    way = {1: "a rise", -1: "a fall"}.get(graph.signs.get(edge, 0), "a change")
    return f"A rise in {edge[0]} goes with {way} in {edge[1]} {listed(when)}."


def _by_the_user(edge: Edge, result: Result, shown: Graph, is_wrong: bool) -> list[Explanation]:
    """An edit or the slider is never blamed on the data."""
    edits, found = edits_of(result), result.graph.children
    # In a feedback loop, the other way round is another edge.
    ways = [edge] if edge[0] in shown.children[edge[1]] else [edge, edge[::-1]]
    if edge[1] not in shown.children[edge[0]] and any(b in found[a] for a, b in ways):
        return [Explanation("threshold", "The method found this pair, but the slider hides it.")]
    for way in ways:
        if way in edits and (is_wrong or edits[way] in ("added", "removed")):
            return [Explanation("edited", _EDITS[edits[way]].format(arrows(way)))]
    if is_wrong and result.edited and "edits" not in result.details:
        return [Explanation("edited", "This graph was edited by hand. Open the method's own run to see why it erred.")]
    return []
