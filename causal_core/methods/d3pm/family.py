"""A variable with its parents, and what is known about it once fitted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from causal_core.methods.protocol import Problem

Decoder = Literal["sum", "bend", "joint"]


def allowed_edges(problem: Problem) -> np.ndarray:
    """[i, j] is True where i may be a parent of j."""
    others = ~np.eye(len(problem.names), dtype=bool)
    return others if problem.forbidden is None else others & ~problem.forbidden


class Family(NamedTuple):
    """One column of the paper's A. Each edge has a weight for each of the first `width` channels of its source."""

    child: int
    edges: tuple[tuple[int, int], ...] = ()
    """(parent, width), sorted."""

    @property
    def parents(self) -> list[int]:
        return [parent for parent, _ in self.edges]

    @property
    def columns(self) -> int:
        return sum(width for _, width in self.edges)

    def changed(self, widths: Mapping[int, int]) -> Family:
        """With these parents added or resized. A width of zero removes one."""
        merged = {**dict(self.edges), **widths}
        return Family(self.child, tuple(sorted(edge for edge in merged.items() if edge[1])))


Change = tuple[Family, ...]
"""New families for one or more variables, to be taken together or not at all."""


class Offer(NamedTuple):
    gain: float
    width: int


@dataclass(frozen=True, kw_only=True)
class Review:
    """Estimates, in nats, of what single changes to a family would do to its loss."""

    worth: dict[int, float]
    """What removing each parent would lose."""
    curvature: dict[int, float]
    """What making each parent's curve a straight line would lose."""
    support: dict[int, float]
    """How far each parent's effect shows in the bulk of the rows, as a squared t statistic."""
    resized: dict[int, Offer]
    """The parents that would gain from another width."""
    offers: dict[int, Offer]
    """The most promising further parents."""
    unevenness: float
    """The evidence that the noise's size depends on the parents, which the model rules out."""
    decoder: Decoder
    normal: bool
    """Whether the denoiser found nothing but normal noise."""
