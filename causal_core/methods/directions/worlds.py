"""The simulated tables on which directions are calibrated. No real table is among them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causal_core.graphs.paths import ancestor_matrix
from causal_core.simulation import columns
from causal_core.simulation.everyday import Column, Equations, everyday, log_uniform
from causal_core.simulation.mechanisms import MECHANISMS, Mechanism
from causal_core.simulation.messy import MessyTable, draw_flaws, draw_messy
from causal_core.simulation.noise import NOISES, Noise
from causal_core.stats.transforms import standardised

TEXTBOOK = {"linear": 0.42, "f1": 0.12, "f2": 0.12, "rff": 0.08, "mlp": 0.06, "discrete": 0.08, "tables": 0.12}


@dataclass(frozen=True)
class Study(Equations):
    """As in a field study or a designed experiment: roots are groups, settings or places, and effects are measured."""

    def __call__(self, parents: np.ndarray) -> np.ndarray:
        rng = self.rng
        if not parents.shape[1]:
            return self._root(len(parents))
        score = self._score(parents)
        if rng.random() < 0.35:  # A cause that nobody recorded
            other = self._effect(self._root(len(score))).clip(-4, 4) * log_uniform(rng, 0.1, 0.8)
            score = standardised(score + other * (1 + rng.normal(0, 0.3) * score.clip(-3, 3)))
        for parent in parents.T:
            groups, group = np.unique(parent, return_inverse=True)
            if len(groups) < 10 and rng.random() < 0.5:
                score = self._reshaped(score, group)
        if rng.random() < 0.2:
            return np.exp(rng.uniform(0.1, 0.7) * score.clip(-5, 5))
        return np.round(score * log_uniform(rng, 3, 30)) if rng.random() < 0.15 else self._recorded(score)

    def _reshaped(self, score: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Real groups differ in more than their mean: each gets its own spread and skew."""
        rng, count = self.rng, group.max() + 1
        centre = (np.bincount(group, score) / np.bincount(group))[group]
        spread = (score - centre).std() + 1e-9
        within, skew = ((score - centre) / spread).clip(-5, 5), rng.normal(0, 0.2, count)[group]
        within = np.expm1(skew * within) / skew * rng.lognormal(0, 0.25, count)[group]
        return standardised(centre + spread * (within + rng.normal(0, 0.3, count)[group]))

    def _root(self, rows: int) -> np.ndarray:
        rng = self.rng
        match rng.choice(["groups", "settings", "even", "lumpy", "any"], p=[0.2, 0.13, 0.14, 0.23, 0.3]):
            case "groups":
                count = rng.choice([2, 2, 2, 3, 3, 4, 5, 6, 8])
                return rng.choice(count, rows, p=rng.dirichlet(np.full(count, rng.choice([1, 5])))).astype(float)
            case "settings":
                steps = np.arange(rng.integers(3, 25)) * 1.0
                steps = [steps, np.exp(steps / len(steps) * rng.uniform(1, 5)), rng.random(len(steps))][rng.integers(3)]
                return rng.choice(steps, rows, p=rng.dirichlet(np.full(len(steps), log_uniform(rng, 3, 100))))
            case "even":
                spread = rng.beta(rng.uniform(0.8, 2.5), rng.uniform(0.8, 4), rows)
                return np.round(spread * rng.uniform(15, 80)) if rng.random() < 0.6 else spread
            case "lumpy":
                count = rng.integers(2, 6)
                lump = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 2)))
                values = rng.normal(rng.normal(0, 1.5, count)[lump], rng.lognormal(-0.3, 0.5, count)[lump])
                return columns.amount(standardised(values), rng) if rng.random() < 0.3 else values
        return self._recorded(self._noise(rows))


def study(rng: np.random.Generator) -> Column:
    return Study(
        rng,
        strength=log_uniform(rng, 0.4, 5),
        plain=rng.uniform(0.5, 1),
        curved=rng.choice([0.3, 0.8]),
        odd_noise=rng.choice([0.2, 0.7]),
        uneven_noise=rng.choice([0.2, 0.7]),
        tight=rng.choice([0, 0.25], p=[0.7, 0.3]),
        same_sign=rng.choice([0, 0.8]),
    )


def questionnaire(rng: np.random.Generator) -> Column:
    """Straight effects on every kind of column."""
    return Equations(
        rng, log_uniform(rng, 0.5, 1.5), rng.uniform(0, 0.5), 0, rng.choice([0, 0.3]), 0, 0, rng.choice([0, 0.8])
    )


def textbook(rng: np.random.Generator) -> Column:
    if (name := rng.choice(list(TEXTBOOK), p=list(TEXTBOOK.values()))) == "tables":
        return _random_tables(rng)
    noise = NOISES["gaussian" if rng.random() < 0.5 else rng.choice(list(NOISES))]
    return _equations(MECHANISMS[name], noise, rng.random() < 0.5, rng)


def _equations(mechanism: Mechanism, noise: Noise, unequal: bool, rng: np.random.Generator) -> Column:
    def column(parents: np.ndarray) -> np.ndarray:
        scale = rng.uniform(0.2, 2) if unequal else 1
        return mechanism(parents.shape[1], rng)(parents, lambda shape: scale * noise(rng, shape)).astype(float)

    return column


def _random_tables(rng: np.random.Generator) -> Column:
    """Categories whose chances are drawn afresh for each combination of the parents."""
    most, evenness = rng.choice([2, 2, 3, 4]), log_uniform(rng, 0.4, 1.5)

    def column(parents: np.ndarray) -> np.ndarray:
        cell = np.unique(parents @ np.pi ** np.arange(parents.shape[1]), return_inverse=True)[1]
        chances = rng.dirichlet(np.full(rng.integers(2, most + 1), evenness), cell.max() + 1).cumsum(1)
        return (rng.random((len(cell), 1)) > chances[cell, :-1]).sum(1).astype(float)

    return column


def draw_table(rng: np.random.Generator, is_pair: bool) -> tuple[pd.DataFrame, np.ndarray]:
    """A table, and which column causes which, even indirectly. A pair is two joined columns of a small system."""
    size = int(rng.integers(2, 6)) if is_pair else round(log_uniform(rng, 4, 24))
    rows = round(log_uniform(rng, 100, 1000) if rng.random() < 0.35 else log_uniform(rng, 700, 4000))
    family = (everyday, study, questionnaire, textbook)[
        rng.choice(4, p=[0.27, 0.55, 0.08, 0.1] if is_pair else [0.17, 0.35, 0.15, 0.33])
    ]
    flaws = rng.choice(4, p=[0.85, 0.15, 0, 0] if family in (textbook, questionnaire) else [0.2, 0.35, 0.3, 0.15])
    table = draw_messy(size, rows, rng, family=family, flaws=draw_flaws(flaws, rng), densest=min(size / 2, 3.5))
    kept = np.arange(size)
    if is_pair:
        kept = rng.permutation(rng.choice(np.argwhere(table.dag))) if table.dag.any() else kept[:2]
    return _measured(table, kept, rng)


def draw_partly_measured(rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """A study that lacks what lies in the middle, such as ability or body size, and has several signs of it."""
    size, rows = int(rng.integers(7, 19)), round(log_uniform(rng, 250, 3000))
    flaws = draw_flaws(rng.choice(3, p=[0.3, 0.4, 0.3]), rng)
    table = draw_messy(size, rows, rng, family=study, flaws=flaws, densest=3)
    chances = table.dag.sum(1) ** 2.0 * np.where(table.dag.any(0), 1, 0.05) + 1e-3
    lost = rng.choice(size, rng.integers(1, size // 3 + 1), replace=False, p=chances / chances.sum())
    return _measured(table, np.setdiff1d(np.arange(size), lost), rng)


def draw_flawless(rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Straight lines with normal noise, or categories throughout. A table that looks so tidy mostly is."""
    size, rows = round(log_uniform(rng, 2.6, 24)), round(log_uniform(rng, 300, 5000))
    straight = MECHANISMS["linear"], NOISES["gaussian"], True
    kinds = (
        _equations(*straight, rng),
        _equations(MECHANISMS["discrete"], NOISES["gaussian"], False, rng),
        _random_tables(rng),
    )
    column = kinds[rng.choice(3, p=[0.65, 0.15, 0.2])]
    table = draw_messy(size, rows, rng, family=lambda rng: column, flaws=[], densest=min(size / 3, 2.5))
    return _measured(table, np.arange(size), rng)


def _measured(table: MessyTable, kept: np.ndarray, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    frame = pd.DataFrame(table.values[:, kept], columns=[f"v{at:02}" for at in range(len(kept))])
    worded = (table.levels[kept] > 5) | ((table.levels[kept] > 2) & (rng.random(len(kept)) < 0.3))
    for name in frame.columns[worded]:
        frame[name] = "level " + frame[name].astype(str)
    return frame, ancestor_matrix([np.flatnonzero(column).tolist() for column in table.dag.T])[np.ix_(kept, kept)]
