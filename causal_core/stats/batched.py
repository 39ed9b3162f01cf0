"""Batched least squares. Everything is laid out as families × columns × rows, padded with zero columns."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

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
    """What a further column would be multiplied by: the row's weight, times the decoder's derivative."""
    present: Tensor
    """1 in the rows that count, and 0 in the others, where the design and the residual are 0 too.

    It and `slope` have one column where all rows are alike."""
    rows: Tensor
    """How many count."""
    ridge: Tensor
    """For each weight."""
    columns: Tensor
    """How many weights are free."""
    cost: Tensor
    """Nats charged for the model's freedom."""

    def __getitem__(self, index: Tensor) -> Regressions:
        """The fits at these ascending positions."""
        if len(index) == len(self.design):
            return self
        return Regressions(**{field.name: getattr(self, field.name)[index] for field in fields(self)})

    def merged(self, index: Tensor, others: Regressions, taken: Tensor) -> Regressions:
        """With `others` in place of the fits at `index`, where `taken`."""
        merged = {}
        for name in ("design", "factor", "weights", "residual", "slope", "cost"):
            new = getattr(others, name)
            merged[name] = old = getattr(self, name).expand(-1, *new.shape[1:]).clone()
            old[index] = torch.where(taken.view(-1, *[1] * (new.ndim - 1)), new, old[index])
        return replace(self, **merged)

    def charged(self, nats: Tensor | float) -> Regressions:
        return replace(self, cost=self.cost + nats)

    @property
    def variance(self) -> Tensor:
        return self.residual.square().sum(1) / (self.rows - self.columns).clamp(min=1) + resolution(self.residual)

    @property
    def loss(self) -> Tensor:
        """Σ log s over the rows, plus the charge: the loss in nats if the noise is normal, up to a constant."""
        return self.rows / 2 * self.variance.log() + self.cost

    def step(self, residual: Tensor) -> tuple[Tensor, Tensor]:
        """The change to the weights that best explains `residual` under the ridge, and what it explains."""
        step = solve(self.factor, self.design @ residual[..., None] - (self.ridge * self.weights)[..., None])
        return step[..., 0], (step.mT @ self.design)[:, 0]

    def weighted(self, weight: Tensor) -> Regressions:
        """Fitted again, with each row multiplied by its weight."""
        design, residual = self.design * weight[:, None], self.residual * weight
        factor = cholesky(design @ design.mT, self.ridge + design.shape[2] * resolution(design) / 10)
        fit = replace(self, design=design, factor=factor, slope=self.slope * weight)
        step, change = fit.step(residual)
        return replace(fit, weights=self.weights + step, residual=residual - change)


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


def running_sum(values: Tensor) -> Tensor:
    """Along a short last axis. As a product, because torch does not promise that `cumsum` repeats on CUDA."""
    return values @ values.new_ones(values.shape[-1], values.shape[-1]).triu_()


def regress(
    design: Tensor, target: Tensor, columns: Tensor, ridge: Tensor | float = 0.0, present: Tensor | None = None
) -> Regressions:
    """`columns` counts each design's free weights. `design` and `target` must be 0 where `present` is."""
    factor = cholesky(design @ design.mT, ridge + design.shape[2] * resolution(design))
    weights = solve(factor, design @ target[..., None])
    present = torch.ones_like(target[:, :1]) if present is None else present
    return Regressions(
        design=design,
        factor=factor,
        weights=weights[..., 0],
        residual=target - (weights.mT @ design)[:, 0],
        slope=present,
        present=present,
        rows=present.expand_as(target).sum(1),
        ridge=torch.zeros_like(weights[..., 0]) + ridge,
        columns=columns,
        cost=COLUMN_COST * columns,
    )
