"""What the data say about one variable's effect on another, once some other variables are allowed for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from causal_core.data.columns import VARIABLE_TYPES
from causal_core.data.dataset import Dataset
from causal_core.stats.bases import indicators, spline_basis
from causal_core.stats.noise import could_be_normal
from causal_core.stats.regression import residual
from causal_core.stats.transforms import standardised

_SPLINES = 5
_ROWS_PER_TERM = 6
_MOST_PRODUCTS = 60


@dataclass(frozen=True)
class Gain:
    """How much better a fit becomes with some more terms."""

    statistic: float
    """The likelihood-ratio statistic, which is chi-squared with `terms` degrees of freedom if they add nothing."""
    terms: int
    share: float
    """The part of the remaining variance that they explain."""
    rows: int

    @property
    def price(self) -> float:
        """What a search asks of these terms: BIC's penalty, and as much again for the edge itself."""
        return (self.terms + 1) * math.log(self.rows)

    @property
    def is_clear(self) -> bool:
        return self.terms > 0 and self.statistic > self.price


@dataclass(frozen=True, eq=False, kw_only=True)
class Effect:
    line: Gain
    """Of a straight line in the source, or of its categories."""
    bend: Gain
    """Of a curve, beyond that line."""
    curve: Gain
    """Of the line and the bend together."""
    interplay: Gain
    """Of products with the other variables, beyond that curve."""
    points: pd.DataFrame
    """source, target, residual (the target less what the others add), and fit (what the source adds)."""
    is_bend_robust: bool
    """Whether the bend stands when outliers and uneven noise are allowed for."""
    is_normal: bool
    """Whether what is left of the target could be Gaussian noise."""

    @property
    def is_clear(self) -> bool:
        return self.line.is_clear or self.curve.is_clear

    @property
    def is_curved(self) -> bool:
        return self.bend.is_clear and self.is_bend_robust and self.bend.statistic > 0.15 * self.curve.statistic


class Effects:
    """Additive least-squares fits: a spline for each number, and a level for each category."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    def is_number(self, name: str) -> bool:
        return self.data.types[name] == "continuous"

    def is_modelled(self, name: str) -> bool:
        return self.data.types[name] in VARIABLE_TYPES and self.column(name).nunique() > 1

    def column(self, name: str) -> pd.Series:
        """The variable, with anything that is not a finite number as missing."""
        column = self.data.frame[name].reset_index(drop=True)
        if not self.is_number(name):
            return column.astype(object)
        values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        return pd.Series(np.where(np.isfinite(values), values, np.nan), name=name)

    def effect(self, source: str, target: str, others: Sequence[str] = (), *, straight: bool = False) -> Effect | None:
        """None if the complete rows are too few. With `straight`, the others are allowed for by straight lines."""
        others = [name for name in dict.fromkeys(others) if name not in (source, target) and self.is_modelled(name)]
        if not self.is_modelled(source) or not self.is_modelled(target):
            return None
        table = pd.concat([self.column(name) for name in (source, target, *others)], axis=1).dropna()
        rows = len(table)
        if rows < len(others) + 8 or table[source].nunique() < 2 or table[target].nunique() < 2:
            return None
        roomy = rows >= _ROWS_PER_TERM * (_SPLINES + 1) * (len(others) + 1) / 2
        (line, bend), response = self._terms(table[source]), self._terms(table[target])[0]
        rest = [self._terms(table[name]) for name in others]
        lines = np.hstack([np.zeros((rows, 0)), *(terms[0] for terms in rest)])
        base = np.hstack([np.ones((rows, 1)), lines, *(terms[1] for terms in rest if roomy and not straight)])
        products = (line[:, :, None] * lines[:, None, :_MOST_PRODUCTS]).reshape(rows, -1)[:, :_MOST_PRODUCTS]
        blocks = [base, line, bend if rows >= 30 else bend[:, :0], products if roomy else products[:, :0]]
        if sum(block.shape[1] for block in blocks) + response.shape[1] + 3 > rows:
            return None
        fits = _NestedFits(blocks, response)
        shape = np.hstack(blocks[1:3]) @ fits.weights[2][base.shape[1] :, 0]
        noise = response[:, 0] - base @ fits.weights[2][: base.shape[1], 0] - shape
        scale = table[target].std(ddof=0) if self.is_number(target) else np.nan
        points = {"source": table[source], "target": table[target], "residual": (shape + noise) * scale}
        return Effect(
            line=fits.gain(0, 1),
            bend=fits.gain(1, 2),
            curve=fits.gain(0, 2),
            interplay=fits.gain(2, 3),
            points=pd.DataFrame(points | {"fit": shape * scale}),
            is_bend_robust=not self.is_number(target) or _is_robust(np.hstack(blocks[:2]), blocks[2], response),
            is_normal=could_be_normal(noise),
        )

    def _terms(self, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Centred columns for a straight line or the categories, and for the bends of a natural cubic spline."""
        if not self.is_number(str(column.name)):
            codes, levels = pd.factorize(column)
            marks = indicators(codes, max(len(levels), 2))
            return marks - marks.mean(0), marks[:, :0]
        terms = standardised(spline_basis(column.to_numpy(), _SPLINES))
        return terms[:, :1], terms[:, 1:]


class _NestedFits:
    """Least squares on the first block, on the first two, and so on, from one pass over the rows."""

    def __init__(self, blocks: list[np.ndarray], response: np.ndarray) -> None:
        self.rows, ends = len(response), np.cumsum([block.shape[1] for block in blocks])
        triangle = np.asarray(np.linalg.qr(np.hstack([*blocks, response]), mode="r"))
        goal = triangle[:, ends[-1] :]
        solutions = [np.linalg.lstsq(triangle[:, :end], goal, rcond=1e-11) for end in ends]
        self.weights, self.ranks = [solution[0] for solution in solutions], [solution[2] for solution in solutions]
        left = [goal - triangle[:, :end] @ weights for end, weights in zip(ends, self.weights, strict=True)]
        self.scatters = [errors.T @ errors + 1e-20 * self.rows * np.eye(goal.shape[1]) for errors in left]

    def gain(self, smaller: int, larger: int) -> Gain:
        before, after = self.scatters[smaller], self.scatters[larger]
        drop = max(np.linalg.slogdet(before)[1] - np.linalg.slogdet(after)[1], 0)
        terms = int(self.ranks[larger] - self.ranks[smaller]) * len(before)
        share = max(1 - after.trace() / before.trace(), 0)
        return Gain(float((self.rows - self.ranks[larger]) * drop), terms, float(share), self.rows)


def _is_robust(kept: np.ndarray, added: np.ndarray, response: np.ndarray) -> bool:
    """Wooldridge's score test for the added terms, which does not assume one noise level, at about the 1% level."""
    left = residual(np.hstack([added, response]), kept)
    scores = left[:, :-1] * left[:, -1:]
    return bool(scores.sum(0) @ np.linalg.lstsq(scores, np.ones(len(scores)))[0] > 4 + 2.3 * added.shape[1])
