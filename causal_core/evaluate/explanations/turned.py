"""Why a right pair was reversed, or left without a direction."""

from collections.abc import Iterator

from causal_core.evaluate import structure
from causal_core.evaluate.explanations.case import Case, Explanation
from causal_core.stats.noise import could_be_normal


def why_turned(case: Case) -> Iterator[Explanation]:
    if (case.source, case.target) in case.report.given:
        yield Explanation("given", "Prior knowledge required this direction.")
        return
    if forbidden := list(case.forbidden()):
        yield from forbidden
        return
    if case.truth.is_line(case.true_edge):
        yield Explanation("open", "The true graph itself gives this pair no direction.")
        return
    yield from case.hidden_cause()
    yield from case.curved()
    if (true_class := case.report.true_class) is None or case.relations.is_series or case.truth.lags:
        return
    if not structure.pairs([case.true_edge]) <= structure.pairs(true_class.undirected):
        yield from _collider(case)
    elif {case.source, case.target}.isdisjoint(child for _, child in case.truth.hidden_links):
        yield _reversible(case)


def _reversible(case: Case) -> Explanation:
    """Within an equivalence class, only curves or the shape of the noise can tell a direction.

    Data never show that there is no such clue, so no sentence says that no method could tell.
    """
    relation, start = case.true_relation, "Both directions lie in one equivalence class, so independence tests cannot"
    if relation and all(map(case.relations.is_number, case.true_edge)):
        noise = relation.points["residual"] - relation.points["fit"]
        if case.is_curved:
            return Explanation("told by curve", f"{start} tell them apart. This relation's curve could.")
        if not relation.ranked and not case.fellow_parents and not could_be_normal(noise.to_numpy(), 1e-6):
            return Explanation("told by noise", f"{start} tell them apart. The noise is not bell-shaped, which could.")
    return Explanation("equivalent", f"{start} tell them apart.")


def _collider(case: Case) -> Iterator[Explanation]:
    cause, child = case.true_edge
    if case.found is None:
        return
    true, found = structure.pairs(case.truth.edges), structure.pairs(case.found.edges)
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
    else:
        how = f"the collider {cause} → {child} ← {partners[0]}" if partners else "colliders elsewhere"
        sentence = f"In the true graph this direction follows from {how}, so enough good data could tell it."
        yield Explanation("tellable", sentence, tuple((partner, child) for partner in partners[:1]))
