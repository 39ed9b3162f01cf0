"""What the decoders predict. A number is one target. A category is a few: is it the commonest? If not, the next?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy.special import ndtri
from torch import Tensor

from causal_core.stats.transforms import standardised

MOST_HEADS = 5
"""Each costs a fit. Rarer categories than these are taken together where the column is an effect."""
RAREST_HEAD = 5
"""The rows that a further target needs on each side."""
COARSE_SHARE, END_SHARE = 0.1, 0.03
"""Ties shape a column's noise once one value holds so many of the rows, or its lowest or highest value does."""
CELLS = 200
"""A tied column's other values are read to within one such share of the rows."""
OPEN_END = 10.0
"""Standard deviations: as good as infinity."""


class Observed(NamedTuple):
    """Some targets × rows."""

    values: Tensor
    """Of mean 0 and variance 1 where present, and 0 elsewhere."""
    present: Tensor
    """1 where the row counts. It has one column if all do."""
    bounds: Tensor | None
    """For tied targets, the low and the high end of each value's interval on a normal scale, as targets × 2 × rows."""


@dataclass(frozen=True, eq=False)
class Targets:
    """Target j is variable j's first, and the further ones of categories follow all those."""

    heads: list[list[int]]
    """Each variable's targets."""
    values: Tensor
    present: Tensor | None
    bounds: dict[int, Tensor]
    """A count, a floor, a cap or a category is read as an interval of a hidden value, to which noise is added."""

    @classmethod
    def of(cls, values: np.ndarray, levels: np.ndarray, usable: np.ndarray | None, device: str) -> Targets:
        counting = np.ones(values.shape, bool) if usable is None else usable
        split = [_heads(*column) for column in zip(values.T, levels, counting.T, strict=True)]
        targets, heads = [own[0] for own in split], []
        for variable, own in enumerate(split):
            heads.append([variable, *range(len(targets), len(targets) + len(own) - 1)])
            targets += own[1:]
        scores, bounds = np.zeros((len(targets), len(values)), np.float32), {}
        for target, (column, rows) in enumerate(targets):
            seen = column[rows]
            if (shares := _shares_if_tied(seen)) is not None:
                ends = np.tile(np.array([[-OPEN_END], [OPEN_END]], np.float32), len(column))
                ends[:, rows] = ndtri(shares).clip(-OPEN_END, OPEN_END)
                bounds[target], seen = torch.as_tensor(ends, device=device), ndtri(shares.mean(0))
            scores[target, rows] = standardised(seen)
        present = np.array([rows for _, rows in targets])
        on_device = None if present.all() else torch.as_tensor(present, device=device)
        return cls(heads, torch.as_tensor(scores, device=device), on_device, bounds)

    def observed(self, targets: list[int], dtype: torch.dtype) -> Observed:
        """These must all be tied, or none."""
        index = torch.as_tensor(targets, device=self.values.device)
        values = self.values[index].to(dtype)
        present = torch.ones_like(values[:, :1]) if self.present is None else self.present[index].to(dtype)
        tied = targets[0] in self.bounds
        return Observed(values, present, torch.stack([self.bounds[t] for t in targets]).to(dtype) if tied else None)


def commonest_first(codes: np.ndarray) -> np.ndarray:
    """The categories that occur. Ties go by first appearance, so that the coding cannot matter."""
    numbers, categories = pd.factorize(codes)
    ordered: np.ndarray = categories[np.argsort(-np.bincount(numbers), kind="stable")]
    return ordered


def _heads(column: np.ndarray, levels: int, rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each target's values, and the rows that count for it."""
    if not levels:
        return [(column, rows)]
    heads: list[tuple[np.ndarray, np.ndarray]] = []
    for category in commonest_first(column[rows])[:MOST_HEADS]:
        others = rows & (column != category)
        if heads and min(others.sum(), rows.sum() - others.sum()) < RAREST_HEAD:
            break
        heads.append((others.astype(float), rows))
        rows = others
    return heads


def _shares_if_tied(column: np.ndarray) -> np.ndarray | None:
    """2 × rows: the share of the rows below each value, and up to it."""
    _, place, counts = np.unique(column, return_inverse=True, return_counts=True)
    rows = len(column)
    if counts.max() < max(COARSE_SHARE * rows, 2) and counts[[0, -1]].max() < max(END_SHARE * rows, RAREST_HEAD):
        return None
    ends = np.r_[0, counts.cumsum()]
    # A cell ends where a further share of the rows is passed, and on both sides of a frequent value.
    passes = np.diff(ends * CELLS // rows) > 0
    kept = ends[np.r_[True, passes | np.r_[counts[1:] * CELLS >= rows, True]] | (ends == ends[1])]
    cell = np.searchsorted(kept, ends[place], "right")
    return np.array([kept[cell - 1], kept[cell]]) / rows
