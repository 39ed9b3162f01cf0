"""Tell rows of totals and means from data, by their numbers. Their labels may be in any language."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.I)
_MEAN = re.compile(r"mean:?|average:?|avg\.?", re.I)
_OTHER_STATISTIC = re.compile(r"median|sd|sem?|st\.? ?d(ev)?\.?|standard deviation|min(imum)?|max(imum)?|count|n", re.I)
MOST_SUMMARY_ROWS = 8


def summary_rows(values: np.ndarray, labels: Sequence[str]) -> int:
    """How many of the last rows sum up those above. `labels` are those of the last rows, or "" for none."""
    with warnings.catch_warnings(action="ignore"):
        counts, totals = np.isfinite(values).sum(axis=0), np.nansum(values, axis=0)
        for size in range(min(len(labels), len(values) - 2), 0, -1):
            tail, sample = values[-size:], values[:-size][:2000]
            total = totals - np.nansum(tail, axis=0)
            mean = total / (counts - np.isfinite(tail).sum(axis=0))
            rows = list(zip(tail, labels[-size:], strict=True))
            sums_up = [_is_total(*row, total, sample) or _is_mean(*row, mean, sample) for row in rows]
            if any(sums_up) and all(
                found or _OTHER_STATISTIC.fullmatch(row[1]) for found, row in zip(sums_up, rows, strict=True)
            ):
                return size
    return 0


def _is_total(row: np.ndarray, label: str, total: np.ndarray, sample: np.ndarray) -> bool:
    filled = np.isfinite(row)
    if _TOTAL.fullmatch(label):  # It may count rows that have since been removed.
        return bool(2 * (np.abs(row) >= np.nanmax(np.abs(sample), axis=0)).sum() >= filled.sum()) or _most(
            np.isclose(row, total), filled
        )
    matches = np.abs(row - total) <= np.maximum(1e-3 * np.abs(total), _last_digit(row) / 2)
    # A sum that could be a value of its column, as in a column of mostly zeros, proves nothing.
    telling = matches & (
        (np.abs(row) > 2 * np.nanmax(np.abs(sample), axis=0)) | (_last_digit(row) < np.nanstd(sample, axis=0) / 50)
    )
    return bool(telling.sum() >= (1 if label and len(sample) >= 5 else 2)) and _most(matches, filled)


def _is_mean(row: np.ndarray, label: str, mean: np.ndarray, sample: np.ndarray) -> bool:
    filled, spread, digit = np.isfinite(row), np.nanstd(sample, axis=0), _last_digit(row)
    if _MEAN.fullmatch(label):
        return _most(np.abs(row - mean) <= np.maximum(digit, spread / 10), filled)
    # By chance, a row is within half a digit of a column's mean about this often.
    chance = np.prod(np.minimum(digit / spread, 1)[filled & (spread > 0)])
    return bool(label and chance < 1e-3 and (np.abs(row - mean) <= 0.51 * digit)[filled].all())


def _most(matches: np.ndarray, filled: np.ndarray) -> bool:
    return bool(filled.any() and 2 * matches.sum() > filled.sum())


def _last_digit(row: np.ndarray) -> np.ndarray:
    """The place to which each value seems to have been rounded: 0.01 for 2.25."""
    exact = np.array([np.round(row, places) == row for places in range(9)] + [np.ones(len(row), bool)])
    return 10.0 ** -exact.argmax(axis=0)
