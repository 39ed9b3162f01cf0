"""The Gaussian score where a variable is a block of orthonormal columns: splines, or a category's indicators."""

import numpy as np

from causal_core.stats.scores.algebra import SMALLEST_VARIANCE, clear, factorise, penalty, subtract, whiten
from causal_core.stats.scores.kernel import ZERO, Regression, Scratch, kernel

BATCH_COLUMNS = 256
EXACT_WORK = 300_000
"""Up to this many multiplications, every candidate is judged exactly."""
PROMISING = 0.4
"""Beyond it, a candidate is judged exactly only if a lower bound on its gain pays this share of its price."""


@kernel
def block_cost(score: Regression, scratch: Scratch, child: int, count: int) -> float:
    columns, listed, gain = scratch.columns, scratch.listed, scratch.gain
    causes = ZERO
    for a in range(count):
        for c in range(score.as_cause[scratch.parents[a], 1]):
            columns[causes] = score.as_cause[scratch.parents[a], 0] + c
            causes += 1
    effects = score.as_effect[child, 1]
    size = causes + effects
    for c in range(effects):
        columns[causes + c] = score.as_effect[child, 0] + c
    factorise(score.gram, columns, size, scratch.factor)
    paid = penalty(score, count, causes, effects)

    screened = size * size * len(score.gram) > 2 * EXACT_WORK
    if screened:
        _bound_gains(score, scratch, causes, size)
    for a in range(count):
        gain[scratch.parents[a]] = np.nan
        listed[a] = scratch.parents[a]
    length = count
    for j in range(len(gain)):
        wider = causes + score.as_cause[j, 1]
        price = penalty(score, count + 1, wider, effects) - paid
        if j == child or wider > score.most_columns or np.isnan(gain[j]):
            gain[j] = -np.inf
        elif screened and not PROMISING * price < gain[j] < 2 * price:
            gain[j] -= price
        else:
            gain[j] = -price
            listed[length] = j
            length += 1
    for a in range(count):
        gain[listed[a]] = paid - penalty(score, count - 1, causes - score.as_cause[listed[a], 1], effects)

    first, width, parent_column = ZERO, ZERO, ZERO
    for last in range(length):
        width += score.as_cause[listed[last], 1]
        if width >= BATCH_COLUMNS or last == length - 1:
            _add_exact_gains(
                score, scratch, listed[first : last + 1], count - first, parent_column, width, causes, size
            )
            first, width, parent_column = last + 1, ZERO, parent_column + width

    for c in range(causes, size):
        paid += 2 * score.rows * np.log(scratch.factor[c * size + c])
    return paid


@kernel
def _bound_gains(score: Regression, scratch: Scratch, causes: int, size: int) -> None:
    """What each block explains of the child's residual, ignoring its overlap with the parents, which only adds."""
    factor, weights, gain = scratch.factor, scratch.small, scratch.gain
    shared = scratch.solved[: len(score.gram)]
    clear(gain)
    for effect in range(causes, size):
        clear(shared)
        for a in range(effect, -1, -1):
            weight = 1.0 if a == effect else 0.0
            for b in range(a + 1, effect + 1):
                weight -= factor[a * size + b] * weights[b]
            weights[a] = weight / factor[a * size + a]
            subtract(shared, weights[a], score.gram[scratch.columns[a]])
        for j in range(len(gain)):
            block, total = shared[score.as_cause[j, 0] :], 0.0
            for c in range(score.as_cause[j, 1]):
                total += block[c] * block[c]
            gain[j] += score.rows * total


@kernel
def _add_exact_gains(
    score: Regression,
    scratch: Scratch,
    batch: np.ndarray,
    drops: int,
    parent_column: int,
    width: int,
    causes: int,
    size: int,
) -> None:
    """The first `drops` of the batch are parents, whose columns start at `parent_column`. The rest are candidates.

    Either gain compares a block's determinant before and after the child's columns are taken into account:
    of its covariance for a candidate, and of its precision for a parent.
    """
    solved, sums, widest = scratch.solved, scratch.sums, 0
    for a in range(size):
        row, source, at = solved[a * width :], score.gram[scratch.columns[a]], 0
        for b in range(len(batch)):
            start, span = score.as_cause[batch[b], 0], score.as_cause[batch[b], 1]
            for c in range(span):
                row[at + c] = 1.0 * (parent_column + at + c == a) if b < drops else source[start + c]
            at, widest = at + span, max(widest, span)
    whiten(scratch.factor, size, solved, width)

    clear(sums[: widest * width])
    for first, last, sign in ((0, causes, 1.0), (causes, size, -1.0)):
        # sums[lag, c] is the product of columns c and c + lag, which holds every block's entries.
        for a in range(first, last):
            for lag in range(widest):
                total, row, shifted = sums[lag * width :], solved[a * width :], solved[a * width + lag :]
                for c in range(width - lag):
                    total[c] += row[c] * shifted[c]
        at = 0
        for b in range(len(batch)):
            start, span = score.as_cause[batch[b], 0], score.as_cause[batch[b], 1]
            own = score.gram[start, start] if b >= drops else 0.0
            scratch.gain[batch[b]] += sign * score.rows * _log_determinant(sums[at:], width, span, own, scratch.small)
            at += span


@kernel
def _log_determinant(sums: np.ndarray, width: int, span: int, own: float, small: np.ndarray) -> float:
    """Of `own` times the identity less the block in `sums`, or of the block itself if `own` is zero."""
    sign, product, total = -1.0 if own else 1.0, 1.0, 0.0
    for a in range(span):
        for b in range(a + 1):
            value = sign * sums[(a - b) * width + b] + (own if a == b else 0.0)
            for c in range(b):
                value -= small[a * span + c] * small[b * span + c] * small[c * span + c]
            if a == b:
                value = max(value, SMALLEST_VARIANCE)
                product *= value
            small[a * span + b] = value / small[b * span + b] if b < a else value
        if a % 8 == 7:
            product, total = 1.0, total + np.log(product)
    return total + np.log(product)
