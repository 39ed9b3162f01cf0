"""The one interface to every local score: the cost of a family, and what each change to it would save."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba.extending import overload

from causal_core.stats.scores.block_kernel import BATCH_COLUMNS, block_cost
from causal_core.stats.scores.count_kernel import count_cost
from causal_core.stats.scores.kernel import OPTIONS, Regression, Scratch, entry_point
from causal_core.stats.scores.linear_kernel import linear_cost
from causal_core.stats.scores.local import CountScore, GaussianScore, LocalScore


def _gaussian_cost(score: Any, scratch: Any, child: Any, count: Any) -> Any:
    at = score.gram_of[child]
    view = Regression(
        score.rows[at],
        score.per_edge,
        score.per_parameter,
        score.most_columns,
        score.grams[at],
        score.as_cause,
        score.as_effect,
    )
    one_column_each = score.as_cause[-1, 0] + score.as_cause[-1, 1] == len(score.as_cause)
    return linear_cost(view, scratch, child, count) if one_column_each else block_cost(view, scratch, child, count)


def _count_cost(score: Any, scratch: Any, child: Any, count: Any) -> Any:
    return count_cost(score, scratch, child, count)


def kernel_cost(score: LocalScore, scratch: Scratch, child: int, count: int) -> float:
    """The cost of `child` with the first `count` of `scratch.parents`. Kernels call this, and Python `family_cost`."""
    raise TypeError("Only compiled code can call this.")


@overload(kernel_cost, jit_options=OPTIONS)
def _by_type(score: Any, scratch: Any, child: Any, count: Any) -> Callable[..., Any]:
    return _gaussian_cost if score.instance_class is GaussianScore else _count_cost


@entry_point
def _from_python(score: LocalScore, scratch: Scratch, child: int, count: int) -> float:
    return kernel_cost(score, scratch, child, count)


def family_cost(score: LocalScore, scratch: Scratch, child: int, parents: Sequence[int] | np.ndarray) -> float:
    """It also leaves in `scratch.gain[j]` what adding or dropping j would save."""
    scratch.parents[: len(parents)] = parents
    return _from_python(score, scratch, child, len(parents))


def edge_log_odds(score: LocalScore, dag: np.ndarray) -> np.ndarray:
    """[i, j] weighs the DAG with i → j against the DAG without it, all else being equal."""
    scratch = make_scratch(score, int(dag.sum(0).max()))
    odds = np.empty(dag.shape, np.float32)
    for child, chosen in enumerate(np.ascontiguousarray(dag.T)):
        family_cost(score, scratch, child, np.flatnonzero(chosen))
        odds[child] = np.where(chosen, -0.5, 0.5) * scratch.gain
    return odds.T


def make_scratch(score: LocalScore, most_parents: int = 0) -> Scratch:
    """Pages that the kernels never touch take no memory."""
    variables, widest = len(score.widths), int(score.widths.max())
    if isinstance(score, CountScore):
        size, columns, cells = 1, 0, score.codes.shape[1] + score.most_cells
    else:
        size, columns, cells = max(score.most_columns, most_parents * widest) + widest + 1, score.grams.shape[1], 0
    width = max(BATCH_COLUMNS + widest, columns + size if widest == 1 else 0)
    return Scratch(
        gain=np.zeros(variables),
        parents=np.zeros(variables + 1, np.int64),
        columns=np.zeros(size, np.int64),
        listed=np.zeros(variables, np.int64),
        factor=np.empty(size * size),
        solved=np.empty(max(size * width, columns)),
        sums=np.empty(widest * width),
        small=np.empty(max(widest * widest, size)),
        cells=np.empty(cells, np.int32),
    )


def nanoseconds(score: LocalScore, parents: np.ndarray) -> np.ndarray:
    """Roughly what it takes to score a family with so many parents, fitted to timings on one x86 core."""
    variables = len(score.widths)
    if isinstance(score, CountScore):
        return score.codes.shape[1] * (variables + parents**2 / 8)
    size, columns = parents * score.widths.mean() + 1, score.grams.shape[1]
    if (score.widths == 1).all():
        return 600 + (columns + size) * (3 + size / 2 + size**2 / 25)
    return 60 * variables + columns * size / 3 + np.minimum(columns, size + 300) * size**2 / 15
