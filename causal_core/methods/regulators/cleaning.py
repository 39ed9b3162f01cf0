"""Take out of the genes what would join them without regulation: depth and hidden factors. The treatment stays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import orth

from causal_core.errors import counted, listed
from causal_core.graphs.result import hidden_table
from causal_core.methods.protocol import Problem
from causal_core.methods.regulators import factors
from causal_core.methods.regulators.study import Study
from causal_core.stats.regression import least_squares, residual
from causal_core.stats.transforms import standardised, thinned, unit_length

FEWEST_GENES = 50
MOST_PROBES = 1500
"""The factors are sought among this many genes, and then taken out of all."""
ROWS_PER_SLOPE = 10
"""What a stratum needs for each slope of its own."""
POOLED_SHARE = 0.25
"""Of a gene's variance in a stratum. It keeps a stray count from looking large where the gene is off."""
ROWS_PER_FACTOR = 5
MOST_LINKS = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class Cleaned:
    values: np.ndarray
    """Samples × genes."""
    spent: np.ndarray
    """An orthonormal basis of what is gone from every gene. Shuffled genes must lose it too, to be a fair match."""
    factors: np.ndarray
    loadings: np.ndarray
    """Genes × factors: correlations."""
    tissue: np.ndarray
    """For each gene, the number from 1 of the tissue that it marks, or 0."""
    single_cells: bool = False

    @property
    def names(self) -> list[str]:
        return [f"Hidden {number + 1}" for number in range(self.factors.shape[1])]

    def links(self, genes: tuple[str, ...]) -> pd.DataFrame:
        """Each factor with the genes that show it best. It is taken out of all the others too."""
        return hidden_table(
            (name, genes[j], np.sign(loading[j]))
            for name, loading in zip(self.names, self.loadings.T, strict=True)
            for j in np.argsort(-np.abs(loading))[:MOST_LINKS]
            if abs(loading[j]) >= np.abs(loading).max() / 3
        )

    def notes(self, genes: tuple[str, ...]) -> list[str]:
        if not self.names:
            return []
        shown = self.links(genes).groupby("cause", sort=False)["target"]
        each = " ".join(f"{name} shows most in {listed(list(its[:4]))}." for name, its in list(shown)[:5])
        return [
            f"Took {counted(len(self.names), 'hidden factor')} out of the genes, such as an unrecorded batch, cell "
            f"type or contaminating tissue, which would have joined them. {each}"
        ]


def clean(problem: Problem, study: Study | None, is_listed: np.ndarray, find_hidden: bool = True) -> Cleaned:
    """`is_listed` is a mask of the genes that the user named as regulators."""
    values, none, genes = problem.values, problem.values[:, :0], len(problem.names)
    tissue = np.zeros(genes, int)
    if study is None:
        return Cleaned(values=values, spent=none, factors=none, loadings=np.zeros((genes, 0)), tissue=tissue)
    study, probes = study.in_rows(problem.rows), thinned(np.arange(genes), MOST_PROBES)
    kept, seeks = orth(study.kept), find_hidden and genes >= FEWEST_GENES
    strata = study.strata if study.single_cells else np.zeros(len(values), int)
    slopes = none if study.depth is None else standardised(standardised(study.depth)[:, None] ** [1, 2])

    tissues = states = broad = none
    if seeks and not study.single_cells:
        tissues = factors.tissues(standardised(values[:, probes]), is_listed[probes])
        tissues = tissues[:, np.square(kept.T @ tissues).sum(0) < len(values) / 2]  # The rest are responses.
        tissues = tissues[:, : len(values) // ROWS_PER_FACTOR]
    for number, score in enumerate(tissues.T, 1):
        tissue[unit_length(score) @ unit_length(values) > factors.TIGHT**0.5] = number
    if tissues.size:
        values = values - tissues @ least_squares(_beside(values, kept), _beside(tissues, kept))[0]
    if seeks:
        z = _within(_beside(values[:, probes], kept), strata, slopes, study.single_cells)
        states = factors.states(standardised(z))
        strata = np.unique(np.column_stack([strata, states]), axis=0, return_inverse=True)[1]
        z = standardised(_within(z, strata, slopes, study.single_cells))
        broad = factors.batches(z, study.single_cells)[:, : len(values) // ROWS_PER_FACTOR + 1 - tissues.shape[1]]

    if study.single_cells or states.size or broad.size or slopes.size:
        rest = _beside(values, kept)
        values = values - rest + _within(rest, strata, np.hstack([slopes, broad]), study.single_cells)
    found = standardised(np.hstack([tissues, states, broad]))
    gone = _beside(np.hstack([study.removed, slopes, found]), kept)
    axes, sizes, _ = np.linalg.svd(gone, full_matrices=False)
    return Cleaned(
        values=values,
        spent=axes[:, sizes > 1e-6],
        factors=found,
        loadings=_loadings(problem.values, found, kept) if found.size else np.zeros((genes, 0)),
        tissue=tissue,
        single_cells=study.single_cells,
    )


def _loadings(values: np.ndarray, factors: np.ndarray, kept: np.ndarray) -> np.ndarray:
    return np.asarray(unit_length(_beside(values, kept)).T @ unit_length(_beside(factors, kept)))


def _beside(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return np.asarray(values - basis @ (basis.T @ values))


def _within(values: np.ndarray, strata: np.ndarray, slopes: np.ndarray, rescale: bool) -> np.ndarray:
    """Residuals from each stratum's own fit, since on a log scale with zeros no effect is the same in every stratum."""
    left = residual(values, slopes)
    pooled = left.var(0) + 1e-300
    for rows in pd.Series(strata).groupby(strata).indices.values():
        if len(rows) >= ROWS_PER_SLOPE:
            own = residual(left[rows], slopes[rows, : len(rows) // ROWS_PER_SLOPE - 1])
            left[rows] = own / np.sqrt(POOLED_SHARE + (1 - POOLED_SHARE) * own.var(0) / pooled) if rescale else own
    return left
