"""The paper's f, in X = f(XA) + Z: an encoder of each variable, and the decoders that turn XA into a prediction.

The plain decoder is the sum of the parents' curves, and a second bends that sum. `joint` has the third.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from causal_core.methods.d3pm.targets import commonest_first
from causal_core.stats.bases import natural_bends, orthonormal
from causal_core.stats.batched import Regressions, negligible, regress, resolution
from causal_core.stats.transforms import standardised

CHANNELS = 20
"""The most curves of one variable: enough for a cosine over ten periods."""
CELLS_AT_ONCE = 1 << 20
"""How much is encoded in one step, so that it stays in the cache."""
BUMPS = 12
"""A bend is made of so many Gaussian bumps, over three standard deviations each way."""
BEND_COLUMNS = 7
"""The ridge leaves a bend about this much freedom."""
BEND_STEPS = 8
"""The most Gauss-Newton steps. Most bends settle in three."""
SCREEN_NATS = 6.0
"""What a quick test must find beyond chance before a richer decoder is fitted."""


def encode(values: np.ndarray, levels: np.ndarray, device: str) -> Tensor:
    """Variables × channels × rows, from rows × variables. Channel 0 is the standardised variable.

    The channels are natural cubic splines in Demmler-Reinsch form: each is centred, has unit variance, is
    uncorrelated with the others and is as smooth as that allows. So the first k are a good basis for any k.
    A category's channels are its indicators, commonest first, and likewise made uncorrelated.
    """
    (rows, variables), standard = values.shape, standardised(values)
    channels = torch.empty(variables, CHANNELS, rows, dtype=torch.float32, device=device)
    # The splines are ill-conditioned, and MPS has no float64.
    workplace = "cpu" if device == "mps" else device
    block = max(1, CELLS_AT_ONCE // (rows * CHANNELS))
    for first in range(0, variables, block):
        columns = np.ascontiguousarray(standard[:, first : first + block].T)
        line, knots = (torch.as_tensor(array, device=workplace) for array in (columns, _knots(columns)))
        channels[first : first + block, 0] = line.float()
        channels[first : first + block, 1:] = _curves(line, knots).float()
    for variable in np.flatnonzero(levels):
        marks = values[:, variable, None] == commonest_first(values[:, variable])[:-1][:CHANNELS]
        block = (orthonormal(marks.astype(float)).T * rows**0.5).astype(np.float32)
        channels[variable] = torch.as_tensor(np.pad(block, ((0, CHANNELS - len(block)), (0, 0))), device=device)
    return channels


def _knots(columns: np.ndarray) -> np.ndarray:
    """Halfway between even spacing, which resolves the tails, and quantiles, which resolve the bulk."""
    quantiles = np.quantile(columns, np.linspace(0.002, 0.998, CHANNELS + 1), axis=1).T
    low, high = quantiles[:, 0], quantiles[:, -1]
    return (quantiles + np.linspace(low, np.maximum(high, low + 1), CHANNELS + 1, axis=1)) / 2


def _curves(line: Tensor, knots: Tensor) -> Tensor:
    equally_rough = torch.linalg.cholesky(_roughness(knots))
    curves = torch.linalg.solve_triangular(equally_rough, natural_bends(line, knots), upper=False)
    curves -= curves.mean(2, keepdim=True)
    curves -= (curves @ line[:, :, None]) / line.shape[1] * line[:, None]
    variance, axes = (part.flip(-1) for part in torch.linalg.eigh(curves @ curves.mT / line.shape[1]))
    # A column with few distinct values has few curves, and the other channels stay zero.
    scale = torch.where(variance > 1e-12 * variance[:, :1].clamp(min=1), variance.abs().rsqrt(), 0)
    return (axes * scale[:, None]).mT @ curves


def _roughness(knots: Tensor) -> Tensor:
    """The integrals of the products of the bends' second derivatives, which are straight between the knots."""
    ramps = (knots[:, None] - knots[:, :-1, None]).clamp(min=0) / (knots[:, -1:] - knots[:, :-1])[..., None]
    second, gaps = ramps[:, :-1] - ramps[:, -1:], knots.diff()[:, None]
    middle, rise = (second[..., 1:] + second[..., :-1]) / 2, second.diff()
    return (middle * gaps) @ middle.mT + (rise * gaps) @ rise.mT / 12


def lead_with(channels: Tensor, scatter: np.ndarray) -> None:
    """Rotate each variable's curves in place, so that the first is the one that its effects share most.

    `scatter` holds, for each variable, the sum over its edges of the outer product of the curves' weights.
    """
    for variable in np.flatnonzero(scatter.any((1, 2))):
        used = scatter[variable].diagonal().nonzero()[0].max() + 1
        shared = np.linalg.eigh(scatter[variable, :used, :used]).eigenvectors[:, -1]
        rotation = np.linalg.qr(np.column_stack([shared, np.eye(used)])).Q.T
        curves = channels[variable, 1 : 1 + used]
        curves.copy_(torch.as_tensor(rotation, dtype=curves.dtype, device=curves.device) @ curves)


def may_bend(straight: Regressions, target: Tensor) -> Tensor:
    """Whether the residuals follow some curve of the prediction."""
    units, _ = _bumps(_unit_variance(target - straight.residual, straight.rows)[0], straight.present)
    bent = regress(units, straight.residual, straight.columns, 1.0, straight.present)
    return straight.loss - bent.loss > BUMPS / 2 + SCREEN_NATS + negligible(target.shape[1])


def bend(straight: Regressions, target: Tensor) -> Regressions:
    """Fit target = curve(sum of the parents' curves), by Gauss-Newton steps from the straight fit."""
    channels, present, rows = straight.design, straight.present, target.shape[1]
    weights, columns = straight.weights, straight.columns + BEND_COLUMNS
    # The ridge on the bumps is the smoothness penalty. The constant and the line go free.
    smoothing = torch.cat([target.new_full((2,), 1e-3), target.new_ones(BUMPS)]) * straight.variance[:, None]
    ridge = torch.cat([torch.full_like(weights, 1e-3) * straight.variance[:, None], smoothing], 1)
    before = torch.full_like(columns, torch.inf)
    for _ in range(BEND_STEPS):
        index, spread = _unit_variance((weights[:, None] @ channels)[:, 0], straight.rows)
        weights = weights / spread
        units, derivatives = _bumps(index, present)
        curve = regress(units, target, columns, smoothing, present)
        slope = (curve.weights[:, 1:2] + (curve.weights[:, None, 2:] @ derivatives)[:, 0]) * present
        design = torch.cat([channels * slope[:, None], units], 1)
        step = regress(design, curve.residual, columns, ridge + rows * 1e-7, present)
        fit = replace(step, weights=torch.cat([weights, curve.weights], 1), residual=curve.residual, slope=slope)
        # A family that has converged stands still, so that its fit does not depend on the others in its batch.
        moving = (fit.loss - step.loss > negligible(rows)) & (fit.loss < before - 0.2)
        if not moving.any():
            break
        weights, before = weights + step.weights[:, : weights.shape[1]] * moving[:, None], fit.loss
    return fit


def _unit_variance(index: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    spread = (index.square().sum(1) / rows).sqrt()[:, None] + resolution(index)
    return index / spread, spread


def _bumps(index: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """A constant, the index and Gaussian bumps along it; and the bumps' derivatives."""
    width = 0.6
    offset = (index[:, None] - torch.linspace(-3, 3, BUMPS, device=index.device)[:, None]).div_(width)
    bumps = offset.square().mul_(-0.5).clamp_(min=-30).exp_()
    units = torch.cat([torch.ones_like(index[:, None]), index[:, None], bumps], 1)
    return units * present[:, None] if present.shape[1] > 1 else units, offset.mul_(bumps).div_(-width)
