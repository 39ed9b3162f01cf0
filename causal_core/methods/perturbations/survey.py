"""How the perturbations behave: hard or soft, clean or blunt. From that, the direction of each edge at a target."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from causal_core.data.environments import Environments
from causal_core.methods.perturbations.pilot import MOST_GRAM_CELLS, SPLINES, Pilot, fit_pilot
from causal_core.methods.perturbations.trials import Bench, Trial
from causal_core.methods.protocol import Problem
from causal_core.stats.curvature import shows_curvature

MOST_VARIABLES, MOST_CURVED_VARIABLES = 1000, 200
"""Of a pilot, with its environments. Past the first, every perturbation is taken to be soft."""
CLEAR = 3.0
"""Log odds of 20 to 1."""
HARD = 0.95
"""The chance that a perturbation is hard, where it or a quarter of the others have cut a link."""
WIDESPREAD = 0.25
"""The share of shifted variables from which reagents are not clean."""
UNSTEADY = 0.15
"""By how much a typical effect varies between environments, beyond chance, before it is no longer one mechanism."""
CURVED, PLAINLY_CURVED = 0.01, 0.15
"""What curves save over lines for each cell of the table. Ranks and mixtures alone bend a line by up to 0.1."""
BLUNT_LIMIT = 3.5
"""The log odds that a blunt reagent can give at most."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Survey:
    bench: Bench
    cut: np.ndarray
    """Environments × variables: the targets that are cut off from their causes."""
    blunt: bool = False
    """Whether the reagents shift so much, and change so many effects, that neither shifts nor softness can be read."""

    def log_odds(self, pairs: Iterable[Sequence[int]]) -> dict[tuple[int, int], float]:
        """For a → b against b → a, for each pair (a, b) with a < b that some perturbation tells apart."""
        odds: dict[tuple[int, int], float] = defaultdict(float)
        tested = self.bench.aimed & (self.bench.pilot.dag | self.bench.pilot.dag.T).any(0)
        usually_hard = self.cut.sum() >= max(tested.sum() / 4, 1)
        for trial in self.bench.trials({(min(pair), max(pair)) for pair in pairs}):
            hard = HARD if usually_hard or self.cut[trial.environment, trial.target] else 1 - HARD
            leaves = trial.linked if self.blunt else _leaves(trial, hard)
            a, b = sorted((trial.target, trial.other))
            odds[a, b] += leaves if a == trial.target else -leaves
        limit = BLUNT_LIMIT if self.blunt else np.inf
        return {pair: float(np.clip(each, -limit, limit)) for pair, each in odds.items()}


def _leaves(trial: Trial, hard: float) -> float:
    """The log odds that the edge leaves the target. One that enters it stays linked only under a soft one."""
    return trial.follows - float(np.logaddexp(np.log(hard) - trial.linked, np.log1p(-hard)))


def survey(problem: Problem, environments: Environments) -> Survey:
    """The values are free of batch shifts."""
    aimed, (rows, variables) = environments.aimed_at(problem.names), problem.values.shape
    size = variables + len(environments)
    if size > MOST_VARIABLES or rows < 2 * variables:
        blank = Pilot(dag=np.zeros((variables, variables), bool), shifted=np.zeros_like(aimed))
        return Survey(bench=Bench(problem, environments, blank), cut=np.zeros_like(aimed))
    lines = _survey(problem, environments, 1)
    controls = problem.values[environments.is_control[environments.codes]]
    may_bend = size <= MOST_CURVED_VARIABLES and not problem.levels.all()
    best, saving = lines, 0.0
    if may_bend and shows_curvature(controls if len(controls) >= rows / 10 else problem.values, problem.levels):
        curves = _survey(problem, environments, SPLINES)
        saving = (_cost(lines) - _cost(curves)) / problem.values.size
        best = curves if saving > CURVED else lines
    if saving > PLAINLY_CURVED or not _is_blunt(best.bench):
        return best
    pilot = fit_pilot(problem, environments, 1, aimed) if _is_affordable(aimed, size) else lines.bench.pilot
    return Survey(
        bench=replace(lines.bench, pilot=pilot, trusts_shifts=False),
        cut=aimed & _is_affordable(aimed, size),
        blunt=True,
    )


def _survey(problem: Problem, environments: Environments, splines: int) -> Survey:
    """Take every perturbation to be soft, and search again if some turn out to cut a link."""
    bench = Bench(problem, environments, fit_pilot(problem, environments, splines))
    cut = np.zeros_like(bench.aimed)
    for trial in bench.trials(np.argwhere(bench.pilot.dag).tolist()):
        cut[trial.environment, trial.target] |= trial.linked < -CLEAR and trial.follows < CLEAR
    if not cut.any() or not _is_affordable(cut, splines * len(problem.names) + len(environments)):
        return Survey(bench=bench, cut=np.zeros_like(cut))
    return Survey(bench=replace(bench, pilot=fit_pilot(problem, environments, splines, cut, bench.pilot)), cut=cut)


def _is_affordable(cut: np.ndarray, columns: int) -> bool:
    return bool(cut.any(0).sum() * columns**2 <= MOST_GRAM_CELLS)


def _cost(found: Survey) -> float:
    """With the variances that a search's cost leaves out, since they differ with the rows that are set aside."""
    values, codes, pilot = found.bench.problem.values, found.bench.environments.codes, found.bench.pilot
    assert pilot.found is not None
    cost = pilot.found.cost
    for j in np.flatnonzero(found.cut.any(0)).tolist():
        gone, whole = found.cut[codes, j], values[:, j].var()
        cost += sum(rows.sum() * np.log(values[rows, j].var() / whole + 0.01) for rows in (gone, ~gone))
    return cost


def _is_blunt(bench: Bench) -> bool:
    """Whether shifts are widespread, and the effects of causes that were left alone differ between environments."""
    problem, environments, pilot = bench.problem, bench.environments, bench.pilot
    large = environments.sizes >= 30
    perturbed = large & ~environments.is_control
    if not perturbed.any() or pilot.shifted[perturbed].mean() < WIDESPREAD:
        return False
    model, codes, spreads = bench.model, environments.codes, []
    for child in np.flatnonzero(pilot.dag.any(0) & (problem.levels == 0)).tolist():
        table = np.column_stack([problem.values[:, child], model.design(np.flatnonzero(pilot.dag[:, child]).tolist())])
        table -= environments.means(table)[codes]
        alone = large & ~bench.aimed[:, child]
        if alone.sum() < 2:
            continue
        effect, signal = table[:, 0], table[:, 1:] @ np.linalg.lstsq(table[alone[codes], 1:], table[alone[codes], 0])[0]
        shared, power, total = environments.means(np.column_stack([effect * signal, signal**2, effect**2]))[alone].T
        power = np.maximum(power, 1e-12 * total.max())
        chance = (total - shared**2 / power) / power / environments.sizes[alone]
        spreads.append(np.mean(np.square(shared / power - 1) - chance))
    return bool(spreads and np.median(spreads) > UNSTEADY**2)
