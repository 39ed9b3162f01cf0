"""How one variable of a series follows from its own past, its causes at their lags, and the calendar."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from causal_core.generate.columns import Column
from causal_core.stats.serial import centred_within, group_means

Link = tuple[str, int]
"""A variable and a lag."""
Lookup = Callable[[str, int], np.ndarray]

TREND_PRICE = 3.0
"""Times BIC's price. A random walk would often pay the plain price, and be pulled back to a line that is not there."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Term:
    """A cause at one lag. A bent one adds a part that levels off, and so cannot run away."""

    link: Link
    column: Column
    centre: float
    is_bent: bool = False

    def features(self, values: np.ndarray) -> np.ndarray:
        if self.column.categories is not None:
            return 1.0 * (values[:, None] == np.arange(1, len(self.column.categories)))
        scores = (values[:, None] - self.centre) / (self.column.spread or 1)
        return np.hstack([scores, np.tanh(scores), np.exp(-scores * scores / 2)]) if self.is_bent else scores


@dataclass(frozen=True, eq=False, kw_only=True)
class Dynamics:
    """For categories, the outputs are the chance of each."""

    column: Column
    terms: tuple[Term, ...]
    calendar_terms: np.ndarray
    """The columns of the calendar that it follows."""
    weights: np.ndarray
    """Features × outputs."""
    doubt: np.ndarray
    """A square root of the covariance of the first output's weights."""
    means: np.ndarray
    """Units × features."""
    levels: np.ndarray
    """Units × outputs."""
    shocks: np.ndarray

    def draw(
        self, lookup: Lookup, calendar: np.ndarray, units: np.ndarray, luck: np.ndarray, tilt: np.ndarray | None
    ) -> np.ndarray:
        """One value for each path. `luck` is uniform, and `tilt` gives each path weights that the data also allow."""
        design = _design(self.terms, lookup, calendar[:, self.calendar_terms]) - self.means[units]
        expected = self.levels[units] + design @ self.weights
        if self.column.categories is not None:
            chances = expected.clip(1e-9).cumsum(1)
            return 1.0 * (chances < luck[:, None] * chances[:, -1:]).sum(1)
        values = expected[:, 0] + self.shocks[(luck * len(self.shocks)).astype(int)]
        if tilt is not None:
            values += np.einsum("pf,pf->p", design, tilt @ self.doubt.T)
        return (
            values.clip(*self.column.body.limits)
            if self.column.body
            else values.clip(self.column.low, self.column.high)
        )


def _design(terms: Sequence[Term], lookup: Lookup, calendar: np.ndarray) -> np.ndarray:
    return np.hstack([*(term.features(lookup(*term.link)) for term in terms), calendar])


def fit_dynamics(
    name: str,
    links: Sequence[Link],
    columns: Mapping[str, Column],
    lookup: Lookup,
    calendar: np.ndarray,
    units: np.ndarray,
    count: int,
) -> Dynamics:
    """The rows must be complete. The calendar's first column is the trend, and `count` is the number of units."""
    column, own = columns[name], lookup(name, 0)
    target = own[:, None] if column.categories is None else 1.0 * (own[:, None] == np.arange(len(column.categories)))
    centred, rows = centred_within(target, units), len(own)

    def solve(terms: Sequence[Term], kept: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        design = centred_within(_design(terms, lookup, calendar[:, kept]), units)
        inverse = np.linalg.inv(design.T @ design + 1e-9 * rows * np.eye(design.shape[1]))
        weights = inverse @ (design.T @ centred)
        return weights, centred - design @ weights, inverse

    def cost(terms: Sequence[Term], kept: np.ndarray) -> float:
        weights, left, _ = solve(terms, kept)
        price = np.log(rows) * (len(weights) + (TREND_PRICE - 1) * (0 in kept))
        return float(rows * np.log(np.square(left).sum() + 1e-300) + price)

    terms = [Term(link=link, column=columns[link[0]], centre=float(lookup(*link).mean())) for link in links]
    waves = np.arange(1, calendar.shape[1])
    kept = min((waves, np.r_[0, waves]), key=lambda option: cost(terms, option))
    for at, term in enumerate(terms):
        bent = [*terms[:at], replace(term, is_bent=True), *terms[at + 1 :]]
        terms = bent if cost(bent, kept) < cost(terms, kept) else terms
    weights, left, inverse = solve(terms, kept)
    shocks = left[:, 0] * (rows / max(rows - len(weights) - len(np.unique(units)), 1)) ** 0.5

    def by_unit(values: np.ndarray) -> np.ndarray:
        """A unit with no row to learn from gets the mean of all."""
        means = np.tile(values.mean(0), (count, 1))
        means[np.unique(units)] = group_means(values, units)[np.unique(units)]
        return means

    sizes, axes = np.linalg.eigh(inverse)
    return Dynamics(
        column=column,
        terms=tuple(terms),
        calendar_terms=kept,
        weights=weights,
        doubt=axes * sizes.clip(0) ** 0.5 * shocks.std(),
        means=by_unit(_design(terms, lookup, calendar[:, kept])),
        levels=by_unit(target),
        shocks=shocks,
    )
