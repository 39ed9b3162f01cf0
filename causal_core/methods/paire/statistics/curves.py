"""Curved dependence, through a few basis functions of each variable. Entry [i, j] is about i as a parent of j."""

import numpy as np

from causal_core.methods.paire.statistics.table import BASIS_SIZE, CanonicalTable


def bends(blocks: np.ndarray, rows: int) -> np.ndarray:
    """What a curve in i adds to a straight line as a predictor of j."""
    unexplained = np.maximum(1 - blocks[:, 0, :, 0] ** 2, 1e-4)
    return rows * np.square(blocks[:, 1:, :, 0]).sum(axis=1) / unexplained


def needs_curves(table: CanonicalTable) -> bool:
    """Whether some pair bends by more than chance would give."""
    return not table.levels.all() and bends(table.blocks, table.rows).max() > 22 + 4 * np.log(table.size)


def additive_tests(blocks: np.ndarray, rows: int) -> list[np.ndarray]:
    """Dependence between any two basis functions: alone, given all other variables, and on j itself."""
    size = len(blocks)
    width, each = size * BASIS_SIZE, np.arange(size)
    ridge = 1e-3 + 0.2 * min(width / rows, 3) ** 2
    precision = np.linalg.inv(blocks.reshape(width, width) + ridge * np.eye(width)).reshape(blocks.shape)
    whiten = np.linalg.inv(np.linalg.cholesky(precision[each, :, each]))
    half = (whiten @ precision.reshape(size, BASIS_SIZE, width)).reshape(width, width)
    partial = (whiten @ half.T.reshape(size, BASIS_SIZE, width)).reshape(blocks.shape)
    own = whiten[:, :, 0] / np.linalg.norm(whiten[:, :, 0], axis=1, keepdims=True)
    freedom = max(rows - width, rows / 4)
    return [
        rows * np.einsum("iajb,iajb->ij", blocks, blocks) / BASIS_SIZE,
        freedom * np.einsum("iajb,iajb->ij", partial, partial) / BASIS_SIZE,
        freedom * np.square(np.einsum("iajb,jb->iaj", partial, own)).sum(axis=1),
    ]
