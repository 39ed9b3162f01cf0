"""Reduce a table to a score, after which the search never touches the rows."""

import numpy as np

from causal_core.stats.scores.kernel import BLOCKS, COUNTS, LINEAR, Score

RIDGE = 1e-9
MOST_COLUMNS = 1200
MOST_CELLS = 1 << 16


def standardised(values: np.ndarray) -> np.ndarray:
    """Centred columns of unit length."""
    centred = values - values.mean(0)
    return centred / np.maximum(np.sqrt(np.einsum("ij,ij->j", centred, centred)), np.finfo(float).tiny)


def spline_basis(column: np.ndarray, size: int) -> np.ndarray:
    """The column, then `size` - 1 natural cubic splines with knots at its quantiles."""
    x = (column - column.mean()) / column.std()
    knots = np.unique(np.quantile(x, np.linspace(0.02, 0.98, size + 1)))
    cubes = np.maximum(x - knots[:, None], 0)
    cubes *= cubes * cubes
    bends = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    return np.vstack([x, bends[:-1] - bends[-1:]]).T


def indicators(codes: np.ndarray, levels: int) -> np.ndarray:
    return (codes[:, None] == np.arange(1, levels)).astype(float)


def orthonormal(block: np.ndarray) -> np.ndarray:
    """Centred orthonormal columns with the same span. The first keeps its direction, and redundant ones go."""
    q, r = np.linalg.qr(standardised(block))
    return q[:, np.abs(r.diagonal()) > 1e-7]


def basis(column: np.ndarray, levels: int, splines: int) -> np.ndarray:
    """The columns through which a variable acts as a cause."""
    if not levels and splines == 1:
        return standardised(column[:, None])
    return orthonormal(indicators(column, levels) if levels else spline_basis(column, splines))


def gaussian_score(
    values: np.ndarray,
    levels: np.ndarray,
    splines: int,
    per_edge: float,
    per_parameter: float,
    features: np.ndarray | None,
) -> Score:
    """Each variable enters as a cause through its splines, its indicators or the given features."""
    rows, variables = values.shape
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
        blocks.append(standardised(values))
    design = np.hstack(blocks)
    del blocks
    gram = design.T @ design
    kind = LINEAR if (widths == 1).all() else BLOCKS
    if kind == BLOCKS:
        gram[np.diag_indices_from(gram)] = 1 + RIDGE
    most = int(min(rows // 2, widths.sum(), MOST_COLUMNS))
    return Score(
        kind, float(rows), per_edge, per_parameter, most, gram, as_cause, as_effect, np.empty((0, 0), np.uint8)
    )


def count_score(values: np.ndarray, levels: np.ndarray, penalty: float) -> Score:
    shape = np.column_stack([np.zeros_like(levels), levels]).astype(np.int64)
    codes = np.ascontiguousarray(values.T, np.uint8)
    per_edge, most = penalty * np.log(len(levels)), min(MOST_CELLS, max(2 * len(values), 64))
    return Score(COUNTS, float(len(values)), per_edge, float(penalty), most, np.empty((0, 0)), shape, shape, codes)


def make_score(
    values: np.ndarray, levels: np.ndarray, splines: int = 1, penalty: float = 1.0, features: np.ndarray | None = None
) -> Score:
    """qNML if all columns are categories, and otherwise a Gaussian likelihood with an extended BIC penalty."""
    rows, variables = values.shape
    if levels.all():
        return count_score(values, levels, penalty)
    # The second price lets about one chance edge through in all, however many pairs there are.
    line_price = max(2 * np.log(variables) + np.log(rows), 4 * np.log(variables) - 5)
    per_parameter = np.log(rows) / 2
    return gaussian_score(
        values, levels, splines, penalty * (line_price - per_parameter), penalty * per_parameter, features
    )
