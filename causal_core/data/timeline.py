"""Which row follows which."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.design import times, units
from causal_core.data.times import as_dates

ON_THE_GRID = 0.7
"""The share of gaps that must be whole multiples of the usual one. Below it, a step is simply the next reading."""
MOST_TIES = 0.2
"""A logger repeats a line now and then. Past this share, the rows of one time are different samples."""
LONGEST_GAP = 100_000
ENOUGH_UNITS, STRETCHES, SHORTEST_STRETCH = 8, 12, 30


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each array has an entry for each row."""

    series: np.ndarray
    """The row's unit, from 0."""
    step: np.ndarray
    """Its place in its series, with room for the readings that are absent. It is -1 where it follows no row."""
    clock: np.ndarray
    """Its time in steps, on a scale that all series share, or NaN."""

    def __getitem__(self, rows: np.ndarray) -> Timeline:
        return Timeline(self.series[rows], self.step[rows], self.clock[rows])

    def earlier(self, lag: int) -> np.ndarray:
        """For each row, the position of the one `lag` steps before it, or -1. A negative lag looks ahead."""
        placed, index = self._index
        wanted = self.step - lag
        found = np.append(placed, -1)[index.get_indexer(self.series << 40 | wanted.clip(0))]
        return np.where((self.step >= 0) & (wanted >= 0), found, -1)

    @cached_property
    def _index(self) -> tuple[np.ndarray, pd.Index]:
        placed = np.flatnonzero(self.step >= 0)
        return placed, pd.Index(self.series[placed] << 40 | self.step[placed])

    @property
    def order(self) -> np.ndarray:
        """The rows' positions, series by series and from the earliest on."""
        return np.lexsort((self.clock, self.step, self.series))


def timeline(data: Dataset) -> Timeline | None:
    """None without a column of the type "time"."""
    when, groups = times(data), units(data)
    if when is None:
        return None
    return timeline_of(when, groups.codes if groups else np.zeros(len(when), np.int64))


def timeline_of(when: np.ndarray, series: np.ndarray) -> Timeline:
    series, step, clock = series.astype(np.int64), np.full(len(when), -1), np.full(len(when), np.nan)
    known = np.flatnonzero(~np.isnan(when))
    if not len(known):
        return Timeline(series, step, clock)
    clock[known] = np.unique(when[known], return_inverse=True)[1]
    rows = known[np.lexsort((when[known], series[known]))]
    is_tie = np.r_[False, (np.diff(when[rows]) == 0) & (np.diff(series[rows]) == 0)]
    rows = rows[~is_tie]
    gaps, goes_on = np.diff(when[rows]), np.diff(series[rows]) == 0
    if is_tie.mean() > MOST_TIES or not goes_on.any():
        return Timeline(series, step, clock)
    steps = np.ones(len(gaps))
    if usual := _usual_gap(gaps[goes_on]):
        steps = np.round(gaps / usual).clip(1, LONGEST_GAP)
        clock = (when - when[known].min()) / usual
    total = np.r_[0, np.cumsum(steps * goes_on)].astype(np.int64)
    step[rows] = total - np.maximum.accumulate(total * np.r_[True, ~goes_on])
    return Timeline(series, step, clock)


def _usual_gap(gaps: np.ndarray) -> float | None:
    """None where the readings are uneven, as at 0, 1, 2, 4, 8 and 24 hours."""
    is_usual = np.isclose(gaps, np.quantile(gaps, 0.4, method="lower"), 0.15, 0)
    usual = float(gaps[is_usual].mean())
    whole = np.abs(gaps / usual - np.round(gaps / usual).clip(1)) < 0.2
    return usual if whole.mean() >= ON_THE_GRID and is_usual.mean() > 0.5 else None


def later_times(data: Dataset, last: np.ndarray, steps: int) -> pd.DataFrame:
    """The times of so many steps after each of the rows `last`. A time in several columns, or in words, is counted."""
    columns, ahead = data.design("time"), np.arange(1, steps + 1)
    name, column = next(columns.items())
    seconds = as_dates(column)
    if columns.shape[1] == 1 and seconds is not None:
        dates = pd.to_datetime(seconds, unit="s")
        seen = dates.dropna().unique().sort_values()
        rhythm = (pd.infer_freq(seen[-12:]) if len(seen) > 2 else None) or (seen[1:] - seen[:-1]).median()
        with suppress(OverflowError, ValueError):  # Past the last date that pandas can hold, steps are counted.
            later = [pd.date_range(dates[row], periods=steps + 1, freq=rhythm)[1:] for row in last]
            return pd.DataFrame({name: np.concatenate(later)})
    elif columns.shape[1] == 1 and column.dtype.kind in "iuf":
        gap = np.quantile(np.diff(np.unique(column.dropna())), 0.5, method="lower")
        return pd.DataFrame({name: (column.to_numpy()[last, None] + gap * ahead).ravel()})
    return pd.DataFrame({"steps ahead": np.tile(ahead, len(last))})


def half_of_the_rows(data: Dataset, rng: np.random.Generator) -> np.ndarray | None:
    """Whole units where there are enough, and otherwise stretches of time. None where rows are independent."""
    line, groups = timeline(data), units(data)
    if groups and (line is None or len(groups.labels) >= ENOUGH_UNITS):
        blocks = groups.codes
    elif line is None or (line.step < 0).all():
        return None
    else:
        # The first rows of a stretch have no past, so stretches must be long. Each rerun cuts them elsewhere.
        length = max(len(line.step) // STRETCHES, min(SHORTEST_STRETCH, len(line.step) // 4))
        blocks = (np.argsort(line.order) + rng.integers(length)) // length
    shuffled = rng.permutation(blocks.max() + 1)[blocks]
    return np.flatnonzero(shuffled <= np.sort(shuffled)[(len(blocks) - 1) // 2])
