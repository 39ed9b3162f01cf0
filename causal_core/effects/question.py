"""The question as it was asked, checked against the data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError, quoted
from causal_core.names import match_names

Among = Literal["all", "treated"]
UNTREATED = ("control", "ctrl", "placebo", "untreated", "none", "no", "n", "never", "false", "vehicle", "baseline")
LISTED = 50


@dataclass(frozen=True, eq=False)
class Variable:
    """A column as floats: its numbers, or its categories' positions. A gap is NaN."""

    name: str
    values: np.ndarray
    categories: Sequence[Any] | None
    """The one that means "nothing was done" or "no" comes first."""

    @classmethod
    def of(cls, column: pd.Series, categorical: bool) -> Variable:
        if not categorical:
            numbers = column.to_numpy(float, na_value=np.nan)
            return cls(str(column.name), np.where(np.isfinite(numbers), numbers, np.nan), None)
        codes, found = pd.factorize(column, sort=True)
        order = np.argsort([str(category).casefold() not in UNTREATED for category in found], kind="stable")
        return cls(str(column.name), np.append(np.argsort(order), np.nan)[codes], found[order].tolist())

    def label(self, value: float) -> Any:
        return value if self.categories is None else self.categories[int(value)]

    def text(self, value: float) -> str:
        label = self.label(value)
        return f"{label:g}" if isinstance(label, float) else str(label)


def parse_value(name: str, value: Any, categories: Sequence[Any] | None) -> float:
    """A value as a user gives it, which may be text: the number, or the category's position."""
    number = math.nan
    with suppress(TypeError, ValueError, OverflowError):
        number = float(value)
    if categories is None:
        if not math.isfinite(number):
            raise InputError(f'"{name}" must be set to a number, not "{value}".')
        return number
    texts = [str(category) for category in categories]
    if spelled := match_names([str(value)], texts):
        return float(texts.index(spelled[str(value)]))
    if equal := [position for position, category in enumerate(categories) if category == number]:
        return float(equal[0])
    raise InputError(f'"{name}" has no category "{value}". Its categories are {quoted(categories, LISTED)}.')


@dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    treatment: Variable
    outcome: Variable
    """Always numbers: for categories, 1 where the row has the chosen one."""
    measure: str
    """Such as "the mean of weight"."""
    compared: tuple[float, float] | None
    """The treatment's values before and after. None asks for the effect of one more unit of a dose."""
    among_treated: bool
    before: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()
    """With `before`, the variables that the user placed on either side of the treatment."""


def ask(
    data: Dataset, treatment: str, outcome: str, among: Among, values: Sequence[Any] | None, category: Any
) -> Question:
    if among not in ("all", "treated"):
        raise InputError(f'"among" must be "all" or "treated", not "{among}".')
    treatment, outcome = (_variable_name(data, name) for name in (treatment, outcome))
    if treatment == outcome:
        raise InputError(f'"{treatment}" is both the treatment and the outcome. Name two different variables.')
    given = Variable.of(data.frame[treatment], has_levels(data, treatment))
    if given.categories is None and among == "treated":
        raise InputError(
            f'"{treatment}" is a dose, so no rows are simply the treated. Ask among all, or make it categorical.'
        )
    if values is None:
        compared = None if given.categories is None else (0.0, len(given.categories) - 1.0)
    elif isinstance(values, str) or np.size(values) != 2:
        raise InputError('"values" must be two values of the treatment, such as ("placebo", "drug") or (10, 20).')
    else:
        before, after = (parse_value(treatment, value, given.categories) for value in values)
        if before == after:
            raise InputError(f'Give two different values of "{treatment}" to compare.')
        compared = before, after
    measured, measure = _measured(data, outcome, category)
    return Question(
        treatment=given, outcome=measured, measure=measure, compared=compared, among_treated=among == "treated"
    )


def has_levels(data: Dataset, name: str) -> bool:
    """Whether a treatment is compared level by level. Otherwise it is a dose."""
    return data.types[name] == "categorical" or data.frame[name].nunique() <= 2


def has_mean(data: Dataset, name: str) -> bool:
    """Whether an outcome is summed up by its mean. Otherwise it is by one category's share."""
    return data.frame[name].dtype.kind in "iuf"


def _variable_name(data: Dataset, name: str) -> str:
    spelled = match_names([str(name)], list(data.types)).get(str(name))
    if spelled is None:
        raise InputError(f'The data have no variable "{name}". They have {quoted(data.variables, LISTED)}.')
    if spelled not in data.variables:
        raise InputError(f'"{spelled}" has the type {data.types[spelled]}. Make it continuous or categorical first.')
    return spelled


def _measured(data: Dataset, name: str, category: Any) -> tuple[Variable, str]:
    if category is None and has_mean(data, name):
        return Variable.of(data.frame[name], categorical=False), f"the mean of {name}"
    if not has_levels(data, name):
        raise InputError(f'"{name}" holds amounts, so it has no category "{category}". Leave the category out.')
    coded = Variable.of(data.frame[name], categorical=True)
    chosen = len(coded.categories or ()) - 1 if category is None else parse_value(name, category, coded.categories)
    hits = np.where(np.isnan(coded.values), np.nan, coded.values == chosen)
    return Variable(name, hits, None), f"the share of {name} = {coded.text(chosen)}"
