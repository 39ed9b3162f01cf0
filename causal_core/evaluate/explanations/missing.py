"""Why a true edge was not found."""

from collections.abc import Iterator
from itertools import pairwise

from causal_core.errors import listed
from causal_core.evaluate.explanations.case import Case, Explanation, arrows, percent
from causal_core.evaluate.relations import Relation
from causal_core.graphs.graph import Edge
from causal_core.graphs.paths import shortest_path

WEAK = 0.1
"""An effect is called weak only if the rows rule out that it explains this share of the variance."""


def why_missing(case: Case) -> Iterator[Explanation]:
    source, target, relation = case.source, case.target, case.true_relation
    if forbidden := list(case.forbidden()):
        yield from forbidden
        return
    if unused := [name for name in (source, target) if not case.relations.is_modelled(name)]:
        yield Explanation("unmodelled", f"{unused[0]} is constant or a label in these data, so it can have no edge.")
    for cause, children in case.result.graph.hidden.items():
        if source in children and target in children:
            sentence = f"The result explains this pair by the hidden cause {cause} alone."
            yield Explanation("absorbed", sentence, ((cause, source), (cause, target)))
    yield from case.curved()
    if relation:
        yield from _overlooked(case, relation) if relation.is_clear else _faint(case, relation)
    if back := shortest_path(case.truth.same_step().children, target, source):
        sentence = f"This edge lies on the feedback loop {arrows([source, *back])}, which no DAG can hold whole."
        yield from [Explanation("cycle", sentence, tuple(pairwise(back)))] * (not case.relations.is_series)


def _overlooked(case: Case, relation: Relation) -> Iterator[Explanation]:
    """The effect is clear given the true parents, but the method had other parents in hand, or it is only just so."""
    source, target, true = case.source, case.target, case.fellow_parents
    found = case.found.parents[target] if case.found else true
    as_found = case.relations.between(source, target, found)
    if as_found and not as_found.is_clear and as_found.best.share < relation.best.share / 3:
        if stand_ins := [name for name in found if name not in (*true, source)]:
            sentence = f"With {listed(stand_ins, 3)} held fixed, as the result has it, {source} has too little left"
            evidence = tuple((name, target) for name in stand_ins)
            yield Explanation("stand-in", f"{sentence} to explain in {target}.", evidence)
        elif not as_found.is_beyond_chance and (lost := [name for name in true if name not in found]):
            sentence = f"This effect shows only given {listed(lost, 3)}, which the result lacks as a cause of {target}."
            yield Explanation("masked", sentence, tuple((name, target) for name in lost))
    elif all(gain.statistic < 2 * gain.price for gain in (relation.line, relation.curve)):
        yield from _hard_to_see(case, relation) or [_borderline(case, relation)]


def _faint(case: Case, relation: Relation) -> Iterator[Explanation]:
    """Before an effect is called weak, look for it in every other form."""
    fine = case.relations.between(case.source, case.target, case.fellow_parents, fine=True)
    if otherwise := _hard_to_see(case, relation):
        yield from otherwise
    elif relation.best.chance < 0.005:
        yield _borderline(case, relation)
    elif fine and min(fine.curve.chance, fine.interplay.chance, relation.interplay.chance) > 0.01:
        rows, most = f"{relation.line.rows:,} rows", max(relation.curve.most_share, fine.curve.most_share)
        if most < WEAK:
            sentence = f"This true effect is too weak for {rows}: {_explains(case, f'at most about {percent(most)}')}."
            yield Explanation("weak", sentence, _fellows(case))
        else:
            sentence = f"{rows} are too few to tell this effect from chance."
            yield Explanation("few rows", sentence, _fellows(case))


def _hard_to_see(case: Case, relation: Relation) -> list[Explanation]:
    source, target, others = case.source, case.target, case.fellow_parents
    fine = case.relations.between(source, target, others, fine=True)
    if fine and fine.acts_jointly and fine.interplay.share > 1.5 * fine.curve.share:
        sentence = f"{source} acts on {target} mostly in combination with {listed(others, 3)}: alone it shows little."
        return [Explanation("interaction", sentence, _fellows(case))]
    if fine and fine.is_curved and fine.curve.share > 2 * relation.best.share:
        sentence = f"This effect shows only to a fit with many bends: {_explains(case, percent(fine.curve.share))}."
        return [Explanation("intricate", sentence, _fellows(case))]
    return []


def _borderline(case: Case, relation: Relation) -> Explanation:
    sentence = f"This true effect is only just visible in {relation.line.rows:,} rows"
    return Explanation("borderline", f"{sentence}: {_explains(case, percent(relation.best.share))}.", _fellows(case))


def _fellows(case: Case) -> tuple[Edge, ...]:
    return tuple((other, case.target) for other in case.fellow_parents)


def _explains(case: Case, share: str) -> str:
    given = f"given {listed(case.fellow_parents, 3)}, " if case.fellow_parents else ""
    return f"{given}{case.source} explains {share} of {case.target}"
