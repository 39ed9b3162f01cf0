"""Propose the design types where the evidence is plain.

A wrong proposal takes a variable out of the graph, so a header alone is never enough: the cells must agree.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from causal_core.data.cells import as_levels, holds_numbers
from causal_core.data.columns import ColumnType
from causal_core.data.labels import names_an_id
from causal_core.data.targets import CONTROL, Perturbations, TargetNames, is_flag, read_targets
from causal_core.data.times import as_dates, as_times, is_clock, part_of_date, regularity
from causal_core.errors import InputError, counted, quoted


def _header(words: str) -> re.Pattern[str]:
    return re.compile(rf"({words})s?([ _.-]?(id|name|no|number|code))?", re.I)


_PERTURBED = _header(
    r"perturb(ed|ation)([ _.](gene|target|variable))?|(sg|g|sh|si)rna([ _.]target)?|guide([ _.](target|identity))?"
    r"|target(ed)?[ _.]?gene|gene[ _.]?target|knock(ed)?[ _-]?(out|down)"
)
_TARGET = _header(r"(intervention[ _.])?target\d?|interven(tion|ed)([ _.](on|variable|node))?|do|k[od]|mutant")
_BATCH = _header(r"(\w+[ _.])?batch|replicate|(study|trial|clinical)[ _.]?(site|cent(er|re))")
_ASSAY_BATCH = _header(r"plate|lane|flow[ _.]?cell|gem[ _.]?group")
_SETTING = _header(r"condition|experiment|environment|regime|setting|context")
_SUBJECT = _header(r"patient|subject|subj|participant|individual|donor|animal|mouse|rat|series|trajectory")
_PANEL = _header(
    r"unit|person|plot|plant|firm|company|store|shop|station|sensor|device|country|state|run|replicate|rep"
)
_ROW_NUMBER = _header(r"index|row|unnamed: 0|")
_STEP = re.compile(
    r"(?i:(time([ _.]?(step|point|index))?|step|tick|frame|period|visit|wave|session|year|quarter|month|week|day|hour"
    r"|minute|second)s?([ _.]?(no|number))?([ _.]+[(\[]?(m?s|sec|min|h|d|(second|minute|hour|day|week)s)[)\]]?)?)|t"
)
_STAMP = re.compile(r"(.*[ _.-])?(date|datetime|time[ _]?stamp)", re.I)
_PERSONAL_DATE = re.compile(r"birth|born|dob|b-?day|geburt|death|died|expir", re.I)

_FEWEST_STEPS = 10
"""Fewer times than this in a single series could be anything."""
_REGULAR = 0.6
"""The share of gaps of the usual length that makes numbers steps. A third of the steps may then be absent."""
_DISTINCT = 0.98
"""The share of rows that need a time of their own. Loggers repeat a line now and then."""


class Proposal(NamedTuple):
    names: list[str]
    kind: ColumnType
    note: str


def propose(
    columns: pd.DataFrame, decided: Mapping[str, ColumnType], values: pd.DataFrame, genes: pd.DataFrame | None
) -> Iterator[Proposal]:
    """Types for those `columns` that are not `decided`. `values` are the variables, which a cell may name."""
    free = [name for name in columns if name not in decided]
    given: dict[str, list[str]] = {
        kind: [name for name in columns if decided.get(name) == kind] for kind in set(decided.values())
    }
    words = [name for name, dtype in columns.dtypes.items() if name not in decided and dtype.kind == "O"]
    found: list[Proposal] = []
    if not given.get("perturbed"):
        found += _perturbed(columns[words], TargetNames(list(values.columns), genes), genes is not None)
    taken = {name for proposal in found for name in proposal.names}
    found += _series(columns, [name for name in free if name not in taken], given, values, genes is not None)
    yield from found
    taken = {name for proposal in found for name in proposal.names}
    is_experiment = bool(given.get("perturbed")) or any(proposal.kind == "perturbed" for proposal in found)
    for name in free:
        if name not in taken and _is_condition(columns, name, is_experiment, genes is not None):
            note = f'Took "{name}" as the condition, with {columns[name].nunique():,} values'
            yield Proposal([name], "condition", f"{note}: any variable may shift with it.")


def _perturbed(columns: pd.DataFrame, names: TargetNames, of_genes: bool) -> Iterator[Proposal]:
    readings = {name: found for name in columns if (found := _targets_if_plain(columns[name], names, of_genes))}
    chosen: list[Perturbations] = []
    for name in sorted(readings, key=lambda name: (len(readings[name].unmeasured), columns[name].nunique(), name)):
        found = readings[name]
        # A screen often names both the gene and the guide.
        if any(_determines(_codes(columns[name]), other.codes) for other in chosen):
            yield Proposal([name], "label", f'Set "{name}" aside, since it repeats what was perturbed.')
            continue
        chosen.append(found)
        measured, controls = len(found.targets) - len(found.unmeasured), int(found.controls.sum())
        yield Proposal(
            [name],
            "perturbed",
            f'Took "{name}" as what was perturbed in each row: {counted(len(found.targets), "target")} '
            f"({measured:,} measured) and {counted(controls, 'control row')}.",
        )


def _targets_if_plain(column: pd.Series, names: TargetNames, of_genes: bool) -> Perturbations | None:
    """The plainer the header, the fewer of its cells need to name a variable."""
    surely, maybe = _PERTURBED.fullmatch(str(column.name)), _TARGET.fullmatch(str(column.name))
    cells = as_levels(column).unique()
    if is_flag(cells) or not (surely or maybe or (len(cells) <= len(column) / 2 and len(cells) < 20_000)):
        return None
    has_control_word = any(map(CONTROL.fullmatch, cells))
    if not (surely or maybe or has_control_word):
        return None
    found = read_targets(column.to_frame(), names)
    measured = len(found.targets) - len(found.unmeasured)
    mostly_measured = measured >= len(found.unmeasured)
    if surely:
        is_plain = measured >= 1 or (of_genes and len(found.targets) >= 3 and found.controls.any())
    elif of_genes:
        is_plain = measured >= (1 if maybe else 3)
    else:
        is_plain = mostly_measured and measured >= (2 if maybe else 3) and bool(found.controls.any())
    return found if is_plain and (len(found.sets) > 2 or found.controls.any()) else None


def _is_condition(columns: pd.DataFrame, name: str, is_experiment: bool, of_genes: bool) -> bool:
    is_batch = _BATCH.fullmatch(name) or (of_genes and _ASSAY_BATCH.fullmatch(name))
    if not (is_batch or _SETTING.fullmatch(name)) or not _names_groups(columns[name]):
        return False
    codes = _codes(columns[name])
    levels = codes.max() + 1
    if levels < 2 or len(codes) < 5 * levels:
        return False
    if is_batch or is_experiment:
        return True
    # "condition" may also be a trial's arm, an illness or the state of a house. Pooled experiments are many and large,
    # and they follow one another or are named after their reagents.
    in_blocks = (
        np.count_nonzero(np.diff(codes)) < levels or as_levels(columns[name]).str.contains("+", regex=False).any()
    )
    alone = sum(not holds_numbers(dtype) for dtype in columns.dtypes) == 1 and not holds_numbers(columns[name].dtype)
    return bool(not of_genes and alone and levels >= 6 and len(codes) >= 50 * levels and in_blocks)


def _series(
    columns: pd.DataFrame, free: list[str], given: Mapping[str, list[str]], values: pd.DataFrame, of_genes: bool
) -> Iterator[Proposal]:
    """Time and unit vouch for each other: a time may repeat only in different units."""
    ids = [name for name in free if _SUBJECT.fullmatch(name) or (names_an_id(name) and not of_genes)]
    ids = [name for name in ids if not _ROW_NUMBER.fullmatch(name) and not _BATCH.fullmatch(name)]
    repeated = [name for name in ids if _repeats(columns[name], values)]
    repeated.sort(key=lambda name: (not _SUBJECT.fullmatch(name), -columns[name].nunique(), name))
    each_row_is_someone = any(_SUBJECT.fullmatch(name) and columns[name].is_unique for name in ids)
    whole: list[list[str]] = [] if any(map(_SUBJECT.fullmatch, repeated)) else [[]]
    for clock, times, dated in _clocks(columns, free, given.get("time")):
        panels = [name for name in free if name not in (*repeated, *clock) and _may_name_series(columns[name], dated)]
        choices = [given["unit"]] if given.get("unit") else [*whole, *([name] for name in repeated + sorted(panels))]
        for unit in choices:
            is_named = bool(given.get("unit")) or (bool(unit) and unit[0] in repeated)
            units = _codes(columns[unit]) if unit else np.zeros(len(times), np.int64)
            if not _is_series(times, units, dated and not each_row_is_someone, is_named or not unit):
                continue
            if not given.get("time"):
                yield Proposal(clock, "time", f"Took {quoted(clock)} as the time: the rows are a series.")
            if unit and not given.get("unit"):
                yield _unit(columns[unit[0]])
            return
    if repeated and not given.get("unit"):
        yield _unit(columns[repeated[0]])


def _unit(column: pd.Series) -> Proposal:
    note = f'Took "{column.name}" as the unit: {column.nunique():,} of them were measured repeatedly.'
    return Proposal([str(column.name)], "unit", note)


def _clocks(
    columns: pd.DataFrame, free: list[str], given: list[str] | None
) -> Iterator[tuple[list[str], np.ndarray, bool]]:
    """Each set of columns that could tell the time, its times, and whether they are dates."""
    parts = {part: name for name in sorted(free) if (part := part_of_date(name))}
    dtypes = columns.dtypes.to_dict()
    dates = [name for name in sorted(free) if not _PERSONAL_DATE.search(name)]
    dates = [
        name
        for name in dates
        if _STAMP.fullmatch(name) or (not holds_numbers(dtypes[name]) and as_dates(columns[name]) is not None)
    ]
    clocks = [name for name in sorted(free) if dtypes[name].kind == "O" and is_clock(columns[name])]
    hours = [[], *([name] for name in clocks), *(_named(parts, *of) for of in (["hour"], ["hour", "minute"]))]
    days = [[name] for name in dates] + [_named(parts, "year", "month", "day")]
    dated = [day + hour for day in days if day for hour in hours]
    stepped = [_named(parts, "year", part) for part in ("quarter", "month", "week", "day")]
    stepped += [_named(parts, "day", "hour"), *([name] for name in sorted(free) if _STEP.fullmatch(name))]
    for names in [given] if given else map(list, dict.fromkeys(map(tuple, filter(None, dated + stepped)))):
        try:
            yield names, as_times(columns[names]), bool(given) or names in dated
        except InputError:
            continue


def _named(parts: Mapping[str, str], *wanted: str) -> list[str]:
    return [parts[part] for part in wanted] if parts.keys() >= {*wanted} else []


def _is_series(times: np.ndarray, units: np.ndarray, dated: bool, trusted_units: bool) -> bool:
    """A duration or a survival time has ties or uneven gaps, even where the table is sorted by it."""
    known = ~np.isnan(times)
    if known.mean() < 0.9 or known.sum() < _FEWEST_STEPS:
        return False
    times, units = times[known], units[known]
    count = len(np.unique(units))
    if (~pd.DataFrame({0: units, 1: times}).duplicated()).mean() < _DISTINCT:
        return False
    on_one_grid = count > 1 and len(times) >= 0.5 * count * len(np.unique(times)) and len(times) > 1.5 * len({*times})
    if not trusted_units:
        return on_one_grid and len(times) >= 5 * count
    order = np.argsort(units, kind="stable")
    steps = np.diff(times[order])[np.diff(units[order]) == 0]
    in_order = bool((steps >= 0).all() or (steps <= 0).all())
    if count == 1:
        return regularity(times) >= _REGULAR or (dated and in_order)
    return len(times) >= 3 * count and (dated or on_one_grid or in_order or regularity(times, units) >= _REGULAR)


def _may_name_series(column: pd.Series, dated: bool) -> bool:
    """Such as a country beside a year. A treatment beside a step is left alone."""
    name = str(column.name)
    return bool(_PANEL.fullmatch(name) or names_an_id(name) or (dated and column.dtype.kind == "O")) and _names_groups(
        column
    )


def _repeats(ids: pd.Series, values: pd.DataFrame) -> bool:
    """Whether an ID has two rows or more on average, that are no mere copies."""
    count = ids.nunique()
    if count < 3 or ids.count() < 1.8 * count or not _names_groups(ids):
        return False
    rows = pd.DataFrame({j: np.asarray(values.iloc[:, j]) for j in range(min(values.shape[1], 20))}, ids.index)
    return bool((~rows.assign(unit=ids.to_numpy()).duplicated()).sum() >= 1.5 * count)


def _names_groups(column: pd.Series) -> bool:
    return bool((column.dropna() % 1 == 0).all()) if holds_numbers(column.dtype) else column.dtype.kind == "O"


def _codes(cells: pd.Series | pd.DataFrame) -> np.ndarray:
    table = pd.DataFrame(cells).reset_index(drop=True)
    return table.groupby(list(table), sort=False, dropna=False, observed=True).ngroup().to_numpy()


def _determines(codes: np.ndarray, others: np.ndarray) -> bool:
    return len(np.unique(codes * (others.max() + 1) + others)) == len(np.unique(codes))
