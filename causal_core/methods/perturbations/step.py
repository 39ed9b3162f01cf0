"""The steps before and after any method, which let it learn from perturbations and conditions unchanged."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.data.environments import Environments
from causal_core.errors import InputError, counted, quoted
from causal_core.jobs.progress import Progress
from causal_core.methods.perturbations.arrows import with_directions
from causal_core.methods.perturbations.pilot import FEWEST_ROWS
from causal_core.methods.perturbations.summary import describe, rank_unmeasured
from causal_core.methods.perturbations.survey import Survey, survey
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.registry import Method
from causal_core.methods.screening.table import FEWEST_ROWS as FEWEST_CONTROLS
from causal_core.methods.screening.table import MOST_LEVELS

Run = Callable[[Problem], Estimate]

SETTING = "\U0010ffff setting"
"""A column that only the method sees. It sorts last, and no file has it."""
BEYOND_DOUBT = 5.0
"""The log odds from which a direction binds the method's search."""


def run_across(run: Run, method: Method, problem: Problem, environments: Environments) -> tuple[Estimate, Problem]:
    """The method's estimate, and the table that it was given, in which the rows are alike."""
    environments = environments.in_rows(problem.rows)
    notes = []
    if len(environments.batches) > 1:
        shifts = environments.batch_shifts(environments.means(problem.values))
        problem = _less(problem, shifts[environments.codes])
        notes.append(f"Compared rows within {len(environments.batches):,} conditions, as any variable may shift.")
    is_gies_on_categories = method.perturbations == "hard" and problem.levels.any()
    if environments.is_control.all() or method.perturbations == "none" or is_gies_on_categories:
        problem, environments, more = _controls(problem, environments, method)
        estimate = _with_setting(run, problem, environments.codes)
        return replace(estimate, notes=(*notes, *more, *estimate.notes)), problem

    problem.progress(Progress(0, "Looking at the perturbations"))
    found = survey(problem, environments.across_batches())
    if method.perturbations == "hard":
        usable = ~found.bench.aimed[found.bench.environments.codes]
        problem = replace(problem, usable=_enough(usable), perturbed=True)
        estimate = run(problem)
    else:
        problem = _allowed_for(found)
        estimate = _with_setting(run, _bound(problem, found), environments.codes)
        estimate = rank_unmeasured(with_directions(estimate, found), found)
    table, more = describe(found)
    details = {**estimate.details, "perturbations": table}
    return replace(estimate, notes=(*notes, *more, *estimate.notes), details=details), problem


def _less(problem: Problem, shifts: np.ndarray) -> Problem:
    """A column that only follows the environments keeps a trace of them, so that it is not constant."""
    values = problem.values - shifts * (problem.levels == 0)
    flat = values.std(0) < 1e-7 * problem.values.std(0)
    values[:, flat] = np.random.default_rng(problem.seed).normal(size=(len(values), flat.sum()))
    return replace(problem, values=values)


def _controls(problem: Problem, environments: Environments, method: Method) -> tuple[Problem, Environments, list[str]]:
    kept = np.flatnonzero(environments.is_control[environments.codes])
    if len(kept) == len(problem.values):
        return problem, environments, []
    cannot = f"{method.label} cannot use perturbations{' of categories' * (method.perturbations == 'hard')}"
    remedy = 'Use the method "auto", which learns from the perturbed rows too.'
    if len(kept) < FEWEST_CONTROLS:
        raise InputError(f"{cannot}, and these data have only {counted(len(kept), 'control row')}. {remedy}")
    values, levels = problem.values[kept], problem.levels.copy()
    if (constant := np.ptp(values, axis=0) == 0).any():
        raise InputError(
            f"{cannot}, and the controls never vary in {quoted(np.array(problem.names)[constant])}. {remedy}"
        )
    for j in np.flatnonzero(levels).tolist():
        present, values[:, j] = np.unique(values[:, j], return_inverse=True)
        levels[j] = len(present)
    rows, filled = kept if problem.rows is None else problem.rows[kept], problem.filled
    problem = replace(problem, values=values, levels=levels, rows=rows, filled=None if filled is None else filled[kept])
    note = f"{cannot}, so it ran on the {len(kept):,} control rows alone. Auto uses all {len(environments.codes):,}."
    return problem, environments.in_rows(kept), [note]


def _allowed_for(found: Survey) -> Problem:
    """Centring takes every shift out of straight lines. Along a curve it would not, so there rows are set aside."""
    bench = found.bench
    problem, environments = bench.problem, bench.environments
    aside, small = found.cut.copy(), environments.sizes < FEWEST_ROWS
    if bench.pilot.found:
        aside[small] = bench.aimed[small]
    if bench.pilot.splines > 1 and not problem.levels.any():
        aside |= bench.aimed | bench.pilot.shifted
    elif not problem.levels.any():
        shifts = np.where(small[:, None], 0, bench.shifts * bench.spread)
        problem = _less(problem, shifts[environments.codes])
    return replace(problem, usable=_enough(~aside[environments.codes]), perturbed=True, straight=found.blunt)


def _enough(usable: np.ndarray) -> np.ndarray | None:
    """A variable that is perturbed nearly everywhere has no usual mechanism to protect."""
    usable = usable | (usable.sum(0) < FEWEST_CONTROLS)
    return None if usable.all() else usable


def _bound(problem: Problem, found: Survey) -> Problem:
    """Setting a soft target's rows aside favours edges out of it, so those that are known to enter it are fixed."""
    free = np.zeros((len(problem.names),) * 2, bool)
    forbidden = free.copy() if problem.forbidden is None else problem.forbidden.copy()
    required = free if problem.required is None else problem.required
    for pair, odds in found.log_odds(np.argwhere(found.bench.pilot.dag).tolist()).items():
        a, b = pair if odds > 0 else pair[::-1]
        forbidden[b, a] |= abs(odds) > BEYOND_DOUBT and not (required[b, a] or forbidden[a, b])
    return replace(problem, forbidden=forbidden, required=required) if forbidden.any() else problem


def _with_setting(run: Run, problem: Problem, codes: np.ndarray) -> Estimate:
    """Categories cannot be centred, so beside them the environment is one more column, which nothing causes."""
    if not problem.levels.any() or not codes.any():
        return run(problem)
    by_size = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    setting, size = np.minimum(by_size[codes], MOST_LEVELS - 1), len(problem.names)
    forbidden, required = np.zeros((2, size + 1, size + 1), bool)
    if problem.forbidden is not None:
        forbidden[:size, :size], required[:size, :size] = problem.forbidden, problem.required
    forbidden[:size, size] = True
    estimate = run(
        replace(
            problem,
            values=np.column_stack([problem.values, setting]),
            names=(*problem.names, SETTING),
            levels=np.append(problem.levels, setting.max() + 1),
            nominal=(*problem.nominal, SETTING) if setting.max() > 1 else problem.nominal,
            usable=None if problem.usable is None else np.pad(problem.usable, ((0, 0), (0, 1)), constant_values=True),
            filled=None if problem.filled is None else np.pad(problem.filled, ((0, 0), (0, 1))),
            forbidden=forbidden,
            required=required,
        )
    )
    details = {name: _without_setting(table) for name, table in estimate.details.items()}
    return replace(
        estimate,
        edges=_without_setting(estimate.edges),
        ranking=_without_setting(estimate.ranking),
        details=details,
        belief=None if estimate.belief is None else estimate.belief[:size, :size],
    )


def _without_setting(table: pd.DataFrame) -> pd.DataFrame:
    named = table.isin([SETTING]).any(axis=1)
    return table[~named].reset_index(drop=True) if named.any() else table
