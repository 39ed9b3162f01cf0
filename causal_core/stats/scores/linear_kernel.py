"""The Gaussian score where each variable is one column, with all candidates judged at once."""

import numpy as np

from causal_core.stats.scores.algebra import SMALLEST_VARIANCE, clear, factorise, penalty, whiten
from causal_core.stats.scores.kernel import Regression, Scratch, kernel


@kernel
def linear_cost(score: Regression, scratch: Scratch, child: int, count: int) -> float:
    gram, gain, columns, solved = score.gram, scratch.gain, scratch.columns, scratch.solved
    variables, size = len(gain), count + 1
    for a in range(count):
        columns[a] = scratch.parents[a]
    columns[count] = score.as_effect[child, 0]
    factorise(gram, columns, size, scratch.factor)

    # The identity rides along after the candidates. It comes back as the inverse factor, which prices each drop.
    width = variables + count
    for a in range(size):
        row, source = solved[a * width : (a + 1) * width], gram[columns[a]]
        for j in range(variables):
            row[j] = source[j]
        for b in range(count):
            row[variables + b] = a == b
    whiten(scratch.factor, size, solved, width)
    explained, shared = scratch.sums[:width], solved[count * width : size * width]
    clear(explained)
    for a in range(count):
        row = solved[a * width :]
        for j in range(width):
            explained[j] += row[j] * row[j]

    paid = penalty(score, count, count, size - count)
    price = penalty(score, size, size, size - count) - paid if count < score.most_columns else np.inf
    needed = 1 - np.exp(-price / score.rows)
    for j in range(variables):
        gain[j] = score.rows * (shared[j] * shared[j] / max(1 - explained[j], SMALLEST_VARIANCE) - needed)
    for j in range(variables):
        if gain[j] > 0:
            gain[j] = -score.rows * np.log(max(1 - needed - gain[j] / score.rows, SMALLEST_VARIANCE)) - price
    refund = paid - penalty(score, count - 1, count - 1, size - count)
    for b in range(count):
        at = variables + b
        gain[columns[b]] = refund - score.rows * np.log(1 + shared[at] * shared[at] / explained[at])
    return 2 * score.rows * np.log(scratch.factor[size * size - 1]) + paid
