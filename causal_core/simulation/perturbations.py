"""Experiments on a simulated system: each perturbs one variable, and adds rows after the controls."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.errors import InputError, quoted
from causal_core.simulation.mechanisms import LEVELS, DrawNoise, Equation
from causal_core.simulation.options import MAX_CELLS, Scenario
from causal_core.simulation.system import System

COLUMN = "perturbed"
PUSH, LEFT_OVER = 2.0, 0.5
"""In the controls' standard deviations: how far a target is pushed down, and what a hard perturbation lets it vary."""
PUSHED_SHARE = 0.6
"""Of a category's rows, those that are set to the controls' rarest level."""


def choose_targets(
    scenario: Scenario, measured: Sequence[str], perturb: Sequence[str], rng: np.random.Generator
) -> list[str]:
    """Random targets, then the named ones. Asking for more keeps those that fewer gave."""
    if unknown := [name for name in perturb if name not in measured]:
        raise InputError(f"Cannot perturb {quoted(unknown)}. The measured variables are {quoted(measured)}.")
    if scenario.targets > len(measured):
        raise InputError(f"There are only {len(measured):,} variables to perturb. Ask for fewer targets.")
    targets = list(
        dict.fromkeys([*(measured[j] for j in rng.permutation(len(measured))[: scenario.targets]), *perturb])
    )
    if targets and (scenario.selection or COLUMN in measured):
        raise InputError(f'Perturbations go with neither "selection" nor a variable called "{COLUMN}". Leave one out.')
    if (scenario.rows + len(targets) * scenario.rows_per_target) * len(measured) > MAX_CELLS:
        raise InputError(f"The simulator makes at most {MAX_CELLS:,} values. Ask for fewer targets or rows.")
    return targets


def perturbed_rows(
    system: System, scenario: Scenario, target: str, controls: pd.DataFrame, seed: Sequence[int]
) -> pd.DataFrame:
    """Each target has its own stream, so that one more experiment leaves the earlier rows as they were."""
    nodes = system.graph.nodes
    rng = np.random.default_rng([*seed, nodes.index(target)])
    strays = [node for node in nodes if rng.random() < scenario.side_effects and node != target]
    equations = dict(system.equations)
    for node in (target, *strays):
        push = -PUSH if node == target else rng.normal()
        is_hard = node == target and scenario.perturbation == "hard"
        change = _recoded if scenario.mechanism == "discrete" else _shifted
        equations[node] = change(equations[node], controls[node].to_numpy(), push, is_hard, rng)
    return pd.DataFrame(replace(system, equations=equations).draw(scenario.rows_per_target, rng, {}), columns=nodes)


def _shifted(equation: Equation, usual: np.ndarray, push: float, is_hard: bool, rng: np.random.Generator) -> Equation:
    spread = usual.std() or 1.0

    def changed(parents: np.ndarray, noise: DrawNoise) -> np.ndarray:
        base = rng.normal(usual.mean(), LEFT_OVER * spread, len(parents)) if is_hard else equation(parents, noise)
        return base + push * spread

    return changed


def _recoded(equation: Equation, usual: np.ndarray, push: float, is_hard: bool, rng: np.random.Generator) -> Equation:
    rarest = np.bincount(usual.astype(int), minlength=LEVELS).argmin()

    def changed(parents: np.ndarray, noise: DrawNoise) -> np.ndarray:
        base = rng.integers(LEVELS, size=len(parents)) if is_hard else equation(parents, noise)
        return np.where(rng.random(len(parents)) < PUSHED_SHARE * abs(push) / PUSH, rarest, base)

    return changed
