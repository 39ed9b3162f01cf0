"""What a column's values look like, so that generated ones look the same.

Inside the model every value is a float: the number itself, or a category's position.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from causal_core.effects.question import parse_value
from causal_core.errors import InputError

MAX_DECIMALS = 6
SHORT_SCALE = 21
OFTEN = 5
MANY_VALUES = 10
"""So many different values do not share a factor by chance."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Ties:
    """Maps a column with many repeated values onto a smooth scale and back.

    Each distinct value owns a stretch of the scale that is as long as the value is frequent.
    """

    values: np.ndarray
    repeated: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, counts: np.ndarray) -> Ties:
        ends = np.cumsum(counts)
        rows, middles = ends[-1], ends - counts / 2
        reach = ndtri(0.5 / rows)
        wanted = rows * ndtr(np.linspace(reach, -reach, math.isqrt(rows) + 2))
        knots = np.unique(np.searchsorted(ends, wanted))
        inner = np.interp(ends[:-1], middles[knots], values[knots])
        first, last = 2 * values[0] - inner[0], 2 * values[-1] - inner[-1]
        if values[0] > 0:
            first = max(first, values[0] / 2)
        return cls(values=values, repeated=counts > 1, edges=np.r_[first, inner, last])

    def spread(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        cell = np.searchsorted(self.values, values)
        return self.edges[cell] + np.diff(self.edges)[cell] * rng.random(len(values))

    def gather(self, smooth: np.ndarray) -> np.ndarray:
        """Only values seen twice come back exactly, so new values are as common as in held-out rows."""
        centres = (self.edges[:-1] + self.edges[1:]) / 2
        cell = np.searchsorted(self.edges[1:-1], smooth)
        between = np.interp(smooth, centres, self.values) + smooth - smooth.clip(centres[0], centres[-1])
        exact = self.repeated[cell] & (self.edges[0] <= smooth) & (smooth <= self.edges[-1])
        return np.where(exact, self.values[cell], between)


@dataclass(frozen=True, eq=False, kw_only=True)
class Body:
    """The values of a column apart from its spikes."""

    low: float
    limits: tuple[float, float]
    decimals: int | None
    multiple: int
    """What all values are multiples of, as prices may be of 50."""
    ties: Ties | None

    @classmethod
    def of(cls, values: np.ndarray, counts: np.ndarray, limits: tuple[float, float]) -> Body:
        exact = (places for places in range(MAX_DECIMALS + 1) if (values.round(places) == values).all())
        mostly_repeats = (counts == 1).sum() < counts.sum() / 2
        decimals = next(exact, None)
        may_share_factor = decimals == 0 and len(values) >= MANY_VALUES and np.abs(values).max() < 2**53
        return cls(
            multiple=int(np.gcd.reduce(values.astype(np.int64))) if may_share_factor else 1,
            low=values[0],
            limits=limits,
            decimals=decimals,
            ties=Ties.of(values, counts) if mostly_repeats else None,
        )

    def smooth(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.ties.spread(values, rng) if self.ties else values

    def rounded(self, values: np.ndarray) -> np.ndarray:
        if self.decimals is None:
            return values
        return (values / self.multiple).round(self.decimals) * self.multiple + 0.0  # Adding zero turns -0.0 into 0.0.

    def restore(self, smooth: np.ndarray) -> np.ndarray:
        """Put back the column's ties, sign and precision."""
        values = self.ties.gather(smooth) if self.ties else smooth
        if self.low > 0:
            # Below the lowest value seen, approach zero without reaching it.
            values = np.where(values < self.low, self.low / (2 - np.minimum(values / self.low, 1)), values)
        if self.decimals is not None:
            values = self.rounded(values)
            if self.low > 0:
                values = np.maximum(values, self.multiple * 10.0**-self.decimals)
        return values.clip(*self.limits)


@dataclass(frozen=True, eq=False, kw_only=True)
class Column:
    name: str
    dtype: Any
    categories: pd.Index | None
    atoms: np.ndarray
    """Values with a probability of their own: every category, or a spike such as the one at zero."""
    body: Body | None
    low: float
    high: float
    spread: float

    @property
    def step(self) -> float:
        """What the numbers were rounded to, or 0."""
        return 10.0**-self.body.decimals if self.body and self.body.decimals is not None else 0.0

    @property
    def has_amounts(self) -> bool:
        return self.categories is None or self.categories.dtype.kind in "iuf"

    def amounts(self, values: np.ndarray) -> np.ndarray:
        """The numbers that values stand for, even where they are categories such as a rating's."""
        if self.categories is None:
            return values
        return np.append(self.categories.to_numpy(float), np.nan)[np.nan_to_num(values, nan=-1).astype(int)]

    def rounded(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isin(values, self.atoms), values, self.body.rounded(values)) if self.body else values

    def encode(self, column: pd.Series) -> np.ndarray:
        """Floats, with NaN for what is missing."""
        return _encode(column, self.categories)

    def decode(self, values: np.ndarray) -> pd.Series:
        if self.categories is not None:
            shown = _as_booleans(self.categories) if self.dtype == np.dtype(bool) else self.categories
            return pd.Series(shown.take(values.astype(np.intp)), dtype=self.dtype)
        dtype = self.dtype
        if dtype.kind in "iu":
            limits = np.iinfo(getattr(dtype, "numpy_dtype", dtype))
            # An intervention can ask for a value that the type cannot hold.
            if not ((values % 1 == 0) & (limits.min <= values) & (values <= limits.max)).all():
                dtype = np.dtype(float)
        return pd.Series(values, copy=False).astype(dtype)

    def parse(self, value: Any) -> float:
        """One value as a user gives it, which may be text."""
        return parse_value(self.name, value, None if self.categories is None else list(self.categories))


def describe_column(column: pd.Series, categorical: bool) -> Column:
    categories = pd.factorize(column, sort=True)[1] if categorical else None
    known = _encode(column, categories)
    known = known[~np.isnan(known)]
    if not len(known):
        raise InputError(f'Column "{column.name}" has no values. Remove it from the data.')
    values, counts = np.unique(known, return_counts=True)
    spikes = np.ones(len(values), bool) if categorical else _spikes(values, counts)
    return Column(
        name=str(column.name),
        dtype=_generated_dtype(column, categories),
        categories=categories,
        atoms=values[spikes],
        body=None if spikes.all() else Body.of(values[~spikes], counts[~spikes], _limits(values, counts, spikes)),
        low=values[0],
        high=values[-1],
        spread=float(known.std()),
    )


def _generated_dtype(column: pd.Series, categories: pd.Index | None) -> Any:
    """The column's own, unless only gaps or the file's spelling kept it from being whole numbers or booleans."""
    if isinstance(column.dtype, pd.SparseDtype):
        return column.dtype.subtype
    if (
        column.dtype.kind == "f"
        and column.hasnans
        and ((known := column.dropna()) == known.round().clip(-(2.0**53), 2.0**53)).all()
    ):
        return np.dtype(np.int64)
    spelled = set() if categories is None else {str(category).lower() for category in categories}
    return np.dtype(bool) if spelled == {"true", "false"} else column.dtype


def _as_booleans(categories: pd.Index) -> pd.Index:
    return pd.Index([str(category).lower() == "true" for category in categories])


def _encode(column: pd.Series, categories: pd.Index | None) -> np.ndarray:
    if categories is None:
        numbers = column.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)
    if column.dtype == bool and categories.dtype != bool:  # generated from TRUE and FALSE
        categories = _as_booleans(categories)
    codes = categories.get_indexer(column)
    return np.where(codes < 0, np.nan, codes)


def _limits(values: np.ndarray, counts: np.ndarray, spikes: np.ndarray) -> tuple[float, float]:
    """What no value may cross: a spike at an end, a well-used end of a short scale such as 1 to 7, zero, or one."""
    is_end = spikes | ((counts >= OFTEN) & (len(values) <= SHORT_SCALE))
    are_shares = values[0] >= 0 and 0.9 < values[-1] <= 1
    floor = values[0] if is_end[0] else 0.0 if values[0] >= 0 else -np.inf
    return floor, values[-1] if is_end[-1] else 1.0 if are_shares else np.inf


def _spikes(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Zero or an extreme, such as a detection limit, that is far more frequent than the values beside it."""
    padded = np.pad(counts, 1)
    stands_out = (counts >= max(OFTEN, 0.02 * counts.sum())) & (counts >= 3 * np.maximum(padded[:-2], padded[2:]))
    spikes = stands_out & np.isin(values, [values[0], 0, values[-1]])
    spikes[0] |= values[0] == 0 and counts[0] >= 0.1 * counts.sum()
    return spikes if (~spikes).sum() >= 3 else np.ones(len(values), bool)
