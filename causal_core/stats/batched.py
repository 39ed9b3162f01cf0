"""Batched least squares. Everything is laid out as families × columns × rows, padded with zero columns."""

from __future__ import annotations

from dataclasses import dataclass, fields

import torch
from torch import Tensor

COLUMN_COST = 2.0
"""Nats charged for each fitted weight, beyond what it gains by chance."""


@dataclass(frozen=True, kw_only=True)
class Regressions:
    """Regressions, each linearised at its optimum."""

    design: Tensor
    """The prediction's derivative in each weight: the edges' channels first, then the decoder's."""
    factor: Tensor
    """The Cholesky factor of the design's Gram matrix, ridge included."""
    weights: Tensor
    residual: Tensor
    slope: Tensor
    """The decoder's derivative in the sum of the parents' curves."""
    columns: Tensor
    """How many weights are free."""
    cost: Tensor
    """Nats charged for the model's freedom."""

    def __getitem__(self, index: Tensor) -> Regressions:
        """The fits at these ascending positions."""
        if len(index) == len(self.design):
            return self
        return Regressions(**{field.name: getattr(self, field.name)[index] for field in fields(self)})

    @property
    def variance(self) -> Tensor:
        return self.residual.square().sum(1) / (self.residual.shape[1] - self.columns) + resolution(self.residual)

    @property
    def loss(self) -> Tensor:
        """Σ log s over the rows, plus the charge: the loss in nats if the noise is normal, up to a constant."""
        return self.residual.shape[1] / 2 * self.variance.log() + self.cost

    def explain(self, target: Tensor) -> tuple[Tensor, Tensor]:
        """The weights that best reproduce `target`, and what they give."""
        weights = solve(self.factor, self.design @ target[..., None])
        return weights[..., 0], (weights.mT @ self.design)[:, 0]


def negligible(rows: int) -> float:
    """The nats in 0.1% of a variance. When rows are plentiful, a model's own misfit is significant at this size."""
    return rows / 2000


def resolution(like: Tensor) -> float:
    """The smallest share of a variance that can be told from rounding."""
    return 1e-12 if like.dtype == torch.float64 else 1e-5


def cholesky(gram: Tensor, ridge: Tensor | float) -> Tensor:
    """The unchecked form does not wait for the GPU. A failure surfaces later, as a loss that is not finite."""
    gram = gram.clone()
    gram.diagonal(dim1=-2, dim2=-1).add_(ridge)
    factor, failed = torch.linalg.cholesky_ex(gram)
    return factor.masked_fill_(failed[..., None, None] > 0, torch.nan)


def whiten(factor: Tensor, right: Tensor) -> Tensor:
    return torch.linalg.solve_triangular(factor, right, upper=False)


def solve(factor: Tensor, right: Tensor) -> Tensor:
    return torch.linalg.solve_triangular(factor.mT, whiten(factor, right), upper=True)


def regress(design: Tensor, target: Tensor, columns: Tensor, ridge: Tensor | float = 0.0) -> Regressions:
    factor = cholesky(design @ design.mT, ridge + design.shape[2] * resolution(design))
    weights = solve(factor, design @ target[..., None])
    return Regressions(
        design=design,
        factor=factor,
        weights=weights[..., 0],
        residual=target - (weights.mT @ design)[:, 0],
        slope=torch.ones_like(target[:, :1]),
        columns=columns,
        cost=COLUMN_COST * columns,
    )
