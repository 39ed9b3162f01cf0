"""How far an estimate can be trusted: its interval, the overlap, and what a hidden cause would need."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from causal_core.effects.estimator import Estimates, Response
from causal_core.effects.features import Covariate
from causal_core.effects.study import Study
from causal_core.stats.transforms import unit_length

GOOD_OVERLAP = 0.95
LITTLE_VARIANCE = 0.05
NO_OVERLAP = 0.02
NO_VARIANCE = 1e-5


def margins(estimates: Estimates, clusters: np.ndarray, level: float = 0.95) -> np.ndarray:
    """Half the width of each figure's interval.

    Where a few rows or clusters carry most of the weight, the variance is itself uncertain. Student's t allows for
    that, with Satterthwaite's degrees of freedom.
    """
    count = clusters.max() + 1
    squares = np.array([np.bincount(clusters, influence) for influence in estimates.influence]) ** 2
    shares = np.array([np.bincount(clusters, weights**2) for weights in estimates.weights]) + 1e-100
    freedom = (shares.sum(1) ** 2 / (shares**2).sum(1) - 1).clip(min=2)
    return stdtrit(freedom, (1 + level) / 2) * np.sqrt(squares.sum(1) * count / (count - 1)) / len(clusters)


def has_overlap(study: Study, response: Response) -> bool:
    return response.overlap > (NO_VARIANCE if study.is_dose else NO_OVERLAP)


def overlap_note(study: Study, response: Response, covariates: Sequence[Covariate], treatment: str) -> str:
    overlap, who = response.overlap, "treated rows" if study.among_treated else "rows"
    if study.is_dose:
        finding = f"among otherwise similar rows, {treatment} keeps {overlap:.1%} of its variance."
    else:
        finding = f"{overlap:.0%} of the {who} have similar rows with the other treatment."
    if not covariates or overlap >= (LITTLE_VARIANCE if study.is_dose else GOOD_OVERLAP):
        return f"Overlap is good: {finding}"
    strongest = covariates[int(_explained(study.treatment, covariates, []).argmax())].name
    if not has_overlap(study, response):
        return f"The effect cannot be known: {treatment} follows from what is adjusted for, above all {strongest}."
    advice = "" if study.among_treated or study.is_dose else " The effect among the treated may be better known."
    return f"Overlap is poor: {finding} The answer is partly an extrapolation, above all across {strongest}.{advice}"


def robustness_value(response: Response) -> float:
    """The share of what is left of both treatment and outcome that a hidden cause must explain to undo the effect.

    It is Cinelli and Hazlett's (2020), in the general form of Chernozhukov et al. (2022).
    """
    effect = response.effect
    size = abs(effect.values[0]) / (response.noise * np.sqrt(np.mean(effect.weights**2)) + 1e-100)
    return float(2 * size / (np.sqrt(size**2 + 4) + size))


def robustness_note(
    study: Study, response: Response, covariates: Sequence[Covariate], treatment: str, outcome: str
) -> str:
    note = (
        f"To explain the effect away, a further hidden cause would have to explain {robustness_value(response):.0%} "
        f"of what is left of the variance of both {treatment} and {outcome}."
    )
    if not covariates:
        return note
    given = study.treatment if study.is_dose or not study.compared else study.treatment == study.compared[1]
    of_treatment, of_outcome = _explained(given, covariates, []), _explained(study.outcome, covariates, [given])
    at = int((of_treatment * of_outcome).argmax())
    return (
        f"{note} The strongest measured one, {covariates[at].name}, explains {of_treatment[at]:.1%} and "
        f"{of_outcome[at]:.1%}."
    )


def _explained(target: np.ndarray, covariates: Sequence[Covariate], beside: list[np.ndarray]) -> np.ndarray:
    """Each covariate's partial R² in a straight fit."""
    columns = unit_length(np.vstack([target, *(each.lines for each in covariates), *beside], dtype=float).T)
    precision = np.linalg.inv(columns.T @ columns + 1e-9 * np.eye(columns.shape[1]))
    ends = np.cumsum([1, *(len(each.lines) for each in covariates)])
    blocks = map(slice, ends, ends[1:])
    return (
        np.array([precision[0, at] @ np.linalg.solve(precision[at, at], precision[0, at]) for at in blocks])
        / precision[0, 0]
    )
