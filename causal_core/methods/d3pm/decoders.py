"""The decoder's two additions to a plain sum of curves: a bend of that sum, and a joint effect of the parents."""

from dataclasses import replace

import torch
from torch import Tensor

from causal_core.methods.d3pm.regression import (
    COLUMN_COST,
    Fit,
    cholesky,
    negligible,
    regress,
    resolution,
    solve,
    whiten,
)

BUMPS = 12
BEND_COLUMNS = 7
"""The ridge leaves a bend about this much freedom."""
BEND_STEPS = 8
JOINT_UNITS = 96
SCREENED_UNITS = 24
SCREEN_NATS = 6.0


def may_bend(straight: Fit, target: Tensor) -> Tensor:
    """Whether the residuals follow some curve of the prediction."""
    units, _ = _bumps(_unit_variance(target - straight.residual)[0])
    bent = regress(units, straight.residual, straight.columns, ridge=1.0)
    return straight.loss - bent.loss > BUMPS / 2 + SCREEN_NATS + negligible(target.shape[1])


def bend(straight: Fit, target: Tensor) -> Fit:
    """Fit target = curve(sum of the parents' curves), by Gauss-Newton steps from the straight fit."""
    channels, rows = straight.design, target.shape[1]
    weights, columns = straight.weights, straight.columns + BEND_COLUMNS
    # The ridge on the bumps is the smoothness penalty. The constant and the line go free.
    smoothing = torch.cat([target.new_full((2,), 1e-3), target.new_ones(BUMPS)]) * straight.variance[:, None]
    ridge = torch.cat([torch.full_like(weights, 1e-3) * straight.variance[:, None], smoothing], 1)
    before = torch.full_like(columns, torch.inf)
    for _ in range(BEND_STEPS):
        index, spread = _unit_variance((weights[:, None] @ channels)[:, 0])
        weights = weights / spread
        units, derivatives = _bumps(index)
        curve = regress(units, target, columns, smoothing)
        slope = curve.weights[:, 1:2] + (curve.weights[:, None, 2:] @ derivatives)[:, 0]
        design = torch.cat([channels * slope[:, None], units], 1)
        step = regress(design, curve.residual, columns, ridge + rows * 1e-7)
        fit = replace(step, weights=torch.cat([weights, curve.weights], 1), residual=curve.residual, slope=slope)
        # A family that has converged stands still, so that its fit does not depend on the others in its batch.
        moving = (fit.loss - step.loss > negligible(rows)) & (fit.loss < before - 0.2)
        if not moving.any():
            break
        weights, before = weights + step.weights[:, : weights.shape[1]] * moving[:, None], fit.loss
    return fit


def _unit_variance(index: Tensor) -> tuple[Tensor, Tensor]:
    spread = index.square().mean(1, keepdim=True).sqrt() + resolution(index)
    return index / spread, spread


def _bumps(index: Tensor) -> tuple[Tensor, Tensor]:
    """A constant, the index and Gaussian bumps along it; and the bumps' derivatives."""
    width = 0.6
    offset = (index[:, None] - torch.linspace(-3, 3, BUMPS, device=index.device)[:, None]).div_(width)
    bumps = offset.square().mul_(-0.5).clamp_(min=-30).exp_()
    units = torch.cat([torch.ones_like(index[:, None]), index[:, None], bumps], 1)
    return units, offset.mul_(bumps).div_(-width)


def joint_units(parents: Tensor, into_units: Tensor, bias: Tensor) -> Tensor:
    """A hidden layer with fixed weights over the parents' values, centred."""
    hidden = torch.baddbmm(bias[:, None], into_units.mT, parents).sigmoid_()
    return hidden.sub_(hidden.mean(2, keepdim=True))


def may_join(straight: Fit, residual: Tensor, units: Tensor) -> Tensor:
    """Whether a few joint units explain more of the residuals than chance would."""
    gram, overlap = _beyond(straight, units)
    rows = residual.shape[1]
    product = units @ residual[..., None] - overlap.mT @ whiten(straight.factor, straight.design @ residual[..., None])
    explained = whiten(cholesky(gram, 1e-4 * rows), product).square().sum((1, 2))
    return explained / residual.square().mean(1) / 2 > units.shape[1] / 2 + 2 * SCREEN_NATS + 3 * negligible(rows)


def join(straight: Fit, target: Tensor, units: Tensor) -> Fit:
    """Add the joint units under the ridge with the best marginal likelihood, which is also what they are charged."""
    rows = target.shape[1]
    gram, _ = _beyond(straight, units)
    ridges = rows * torch.logspace(-6, -2, 5, device=target.device).to(target)[:, None, None]
    factors = cholesky(gram.expand(len(ridges), *gram.shape), ridges)
    product = units @ straight.residual[..., None]
    total = straight.residual.square().sum(1)
    left = (total - (product * solve(factors, product)).sum((2, 3))).clamp(min=rows * resolution(target))
    freedom = (factors.diagonal(dim1=2, dim2=3) / ridges.sqrt()).log().sum(2)
    loss, best = (rows / 2 * left.log() + freedom).nan_to_num(torch.inf).min(0)
    ridge = torch.cat([torch.zeros_like(straight.weights), ridges[best, 0].expand(-1, units.shape[1])], 1)
    fit = regress(torch.cat([straight.design, units], 1), target, straight.columns, ridge)
    charge = loss - rows / 2 * fit.residual.square().sum(1).log()
    return replace(fit, cost=fit.cost + charge + 2 * COLUMN_COST)


def _beyond(straight: Fit, units: Tensor) -> tuple[Tensor, Tensor]:
    """The Gram matrix of what the units add to the parents' curves, and their overlap with those."""
    overlap = whiten(straight.factor, straight.design @ units.mT)
    return units @ units.mT - overlap.mT @ overlap, overlap
