"""Why a true edge was not found."""

from collections.abc import Iterator
from itertools import pairwise

from causal_core.errors import listed
from causal_core.evaluate.explanations.case import Case, Explanation, arrows, percent
from causal_core.evaluate.relations import Effect
from causal_core.graphs.paths import shortest_path


def why_missing(case: Case) -> Iterator[Explanation]:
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
    elif effect:
        yield from _overlooked(case, effect)
    if back := shortest_path(case.truth.children, target, source):
        sentence = f"This edge lies on the feedback loop {arrows([source, *back])}, which no DAG can hold whole."
        yield Explanation("cycle", sentence, tuple(pairwise(back)))


def _overlooked(case: Case, effect: Effect) -> Iterator[Explanation]:
    """The effect is clear given the true parents, but the method had other parents in hand, or it is only just so."""
    source, target = case.source, case.target
    found, true = case.report.predicted.parents[target], case.truth.parents[target]
    as_found = case.effects.effect(source, target, found)
    if as_found and not as_found.is_clear and (stand_ins := [name for name in found if name not in true]):
        sentence = f"The result wrongly counts {listed(stand_ins, 3)} among the causes of {target}"
        evidence = tuple((name, target) for name in stand_ins)
        yield Explanation("stand-in", f"{sentence}, which leaves {source} too little to explain.", evidence)
    elif (
        as_found and not as_found.is_clear and (lost := [name for name in true if name not in (*found, source, target)])
    ):
        sentence = f"This effect shows only given {listed(lost, 3)}, which the result lacks as a cause of {target}."
        yield Explanation("masked", sentence, tuple((name, target) for name in lost))
    elif all(gain.statistic < 2 * gain.price for gain in (effect.line, effect.curve)):
        share = percent(max(effect.line.share, effect.curve.share if effect.curve.is_clear else 0))
        sentence = f"This true effect is only just visible in {effect.line.rows:,} rows"
        yield Explanation("borderline", f"{sentence}: {source} explains {share} of {target}.")


def _too_weak(case: Case, effect: Effect) -> Explanation:
    others = [name for name in case.truth.parents[case.target] if name not in (case.source, case.target)]
    evidence, line = tuple((other, case.target) for other in others), effect.line
    if effect.interplay.is_clear:
        sentence = (
            f"{case.source} acts on {case.target} only jointly with {listed(others, 3)}: alone it shows too little."
        )
        return Explanation("interaction", sentence, evidence)
    given = f"given {listed(others, 3)}, " if others else ""
    sentence = (
        f"This true effect is too weak for {line.rows:,} rows: {given}{case.source} explains "
        f"{percent(line.share)} of {case.target}"
    )
    # Below about three standard errors, the estimate says nothing about how many rows would do.
    if line.statistic > line.terms + 6:
        needed = float(f"{1.5 * line.rows * line.price / (line.statistic - line.terms):.1g}")
        sentence += f", and it would take about {max(needed, 2 * line.rows):,.0f} rows to show"
    return Explanation("weak", f"{sentence}.", evidence)
