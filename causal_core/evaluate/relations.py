"""What the data say about one variable's effect on another, once some other variables are held fixed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from causal_core.data.columns import VARIABLE_TYPES
from causal_core.data.dataset import Dataset
from causal_core.data.design import Perturbations, conditions, perturbations, units
from causal_core.evaluate.gains import Gain, NestedFits
from causal_core.stats.bases import indicators, spline_basis
from causal_core.stats.transforms import standardised, tamed, thinned

BEYOND_CHANCE = 0.001
_SPLINES, _FINE_SPLINES = 5, 12
_ROWS_PER_TERM = 4
_MOST_PRODUCTS = 60
_MOST_LEVELS = 50
_MEDIATION_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Relation:
    """Fits of the target with more and more terms: the others, a line in the source, bends, and products."""

    fits: NestedFits
    source: pd.Series
    target: pd.Series
    terms: np.ndarray
    """The source's line and bends before any centring within groups, so that the fit draws as one curve."""
    scale: float
    """The spread of the target as it was fitted."""
    ranked: tuple[str, ...]
    """The variables whose long tails were replaced by ranks."""

    @cached_property
    def line(self) -> Gain:
        """Of a straight line in the source, or of its categories."""
        return self.fits.gain(0, 1)

    @cached_property
    def bend(self) -> Gain:
        """Of a curve, beyond that line."""
        return self.fits.gain(1, 2)

    @cached_property
    def curve(self) -> Gain:
        """Of the line and the bend together."""
        return self.fits.gain(0, 2)

    @cached_property
    def interplay(self) -> Gain:
        """Of products with the other variables, beyond that curve."""
        return self.fits.gain(2, 3)

    @property
    def best(self) -> Gain:
        """The curve where it adds more than chance would, or else the line. Sentences and plots both use it."""
        return self.curve if self.bend.chance < 0.05 else self.line

    @property
    def is_clear(self) -> bool:
        return self.line.is_clear or self.curve.is_clear

    @property
    def is_beyond_chance(self) -> bool:
        return min(self.line.chance, self.curve.chance) < BEYOND_CHANCE

    @cached_property
    def is_curved(self) -> bool:
        is_large = self.bend.chance < BEYOND_CHANCE / 10 and self.bend.statistic > 0.15 * self.curve.statistic
        return is_large and self.fits.is_robust(2)

    @cached_property
    def acts_jointly(self) -> bool:
        return self.interplay.is_clear and self.fits.is_robust(3)

    @cached_property
    def points(self) -> pd.DataFrame:
        """source, target, residual (the target less what the others add), and fit (what the source adds)."""
        last = 2 if self.best is self.curve else 1
        weights, (base, *own) = self.fits.weights[last][:, 0], self.fits.blocks[: last + 1]
        noise = self.fits.response[:, 0] - np.hstack([base, *own]) @ weights
        fit = self.terms[:, : len(weights) - base.shape[1]] @ weights[base.shape[1] :]
        columns = {"residual": (fit + noise) * self.scale, "fit": fit * self.scale}
        return pd.DataFrame({"source": self.source, "target": self.target} | columns)


class Relations:
    """Additive least-squares fits: a spline for each number, and a level for each category.

    As in the methods, ranks stand in for a long tail, each condition or unit has its own level, and a row in which
    the target was perturbed does not count. The columns of `hidden`, which are estimates of hidden causes by the
    row's position, can be used like variables.
    """

    def __init__(self, data: Dataset, hidden: pd.DataFrame | None = None, is_screen: bool = False) -> None:
        self.is_screen = is_screen
        """The edges come from responses to perturbations, of which a regression over the rows knows nothing."""
        self.data, self.hidden = data, pd.DataFrame() if hidden is None else hidden
        self._columns: dict[str, pd.Series] = {}
        self._varies: dict[str, bool] = {}
        self._mediates: dict[tuple[str, ...], bool] = {}

    @cached_property
    def is_series(self) -> bool:
        """Rows that follow one another would make every figure here too sure, so none is given."""
        return "time" in self.data.types.values()

    @cached_property
    def _groups(self) -> list[np.ndarray]:
        return [groups.codes for groups in (conditions(self.data), units(self.data)) if groups]

    @cached_property
    def _perturbations(self) -> Perturbations | None:
        return perturbations(self.data)

    def is_number(self, name: str) -> bool:
        return name in self.hidden or self.data.types.get(name) == "continuous"

    def is_modelled(self, name: str) -> bool:
        if name not in self._varies:
            is_variable = name in self.hidden or self.data.types.get(name) in VARIABLE_TYPES
            self._varies[name] = is_variable and self.column(name).nunique() > 1
        return self._varies[name]

    def column(self, name: str) -> pd.Series:
        """The variable, with anything that is not a finite number as missing."""
        if name not in self._columns:
            rows = range(len(self.data.frame))
            column = self.hidden[name].reindex(rows) if name in self.hidden else self.data.frame[name].set_axis(rows)
            if self.is_number(name):
                values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
                self._columns[name] = pd.Series(np.where(np.isfinite(values), values, np.nan), name=name)
            else:
                self._columns[name] = column.astype(object)
        return self._columns[name]

    def between(
        self,
        source: str,
        target: str,
        others: Sequence[str] = (),
        *,
        straight: bool = False,
        fine: bool = False,
        ranks: bool = True,
        most_rows: int | None = None,
    ) -> Relation | None:
        """None if the complete rows are too few.

        With `straight`, the others act by straight lines. With `fine`, all curves may wiggle more, and the others
        may interact. Without `ranks`, long tails stay as they are.
        """
        others = [name for name in dict.fromkeys(others) if name not in (source, target) and self.is_modelled(name)]
        if self.is_series or self.is_screen or not self.is_modelled(source) or not self.is_modelled(target):
            return None
        names = [source, target, *others]
        counts = np.all([pd.notna(self.column(name).to_numpy()) for name in names], axis=0)
        if done := self._perturbations:
            counts &= ~done.rows(target)
        rows = np.flatnonzero(counts)
        if len(rows) < len(others) + 8:
            return None
        rows = thinned(rows, most_rows or len(rows))
        columns = [self.column(name).iloc[rows] for name in names]
        if min(column.nunique() for column in columns[:2]) < 2:
            return None
        numbers = {name: column.to_numpy() for name, column in zip(names, columns, strict=True) if self.is_number(name)}
        used = {name: tamed(values[:, None])[:, 0] if ranks else values for name, values in numbers.items()}
        room = len(rows) // _ROWS_PER_TERM
        splines = max(min(_FINE_SPLINES if fine else _SPLINES, room // (len(others) + 1)), 1)
        own = max(splines, _SPLINES) if len(rows) >= 30 else 1
        sizes = [own, 1, *[1 if straight else splines] * len(others)]
        cause, response, *rest = (
            standardised(spline_basis(used[name], size)) if name in used else _levels(column)
            for name, column, size in zip(names, columns, sizes, strict=True)
        )
        line, bend = (cause[:, :1], cause[:, 1:]) if source in used else (cause, cause[:, :0])
        width = 3 if fine and room > _MOST_PRODUCTS else 1
        own_few, *few = (
            terms[:, :width] if n in used else terms for n, terms in zip([source, *others], [cause, *rest], strict=True)
        )
        room -= sum(terms.shape[1] for terms in (cause, *rest))
        joint = _products(list(combinations(few, 2)) if fine else [], len(rows), room)
        base = np.hstack([np.ones((len(rows), 1)), *rest, joint])
        blocks = [base, line, bend, _products([(own_few, terms) for terms in few], len(rows), room - joint.shape[1])]
        *blocks, response = (self._within_groups(block, rows) for block in (*blocks, response))
        if sum(block.shape[1] for block in blocks) + response.shape[1] + 3 > len(rows):
            return None
        ranked = tuple(name for name in used if not np.array_equal(used[name], numbers[name]))
        scale = float(used[target].std()) if target in used else np.nan
        return Relation(NestedFits(blocks, response), columns[0], columns[1], cause, scale, ranked)

    def is_curved(self, source: str, target: str, others: Sequence[str] = ()) -> bool:
        """Ranks bend a straight line, so a curve must show without them too."""
        relation = self.between(source, target, others)
        if relation and relation.is_curved and relation.ranked:
            relation = self.between(source, target, others, ranks=False)
        return bool(relation and relation.is_curved)

    def passes_on(self, first: str, middle: str, last: str) -> bool:
        """Whether the outer two are clearly tied, and holding the middle one fixed takes nearly all of that away."""
        key = (*sorted((first, last)), middle)
        if key not in self._mediates:
            whole = self.between(key[0], key[1], most_rows=_MEDIATION_ROWS)
            self._mediates[key] = False
            if whole and whole.is_clear and (left := self.between(key[0], key[1], [middle], most_rows=_MEDIATION_ROWS)):
                self._mediates[key] = left.best.share < 0.1 * whole.best.share and not left.is_clear
        return self._mediates[key]

    def _within_groups(self, block: np.ndarray, rows: np.ndarray) -> np.ndarray:
        for codes in self._groups if block.size else ():
            block = block - pd.DataFrame(block).groupby(codes[rows]).transform("mean").to_numpy()
        return block


def _levels(column: pd.Series) -> np.ndarray:
    codes, levels = pd.factorize(column)
    marks = indicators(codes, min(max(len(levels), 2), _MOST_LEVELS))
    return marks - marks.mean(0)


def _products(pairs: list[tuple[np.ndarray, np.ndarray]], rows: int, room: int) -> np.ndarray:
    """Each column of one block times each of the other, as far as the rows have room."""
    blocks, room = [np.zeros((rows, 0))], min(room, _MOST_PRODUCTS)
    for a, b in pairs:
        if (room := room - a.shape[1] * b.shape[1]) >= 0:
            blocks.append((a[:, :, None] * b[:, None, :]).reshape(rows, -1))
    return np.hstack(blocks)
