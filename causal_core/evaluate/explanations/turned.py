"""Why a right pair was reversed, or left without a direction."""

from collections.abc import Iterator

from causal_core.evaluate import structure
from causal_core.evaluate.explanations.case import Case, Explanation


def why_turned(case: Case) -> Iterator[Explanation]:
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


def _reversible(case: Case) -> Explanation:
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


def _lost_collider(case: Case) -> Iterator[Explanation]:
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
