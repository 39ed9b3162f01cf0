"""Why an edge came out as it did, in sentences computed from the data and the two graphs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from causal_core.errors import listed
from causal_core.evaluate import structure
from causal_core.evaluate.effects import Effect, Effects
from causal_core.evaluate.report import Report
from causal_core.graphs.graph import Edge, Graph
from causal_core.graphs.paths import path_to, shortest_path, walk
from causal_core.methods.registry import METHODS
from causal_core.result import Result


@dataclass(frozen=True)
class Explanation:
    kind: str
    sentence: str
    evidence: tuple[Edge, ...] = ()
    """The other edges that the sentence speaks of."""


UNEXPLAINED = Explanation("unexplained", "Neither the data nor the graphs support an explanation for this one.")


def explain(edge: Edge, report: Report, result: Result, effects: Effects) -> list[Explanation]:
    """The explanations that hold for one of the report's edges, the most direct first. Never empty.

    `result` is the run before any threshold, and `report` scores what is left of it.
    """
    case, status = _Case(*edge, report, result, effects), report.statuses[edge]
    reasons = {"missing": _why_missing, "extra": _why_extra, "reversed": _why_turned, "undecided": _why_turned}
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
    sentence = f"{source} accounts for {_percent(gain.share)} of {what} in {target}{shape}."
    return Explanation("support", sentence, tuple((other, target) for other in others))


@dataclass(frozen=True, eq=False)
class _Case:
    source: str
    target: str
    report: Report
    result: Result
    effects: Effects

    @property
    def truth(self) -> Graph:
        return self.report.truth

    @cached_property
    def true_edge(self) -> Edge:
        is_true = self.target in self.truth.children[self.source]
        return (self.source, self.target) if is_true else (self.target, self.source)

    @cached_property
    def true_effect(self) -> Effect | None:
        return self.effects.effect(*self.true_edge, self.truth.parents[self.true_edge[1]])

    @cached_property
    def straight_method(self) -> str | None:
        """The method's name, if it assumed straight lines."""
        method = METHODS.get(self.result.chosen or self.result.method)
        if method is None or self.result.edited:
            return None
        return method.label if not method.fits_curves or self.result.options.get("effects") == "linear" else None

    def curved(self) -> Iterator[Explanation]:
        if self.straight_method and self.true_effect and self.true_effect.is_curved:
            yield Explanation("curved", f"The relation is curved, and {self.straight_method} assumes straight lines.")

    def forbidden(self) -> Iterator[Explanation]:
        if self.result.knowledge and not self.result.knowledge.allows(*self.true_edge):
            yield Explanation("forbidden", f"Prior knowledge rules out {_arrows(self.true_edge)}.")


def _why_missing(case: _Case) -> Iterator[Explanation]:
    source, target, effect = case.source, case.target, case.true_effect
    found = case.result.graph.children
    if target in found[source] or (source in found[target] and source not in case.truth.children[target]):
        yield Explanation("threshold", "The method found this pair, but with less confidence than the slider asks for.")
    yield from case.forbidden()
    if unused := [name for name in (source, target) if not case.effects.is_modelled(name)]:
        yield Explanation("unmodelled", f"{unused[0]} is constant or a label in these data, so it can have no edge.")
    yield from case.curved()
    if effect and not effect.is_clear:
        yield _too_weak(case, effect)
    if back := shortest_path(case.truth.children, target, source):
        sentence = f"This edge lies on the feedback loop {_arrows([source, *back])}, which no DAG can hold whole."
        yield Explanation("cycle", sentence, tuple(pairwise(back)))


def _too_weak(case: _Case, effect: Effect) -> Explanation:
    others = [name for name in case.truth.parents[case.target] if name not in (case.source, case.target)]
    evidence, line = tuple((other, case.target) for other in others), effect.line
    if effect.interplay.is_clear:
        sentence = f"{case.source} acts on {case.target} only jointly with {listed(others, 3)}: alone it shows nothing."
        return Explanation("interaction", sentence, evidence)
    given = f"given {listed(others, 3)}, " if others else ""
    sentence = (
        f"This true effect is too weak for {line.rows:,} rows: {given}{case.source} explains "
        f"{_percent(line.share)} of {case.target}"
    )
    # Below about three standard errors, the estimate says nothing about how many rows would do.
    if line.statistic > line.terms + 6:
        needed = float(f"{1.5 * line.rows * line.price / (line.statistic - line.terms):.1g}")
        sentence += f", and it would take about {max(needed, 2 * line.rows):,.0f} rows to show"
    return Explanation("weak", f"{sentence}.", evidence)


def _why_extra(case: _Case) -> Iterator[Explanation]:
    a, b, truth = case.source, case.target, case.truth
    if (a, b) in case.report.given:
        yield Explanation("given", "Prior knowledge required this edge, and the true graph does not have it.")
    yield from _indirect_link(case)
    parents = [name for name in (*truth.parents[a], *truth.parents[b]) if name not in (a, b)]
    left, names = case.effects.effect(a, b, parents), listed(dict.fromkeys(parents), 3)
    if left is None:
        return
    if left.is_clear and not left.interplay.is_clear:
        given = f", even given their true causes {names}" if parents else ""
        sentence = f"The data do tie {a} to {b}{given}: there may be a hidden cause, or an edge that the truth lacks."
        yield Explanation("dependent", sentence)
    elif not left.is_clear and case.straight_method and parents:
        by_lines = case.effects.effect(a, b, parents, straight=True)
        if by_lines and by_lines.line.is_clear:
            sentence = f"The effect of {names} is curved, and {case.straight_method} assumes straight lines."
            yield Explanation("curved", f"{sentence} What a line misses looks like a link between {a} and {b}.")


def _indirect_link(case: _Case) -> Iterator[Explanation]:
    a, b, truth = case.source, case.target, case.truth
    above_a, above_b = walk(truth.parents, a), walk(truth.parents, b)
    if path := path_to(above_b, a)[::-1] or path_to(above_a, b)[::-1]:
        backwards = ", backwards" if path[0] == b and (a, b) not in case.report.predicted.undirected else ""
        sentence = f"This extra edge shortcuts the path {_arrows(path)}{backwards}."
        yield Explanation("shortcut", sentence, tuple(pairwise(path)))
    elif shared := [name for name in above_a if name in above_b]:
        routes = {name: [path_to(above, name)[::-1] for above in (above_a, above_b)] for name in shared}
        shortest = min(sum(map(len, paths)) for paths in routes.values())
        causes = sorted(name for name, paths in routes.items() if sum(map(len, paths)) == shortest)
        evidence = tuple(edge for cause in causes for path in routes[cause] for edge in pairwise(path))
        sentence = f"{a} and {b} share the cause{'s' * (len(causes) > 1)} {listed(causes, 3)}"
        yield Explanation("common cause", f"{sentence}, so they can move together without an edge.", evidence)
    held = {*case.report.predicted.parents[a], *case.report.predicted.parents[b]}
    if effects := sorted(held.intersection(truth.children[a], truth.children[b])):
        sentence = (
            f"{a} and {b} both cause {effects[0]}, which the result takes for a cause. "
            "Holding a common effect fixed makes its causes look related."
        )
        yield Explanation("common effect", sentence, ((a, effects[0]), (b, effects[0])))


def _why_turned(case: _Case) -> Iterator[Explanation]:
    if (case.source, case.target) in case.report.given:
        yield Explanation("given", "Prior knowledge required this direction.")
    yield from case.forbidden()
    if case.true_edge in case.truth.undirected:
        yield Explanation("open", "The true graph itself gives this pair no direction.")
        return
    yield from case.curved()
    if (true_class := case.report.true_class) is None:
        return
    if structure.pairs([case.true_edge]) <= structure.pairs(true_class.undirected):
        yield _reversible(case)
    else:
        yield from _lost_collider(case)


def _reversible(case: _Case) -> Explanation:
    """Within an equivalence class, only curves or the shape of the noise can tell a direction."""
    effect, (cause, child) = case.true_effect, case.true_edge
    has_numbers = case.effects.is_number(cause) and case.effects.is_number(child)
    if effect and has_numbers and (effect.is_curved or not effect.is_normal):
        clue = "this relation's curve" if effect.is_curved else "the non-Gaussian shape of the noise"
        sentence = f"Both directions lie in one equivalence class, so only {clue} could tell them apart."
        return Explanation("subtle direction", sentence)
    both = case.report.metrics["shd_cpdag"] == 0
    graphs = "both graphs are" if both else "the true graph and one with this edge reversed are"
    return Explanation("equivalent", f"No method could tell this direction, because {graphs} in one equivalence class.")


def _lost_collider(case: _Case) -> Iterator[Explanation]:
    cause, child = case.true_edge
    true, found = structure.pairs(case.truth.edges), structure.pairs(case.report.predicted.edges)
    partners = [p for p in case.truth.parents[child] if p != cause and not structure.pairs([(p, cause)]) <= true]
    faults = {
        partner: f"misses {partner} → {child}"
        if not structure.pairs([(partner, child)]) <= found
        else f"links {cause} with {partner}"
        for partner in partners
        if not structure.pairs([(partner, child)]) <= found or structure.pairs([(partner, cause)]) <= found
    }
    if partners and len(faults) == len(partners):
        partner = partners[0]
        sentence = (
            f"The direction shows in the collider {cause} → {child} ← {partner}, but the result {faults[partner]}."
        )
        yield Explanation("lost collider", sentence, ((partner, child), (partner, cause)))


def _arrows(path: Sequence[str]) -> str:
    return " → ".join(path if len(path) <= 7 else [*path[:3], "…", *path[-3:]])


def _percent(share: float) -> str:
    return "less than 0.1%" if share < 0.001 else f"{share:.1%}" if share < 0.1 or share > 0.99 else f"{share:.0%}"
