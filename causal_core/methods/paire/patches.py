"""Overlapping groups of variables, small enough for the network, that keep each variable with its neighbours."""

from typing import NamedTuple

import numpy as np

from causal_core.methods.paire.statistics.linear import forward_selection
from causal_core.methods.paire.statistics.table import CanonicalTable

PATCH_SIZE = 64
MOST_PREDICTORS = 16
CURVES = 2
"""How many curved basis functions of a variable may predict another, beside the variable itself."""


class Patch(NamedTuple):
    members: np.ndarray
    owned: np.ndarray
    """The members whose neighbours are all here. Each variable is owned by one patch."""


def cover(needs: np.ndarray) -> list[Patch]:
    """Grow each patch by the variable that brings the fewest new members, until it is full."""
    free, sizes, patches = np.ones(len(needs), bool), needs.sum(axis=1), []
    while free.any():
        members, owned, missing = np.zeros(len(needs), bool), [], sizes.copy()
        chosen = np.argmax(missing * free)
        while free[chosen] and members.sum() + missing[chosen] <= PATCH_SIZE:
            missing -= needs[:, needs[chosen] & ~members].sum(axis=1)
            members |= needs[chosen]
            owned.append(chosen)
            free[chosen] = False
            chosen = np.argmin(np.where(free, (missing + 1) / sizes, np.inf))
        patches.append(Patch(np.flatnonzero(members), np.array(owned)))
    return patches


def neighbourhoods(table: CanonicalTable) -> np.ndarray:
    """Row j marks j and its best predictors, which stand in for its parents, children and their other parents."""
    terms = np.concatenate([table.scores[:, None], table.basis[:, 1 : CURVES + 1]], axis=1).reshape(-1, table.rows)
    chosen, _ = forward_selection(terms @ terms.T / table.rows, table.rows, min(MOST_PREDICTORS, table.rows // 5 + 1))
    chosen = chosen[:: CURVES + 1]
    needs = np.eye(table.size, dtype=bool)
    needs[np.nonzero(chosen >= 0)[0], chosen[chosen >= 0] // (CURVES + 1)] = True
    for j, chose_j in enumerate(needs.T & ~needs):
        needs[j, np.flatnonzero(chose_j)[: PATCH_SIZE // 2]] = True
    return needs
