"""Whether more of a cause goes with more or with less of its effect, given the effect's other causes."""

from collections.abc import Mapping, Sequence

import numpy as np

from causal_core.stats.bases import indicators, natural_bends
from causal_core.stats.transforms import standardised

ROWS_PER_TERM = 6
"""With fewer, the effects are taken to be straight."""
STEADY = 0.6
"""The share of an effect that its trend must carry. A parabola has 0, and a cube of a normal cause 0.6."""
CLEAR = 2.0
"""Standard errors by which the trend must differ from none."""
_KNOTS = np.array([0.05, 0.35, 0.65, 0.95])


def effect_signs(
    values: np.ndarray, levels: np.ndarray, parents: Mapping[int, Sequence[int]], usable: np.ndarray | None = None
) -> dict[tuple[int, int], int]:
    """1 or -1 for each (parent, child) whose effect clearly keeps one direction, and 0 for the others.

    `levels` is 0 for a column whose values have an order, or else its number of categories, which have no sign.
    """
    x = standardised(values).T
    # The small steps keep tied knots apart.
    knots = np.sort(x)[:, (_KNOTS * (len(values) - 1)).astype(int)] + 1e-3 * _KNOTS
    terms = {}
    for j in {j for family in parents.values() for j in family}:
        terms[j] = (
            indicators(values[:, j], levels[j]).T if levels[j] else np.vstack([x[j], natural_bends(x[j], knots[j])])
        )
    signs: dict[tuple[int, int], int] = {}
    for child, family in parents.items():
        if family and not levels[child]:
            rows = slice(None) if usable is None else usable[:, child]
            found = _signs([terms[j][:, rows] for j in family], x[child, rows], [levels[j] > 0 for j in family])
            signs |= {(j, child): sign for j, sign in zip(family, found, strict=True)}
    return signs


def _signs(blocks: list[np.ndarray], response: np.ndarray, is_category: list[bool]) -> list[int]:
    """Each block is terms × rows, with the straight line first."""
    rows = len(response)
    if rows < len(blocks) + 3:
        return [0] * len(blocks)
    if rows < ROWS_PER_TERM * sum(map(len, blocks)):
        blocks = [block if whole else block[:1] for block, whole in zip(blocks, is_category, strict=True)]
    design, response = np.vstack(blocks), response - response.mean()
    design -= design.mean(1, keepdims=True)
    gram = design @ design.T
    inverse = np.linalg.inv(gram + 1e-9 * rows * np.eye(len(gram)))
    weights = inverse @ (design @ response)
    variance = np.square(response - weights @ design).sum() / max(rows - len(gram) - 1, 1)
    signs, start = [], 0
    for block, unordered in zip(blocks, is_category, strict=True):
        own = slice(start, start + len(block))
        trend = gram[start, own] @ weights[own]
        is_clear = trend**2 > CLEAR**2 * variance * (gram[start, own] @ inverse[own, own] @ gram[start, own])
        is_steady = trend**2 > STEADY * gram[start, start] * (weights[own] @ gram[own, own] @ weights[own])
        signs.append(int(np.sign(trend)) if is_clear and is_steady and not unordered else 0)
        start = own.stop
    return signs
