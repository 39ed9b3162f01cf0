"""Why an edge was found that the truth does not have."""

import math
from collections.abc import Iterator
from itertools import pairwise

from causal_core.errors import counted, listed
from causal_core.evaluate.explanations.case import Case, Explanation, arrows
from causal_core.graphs.paths import path_to, walk


def why_extra(case: Case) -> Iterator[Explanation]:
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
    elif not left.is_clear:
        by_lines = case.effects.effect(a, b, parents, straight=True) if case.straight_method and parents else None
        if by_lines and by_lines.line.is_clear:
            sentence = (
                f"{case.straight_method} assumes straight lines, and what they miss of the curved effect of {names}"
            )
            yield Explanation("curved", f"{sentence} looks like a link between {a} and {b}.")
        elif left.line.statistic > left.line.terms + 5:
            pairs = counted(math.comb(len(truth.nodes), 2), "pair")
            yield Explanation(
                "chance", f"{a} and {b} show a faint link in this sample, as chance may give among {pairs}."
            )


def _indirect_link(case: Case) -> Iterator[Explanation]:
    a, b, truth = case.source, case.target, case.truth
    above_a, above_b = walk(truth.parents, a), walk(truth.parents, b)
    if path := path_to(above_b, a)[::-1] or path_to(above_a, b)[::-1]:
        backwards = ", backwards" if path[0] == b and (a, b) not in case.report.predicted.undirected else ""
        sentence = f"This extra edge shortcuts the path {arrows(path)}{backwards}."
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
