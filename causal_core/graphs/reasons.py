"""Why an edge is an arrow or a line, and what would settle a line, in words."""

from causal_core.graphs.edits import edits_of
from causal_core.graphs.graph import Edge
from causal_core.graphs.result import Result

_WHY_ARROW = {
    "added": "You drew this arrow.",
    "directed": "You chose this direction.",
    "answered": "You said that {a} comes before {b}.",
    "followed": "The direction follows from an answer of yours.",
    "knowledge": "Prior knowledge decides the direction.",
    "perturbation": "The perturbed rows decide the direction.",
    "time": "Time decides the direction: {a} moves first.",
    "collider": "The direction follows from a collider, where two causes meet in one effect.",
    "shape": "The curve or the shape of the noise fits this direction better than the reverse.",
}
_KNOWING = "To settle it, say which comes first, or perturb {a} or {b} in an experiment."
_WHY_LINE = {
    "equivalent": ("Both directions fit the data equally well, so more rows would not help.", _KNOWING),
    "misfit": ("Neither direction's model fits the data well enough to trust.", _KNOWING),
    "disagree": ("The evidence conflicts: some of it points each way.", _KNOWING),
    "weak": ("The evidence for either direction is too weak.", _KNOWING),
    "samples": ("There are too few samples to tell a direction.", "More samples could settle it, or an experiment."),
    "hidden": (
        "A hidden cause of both would explain the data as well as an edge.",
        "An experiment on {a} or {b} would settle it, or measuring that cause.",
    ),
}


def direction_reasons(result: Result) -> dict[Edge, str]:
    """The keyword for each same-step edge that has one, under both orders of its ends."""
    reasons: dict[Edge, str] = {}
    if (table := result.details.get("directions")) is not None:
        now = table[table["lag"] == 0]
        reasons = dict(zip(zip(now["source"], now["target"], strict=True), now["reason"], strict=True))
    both = [
        {way: reason for edge, reason in each.items() for way in (edge, edge[::-1])}
        for each in (reasons, edits_of(result))
    ]
    return both[0] | both[1]


def why_this_way(result: Result, edge: Edge) -> str:
    """For an arrow, what directs it, if the method says. For a line, why it is open and what would settle it."""
    graph, (a, b) = result.graph, edge
    reason = direction_reasons(result).get(edge, "")
    if edge in graph.undirected:
        words = " ".join(_WHY_LINE.get(reason, ("The method could not tell the direction.", _KNOWING)))
        words = f"Within one step the direction is open. {words}" if edge in graph.lags else words
    else:
        words = _WHY_ARROW.get(reason if 0 in graph.lags_of(edge) else "time", "")
    return words.format(a=a, b=b)
