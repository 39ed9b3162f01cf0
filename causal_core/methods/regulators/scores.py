"""Genes on a common scale that no change of units can alter."""

from dataclasses import dataclass

import numpy as np

from causal_core.stats.transforms import rank_scores, unit_length


@dataclass(frozen=True, kw_only=True)
class Genes:
    """Genes × samples, each gene centred and of length 1."""

    scores: np.ndarray
    """Normal scores, which undo any skew."""
    values: np.ndarray
    """The gene's own scale, on which a saturating response still bends."""

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, genes: np.ndarray) -> "Genes":
        return Genes(scores=self.scores[genes], values=self.values[genes])

    def shuffle(self, rng: np.random.Generator, spent: np.ndarray) -> None:
        """Give each gene its own order of samples, which leaves no relation between them."""
        for scores, values in zip(self.scores, self.values, strict=True):
            order = rng.permutation(len(scores))
            scores[:], values[:] = scores[order], values[order]
        self.take_out(spent)

    def take_out(self, basis: np.ndarray) -> None:
        """Remove an orthonormal basis (samples × columns) from each gene."""
        basis = basis.astype(np.float32)
        for table in (self.scores, self.values) if basis.size else ():
            table -= table @ basis @ basis.T
            table /= np.linalg.norm(table, axis=1, keepdims=True).clip(1e-3)


def standardise(table: np.ndarray, spent: np.ndarray, single_cells: bool) -> Genes:
    """Single cells, and a gene with a heap of equal values inside its range, keep their own scale in `scores` too.

    Such heaps are what centring within cell types makes of zeros, and ranks would bring the types' differences back.
    """
    samples = len(table)
    scores, values = np.empty((2, *table.shape[::-1]), np.float32)
    for gene, column in enumerate(table.T):
        scores[gene] = values[gene] = unit_length(column)
        if single_cells:
            continue
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        if counts[1:-1].max(initial=0) < max(5, 0.03 * samples):
            scores[gene] = unit_length(rank_scores(np.cumsum(counts) - (counts - 1) / 2, samples)[level])
    genes = Genes(scores=scores, values=values)
    genes.take_out(spent)
    return genes
