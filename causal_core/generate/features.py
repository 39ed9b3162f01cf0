"""The features that a mechanism sees: straight lines, curves, products of pairs, and bumps over all parents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations

import numpy as np

from causal_core.generate.columns import Column
from causal_core.stats.bayesian_ridge import Prior
from causal_core.stats.waves import WAVE_BANDS, Scale, is_skewed, waves

MAX_WAVES = 240
MAX_PRODUCTS = 200
BUMPS = 64
TABLE_CELLS = 160


class Term(IntEnum):
    CONSTANT, LINE, RAW_LINE, SLOW_WAVE, FAST_WAVE, PRODUCT, BUMP = range(7)


@dataclass(frozen=True, eq=False, kw_only=True)
class Input:
    """One parent as numbers: its standardised value, and an indicator for each category or spike."""

    scale: Scale | None
    raw: Scale | None
    """Where `scale` takes a logarithm, the plain value is offered too."""
    atoms: np.ndarray

    @classmethod
    def of(cls, column: Column, values: np.ndarray) -> Input:
        if column.categories is not None:
            return cls(scale=None, raw=None, atoms=column.atoms[int(len(column.atoms) <= 2) :])
        log = is_skewed(values)
        return cls(scale=Scale.of(values, log=log), raw=Scale.of(values) if log else None, atoms=column.atoms)

    def lines(self, values: np.ndarray) -> np.ndarray:
        number = [self.scale.apply(values)] if self.scale else []
        return np.vstack([*number, values == self.atoms[:, None]], dtype=np.float32)

    def bounded(self, lines: np.ndarray) -> np.ndarray:
        return lines.clip(min(self.scale.low, 0), max(self.scale.high, 1), dtype=np.float32) if self.scale else lines


@dataclass(frozen=True, eq=False, kw_only=True)
class Basis:
    inputs: tuple[Input, ...]
    wave_count: int
    pairs: tuple[tuple[int, int], ...]
    centres: np.ndarray
    sharpness: tuple[float, ...]
    """One set of bumps around the centres for each of these."""

    @classmethod
    def of(cls, columns: Sequence[Column], parents: np.ndarray, rng: np.random.Generator) -> Basis:
        """`parents` is parents × rows. With more parents or fewer rows, each parent gets fewer features."""
        rows = parents.shape[1]
        inputs = tuple(Input.of(column, values) for column, values in zip(columns, parents, strict=True))
        numbers = sum(entry.scale is not None for entry in inputs)
        sample = parents[:, rng.permutation(rows)[: 6 * TABLE_CELLS]]
        lines = [entry.lines(values) for entry, values in zip(inputs, sample, strict=True)]
        pairs = tuple(combinations(range(len(inputs)), 2)) if len(inputs) ** 2 < 3 * MAX_PRODUCTS else ()
        if sum(len(lines[a]) * len(lines[b]) for a, b in pairs) > min(MAX_PRODUCTS, rows // 2):
            pairs = ()
        centres = np.empty((0, 0), np.float32)
        sharpness: tuple[float, ...] = ()
        if len(inputs) > 1:
            count = min(BUMPS, rows // 8) if numbers else TABLE_CELLS
            centres, sharpness = _place_bumps(coordinates(np.vstack(lines)), count, smooth=numbers > 0)
        wave_count = min(len(WAVE_BANDS), min(MAX_WAVES, rows // 4) // max(numbers, 1))
        return cls(inputs=inputs, wave_count=wave_count, pairs=pairs, centres=centres, sharpness=sharpness)

    def design(self, parents: np.ndarray) -> np.ndarray:
        """Features × rows. The constant comes first, then the lines."""
        return np.concatenate([block for _, block in self._blocks(parents)], dtype=np.float32)

    def prior(self) -> tuple[Prior, np.ndarray]:
        """Every feature of `design` with its group, and what kind of term each is."""
        blocks = self._blocks(np.empty((len(self.inputs), 0)))
        sizes = [len(block) for _, block in blocks]
        terms = np.repeat([term for term, _ in blocks], sizes)
        firm = terms <= Term.RAW_LINE
        groups = np.repeat(np.arange(len(blocks)), sizes)
        return Prior(np.arange(len(terms)), groups, firm, np.where(firm, 1.0, 30.0)), terms

    def _blocks(self, parents: np.ndarray) -> list[tuple[Term, np.ndarray]]:
        given = list(zip(self.inputs, parents, strict=True))
        lines = [entry.lines(values) for entry, values in given]
        blocks = [(Term.CONSTANT, np.ones((1, parents.shape[1]), np.float32))]
        blocks += [(Term.LINE, block) for block in lines]
        blocks += [(Term.RAW_LINE, entry.raw.apply(values)[None]) for entry, values in given if entry.raw]
        band_starts = np.flatnonzero(np.diff(WAVE_BANDS[: self.wave_count])) + 1
        for entry, block in zip(self.inputs, lines, strict=True):
            if entry.scale:
                bands = np.split(waves(block[0], self.wave_count), band_starts)
                blocks += [(Term.FAST_WAVE if i > 1 else Term.SLOW_WAVE, band) for i, band in enumerate(bands)]
        bounded = [entry.bounded(block) for entry, block in zip(self.inputs, lines, strict=True)]
        blocks += [(Term.PRODUCT, np.concatenate(bounded[a][:, None] * bounded[b])) for a, b in self.pairs]
        if self.sharpness:
            distance = _squared_distances(self.centres, coordinates(np.vstack(lines)))
            blocks += [(Term.BUMP, np.exp(np.maximum(distance * -sharp, -30))) for sharp in self.sharpness]
        return blocks


def coordinates(lines: np.ndarray) -> np.ndarray:
    """Standardised values with their outliers pulled in."""
    return 2 * np.arctan(lines / 2)


def _place_bumps(points: np.ndarray, count: int, *, smooth: bool) -> tuple[np.ndarray, tuple[float, ...]]:
    """Wide and narrow bumps on distinct points. Among categories alone, each bump is one cell of their table."""
    first = np.unique(points[:, : 6 * count], axis=1, return_index=True)[1]
    centres = points[:, np.sort(first)[:count]]
    if centres.shape[1] < 2:
        return centres, ()
    if not smooth:
        return centres, (4.0,)
    distance = _squared_distances(centres, centres)
    typical, nearest = float(distance.mean()), float(np.median(np.sort(distance, axis=1)[:, 1]))
    return centres, (1 / typical, 1 / max(4 * nearest, typical / 12))


def _squared_distances(centres: np.ndarray, points: np.ndarray) -> np.ndarray:
    distance = -2 * centres.T @ points
    distance += (centres**2).sum(0)[:, None]
    distance += (points**2).sum(0)
    return distance
