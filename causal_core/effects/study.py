"""The rows that answer a question, and what the way that they came about asks for."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.design import conditions, perturbations, units
from causal_core.effects.features import Covariate, waves_for_each
from causal_core.effects.question import Question, Variable
from causal_core.effects.series import Timeline
from causal_core.errors import InputError, counted, quoted

FOLDS = 10
FEWEST_ROWS = 20
FEWEST_PER_CATEGORY = 3
FEWEST_UNITS = 4
MOST_CATEGORIES = 20
MOST_ROWS = 100_000
DOSES = 15
ENOUGH_COMPLETE = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    data: Dataset
    rows: np.ndarray
    """Positions in the data."""
    treatment: np.ndarray
    outcome: np.ndarray
    is_dose: bool
    doses: np.ndarray
    """Each category, or even steps across all but the rarest doses. They rise, and include `compared`."""
    compared: tuple[float, float] | None
    among_treated: bool
    clusters: np.ndarray
    """Numbered from 0. Rows of one cluster may depend on each other."""
    folds: np.ndarray | None
    """For cross-fitting, with each cluster in one fold. Independent rows are each a fold of their own."""
    settings: Sequence[Variable]
    """Conditions, each unit's usual level, and the past: adjusted for whatever the graph says."""
    notes: Sequence[str]
    _covariates: dict[tuple[str, int], Covariate] = field(default_factory=dict)

    def contrast(self, before: float, after: float) -> np.ndarray:
        """1 × doses: the factors that give the change in the mean between two of them."""
        return ((self.doses == after).astype(float) - (self.doses == before))[None]

    def covariates(self, names: Collection[str]) -> list[Covariate]:
        """Of these variables and the settings, apart from any that do not vary. They go by name, never by position."""
        count = waves_for_each(len(names) + len(self.settings), len(self.rows))
        settings = {setting.name: setting for setting in self.settings}
        for name in (*names, *settings):
            if (name, count) not in self._covariates:
                column = settings.get(name) or variable(self.data, name)
                values, categorical = column.values[self.rows], column.categories is not None
                self._covariates[name, count] = Covariate.of(name, values, categorical, count)
        return [each for name in sorted({*names, *settings}) if len((each := self._covariates[name, count]).lines)]


def variable(data: Dataset, name: str) -> Variable:
    return Variable.of(data.frame[name], data.types[name] == "categorical")


def design_study(
    data: Dataset,
    question: Question,
    confounders: Collection[str],
    untouched: Collection[str],
    timeline: Timeline | None,
    seed: int,
) -> Study:
    """Rows that lack one of `confounders` are left out, while enough remain. The treatment cannot move `untouched`."""
    rng, notes = np.random.default_rng(seed), list(timeline.notes if timeline else ())
    treatment, outcome = question.treatment, question.outcome
    later = timeline.ahead(outcome.values) if timeline else outcome.values
    usable = _undisturbed(data, {treatment.name, *untouched}, notes) & (timeline.complete if timeline else True)
    rows = _complete_rows(data, usable, np.isnan(treatment.values + later), confounders, notes)
    if len(rows) > MOST_ROWS:
        notes.append(f"The estimate uses {MOST_ROWS:,} of the {len(rows):,} rows, chosen at random.")
        rows = np.sort(rng.choice(rows, MOST_ROWS, replace=False))
    rows = _comparable_rows(question, rows, later, notes)

    settings, clusters = [], None
    if batches := conditions(data):
        settings.append(Variable("the condition", batches.codes.astype(float), batches.labels))
        notes.append(f"The estimate compares rows within each {quoted(data.design('condition'))}.")
    if subjects := units(data):
        clusters, named = np.unique(subjects.codes[rows], return_inverse=True)[1], quoted(data.design("unit"))
        settings += _unit_levels([treatment, *(variable(data, name) for name in confounders)], subjects.codes, rows)
        notes.append(f"Rows with the same {named} are not independent, and the interval allows for that.")
    if timeline:
        settings += timeline.past
        clusters = timeline.clusters(rows, clusters)
    if clusters is not None and clusters.max() + 1 < FEWEST_UNITS:
        raise InputError(f"An interval needs at least {FEWEST_UNITS} units. Give their column the type condition.")
    return Study(
        data=data,
        rows=rows,
        treatment=treatment.values[rows],
        outcome=later[rows],
        is_dose=treatment.categories is None,
        doses=_doses(question, treatment.values[rows], notes),
        compared=question.compared,
        among_treated=question.among_treated,
        clusters=np.arange(len(rows)) if clusters is None else clusters,
        folds=None if clusters is None else (rng.permutation(clusters.max() + 1) % FOLDS)[clusters],
        settings=settings,
        notes=notes,
    )


def _undisturbed(data: Dataset, harmless: set[str], notes: list[str]) -> np.ndarray:
    """The rows in which the outcome follows from the treatment as it usually does."""
    if not (perturbed := perturbations(data)):
        return np.ones(len(data.frame), bool)
    usable = np.array([harmless.issuperset(targets) for targets in perturbed.sets])[perturbed.codes]
    if not usable.all():
        notes.append(
            f"Left out {counted(int((~usable).sum()), 'row')} whose perturbation may change the effect itself."
        )
    return usable


def _complete_rows(
    data: Dataset, usable: np.ndarray, unknown: np.ndarray, confounders: Collection[str], notes: list[str]
) -> np.ndarray:
    if lacking := int((usable & unknown).sum()):
        notes.append(f"Left out {counted(lacking, 'row')} without a treatment or an outcome.")
    usable = usable & ~unknown
    gaps = {name: usable & data.frame[name].isna().to_numpy() for name in sorted(confounders)}
    if gapped := [name for name in gaps if gaps[name].any()]:
        incomplete = np.any([gaps[name] for name in gapped], axis=0)
        if incomplete.sum() <= (1 - ENOUGH_COMPLETE) * usable.sum():
            notes.append(f"Left out {counted(int(incomplete.sum()), 'row')} with a gap in {quoted(gapped)}.")
            return np.flatnonzero(usable & ~incomplete)
        notes.append(f"Most rows have a gap in {quoted(gapped)}. In those rows the adjustment is only partial.")
    return np.flatnonzero(usable)


def _comparable_rows(question: Question, rows: np.ndarray, outcome: np.ndarray, notes: list[str]) -> np.ndarray:
    """Refuse what cannot be estimated, and leave out categories that are too rare."""
    treatment = question.treatment
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"An effect needs at least {FEWEST_ROWS} usable rows, and there are {len(rows)}. Add rows.")
    for name, values in ((treatment.name, treatment.values), (question.outcome.name, outcome)):
        if not np.ptp(values[rows]):
            raise InputError(f'"{name}" is the same in every usable row, so there is nothing to compare.')
    if treatment.categories is None:
        return rows
    codes = treatment.values[rows].astype(int)
    counts = np.bincount(codes, minlength=len(treatment.categories))
    for value in question.compared or ():
        if counts[int(value)] < FEWEST_PER_CATEGORY:
            raise InputError(
                f'"{treatment.name}" is {treatment.text(value)} in only {counted(counts[int(value)], "usable row")}. '
                f"Compare two values that have at least {FEWEST_PER_CATEGORY} rows each."
            )
    if (counts >= FEWEST_PER_CATEGORY).sum() > MOST_CATEGORIES:
        raise InputError(f'A treatment may have {MOST_CATEGORIES} categories. Merge some of "{treatment.name}".')
    if rare := [treatment.text(code) for code, count in enumerate(counts) if 0 < count < FEWEST_PER_CATEGORY]:
        notes.append(f'Left out the few rows in which "{treatment.name}" is {quoted(rare)}.')
    return rows[counts[codes] >= FEWEST_PER_CATEGORY]


def _unit_levels(variables: Sequence[Variable], unit: np.ndarray, rows: np.ndarray) -> list[Variable]:
    """Each unit's mean of what varies within units. That holds fixed all that sets units apart (Mundlak 1978)."""
    levels, used = [], np.isin(np.arange(len(unit)), rows)
    for each in variables:
        values = pd.Series(np.where(used, each.values, np.nan))
        means = values.groupby(unit).transform("mean")
        if (values - means).std() > 0.1 * values.std():
            levels.append(Variable(f"the unit's mean of {each.name}", means.to_numpy(), None))
        elif each is variables[0]:
            return []  # Such a treatment can be compared only between units.
    return levels


def _doses(question: Question, values: np.ndarray, notes: list[str]) -> np.ndarray:
    if question.treatment.categories is not None:
        return np.unique(values)
    notes += [
        outside_note(question.treatment.name, value, values.min(), values.max())
        for value in question.compared or ()
        if not values.min() <= value <= values.max()
    ]
    low, high = np.quantile(values, [0.02, 0.98])
    grid = np.linspace(*((low, high) if low < high else (values.min(), values.max())), DOSES)
    return np.unique([*(grid.round() if (values % 1 == 0).all() else grid), *(question.compared or ())])


def outside_note(name: str, value: float, low: float, high: float) -> str:
    return f'"{name}" = {value:g} lies outside the observed range, {low:g} to {high:g}. The answer is an extrapolation.'
