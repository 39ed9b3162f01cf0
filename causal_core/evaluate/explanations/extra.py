"""Why an edge was found that the truth does not have."""

import math
from collections.abc import Iterator
from itertools import pairwise

from causal_core.errors import counted, listed
from causal_core.evaluate.explanations.case import Case, Explanation, arrows
from causal_core.graphs.paths import path_to, walk


def why_extra(case: Case) -> Iterator[Explanation]:
    a, b, truth, between = case.source, case.target, case.truth, case.relations.between
    if (a, b) in case.report.given:
        yield Explanation("given", "Prior knowledge required this edge, and the true graph does not have it.")
        return
    if hidden := list(case.hidden_cause()):
        yield from hidden
        return
    parents = list(dict.fromkeys(name for name in (*truth.parents[a], *truth.parents[b]) if name not in (a, b)))
    left, names = between(a, b, parents), listed(parents, 3)
    if left is None:
        yield from (each for each in _indirect_link(case) if each.kind == "shortcut")
        return
    if left.is_clear and _stay_tied(case, parents):
        given = f", even with their true causes {names} held fixed" if parents else ""
        sentence = f"The data do tie {a} to {b}{given}: there may be a hidden cause, or an edge that the truth lacks."
        yield Explanation("dependent", sentence)
        return
    overall = between(a, b)
    if overall and overall.is_beyond_chance and not left.is_clear:
        yield from _indirect_link(case)
    yield from _common_effect(case, parents)
    if not left.is_clear:
        by_lines = (between(a, b, parents, straight=True, ranks=ranks) for ranks in (True, False))
        curves = (case.relations.is_curved(parent, end, parents) for end in (a, b) for parent in parents)
        if case.straight_method and all(each and each.line.is_clear for each in by_lines) and any(curves):
            missed = f"{case.straight_method} assumes straight lines, and what they miss of the curved effect"
            yield Explanation("curved cause", f"{missed} of {names} looks like a link between {a} and {b}.")
        elif left.line.chance < 0.02 and _are_unrelated(case):
            pairs = counted(math.comb(len(truth.nodes), 2), "pair")
            sentence = f"{a} and {b} show a faint link in this sample, as chance may give among {pairs}."
            yield Explanation("chance", sentence)


def _are_unrelated(case: Case) -> bool:
    """Any path or shared cause, even a hidden one, could leave a faint link that is real."""
    parents = case.truth.with_hidden_nodes().parents
    return walk(parents, case.source).keys().isdisjoint(walk(parents, case.target))


def _stay_tied(case: Case, parents: list[str]) -> bool:
    """A curve that a fit misses can pass for a link, so it must stand under finer, robust fits both ways round."""
    a, b = case.source, case.target
    finer = (case.relations.between(*ends, parents, fine=True) for ends in ((a, b), (b, a)))
    return all(each and each.is_beyond_chance and (each.fits.is_robust(1) or each.fits.is_robust(2)) for each in finer)


def _indirect_link(case: Case) -> Iterator[Explanation]:
    a, b, truth = case.source, case.target, case.truth
    above_a, above_b = walk(truth.parents, a), walk(truth.parents, b)
    if path := path_to(above_b, a)[::-1] or path_to(above_a, b)[::-1]:
        backwards = ", backwards" if path[0] == b and not case.report.predicted.is_line((a, b)) else ""
        if len(path) > 2:
            sentence = f"This extra edge shortcuts the path {arrows(path)}{backwards}."
            yield Explanation("shortcut", sentence, tuple(pairwise(path)))
    elif shared := [name for name in above_a if name in above_b]:
        routes = {name: [path_to(above, name)[::-1] for above in (above_a, above_b)] for name in shared}
        shortest = min(sum(map(len, paths)) for paths in routes.values())
        causes = sorted(name for name, paths in routes.items() if sum(map(len, paths)) == shortest)
        evidence = tuple(edge for cause in causes for path in routes[cause] for edge in pairwise(path))
        sentence = f"{a} and {b} share the cause{'s' * (len(causes) > 1)} {listed(causes, 3)}"
        yield Explanation("common cause", f"{sentence}, so they can move together without an edge.", evidence)


def _common_effect(case: Case, parents: list[str]) -> Iterator[Explanation]:
    a, b, truth = case.source, case.target, case.truth
    held = {*case.found.parents[a], *case.found.parents[b]} if case.found else set()
    for effect in sorted(held.intersection(truth.children[a], truth.children[b])):
        if (given := case.relations.between(a, b, [*parents, effect])) and given.is_beyond_chance:
            sentence = (
                f"{a} and {b} both cause {effect}, which the result does not place after both. "
                "Holding a common effect fixed makes its causes look related."
            )
            yield Explanation("common effect", sentence, ((a, effect), (b, effect)))
            return
