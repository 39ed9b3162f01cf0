"""A memo of families. A family is a child with one set of parents, its cost, and the changes that would lower it.

The search meets the same few families again and again, so the score is asked about each only once.
"""

from typing import NamedTuple

import numpy as np

from causal_core.stats.scores.costs import kernel_cost
from causal_core.stats.scores.kernel import ZERO, Scratch, kernel
from causal_core.stats.scores.local import LocalScore

TOLERANCE = 1e-3
"""Costs closer than this are equal."""


class Families(NamedTuple):
    """Family f has the parents items[bounds[2f]:bounds[2f + 1]], followed by the variables worth adding or dropping."""

    frozen: np.ndarray
    """[child, j] is True where knowledge decides whether j is a parent."""
    codes: np.ndarray
    """A random code for each variable as a parent, then as a child. A family's key is their XOR."""
    slots: np.ndarray
    """An open hash table of family numbers. Number 0 is unused, and marks a free slot."""
    keys: np.ndarray
    costs: np.ndarray
    bounds: np.ndarray
    items: np.ndarray
    gains: np.ndarray
    cares: np.ndarray
    """Families × bytes, with a bit set for each of the family's items."""
    size: np.ndarray


@kernel
def is_full(memo: Families) -> bool:
    return memo.size[0] == len(memo.keys) or memo.bounds[2 * memo.size[0]] + len(memo.codes) > len(memo.items)


@kernel
def free_slot(slots: np.ndarray, keys: np.ndarray, key: int) -> int:
    """The slot that holds the key, or else the free one where it belongs."""
    slot = key & (len(slots) - 1)
    while slots[slot] and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def add_family(score: LocalScore, scratch: Scratch, memo: Families, child: int, count: int, key: int) -> int:
    family = memo.size[0]
    memo.size[0] += 1
    memo.slots[free_slot(memo.slots, memo.keys, key)] = family
    memo.keys[family] = key
    memo.costs[family] = kernel_cost(score, scratch, child, count)
    start = end = memo.bounds[2 * family]
    for a in range(count):
        memo.items[end] = scratch.parents[a]
        end += 1
    memo.bounds[2 * family + 1] = end
    gain, frozen, cares = scratch.gain, memo.frozen[child], memo.cares[family]
    for j in range(len(gain)):
        if gain[j] > TOLERANCE and not frozen[j]:
            memo.items[end], memo.gains[end] = j, gain[j]
            end += 1
    memo.bounds[2 * family + 2] = end
    for at in range(start, end):
        cares[memo.items[at] >> 3] |= 1 << (memo.items[at] & 7)
    return family


@kernel
def climb(score: LocalScore, scratch: Scratch, memo: Families, place: np.ndarray, child: int, family: int) -> int:
    """Drop the parents that now come after the child, then add or drop the best variable until none helps.

    If the memo fills up, the family that comes back may be invalid.
    """
    bounds, items, own = memo.bounds, memo.items, place[child]
    while True:
        first, middle, last = bounds[2 * family], bounds[2 * family + 1], bounds[2 * family + 2]
        change, best = -1, 0.0
        for at in range(first, middle):
            if place[items[at]] > own:
                change, best = items[at], np.inf
        for at in range(middle, last):
            if memo.gains[at] > best and place[items[at]] < own:
                change, best = items[at], memo.gains[at]
        if change < 0:
            return family
        key = memo.keys[family] ^ memo.codes[change]
        changed = ZERO + memo.slots[free_slot(memo.slots, memo.keys, key)]
        if not changed:
            if is_full(memo):
                return family
            count = ZERO
            for at in range(first, middle):
                scratch.parents[count] = items[at]
                count += items[at] != change
            scratch.parents[count] = change
            changed = add_family(score, scratch, memo, child, count + (count == middle - first), key)
        if best < np.inf and not memo.costs[changed] < memo.costs[family]:
            return family  # Rounding promised a gain that is not there.
        family = changed
