"""Two variables at a time."""

from dataclasses import dataclass

import numpy as np

from causal_core.data.dataset import Dataset
from causal_core.lessons.exhibits.measures import CHANCE, SPLINES, curve_leftover, numbers, slope_error
from causal_core.lessons.pictures import Finding, Plot, Series, Style
from causal_core.options import option
from causal_core.stats.independence import partial_correlation
from causal_core.stats.regression import least_squares, residual
from causal_core.stats.transforms import thinned

MOST_DOTS = 1_000
SLICES = {"low": (0.08, 0.2), "mid": (0.44, 0.56), "high": (0.8, 0.92)}
"""Quantiles of the variable that is held fixed. A slice is narrow, so that it hardly varies inside one."""
BANDS = 5


@dataclass(frozen=True, kw_only=True)
class Scatter:
    x: str = option("", "The variable along the bottom.")
    y: str = option("", "The variable up the side.")
    given: tuple[str, ...] = option((), "Variables to hold fixed.")

    def measure(self, data: Dataset) -> Finding:
        values = numbers(data, [self.x, self.y, *self.given])
        x, y, given = values[:, 0], values[:, 1], values[:, 2:]
        correlation, chance = partial_correlation(x, y, given)
        slope = float(least_squares(y, np.column_stack([x, given]))[0][0])
        found = {
            "correlation": correlation,
            "slope": slope,
            "doubt": slope_error(y, x, given),
            "linked": chance < CHANCE,
        }
        if len(self.given) == 1:
            overall = _line(x, y, least_squares(y, x[:, None])[0][0], style="dashes")
            plot = Plot(self.x, self.y, [_dots(x, y), overall, *_slices(x, y, given[:, 0], slope)], self.given[0])
        else:
            if self.given:
                x, y = residual(x, given), residual(y, given)
            rest = ", unexplained part" if self.given else ""
            plot = Plot(self.x + rest, self.y + rest, [_dots(x, y, colour=0), _trend(x, y, slope)])
        return Finding(plot, found)


@dataclass(frozen=True, kw_only=True)
class Leftover:
    cause: str = option("", "The supposed cause.")
    effect: str = option("", "The supposed effect.")

    def measure(self, data: Dataset) -> Finding:
        """If the direction is right, what a fitted curve leaves over looks the same at every value of the cause."""
        from scipy.special import chdtrc

        cause, effect = numbers(data, [self.cause, self.effect]).T
        leftover = curve_leftover(effect, cause)
        band = _band(cause)
        counts = np.histogram2d(band, _band(leftover), bins=BANDS)[0]
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(cause)
        pattern = float(((counts - expected)[expected > 0] ** 2 / expected[expected > 0]).sum())
        by_chance = (BANDS - 1) ** 2

        groups = [band == number for number in np.unique(band)]
        centres = [np.median(cause[rows]) for rows in groups]
        series = [_dots(cause, leftover, colour=0)]
        for share in (0.05, 0.95):
            name = "Nine in ten lie between" if share < 0.5 else ""
            series.append(Series(name, centres, [np.quantile(leftover[rows], share) for rows in groups], "line", 5))
        found = {"pattern": pattern / by_chance, "linked": bool(chdtrc(by_chance, pattern) < CHANCE)}
        return Finding(Plot(self.cause, f"{self.effect} left over", series), found)


def _slices(x: np.ndarray, y: np.ndarray, given: np.ndarray, slope: float) -> list[Series]:
    """All slices share the slope that holds `given` fixed."""
    if len(levels := np.unique(given)) <= len(SLICES):
        slices = {f"{level:g}": given == level for level in levels}
    else:
        bounds = {name: np.quantile(given, span, method="nearest") for name, span in SLICES.items()}
        slices = {name: (low <= given) & (given <= high) for name, (low, high) in bounds.items()}
    series = []
    for colour, (name, rows) in enumerate(slices.items()):
        series.append(_dots(x[rows], y[rows], colour=colour, name=name))
        series.append(_line(x[rows], y[rows], slope, colour=colour))
    return series


def _trend(x: np.ndarray, y: np.ndarray, slope: float) -> Series:
    """A curve where it leaves clearly less over than a straight line does."""
    leftover = curve_leftover(y, x)
    if leftover.var() > residual(y, x[:, None]).var() * len(x) ** (-SPLINES / len(x)):
        return _line(x, y, slope, colour=5)
    rising = thinned(np.argsort(x), MOST_DOTS)
    return Series("", x[rising], (y - leftover)[rising], "line", 5)


def _band(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.quantile(values, np.arange(1, BANDS) / BANDS), values)


def _dots(x: np.ndarray, y: np.ndarray, *, colour: int | None = None, name: str = "") -> Series:
    return Series(name, thinned(x, MOST_DOTS), thinned(y, MOST_DOTS), "dots", colour)


def _line(x: np.ndarray, y: np.ndarray, slope: float, *, colour: int | None = None, style: Style = "line") -> Series:
    ends = np.array([x.min(), x.max()])
    return Series("", ends, y.mean() + slope * (ends - x.mean()), style, colour)
