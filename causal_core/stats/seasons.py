"""The trend and the seasons of a table of series.

All columns share one set of terms, so that taking the terms out leaves every straight relation as it was.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from causal_core.stats.serial import centred_within, polynomials
from causal_core.stats.transforms import standardised, thinned

DEGREES = (1, 2, 3, 5, 8, 12)
MOST_COLUMNS, MOST_ROUNDS, HARMONICS = 100, 24, 6
ROWS_PER_TERM = 5
LEVEL = 0.005
"""The chance of a needless term in a round, over all columns."""


@dataclass(frozen=True)
class Calendar:
    degree: int = 0
    """Of the trend's polynomial."""
    frequencies: tuple[float, ...] = ()
    """Cycles per step."""

    @property
    def size(self) -> int:
        return self.degree + 2 * len(self.frequencies)

    @property
    def periods(self) -> list[float]:
        """The seasons' lengths in steps, the clearest first, without their harmonics."""
        found: list[float] = []
        for period in sorted((1 / frequency for frequency in self.frequencies), reverse=True):
            if not any(abs(longer / period - round(longer / period)) < 0.02 for longer in found):
                found.append(period)
        return [1 / frequency for frequency in self.frequencies if 1 / frequency in found]

    def terms(self, clock: np.ndarray) -> np.ndarray:
        return np.hstack([polynomials(clock, self.degree), self.waves(clock)])

    def waves(self, clock: np.ndarray) -> np.ndarray:
        angles = 2 * np.pi * np.outer(clock, self.frequencies)
        return np.hstack([np.cos(angles), np.sin(angles)])


def span_of(terms: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Orthonormal columns for what the terms add to the units' means."""
    vectors, sizes, _ = np.linalg.svd(centred_within(terms, units), full_matrices=False)
    return vectors[:, sizes > 1e-7 * np.sqrt(len(terms))]


def find_calendar(now: np.ndarray, before: list[np.ndarray], clock: np.ndarray, units: np.ndarray) -> Calendar:
    """Add terms while one predicts some column better than its own past, `before`, does alone."""
    stacked = np.stack(
        [standardised(centred_within(thinned(part.T, MOST_COLUMNS).T, units)) for part in (now, *before)]
    )
    calendar, room = Calendar(), min(len(now) // ROWS_PER_TERM, len(np.unique(clock)) - 1)
    for _ in range(MOST_ROUNDS):
        trial = _Trial(stacked, clock, units, calendar)
        options = [(replace(calendar, degree=degree), 1.0) for degree in DEGREES if degree > calendar.degree]
        options += [(trial.with_wave(frequency), HARMONICS) for frequency in _harmonics(calendar)]
        if frequency := trial.strongest_wave():
            options.append((trial.with_wave(frequency), np.ptp(clock)))
        surplus = {option: trial.surplus(option, tries) for option, tries in options if option.size <= room}
        if max(surplus.values(), default=0) <= 0:
            break
        calendar = max(surplus, key=surplus.__getitem__)
    return calendar


def _harmonics(calendar: Calendar) -> list[float]:
    known = np.array(calendar.frequencies)
    multiples = (times / period for period in calendar.periods[:3] for times in range(2, HARMONICS + 1))
    return [frequency for frequency in multiples if frequency <= 0.5 and np.abs(known - frequency).min() > 1e-6]


class _Trial:
    """The columns and their pasts, less the terms so far. `left` is (1 + lags) × rows × columns."""

    def __init__(self, stacked: np.ndarray, clock: np.ndarray, units: np.ndarray, calendar: Calendar) -> None:
        self.clock, self.units, self.calendar = clock, units, calendar
        self.span = span_of(calendar.terms(clock), units)
        self.left = stacked - self.span @ (self.span.T @ stacked)
        self.gram = np.einsum("anj,bnj->jab", self.left, self.left) + 1e-10 * len(clock) * np.eye(len(stacked))

    def with_wave(self, frequency: float) -> Calendar:
        return replace(self.calendar, frequencies=(*self.calendar.frequencies, frequency))

    def gains(self, other: Calendar) -> tuple[np.ndarray, np.ndarray]:
        """For each column, the likelihood ratio statistic of the new terms, and its persistence beside them."""
        waves = Calendar(0, other.frequencies[len(self.calendar.frequencies) :]).waves(self.clock)
        terms = np.hstack([polynomials(self.clock, other.degree)[:, self.calendar.degree :], waves])
        shared = span_of(terms - self.span @ (self.span.T @ terms), self.units).T @ self.left
        before, after = np.linalg.inv([self.gram, self.gram - np.einsum("akj,bkj->jab", shared, shared)])[:, :, 0]
        rows = len(self.clock) - other.size - len(np.unique(self.units))
        return rows * np.log(after[:, 0] / before[:, 0]), -after[:, 1:].sum(1) / after[:, 0]

    def surplus(self, other: Calendar, tries: float) -> float:
        gains, persistence = self.gains(other)
        price = chdtri(other.size - self.calendar.size, LEVEL / len(gains) / tries)
        # A random walk wanders like a trend, and gains about three times as much from one as chance would give.
        return float((gains - price * (1 + 2 * persistence.clip(0, 1) ** 2)).max())

    def strongest_wave(self) -> float | None:
        """The highest peak in the periodograms of what each column's own past leaves."""
        from scipy.optimize import minimize_scalar

        bins = np.round(self.clock - self.clock.min()).astype(np.int64)
        steps = int(bins.max()) + 1
        if not 12 <= steps <= 20 * len(bins):
            return None
        shocks = standardised(np.einsum("anj,ja->nj", self.left, np.linalg.inv(self.gram)[:, 0]))
        size = 1 << (3 * steps).bit_length()
        power = np.abs(np.fft.rfft([np.bincount(bins, column) for column in shocks.T], size)) ** 2 / len(bins)
        power[:, : 2 * size // steps] = 0
        if power.max() < np.log(steps * len(power) / LEVEL) / 2:
            return None
        peak = power.max(0).argmax() / size

        def loss(frequency: float) -> float:
            return -(float(np.square(self.gains(self.with_wave(frequency))[0]).sum()) ** 0.5)

        bounds = peak - 1 / size, min(peak + 1 / size, 0.5)
        best = minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 0.002 / size})
        whole = 1 / round(1 / best.x)
        return whole if loss(whole) < best.fun + 6 else float(best.x)
