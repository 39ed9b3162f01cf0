"""How every gene of a screen responds to every target. Sparse data stay sparse, and no change of units matters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from scipy.special import ndtri, stdtr

from causal_core.data.environments import Environments
from causal_core.data.matrix import Block, column_blocks, stored_values
from causal_core.errors import InputError, counted
from causal_core.jobs.progress import OnProgress, Progress

MOST_TARGETS = 10_000
MANY_TARGETS = 20
"""From so many, most leave a given gene alone, and so they show what chance looks like."""
FEW_ROWS = 5
"""With fewer rows for each target, the scatter between targets is the better measure of noise."""
HEAP = 0.05
"""A column with this share of its rows at its lowest value holds counts."""
FEWEST_FOR_DEPTH = 50
"""Fewer columns of counts do not show how deeply a cell was sequenced."""
SIZE_ERROR = 0.3
"""Where a target changes the cells' size, the share by which the allowance for that was off in simulated counts."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Responses:
    targets: list[str]
    genes: list[str]
    rows: np.ndarray
    """Of each target."""
    shift: np.ndarray
    """Targets × genes, in standard deviations."""
    z: np.ndarray
    """Standard normal where there is no response."""
    degrees: float
    """Of freedom, of the noise by which `z` is divided."""

    @property
    def own(self) -> np.ndarray:
        """Each target's column, or -1 if it was not measured."""
        return pd.Index(self.genes).get_indexer(self.targets)

    def chances(self) -> np.ndarray:
        """Two-sided p-values."""
        return 2 * stdtr(self.degrees, -np.abs(self.z))


def has_few_rows(environments: Environments) -> bool:
    rows = _targets_of_rows(environments)[1].sum(0)
    return len(rows) >= MANY_TARGETS and bool(np.median(rows) < FEW_ROWS)


def measure_responses(frame: pd.DataFrame, environments: Environments, progress: OnProgress) -> Responses:
    """Regress each gene on the targets, the conditions and the depth of sequencing."""
    targets, aimed = _targets_of_rows(environments)
    count, few = len(targets), has_few_rows(environments)
    if count > MOST_TARGETS:
        raise InputError(
            f"A screen can have {MOST_TARGETS:,} targets, and this one has {count:,}. "
            "Split it, with the controls in each part."
        )
    depth = _depth(frame, few)
    design = hstack([aimed, _conditions(environments), csr_array(depth)], format="csr")
    gram = (design.T @ design).toarray()
    # Where the design cannot tell targets from a condition, the condition takes what they share.
    inverse = np.linalg.inv(gram + np.diag(np.where(np.arange(len(gram)) < count, 1e-4, 1e-9)))
    error = np.sqrt(np.einsum("ij,ij->i", inverse[:count] @ gram, inverse[:count]))[:, None] + 1e-9
    degrees = len(frame) - round(np.einsum("ij,ij->", inverse, gram))
    if degrees < FEW_ROWS and not few:
        raise InputError(
            f"With {counted(len(frame), 'row')} for {counted(count, 'target')}, no response can be told from noise. "
            "Add replicates or controls."
        )

    shifts, skews, done = [], [], 0
    for block, counts in _steadied(frame, few):
        sums = design.T @ block
        sums = sums if isinstance(sums, np.ndarray) else sums.toarray()
        weights, (mean, square, cube) = inverse @ sums, _moments(block)
        variance = np.maximum(square - mean**2, 1e-12)
        left = (len(frame) * square - np.einsum("ij,ij->j", weights, sums)) / max(degrees, 1)
        shifts.append(weights / np.sqrt(variance if few else np.maximum(left, 1e-6 * variance)))
        skews.append(counts * (cube - 3 * mean * variance - mean**3) / variance**1.5)
        done += block.shape[1]
        progress(Progress(0.8 * done / frame.shape[1], "Measuring each gene's responses"))
    weights, genes = np.hstack(shifts), list(frame.columns)
    shift = _without_size(weights[:count], weights[-2]) if depth.size else weights[:count]

    z = shift / error if few else _unskewed(shift / error, np.concatenate(skews) * error)
    if depth.size:
        controls = aimed.sum(1) == 0
        size = aimed.T @ depth[:, 0] / aimed.sum(0) - (depth[controls, 0].mean() if controls.any() else 0)
        z /= np.hypot(1, SIZE_ERROR * size[:, None] * weights[-2] / error)
    if count >= MANY_TARGETS:
        centre, spread = _usual(z, np.array(targets)[:, None] == np.array(genes), recentre=few)
        z = (z - centre) / (spread if few else np.maximum(spread, 1))
        shift = z * error if few else shift
    return Responses(
        targets=targets,
        genes=genes,
        rows=aimed.sum(0).astype(int),
        shift=shift,
        z=z,
        degrees=count / 2 if few else degrees,
    )


def _targets_of_rows(environments: Environments) -> tuple[list[str], csr_array]:
    cells = [(e, target) for e, targets in enumerate(environments.targets) for target in targets]
    column, targets = pd.factorize(np.array([target for _, target in cells], object), sort=True)
    aimed = csr_array((np.ones(len(cells)), ([e for e, _ in cells], column)), shape=(len(environments), len(targets)))
    return list(targets), aimed[environments.codes]


def _conditions(environments: Environments) -> csr_array:
    """A constant, and a column for each condition that has controls or many targets to show its own shift."""
    codes, labels = pd.factorize(np.array(environments.conditions, object))
    shown = np.isin(labels, list(environments.batches)) | (np.bincount(codes) >= MANY_TARGETS / 2)
    rows = codes[environments.codes]
    each = csr_array((np.ones(len(rows)), (np.arange(len(rows)), rows)))[:, np.flatnonzero(shown)]
    return each if shown.all() else hstack([each, csr_array(np.ones((len(rows), 1)))])


def _steadied(frame: pd.DataFrame, every: bool) -> Iterator[tuple[Block, np.ndarray]]:
    """Blocks scaled to the range 0 to 1, and which of their columns hold counts.

    Those, or `every` column, are replaced by their square roots, because their noise grows with their level.
    """
    for block in column_blocks(frame):
        if not isinstance(block, np.ndarray) and not (block.data >= 0).all():
            block = block.toarray()
        values = stored_values(block)
        if isinstance(block, np.ndarray):
            known = np.isfinite(values)
            if not known.all():
                np.copyto(values, np.where(known, values, 0).sum(0) / known.sum(0).clip(1), where=~known)
            values -= values.min(0)
            values /= np.maximum(values.max(0), np.finfo(float).tiny)
            counts = (values == 0).mean(0) >= max(HEAP, 2 / len(values))
            np.sqrt(values, out=values, where=counts | every)
        else:
            stored = np.diff(block.indptr)
            values /= np.repeat(np.maximum(block.max(axis=0).toarray(), np.finfo(float).tiny), stored)
            counts = stored <= (1 - HEAP) * len(frame)
            np.sqrt(values, out=values, where=np.repeat(counts | every, stored))
        yield block, counts


def _moments(block: Block) -> np.ndarray:
    """The means of the first three powers."""
    squares = block * block
    return np.array([block.sum(axis=0), squares.sum(axis=0), (squares * block).sum(axis=0)]) / block.shape[0]


def _depth(frame: pd.DataFrame, few: bool) -> np.ndarray:
    """Rows × 2: each cell's average level over the counts, and its square. Other data have no columns."""
    depth, used = np.zeros(len(frame)), 0
    for block, counts in () if few else _steadied(frame, False):
        mean, square, _ = _moments(block)
        depth += block @ (counts / np.sqrt(np.maximum(square - mean**2, 1e-12)))
        used += int(np.count_nonzero(counts & (mean > 0)))
    if used < FEWEST_FOR_DEPTH:
        return np.empty((len(frame), 0))
    depth = (depth - depth.mean()) / depth.std()
    return np.column_stack([depth, depth**2])


def _without_size(shift: np.ndarray, by_depth: np.ndarray) -> np.ndarray:
    """A cell's depth is a noisy average that strong responses leak into. Most genes' shifts show what it got wrong."""
    telling = by_depth > max(np.median(by_depth) / 2, 0)
    if telling.sum() < FEWEST_FOR_DEPTH / 2:
        return shift
    return shift - np.median(shift[:, telling] / by_depth[telling], 1, keepdims=True) * by_depth


def _unskewed(z: np.ndarray, skew: np.ndarray) -> np.ndarray:
    """A mean of a few rare counts has a long upper tail, which the cube root takes out (Wilson and Hilferty 1931)."""
    skew = np.maximum(skew, 1e-6)
    return np.minimum(z, 6 / skew * (np.cbrt(1 + skew * z.clip(0) / 2) - 1) + skew / 6)


def _usual(z: np.ndarray, own: np.ndarray, recentre: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's centre and spread over the targets that seem to leave it alone."""
    centre = np.median(z, 0) * recentre
    spread = np.median(np.abs(z - centre), 0) / ndtri(0.75) + 1e-9
    for _ in range(3):
        calm = (np.abs(z - centre) <= 3 * spread) & ~own
        count = calm.sum(0).clip(1)
        centre = (z * calm).sum(0) / count * recentre
        spread = 1.014 * np.sqrt((np.square(z - centre) * calm).sum(0) / count) + 1e-9
    return centre, np.maximum(spread, 0.05 * z.std(0))
