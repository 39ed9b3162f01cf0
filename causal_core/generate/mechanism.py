"""How one variable follows from its parents and one noise score.

A mechanism is a conditional quantile function. The score's low end picks among the column's categories or spikes,
and the rest gives a number: a centre plus a spread times noise. Were that exactly right, the scores of the real
rows would be standard normal whatever the parents are. The diffusion learns how they differ from that.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtr, ndtri

from causal_core.generate.columns import Column
from causal_core.generate.curve import Curve, fit_curve
from causal_core.generate.features import Basis, Term, coordinates
from causal_core.stats.bayesian_ridge import Prior, Weights, fit_logistic

CONTEXT = 16
"""How many numbers tell the diffusion about a row's parents."""
TAIL = 1e-9


@dataclass(frozen=True, eq=False, kw_only=True)
class Outlook:
    """What the parents imply for each row, before the noise is known."""

    chances: list[np.ndarray]
    """The chance of each atom, given that no earlier one was picked."""
    centre: np.ndarray
    log_spread: np.ndarray
    context: np.ndarray
    """Rows × CONTEXT."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Mechanism:
    column: Column
    basis: Basis
    odds: tuple[Weights, ...]
    curve: Curve | None
    watched: np.ndarray
    """The features that the diffusion is conditioned on."""

    def outlook(self, parents: np.ndarray) -> Outlook:
        design = self.basis.design(parents)
        centre, log_spread = self.curve.predict(design) if self.curve else np.zeros((2, design.shape[1]))
        context = np.zeros((design.shape[1], CONTEXT), np.float32)
        context[:, : 2 + len(self.watched)] = coordinates(np.vstack([centre, log_spread, design[self.watched]])).T
        chances = [expit(weights.predict(design)) for weights in self.odds]
        return Outlook(chances=chances, centre=centre, log_spread=log_spread, context=context)

    def values(self, outlook: Outlook, scores: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """`low` and `high` bound each row's number."""
        picked = np.full(len(scores), len(self.odds))
        if self.odds:
            quantile = ndtr(scores)
            for atom, chance in enumerate(outlook.chances):
                picked[(quantile < chance) & (picked > atom)] = atom
                quantile = ((quantile - chance) / np.maximum(1 - chance, TAIL)).clip(TAIL, 1 - TAIL)
            scores = ndtri(quantile)
        if not (self.curve and self.column.body):
            return self.column.atoms[picked]
        curve, body = self.curve, self.column.body
        numbers = body.restore(curve.values(outlook.centre, outlook.log_spread, scores))
        if (outside := (numbers < low) | (numbers > high)).any():
            # Cutting them off would pile rows up at the bound. They get a new score from the allowed stretch.
            given = outlook.centre[outside], outlook.log_spread[outside]
            start, end = (
                ndtr(curve.scores(*given, np.broadcast_to(bound, outside.shape)[outside])) for bound in (low, high)
            )
            again = ndtri(start + (end - start) * (1e4 * scores[outside] % 1))
            numbers[outside] = body.restore(curve.values(*given, again))
        values = np.where(picked < len(self.odds), np.append(self.column.atoms, 0)[picked], numbers)
        if (outside := (values < low) | (values > high)).any():
            values[outside] = self.column.rounded(values.clip(low, high)[outside])
        return values


def fit_mechanism(
    column: Column, values: np.ndarray, parent_columns: Sequence[Column], parents: np.ndarray, rng: np.random.Generator
) -> tuple[Mechanism, np.ndarray]:
    """The mechanism, and each row's score under a fit that did not see the row. `parents` is parents × rows."""
    basis = Basis.of(parent_columns, parents, rng)
    design, (prior, terms) = basis.design(parents), basis.prior()
    atoms = column.atoms if column.body else column.atoms[:-1]
    odds, start, width = _fit_atoms(design, values, atoms, prior.where(terms != Term.RAW_LINE))
    curve, inner = None, rng.random(len(values))
    if column.body:
        rest = ~np.isin(values, atoms)
        curve, scores = fit_curve(design[:, rest], column.body.smooth(values[rest], rng), prior, terms)
        inner[rest] = ndtr(scores)
    scores = ndtri((start + width * inner).clip(1e-5, 1 - 1e-5))
    mechanism = Mechanism(column=column, basis=basis, odds=odds, curve=curve, watched=np.empty(0, int))
    return replace(mechanism, watched=_most_telling(design, np.flatnonzero(terms == Term.LINE), scores)), scores


def _fit_atoms(
    design: np.ndarray, values: np.ndarray, atoms: np.ndarray, prior: Prior
) -> tuple[tuple[Weights, ...], np.ndarray, np.ndarray]:
    """The odds of each atom against all later values, and the stretch of quantiles that each row lies in."""
    odds, start, width = [], np.zeros(len(values)), np.ones(len(values))
    left = np.arange(len(values))
    for atom in atoms:
        hits = values[left] == atom
        fit = fit_logistic(design[:, left], hits, prior)
        chance = expit(fit.left_out)
        start[left] += np.where(hits, 0, chance * width[left])
        width[left] *= np.where(hits, chance, 1 - chance)
        odds.append(fit.weights)
        left = left[~hits]
    return tuple(odds), start, width


def _most_telling(design: np.ndarray, lines: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """As many lines as the context has room for, by how much they go with the scores' size and skew."""
    shapes = np.array([np.abs(scores) - np.abs(scores).mean(), (scores**3 - 3 * scores) / 4])
    strength = np.abs(design[lines] @ shapes.T).sum(axis=1)
    return np.sort(lines[np.argsort(-strength)[: CONTEXT - 2]])
