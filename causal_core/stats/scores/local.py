"""Reduce a table to a local score, after which a search never touches the rows.

A score gives the cost of a child with some parents: -2 log likelihood, plus a penalty. Each child has its own rows.
This module loads no numba; `stats.scores.costs` evaluates a score.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from causal_core.stats.bases import basis, orthonormal
from causal_core.stats.transforms import unit_length

RIDGE = 1e-9
MOST_COLUMNS = 1200
MOST_CELLS = 1 << 16


class GaussianScore(NamedTuple):
    """Regressions, read from Gram matrices. Children that share their rows share a matrix."""

    rows: np.ndarray
    """How many rows each matrix sums over."""
    grams: np.ndarray
    gram_of: np.ndarray
    """Each child's matrix."""
    per_edge: float
    per_parameter: float
    most_columns: int
    """The most regression columns that one child may have."""
    as_cause: np.ndarray
    """Variables × 2: the first of each variable's columns in a matrix, and their number."""
    as_effect: np.ndarray

    @property
    def widths(self) -> np.ndarray:
        return self.as_cause[:, 1]


class CountScore(NamedTuple):
    """Tables of counts, for data whose columns are all categories."""

    rows: np.ndarray
    """How many rows count for each child."""
    codes: np.ndarray
    """Variables × rows."""
    usable: np.ndarray
    """Variables × rows: 1 where the row counts for that child."""
    per_edge: float
    per_parameter: float
    most_cells: int
    widths: np.ndarray
    """Each variable's number of categories."""


LocalScore: TypeAlias = GaussianScore | CountScore


def make_score(
    values: np.ndarray,
    levels: np.ndarray | None = None,
    splines: int = 1,
    penalty: float = 1.0,
    *,
    features: np.ndarray | None = None,
    usable: np.ndarray | None = None,
) -> LocalScore:
    """qNML if all columns are categories, and otherwise a Gaussian likelihood with an extended BIC penalty.

    `values`, `levels` and `usable` are as in `Problem`. A column of numbers acts as a cause through `splines`
    functions (1 is a line), or through the caller's `features` (rows × variables × functions).
    """
    rows, variables = values.shape
    levels = np.zeros(variables, np.int64) if levels is None else levels
    if levels.all():
        return _count_score(values, levels, penalty, np.ones(values.shape, bool) if usable is None else usable)
    design, as_cause, as_effect = _design(values, levels, splines, features)
    gram = design.T @ design
    score = _gaussian_score(gram, rows, penalty, as_cause, as_effect)
    if usable is not None:
        left_out, gram_of = np.unique(~usable.T, axis=0, return_inverse=True)
        blocks = np.unique(np.vstack([as_cause, as_effect[as_effect[:, 0] >= as_cause[:, 1].sum()]]), axis=0)
        grams = np.array([_without_rows(gram, design[gone], rows, blocks) for gone in left_out])
        score = score._replace(rows=1.0 * rows - left_out.sum(1), grams=grams, gram_of=gram_of.ravel())
    if (score.widths > 1).any():
        np.einsum("gii->gi", score.grams)[:] = 1 + RIDGE
    return score


def correlation_score(correlation: np.ndarray, rows: int, penalty: float = 1.0) -> GaussianScore:
    """The score of straight lines, from a correlation matrix alone."""
    columns = np.column_stack([np.arange(len(correlation)), np.ones(len(correlation), np.int64)])
    return _gaussian_score(np.ascontiguousarray(correlation), rows, penalty, columns, columns)


def _gaussian_score(
    gram: np.ndarray, rows: int, penalty: float, as_cause: np.ndarray, as_effect: np.ndarray
) -> GaussianScore:
    variables, per_parameter = len(as_cause), np.log(rows) / 2
    # The second price lets about one chance edge through in all, however many pairs there are.
    line_price = max(2 * np.log(variables) + np.log(rows), 4 * np.log(variables) - 5)
    return GaussianScore(
        rows=np.array([rows], float),
        grams=gram[None],
        gram_of=np.zeros(variables, np.int64),
        per_edge=penalty * (line_price - per_parameter),
        per_parameter=penalty * per_parameter,
        most_columns=int(min(rows // 2, as_cause[:, 1].sum(), MOST_COLUMNS)),
        as_cause=as_cause,
        as_effect=as_effect,
    )


def _design(
    values: np.ndarray, levels: np.ndarray, splines: int, features: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each variable's orthonormal columns side by side, and where they lie as a cause and as an effect."""
    variables = values.shape[1]
    if features is not None:
        blocks = [orthonormal(features[:, j]) for j in range(variables)]
    elif splines > 1 or levels.any():
        blocks = [basis(column, count, splines) for column, count in zip(values.T, levels, strict=True)]
    else:
        blocks = []
    widths = np.array([block.shape[1] for block in blocks] or [1] * variables)
    as_cause = np.column_stack([np.cumsum(widths) - widths, widths])
    as_effect = np.column_stack([as_cause[:, 0], np.where(levels > 0, widths, 1)])
    if features is not None or not blocks:
        as_effect[:, 0] = np.arange(variables) + (widths.sum() if blocks else 0)
        blocks.append(unit_length(values))
    return np.hstack(blocks), as_cause, as_effect


def _without_rows(gram: np.ndarray, gone: np.ndarray, rows: int, blocks: np.ndarray) -> np.ndarray:
    """The Gram matrix of the other rows, with each block of columns centred and orthonormal again."""
    total = gone.sum(0)
    rest = gram - gone.T @ gone - np.outer(total, total) / max(rows - len(gone), 1)
    # A column that is constant in the rows that are left then explains nothing, and nothing explains it.
    rest[np.diag_indices_from(rest)] += RIDGE
    scale = rest.diagonal() ** -0.5
    rest *= scale * scale[:, None]
    for first, width in blocks[blocks[:, 1] > 1].tolist():
        own = slice(first, first + width)
        whitening = np.linalg.inv(np.linalg.cholesky(rest[own, own]))
        rest[own] = whitening @ rest[own]
        rest[:, own] = rest[:, own] @ whitening.T
    return rest


def _count_score(values: np.ndarray, levels: np.ndarray, penalty: float, usable: np.ndarray) -> CountScore:
    return CountScore(
        rows=np.maximum(usable.sum(0), 1.0),
        codes=np.ascontiguousarray(values.T, np.uint8),
        usable=np.ascontiguousarray(usable.T, np.uint8),
        per_edge=penalty * np.log(len(levels)),
        per_parameter=float(penalty),
        most_cells=min(MOST_CELLS, max(2 * len(values), 64)),
        widths=levels.astype(np.int64),
    )
