"""How well a variable's parents explain it, under each ordinary model, and whether that model fits.

Every gain is in nats, against the variable's own distribution. So gains compare across models and kinds of column.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from causal_core.methods.directions.columns import Column
from causal_core.methods.protocol import Problem
from causal_core.stats.independence import dependence, rank_polynomials
from causal_core.stats.noise import entropy, log_spread, negentropy
from causal_core.stats.regression import least_squares, residual
from causal_core.stats.transformation import fit_transformation
from causal_core.stats.transforms import normal_scores, thinned

MODELS = (
    "transformed line",
    "transformed curve",
    "line, any noise",
    "curve, any noise",
    "curve, uneven noise",
    "line, normal noise",
    "curve, normal noise",
    "line, nearly normal noise",
    "curve, nearly normal noise",
    "ranks",
    "ranks, uneven noise",
    "best",
)
LIKELIHOODS, EVEN_LIKELIHOODS = 5, 4
"""The first models hold for a column of any distribution. "best" is the best of those."""
RESIDUALS = 4
MOST_ROWS = 1500
FEWEST_ROWS = 8
PLAIN_DEPENDENCE, PLAIN_NATS = 5.0, 7.0
"""Normal noise about a straight line passes either of these about once in a thousand variables."""


@dataclass(frozen=True, eq=False)
class Family:
    gains: np.ndarray
    """One for each of MODELS."""
    misfit: np.ndarray
    """How much each residual still depends on the parents, as a z-score."""
    misfit_by_parent: dict[int, np.ndarray]


NO_PARENTS = Family(np.zeros(len(MODELS)), np.zeros(RESIDUALS), {})


class Families:
    """It fits each family once, on a sample of rows that depends on neither their order nor the columns' names."""

    def __init__(self, problem: Problem, most_rows: int = MOST_ROWS) -> None:
        scores = normal_scores(problem.values)
        keys = scores @ np.cos(np.arange(scores.shape[1])), np.square(scores).sum(1).round(9)
        self.order = np.lexsort(keys)
        self.sample = thinned(self.order, most_rows)
        self.scores, self.rows = scores[self.sample], len(self.sample)
        self._values, self._nominal = problem.unranked()[self.sample], np.isin(problem.names, problem.nominal)
        self._usable = None if problem.usable is None else problem.usable[self.sample]
        self._jitter = np.random.default_rng(problem.seed).random((2, self.rows))
        self.column, self._fit = cache(self._column), cache(self._fit_anew)

    def _column(self, j: int, child: int | None = None) -> Column:
        """In the rows that count for `child`."""
        rows = slice(None) if self._usable is None or child is None else self._usable[:, child]
        return Column(self._values[rows, j], self._nominal[j], self._jitter[0, rows])

    def _columns(self, child: int, parents: list[int]) -> list[Column]:
        every_row = self._usable is None or self._usable[:, child].all()
        return [self.column(j) if every_row else self.column(j, child) for j in (child, *parents)]

    def fit(self, child: int, parents: set[int]) -> Family:
        return self._fit(child, frozenset(parents)) if parents else NO_PARENTS

    def cost(self, child: int, parents: set[int]) -> float:
        return -2 * self.fit(child, parents).gains[-1]

    def _fit_anew(self, child: int, parents: frozenset[int]) -> Family:
        effect, *causes = self._columns(child, sorted(parents))
        if len(effect.values) < FEWEST_ROWS or len(effect.counts) < 2:
            return NO_PARENTS
        gains, residuals = _fit_models(effect, causes, self._jitter[1, : len(effect.values)])
        shapes = [rank_polynomials(left) for left in residuals]
        each = np.array([[dependence(shape, cause.rank_curves) for shape in shapes] for cause in causes])
        return Family(gains, each.sum(0) / len(each) ** 0.5, dict(zip(sorted(parents), each, strict=True)))

    def fits_added_noise(self, child: int, parents: set[int]) -> bool:
        """Whether what curves of the parents leave of the child is free of them."""
        effect, *causes = self._columns(child, sorted(parents))
        if len(effect.values) < FEWEST_ROWS:
            return True
        curves = [cause.curves for cause in causes]
        return effect.is_smooth and (not causes or _is_free(residual(effect.number, np.hstack(curves)), causes))

    def is_plain(self, child: int, parents: set[int]) -> bool:
        """Whether a straight line with normal noise fits. Between two such variables, no shape tells a direction."""
        effect, *causes = self._columns(child, sorted(parents))
        if not effect.is_smooth:
            return False
        lines = np.hstack([np.zeros((len(effect.values), 0)), *(cause.line for cause in causes)])
        left = residual(effect.number, lines)
        return len(left) * negentropy(left) < PLAIN_NATS and _is_free(left, causes)


def _is_free(left: np.ndarray, causes: list[Column]) -> bool:
    shape = rank_polynomials(left)
    return all(dependence(shape, cause.rank_curves) < PLAIN_DEPENDENCE for cause in causes)


def _fit_models(effect: Column, causes: list[Column], jitter: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The gain of each model, less a nat for each parameter, and what four of the models leave."""
    rows, lines = len(effect.values), np.hstack([cause.line for cause in causes])
    roomy = sum(cause.curves.shape[1] for cause in causes) < rows / 4
    blocks = [cause.curves if roomy else cause.line for cause in causes]
    curves, slow = np.hstack(blocks), np.hstack([cause.rank_curves if roomy else cause.line for cause in causes])
    sizes = np.array([lines.shape[1], curves.shape[1]])
    transformed, left = _transformed(effect, lines, blocks, jitter)
    if effect.is_nominal:
        gains = np.tile(transformed - sizes * len(effect.responses), len(MODELS) // 2).clip(0)
        return np.append(gains[:-1], gains.max()), [left] * RESIDUALS

    added = [residual(effect.number, design) for design in (lines, curves)]
    normal = -rows * np.log([_spread(each) for each in added]) - sizes
    shaped = normal + rows * (np.array([negentropy(each) for each in added]) - negentropy(effect.number))
    free = rows * (effect.entropy - np.array([entropy(each) for each in added])) - sizes
    evened = added[1] * np.exp(-log_spread(added[1], slow))
    uneven = rows * (effect.entropy - entropy(evened)) - curves.shape[1] - slow.shape[1]
    ranked = residual(effect.scores, slow)
    ranks = -rows * np.log([_spread(ranked), _spread(ranked * np.exp(-log_spread(ranked, slow)))])
    # A model that does worse than no parents at all is not used.
    likelihoods = np.array([*transformed - sizes, *free, uneven]).clip(0)
    every = [*likelihoods, *normal, *shaped, *ranks - slow.shape[1] * np.array([1, 2]), likelihoods.max()]
    return np.array(every), [left, *added, evened]


def _spread(values: np.ndarray) -> float:
    return float(np.sqrt(values @ values / len(values))) + 1e-9


def _transformed(
    effect: Column, lines: np.ndarray, blocks: list[np.ndarray], jitter: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The transformation model's gains with lines and with curves, and the noise of the better."""
    gains, noises, curves = np.zeros(2), [], np.hstack(blocks)
    starts = np.cumsum([0, *(block.shape[1] for block in blocks[:-1])]).clip(max=curves.shape[1] - 1)
    for rows, response in effect.responses:
        straight = bent = fit_transformation(response, lines[rows] - lines[rows].mean(0))
        weights, left = least_squares(response.scores, curves[rows])
        extra = curves.shape[1] - lines.shape[1]
        if extra > 0 and len(left) * np.log(_spread(residual(response.scores, lines[rows])) / _spread(left)) > extra:
            # Each parent's curve is taken from least squares, and only its size is fitted here.
            design = np.hstack([lines[rows], np.add.reduceat(curves[rows] * weights, starts, axis=1)])
            bent = max(straight, fit_transformation(response, design - design.mean(0)), key=lambda fit: fit[0])
        gains += straight[0], bent[0]
        noises.append(bent[1])
    low, high = noises[0]
    return gains, low + jitter * (high - low)
