"""Why an edge came out as it did, in sentences computed from the data and the two graphs."""

from causal_core.errors import listed
from causal_core.evaluate.explanations.case import Case, Explanation, percent
from causal_core.evaluate.explanations.extra import why_extra
from causal_core.evaluate.explanations.missing import why_missing
from causal_core.evaluate.explanations.turned import why_turned
from causal_core.evaluate.relations import Effects
from causal_core.evaluate.report import Report
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.result import Result

UNEXPLAINED = Explanation("unexplained", "Neither the data nor the graphs support an explanation for this one.")


def explain(edge: Edge, report: Report, result: Result, effects: Effects) -> list[Explanation]:
    """The explanations that hold for one of the report's edges, the most direct first. Never empty.

    `result` is the run before any threshold, and `report` scores what is left of it.
    """
    case, status = Case(*edge, report, result, effects), report.statuses[edge]
    reasons = {"missing": why_missing, "extra": why_extra, "reversed": why_turned, "undecided": why_turned}
    if status in reasons:
        return list(reasons[status](case)) or [UNEXPLAINED]
    support = describe_support(edge, report.predicted, effects)
    preface = {
        "given": "Prior knowledge required this edge, so it earns no credit.",
        "untested": f"The reference lists no edge from {edge[0]}, so it cannot say whether this one is right.",
    }
    return [Explanation(status, preface[status]), support] if status in preface else [support]


def describe_support(edge: Edge, graph: Graph, effects: Effects) -> Explanation:
    """What the data alone say for an edge of `graph`, given its target's other parents."""
    source, target = edge
    others = [parent for parent in graph.parents[target] if parent != source]
    effect = effects.effect(source, target, others)
    if effect is None:
        return Explanation("untestable", f"Too few complete rows vary in both {source} and {target} to test this edge.")
    gain = effect.curve if effect.is_curved or not effect.line.is_clear else effect.line
    what = f"what {listed(others, 3)} leave{'s' * (len(others) == 1)} unexplained" if others else "the variation"
    shape = ", along a curve" if effect.is_curved else "" if effect.is_clear else ", which chance alone could give"
    sentence = f"{source} accounts for {percent(gain.share)} of {what} in {target}{shape}."
    return Explanation("support", sentence, tuple((other, target) for other in others))
