"""The moves through the space of orders: reinsert one variable, descend to a local optimum, kick, and repeat.

Reinsertion is from BOSS (Andrews et al. 2023). Warm-started parent sets and kicks are from FLOP (Wienöbst et al.).
"""

from typing import NamedTuple

import numpy as np

from causal_core.stats.scores.kernel import ZERO, Scratch, entry_point, kernel
from causal_core.stats.scores.local import LocalScore
from causal_core.stats.search.families import TOLERANCE, Families, add_family, climb, is_full


class Walk(NamedTuple):
    """Where one search stands."""

    required: np.ndarray
    """[i, j] is True where knowledge joins i and j, so that neither may pass the other. Empty without knowledge."""
    order: np.ndarray
    place: np.ndarray
    """Twice each variable's position, which leaves room between neighbours for one that is on the move."""
    family: np.ndarray
    trial: np.ndarray
    unsettled: np.ndarray
    """The variables whose best place may have changed."""


@kernel
def _slide(
    score: LocalScore,
    scratch: Scratch,
    memo: Families,
    walk: Walk,
    mover: int,
    goal: int,
    forced: bool,
    patience: float,
) -> tuple[float, int, int]:
    """Try `mover` at each position up to `goal`. Return the best one's change in cost, position and family.

    Each variable that it passes leaves its new family in `walk.trial`. A forced slide takes the last position.
    """
    order, place, cares, costs = walk.order, walk.place, memo.cares, memo.costs
    home, family = place[mover] >> 1, walk.family[mover]
    step = 1 if goal > home else -1
    change, best, best_position, best_family = 0.0, np.inf, home, family
    for position in range(home + step, goal + step, step):
        other = order[position]
        if change > patience or (len(walk.required) and walk.required[mover, other]):
            break
        place[mover] = 2 * position + step
        theirs = walk.trial[other] = walk.family[other]
        if cares[family, other >> 3] >> (other & 7) & 1:
            change -= costs[family]
            family = climb(score, scratch, memo, place, mover, family)
            change += costs[family]
        if cares[theirs, mover >> 3] >> (mover & 7) & 1:
            walk.trial[other] = climb(score, scratch, memo, place, other, theirs)
            change += costs[walk.trial[other]] - costs[theirs]
        if forced or change < best + TOLERANCE:
            best, best_position, best_family = change, position, family
    place[mover] = 2 * home
    return best, best_position, best_family


@kernel
def _move(memo: Families, walk: Walk, mover: int, goal: int, family: int, unsettle: bool) -> None:
    """Carry out a slide."""
    order, home = walk.order, walk.place[mover] >> 1
    step = 1 if goal > home else -1
    walk.trial[mover] = family
    for position in range(home, goal + step, step):
        variable = order[position] = mover if position == goal else order[position + step]
        walk.place[variable] = 2 * position
        before, after = walk.family[variable], walk.trial[variable]
        walk.family[variable] = after
        if unsettle and before != after:
            walk.unsettled[variable] = True
            for changed in (before, after):
                for at in range(memo.bounds[2 * changed], memo.bounds[2 * changed + 1]):
                    walk.unsettled[memo.items[at]] = True


@entry_point
def advance(
    score: LocalScore,
    scratch: Scratch,
    memo: Families,
    walk: Walk,
    parents: np.ndarray,
    kicks: np.ndarray,
    visits: np.ndarray,
    patience: float,
    budget: int,
) -> bool:
    """Go on from the walk's order until no variable is unsettled, and say whether that point was reached.

    A variable with no family yet starts from its row of `parents`. Each (variable, position) of `kicks` is then
    forced, and variables are reinserted in the order of `visits`. It returns early when the memo is full or has
    grown by `budget` families. A slide gives up once the cost has risen by `patience`.
    """
    variables, limit = len(walk.order), memo.size[0] + budget
    for child in range(variables):
        if not walk.family[child]:
            if is_full(memo) or memo.size[0] > limit:
                return False
            count, key = ZERO, memo.codes[variables + child]
            for j in range(variables):
                if parents[child, j]:
                    scratch.parents[count] = j
                    count, key = count + 1, key ^ memo.codes[j]
            family = add_family(score, scratch, memo, child, count, key)
            walk.family[child] = climb(score, scratch, memo, walk.place, child, family)

    turn, idle = 0, 0
    while idle < variables:
        forced = turn < len(kicks)
        mover = kicks[turn, 0] if forced else visits[(turn - len(kicks)) % variables]
        turn, idle = turn + 1, idle + 1
        if not (forced or walk.unsettled[mover]):
            continue
        idle = 0
        best, goal, family = np.inf, ZERO, ZERO
        for side in range(1 if forced else 2):
            end = kicks[turn - 1, 1] if forced else (side + turn) % 2 * (variables - 1)
            slid = _slide(score, scratch, memo, walk, mover, end, forced, np.inf if forced else patience)
            if slid[0] < best - TOLERANCE:
                best, goal, family = slid
        if is_full(memo):
            return False
        if best < (np.inf if forced else TOLERANCE):
            _move(memo, walk, mover, goal, family, forced or best < -10 * TOLERANCE)
        walk.unsettled[mover] = forced
        if memo.size[0] > limit:
            return False
    return True
