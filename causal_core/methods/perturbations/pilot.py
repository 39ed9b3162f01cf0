"""A first graph, in which each environment is one more cause. It shows what each reagent shifts besides its target.

This is joint causal inference (Mooij, Magliacane and Claassen 2020), by the order search.
"""

from dataclasses import dataclass

import numpy as np

from causal_core.data.environments import Environments
from causal_core.methods.protocol import Problem
from causal_core.stats.scores.local import make_score
from causal_core.stats.search.orders import Found, search

FEWEST_ROWS = 8
"""A smaller environment has no mean to speak of."""
SPLINES = 6
KICKS = 60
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
        kicks=KICKS,
        start=start.found.order if start and start.found else np.roll(np.arange(len(levels)), len(causes)),
        forbidden=forbidden,
        required=required,
        seed=problem.seed,
    )
    shifted = np.zeros_like(aimed)
    shifted[causes] = found.dag[variables:, :variables]
    return Pilot(dag=found.dag[:variables, :variables], shifted=shifted & ~aimed, splines=splines, found=found)
