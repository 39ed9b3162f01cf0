"""A first graph, in which each environment is one more cause. It shows what each reagent shifts besides its target.

This is joint causal inference (Mooij, Magliacane and Claassen 2020), by the order search.
"""

from dataclasses import dataclass

import numpy as np

from causal_core.data.environments import Environments
from causal_core.methods.protocol import Problem
from causal_core.stats.scores.local import make_score
from causal_core.stats.search.orders import Found, search
from causal_core.stats.transforms import standardised

FEWEST_ROWS = 8
"""A smaller environment has no mean to speak of."""
SPLINES = 6
MOST_GRAM_CELLS = 50_000_000
"""Each target whose rows are set aside costs a Gram matrix."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Pilot:
    dag: np.ndarray
    shifted: np.ndarray
    """Environments × variables: True where a variable that is no target moves more than its causes explain."""
    splines: int = 1
    found: Found | None = None


def fit_pilot(
    problem: Problem,
    environments: Environments,
    splines: int,
    cut: np.ndarray | None = None,
    start: Pilot | None = None,
) -> Pilot:
    """`cut` is environments × variables: True where a mechanism was replaced. Other targets are only shifted."""
    variables = len(problem.names)
    causes = np.flatnonzero(~environments.is_control & (environments.sizes >= FEWEST_ROWS))
    aimed = environments.aimed_at(problem.names)
    cut = np.zeros_like(aimed) if cut is None else cut
    values = np.hstack([problem.values, environments.codes[:, None] == causes])
    levels = np.r_[problem.levels, np.full(len(causes), 2)]
    forbidden, required = np.zeros((2, len(levels), len(levels)), bool)
    forbidden[:, variables:] = True
    forbidden[variables:, :variables], required[variables:, :variables] = cut[causes], (aimed & ~cut)[causes]
    if problem.forbidden is not None:
        forbidden[:variables, :variables], required[:variables, :variables] = problem.forbidden, problem.required
    usable = np.pad(~cut, ((0, 0), (0, len(causes))), constant_values=True)[environments.codes] if cut.any() else None
    found = search(
        make_score(values, levels, splines, problem.inflation, usable=usable),
        start=start.found.order if start and start.found else _first_order(problem, environments, causes),
        forbidden=forbidden,
        required=required,
        seed=problem.seed,
    )
    shifted = np.zeros_like(aimed)
    shifted[causes] = found.dag[variables:, :variables]
    return Pilot(dag=found.dag[:variables, :variables], shifted=shifted & ~aimed, splines=splines, found=found)


def _first_order(problem: Problem, environments: Environments, causes: np.ndarray) -> np.ndarray:
    """The environments, then the variables by how many perturbations of others move them: effects collect more."""
    z = environments.means(standardised(problem.values))
    z = (z - z[environments.sizes.argmax()]) * np.sqrt(environments.sizes)[:, None]
    moved = (np.abs(z) > 4) & ~environments.aimed_at(problem.names)
    return np.r_[len(problem.names) + np.arange(len(causes)), np.argsort(moved.sum(0), kind="stable")]
