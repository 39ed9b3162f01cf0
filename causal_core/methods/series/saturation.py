"""Effects that level off.

In a series each effect is weak, and far too weak to pay for a curve of its own. One bend that all share costs a single
number, and keeps a spike from deciding an edge.
"""

from dataclasses import replace

import numpy as np

from causal_core.methods.protocol import Problem
from causal_core.stats.regression import residual
from causal_core.stats.serial import saturated
from causal_core.stats.transforms import standardised, unit_length

WIDTHS = (2.0, 1.2, 0.8, 0.5)
"""In standard deviations of the cause."""


def best_width(table: Problem, dag: np.ndarray, crossing: np.ndarray) -> float:
    """The width at which the edges of `dag` between different variables fit best, or 0 where lines do."""
    if table.levels.any():
        return 0.0

    def cost(causes: np.ndarray) -> float:
        left = [
            residual(
                table.values[:, j], np.where(crossing[dag[:, j], j], causes[:, dag[:, j]], table.values[:, dag[:, j]])
            )
            for j in np.flatnonzero((dag & crossing).any(0))
        ]
        return len(causes) * sum(np.log(own.var() + np.finfo(float).tiny) for own in left)

    costs = {width: cost(saturated(table.values, width)) for width in WIDTHS}
    costs[0.0] = cost(table.values) - np.log(len(table.values))
    return min(costs, key=costs.__getitem__)


def turns_back(table: Problem, shocks: np.ndarray) -> bool:
    """Whether a hump in some column predicts another variable's residual. Only a curve of its own can fit that."""
    humps = unit_length(np.exp(-np.square(standardised(table.values)) / 2))
    fit = np.square(humps.T @ unit_length(shocks)) * len(humps) * table.allowed()[:, : shocks.shape[1]]
    return bool(fit.max() > 2 * np.log(fit.size) + 8)


def levelled_off(table: Problem, width: float, own: list[int]) -> Problem:
    """The past levels off. The columns at `own` come once more as they were, for their own variable alone."""
    assert table.forbidden is not None
    assert table.required is not None
    copies = {f"{table.names[at]} (own)": table.past[table.names[at]] for at in own}
    names, taken = (*table.names, *copies), [*range(len(table.names)), *own]
    variable = np.array([table.past.get(name, (name,))[0] for name in table.names])[taken]
    is_copy, is_own = np.arange(len(names)) >= len(table.names), variable[:, None] == variable
    is_levelled = np.isin(names, list(table.past))
    forbidden = table.forbidden[np.ix_(taken, taken)] | (is_copy[:, None] & ~is_own)
    return replace(
        table,
        values=np.where(is_levelled, saturated(table.values, width)[:, taken], table.values[:, taken]),
        names=names,
        levels=table.levels[taken],
        filled=None if table.filled is None else table.filled[:, taken],
        forbidden=forbidden,
        required=table.required[np.ix_(taken, taken)],
        past={**table.past, **copies},
        saturation=width,
    )
