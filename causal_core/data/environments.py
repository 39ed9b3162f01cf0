"""Groups of rows that came about in the same way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.design import conditions, perturbations
from causal_core.errors import listed

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SWEEPS = 20


@dataclass(frozen=True, eq=False)
class Environments:
    """Each environment is one set of targets under one condition."""

    codes: np.ndarray
    """Each row's environment."""
    targets: tuple[tuple[str, ...], ...]
    """What was perturbed in each. The controls have nothing."""
    conditions: tuple[str, ...]

    @classmethod
    def of(cls, targets: Sequence[tuple[str, ...]], conditions: Sequence[str]) -> Environments:
        """From each row's targets and condition."""
        codes, found = pd.factorize(pd.Series(list(zip(targets, conditions, strict=True))), sort=True)
        return cls(codes, tuple(each for each, _ in found), tuple(each for _, each in found))

    @classmethod
    def of_data(cls, data: Dataset) -> Environments | None:
        """None where all rows came about alike."""
        perturbed, groups = perturbations(data), conditions(data)
        if perturbed is None and groups is None:
            return None
        sets, labels = perturbed.sets if perturbed else ((),), groups.labels if groups else ("",)
        keys = (perturbed.codes if perturbed else 0) * len(labels) + (groups.codes if groups else 0)
        present, codes = np.unique(keys, return_inverse=True)
        targets = tuple(sets[at] for at in present // len(labels))
        return cls(codes, targets, tuple(labels[at] for at in present % len(labels))) if len(present) > 1 else None

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self))

    @property
    def is_control(self) -> np.ndarray:
        return np.array([not targets for targets in self.targets])

    def label(self, environment: int) -> str:
        targets, condition = listed(self.targets[environment]), self.conditions[environment]
        return f"{targets} ({condition})" if targets and condition else targets or condition or "the controls"

    def in_rows(self, rows: np.ndarray | None) -> Environments:
        return self if rows is None else self._regrouped(self.codes[rows], self.conditions)

    def _regrouped(self, codes: np.ndarray, conditions: Sequence[str]) -> Environments:
        present, codes = np.unique(codes, return_inverse=True)
        merged = Environments.of([self.targets[e] for e in present], [conditions[e] for e in present])
        return replace(merged, codes=merged.codes[codes])

    def aimed_at(self, names: Sequence[str]) -> np.ndarray:
        """Environments × names: True for each target."""
        place, aimed = {name: j for j, name in enumerate(names)}, np.zeros((len(self), len(names)), bool)
        for row, targets in zip(aimed, self.targets, strict=True):
            row[[place[name] for name in targets if name in place]] = True
        return aimed

    def means(self, values: np.ndarray) -> np.ndarray:
        """Environments × columns."""
        return _averaging(self.codes) @ values

    @property
    def batches(self) -> set[str]:
        """The conditions that have controls of their own, so that their shift can be told from a target's."""
        return {condition for condition, targets in zip(self.conditions, self.targets, strict=True) if not targets}

    def across_batches(self) -> Environments:
        """With the rows of each set of targets pooled over the batches."""
        batches = self.batches
        return self._regrouped(self.codes, ["" if each in batches else each for each in self.conditions])

    def batch_shifts(self, means: np.ndarray) -> np.ndarray:
        """Of each environment's means, the part that is its batch's: the fit of mean = batch + targets."""
        if len(self.batches) < 2:
            return np.zeros_like(means)
        pooled = np.empty(len(self), int)
        pooled[self.codes] = self.across_batches().codes
        batch, sizes, controls = pd.factorize(np.array(self.conditions, object))[0], self.sizes, self.is_control
        by_batch, by_targets = _averaging(batch, sizes), _averaging(pooled, sizes)
        shifts = _averaging(batch, sizes * controls) @ means
        for _ in range(SWEEPS):
            shifts = by_batch @ (means - (by_targets @ (means - shifts[batch]))[pooled])
        shifts = shifts[batch] - np.average(shifts[batch], 0, sizes * controls)
        return np.where(np.isin(self.conditions, list(self.batches))[:, None], shifts, 0)


def _averaging(codes: np.ndarray, weights: np.ndarray | None = None) -> csr_array:
    """The matrix that gives each group's weighted mean."""
    from scipy.sparse import csr_array

    weights = np.ones(len(codes)) if weights is None else weights
    return csr_array((weights / np.bincount(codes, weights).clip(1)[codes], (codes, np.arange(len(codes)))))
