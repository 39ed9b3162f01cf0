"""Remove the differences between cell types, batches and sexes, which would otherwise pass for regulation."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causal_core.data.matrix import Block
from causal_core.errors import InputError, quoted
from causal_core.preparation.annotations import (
    MOST_GROUPS,
    NOTABLE_SHARE,
    find_annotation,
    is_amount,
    levels,
    treatments,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Adjustment:
    """The regression of genes on some annotations. It is fitted beside the treatments, so it leaves their effects."""

    def __init__(self, annotations: pd.DataFrame | None, names: Sequence[str]) -> None:
        self.names = [str(find_annotation(annotations, name).name) for name in names]
        spared = treatments(annotations)
        self.spared = [] if set(spared) & set(self.names) else spared
        self._design, self._kept = design(annotations, self.names), design(annotations, self.spared)
        self._kept_inverse = _inverse((self._kept.T @ self._kept).toarray())
        self._shared = (self._design.T @ self._kept).toarray()
        gram = (self._design.T @ self._design).toarray()
        self._inverse = _inverse(gram - self._shared @ self._kept_inverse @ self._shared.T, gram.max(initial=0))
        if names and np.linalg.matrix_rank(self._inverse, hermitian=True) + 1 > self._design.shape[0] / 2:
            raise InputError(
                f"Adjusting for {quoted(names)} would leave too little to compare. Adjust for fewer groups."
            )

    def _fit(self, block: Block) -> tuple[np.ndarray, np.ndarray]:
        """The annotations' products with what the treatments leave of each gene, and their effects."""
        products = self._design.T @ block - self._shared @ (self._kept_inverse @ (self._kept.T @ block))
        return np.asarray(products), np.asarray(self._inverse @ products)

    def removed_variance(self, block: Block) -> np.ndarray:
        """For each gene. A gene with gaps counts as unaffected."""
        products, effects = self._fit(block)
        return np.nan_to_num((products * effects).sum(0) / block.shape[0], posinf=0, neginf=0)

    def apply(self, values: np.ndarray) -> None:
        """Take the annotations out of `values`, in place. Each gene keeps its mean."""
        for start in range(0, values.shape[1] if self.names else 0, 50):
            block = values[:, start : start + 50]
            present = np.isfinite(block)
            mean = np.where(present, block, 0).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
            shift = np.zeros_like(block)
            # A missing cell is filled with its own fit until that settles, so that it pulls on nothing.
            for _ in range(1 if present.all() else 20):
                shift = self._design @ self._fit(np.where(present, block - mean, shift))[1]
                shift -= np.where(present, shift, 0).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
            block -= shift

    def notes(self, explained: Mapping[str, float]) -> list[str]:
        notes = []
        if self.names:
            notes.append(
                f"Adjusted for {quoted(self.names)}: differences between such groups would pass for regulation. "
                "Each gene is now compared within them. Adjust for nothing to turn this off."
            )
        left = [name for name, share in explained.items() if share >= NOTABLE_SHARE and name not in self.names]
        if left:
            shares = ", ".join(f'"{name}" ({explained[name]:.0%})' for name in left[:5])
            notes.append(
                f"Left in, with the share of a gene's variance that each explains: {shares}. Genes that differ "
                "between its groups can be joined for that reason. Adjust for it to compare only within them."
            )
        return notes


def design(annotations: pd.DataFrame | None, names: Sequence[str], samples: int = 0) -> "csr_array":
    """A constant, then a column for each group or amount. `samples` is needed where there are no annotations."""
    from scipy.sparse import csr_array, hstack

    constant = csr_array(np.ones((samples if annotations is None else len(annotations), 1)))
    return hstack([constant, *(_columns(find_annotation(annotations, name)) for name in names)], format="csr")


def _columns(column: pd.Series) -> "csr_array":
    from scipy.sparse import csr_array

    if is_amount(column):
        amounts = column.replace([np.inf, -np.inf], np.nan)
        return csr_array(((amounts - amounts.mean()) / amounts.std()).fillna(0).to_numpy()[:, None])
    codes, found = pd.factorize(levels(column))
    if len(found) > MOST_GROUPS:
        raise InputError(f'"{column.name}" has {len(found):,} groups, and at most {MOST_GROUPS} can be adjusted for.')
    return csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _inverse(gram: np.ndarray, scale: float = 0) -> np.ndarray:
    """The pseudo-inverse. `scale` is the size of the entries before any cancelling."""
    sizes, axes = np.linalg.eigh(gram)
    real = sizes > 1e-9 * max(scale, sizes.max())
    return np.asarray(axes[:, real] / sizes[real] @ axes[:, real].T)
