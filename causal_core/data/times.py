"""Turn dates, steps and their parts, such as a year and a quarter, into numbers."""

import calendar
import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from causal_core.data.cells import as_text, holds_numbers
from causal_core.errors import InputError

PARTS = {
    "year": re.compile(r"year|yr|yyyy|jahr|année|año", re.I),
    "quarter": re.compile(r"quarter|qtr|quartal", re.I),
    "month": re.compile(r"month|mo?nth|mon|monat|mois|mes", re.I),
    "week": re.compile(r"week|wk|woche", re.I),
    "day": re.compile(r"day([ _]?of[ _]?(month|year))?|doy|tag|jour", re.I),
    "hour": re.compile(r"hour|hr|stunde", re.I),
    "minute": re.compile(r"minute", re.I),
}
"""The headers of a date's parts, from the coarsest down."""
_IN_THE_PART_ABOVE = {"quarter": 4, "month": 12, "week": 52, "hour": 24, "minute": 60}
_DAY = 86_400
_SECONDS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_SECONDS |= {"d": _DAY, "day": _DAY, "w": 7 * _DAY, "wk": 7 * _DAY, "week": 7 * _DAY}
_SECONDS |= {"month": 2_629_800, "y": 31_557_600, "year": 31_557_600}
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_DATE = re.compile(
    r"(\w+,? )?(\d{1,4}([-/.])\d\d?\3\d{1,4}([ T,].*)?|[12]\d{3}[-/][01]?\d|[01]?\d[-/][12]\d{3}|\d{8}T\d.*"
    rf"|(\d{{1,4}}(st|nd|rd|th)?[ ./-]*)?({'|'.join(_MONTHS)})[a-z]*[ .,/-]*\d.*"
    rf"|\d{{4}}[ -]({'|'.join(_MONTHS)})[a-z]*)",
    re.I,
)
_CLOCK = re.compile(r"(\d{1,3})[:.](\d\d)(?:[:.](\d\d(?:\.\d+)?))? ?([ap]m)?", re.I)
_STEP = re.compile(r"([^\W\d_]*(?: [^\W\d_]+)?)[ _.]?(-?\d+(?:\.\d+)?)[ _]?([^\W\d_]*)")
_PERIOD = re.compile(r"(?P<year>[12]\d{3})[ :/-]?(?P<kind>[QMW])(?P<n>\d\d?)|Q(?P<q>\d)[ /-]?(?P<of>[12]\d{3})", re.I)


def part_of_date(header: str) -> str | None:
    return next((part for part, pattern in PARTS.items() if pattern.fullmatch(header)), None)


def as_times(columns: pd.DataFrame) -> np.ndarray:
    """One number for each row, or NaN. Dates count in months, working days, days or seconds, as suits them."""
    parts = {part: name for name in columns if (part := part_of_date(name))}
    dates = {name: found for name in sorted(columns) if (found := as_dates(columns[name])) is not None}
    finer = [parts[part] for part in PARTS if part in parts] + sorted(set(columns) - {*parts.values()})
    finer = [name for name in finer if name not in dates and not (name == parts.get("quarter") and "month" in parts)]
    if not dates and {"year", "month", "day"} <= parts.keys():
        numbers = pd.DataFrame({part: _as_steps(columns[parts[part]]) for part in ("year", "month", "day")})
        numbers["year"] += np.where(numbers["year"] < 100, np.where(numbers["year"] < 50, 2000, 1900), 0)
        dates = {"": _seconds(pd.to_datetime(numbers, errors="coerce"))}
    if dates:
        seconds = max(dates.values(), key=_distinct)
        for name in finer:
            unit = 1 if is_clock(columns[name]) else {"hour": 3600, "minute": 60}.get(part_of_date(name) or "")
            if unit and _distinct(exact := seconds + unit * _as_steps(columns[name])) > _distinct(seconds):
                seconds = exact
        times = _evenly(seconds)
    else:
        times = _as_steps(columns[finer.pop(0)])
    for name in finer:
        steps = _as_steps(columns[name])
        span = max(_IN_THE_PART_ABOVE.get(part_of_date(name) or "", 1), np.nanmax(steps) - np.nanmin(steps) + 1)
        if _distinct(combined := times * span + steps) > _distinct(times):
            times = combined
    return times


def as_dates(column: pd.Series) -> np.ndarray | None:
    """Seconds since 1970, or None unless every filled cell is a date."""
    if column.dtype.kind == "M":
        return _seconds(column)
    if holds_numbers(column.dtype):
        return _compact_dates(column)
    if not all(_DATE.fullmatch(cell) or _PERIOD.fullmatch(cell) for cell in as_text(column.dropna()[:5]) if cell):
        return None
    codes, cells = pd.factorize(as_text(column).mask(lambda text: text == ""))
    if not len(cells):
        return None
    if _PERIOD.fullmatch(cells[0]):
        cells = cells.map(_first_day)
    # 01/02/2024 can be read two ways. The right one spaces the dates more evenly.
    orders = [False] if re.match(r"\d{4}", cells[0]) else [True, False] if "." in cells[0][:5] else [False, True]
    readings = [found for dayfirst in orders if (found := _parse(cells, dayfirst)) is not None]
    if not readings:
        return None
    best = min(readings, key=lambda seconds: (-round(regularity(_evenly(seconds)), 2), np.abs(np.diff(seconds)).sum()))
    return np.append(best, np.nan)[codes]


def is_clock(column: pd.Series) -> bool:
    cells = [] if holds_numbers(column.dtype) else as_text(column.dropna()[:5]).tolist()
    return bool(cells) and all(map(_CLOCK.fullmatch, cells))


def regularity(times: np.ndarray, units: np.ndarray | None = None) -> float:
    """The share of the gaps between a unit's successive times that have the usual length."""
    units = np.zeros(len(times)) if units is None else units
    order = np.lexsort((times, units))
    gaps = np.diff(times[order])[np.diff(units[order]) == 0]
    gaps = gaps[gaps > 0]
    # Rounding and a logger's jitter move a gap by a few percent.
    return float(np.isclose(gaps, np.quantile(gaps, 0.5, method="lower"), 0.05, 0).mean()) if len(gaps) else 0.0


def _distinct(values: np.ndarray) -> int:
    return len(pd.unique(values))


def _seconds(dates: "pd.Series | pd.DatetimeIndex") -> np.ndarray:
    return np.asarray((pd.to_datetime(dates, utc=True) - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1), float)


def _parse(cells: pd.Index, dayfirst: bool) -> np.ndarray | None:
    with warnings.catch_warnings(action="ignore"):
        short = "%b-%y" if re.fullmatch(r"[A-Za-z]{3}-\d\d", cells[0]) else None
        for layout in (short or guess_datetime_format(cells[0], dayfirst=dayfirst) or "mixed", "mixed"):
            dates = pd.to_datetime(cells, format=layout, dayfirst=dayfirst, errors="coerce", utc=True)
            if not dates.hasnans:
                return _seconds(dates)
    return None


def _first_day(cell: str) -> str:
    """Of a period such as 2020Q3, 2020M07 or 2020-W31."""
    if not (found := _PERIOD.fullmatch(cell)):
        return cell
    year, kind, number = (
        int(found["year"] or found["of"]),
        (found["kind"] or "Q").upper(),
        int(found["n"] or found["q"]),
    )
    if kind == "W":
        return str(np.busday_offset(f"{year}-01-04", number - 1, "backward", weekmask="Mon"))
    return f"{year}-{3 * number - 2 if kind == 'Q' else number:02}-01"


def _compact_dates(column: pd.Series) -> np.ndarray | None:
    """20240131 and 202401."""
    known = column.dropna()
    for layout, scale in (("%Y%m%d", 10_000), ("%Y%m", 100)):
        if len(known) and known.between(1800 * scale, 2200 * scale).all() and (known % 1 == 0).all():
            dates = pd.to_datetime(column.astype("Int64").astype("string"), format=layout, errors="coerce")
            return _seconds(dates) if dates.count() == len(known) else None
    return None


def _evenly(seconds: np.ndarray) -> np.ndarray:
    """Months differ in length, and markets close at weekends."""
    known = ~np.isnan(seconds)
    clock = seconds[known] % _DAY
    # Summer time moves a daily reading by an hour.
    if not known.any() or _distinct(clock) > 2 or (np.ptp(clock) not in (0, 3600, _DAY - 3600)):
        return seconds
    days = np.round((seconds[known] - clock[0]) / _DAY).astype(np.int64).astype("datetime64[D]")
    distinct, months, times = np.unique(days), days.astype("datetime64[M]"), seconds.copy()
    if len(distinct) < _distinct(seconds[known]):
        return seconds
    gaps = np.diff(distinct).astype(int)
    if len(gaps) and gaps.min() >= 26 and len(np.unique(months)) == len(distinct) and np.ptp(gaps) > 0:
        times[known] = months.astype(int)
    elif len(gaps) >= 8 and np.median(gaps) == 1 and np.is_busday(distinct).all():
        times[known] = np.busday_count(np.datetime64(0, "D"), days)
    else:
        times[known] = days.astype(int)
    return times


def _as_steps(column: pd.Series) -> np.ndarray:
    """Numbers, month names, times of day, ordered categories, or texts such as "Day 8" and "30 min"."""
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy()
    codes, cells = pd.factorize(as_text(column).mask(lambda text: text == ""))
    steps = [_step(cell) for cell in cells]
    words = {step[1] for step in steps if step and step[0]}
    mixed = len(words) > 1 and not words <= _SECONDS.keys()
    if None in steps or mixed or not steps:
        if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
            return np.where(column.isna(), np.nan, column.cat.codes)
        odd = next((cell for cell, step in zip(cells, steps, strict=True) if not step), cells[0] if steps else "")
        raise InputError(
            f'Column "{column.name}" cannot be the time, because "{odd[:40]}" is no date or step like the others. '
            'Write each cell alike, as in "2024-01-31", "3" or "Day 3", or give the column another type.'
        )
    numbers = [number * (_SECONDS.get(word, 1) if len(words) > 1 else 1) for number, word in filter(None, steps)]
    return np.array([*numbers, np.nan])[codes]


def _step(cell: str) -> tuple[float, str] | None:
    """The number, and the word that goes with it."""
    if found := _STEP.fullmatch(cell):
        word = (found[1] + found[3]).lower()
        return float(found[2]), word if word == "s" else word.removesuffix("s")
    if found := _CLOCK.fullmatch(cell):
        hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
        return 3600 * hour + 60 * int(found[2]) + float(found[3] or 0), "s"
    if cell.isalpha() and cell[:3].lower() in _MONTHS:
        return _MONTHS[cell[:3].lower()], ""
    return (0, "") if cell.lower() == "baseline" else None
