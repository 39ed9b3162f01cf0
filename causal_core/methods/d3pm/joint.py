"""The decoder for parents that act together: a radial-basis layer over XA, where A scales each parent.

With centres at some of the rows it is a sparse Gaussian process. So its marginal likelihood says what its freedom
costs, and that likelihood's gradient trains the scales.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from causal_core.methods.d3pm.targets import Observed
from causal_core.stats.batched import COLUMN_COST, Regressions, cholesky, regress, resolution, solve, whiten

SIZING_CHANNELS = 3
"""Until a parent's scale is trained, it follows the size of its effect through so many curves."""
REACH, LINE = 0.8, 0.3
"""The length of the untrained scales, and the prior size of a straight effect beside the layer's."""
LEAST_SCALE = 0.1
"""Of that length: what a parent gets that has no effect on average."""
RIDGES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0)
"""The noise's variance over the layer's: from an effect that dwarfs the noise to one that hardly shows."""
SCALE_STEPS = 5
"""Of Rprop. The first four bring all but a few nats."""


class Layer(NamedTuple):
    nearness: Tensor
    """Centres × rows: the rational quadratic kernel, which has detail at several scales."""
    between: Tensor
    """The same among the centres."""
    whitening: Tensor


def first_scales(curves: Tensor, observed: Observed, trained: Tensor, reach: Tensor) -> Tensor:
    """`curves` is families × parents × channels × rows. Scales that are `trained` stay, and the others are NaN."""
    design = curves.flatten(1, 2) * observed.present[:, None]
    weights = regress(design, observed.values, reach, design.shape[2] * 1e-3).weights
    sizes = weights.unflatten(1, curves.shape[1:3]).square().sum(2) ** 0.375
    sizes *= (reach / (sizes.square().sum(1).sqrt() + 1e-12))[:, None]
    return torch.where(trained.isnan(), sizes.maximum(LEAST_SCALE * reach[:, None]), trained)


def join(parents: Tensor, observed: Observed, scales: Tensor, centres: Tensor) -> tuple[Regressions, Layer]:
    """Fit the layer and a line for each parent, under the likeliest ridge. `centres` lists rows."""
    target, present = observed.values, observed.present
    layer = _layer(parents * scales[..., None], centres)
    design = torch.cat([parents * LINE, layer.whitening @ layer.nearness, torch.ones_like(target[:, None])], 1)
    rows = present.expand_as(target).sum(1)
    design[:, :-1] -= design[:, :-1] @ (present / rows[:, None]).expand_as(target)[..., None]
    if present.shape[1] > 1:
        design *= present[:, None]
    gram, product = design @ design.mT, design @ target[..., None]
    ridges = torch.as_tensor(RIDGES, dtype=target.dtype, device=target.device)[:, None, None]
    factors = cholesky(gram.expand(len(ridges), *gram.shape), ridges)
    left = (target.square().sum(1) - whiten(factors, product).square().sum((2, 3))).clamp(min=rows * resolution(gram))
    freedom = (factors.diagonal(dim1=2, dim2=3)[..., :-1] / ridges.sqrt()).log().sum(2)
    losses = (rows / 2 * (left / rows).log() + freedom).nan_to_num(torch.inf)
    loss, best = _lowest(losses)
    factor = factors[best, torch.arange(len(best), device=best.device)]
    weights = solve(factor, product)
    fit = Regressions(
        design=design,
        factor=factor,
        weights=weights[..., 0],
        residual=target - (weights.mT @ design)[:, 0],
        slope=present,
        present=present,
        rows=rows,
        ridge=ridges[best, 0].expand(-1, design.shape[1]),
        columns=torch.zeros_like(rows),
        cost=torch.zeros_like(rows),
    )
    # The ridge and the scales' length are fitted too.
    return fit.charged(loss - fit.loss + 2 * COLUMN_COST), layer


def train_scales(parents: Tensor, observed: Observed, scales: Tensor, centres: Tensor) -> Tensor:
    """The scales with the best marginal likelihood that a few steps find."""
    best, lowest = scales, torch.full_like(scales[:, 0], torch.inf)
    stride, last = torch.full_like(scales, 0.5), torch.zeros_like(scales)
    for done in range(SCALE_STEPS):
        fit, layer = join(parents, observed, scales, centres)
        best, lowest = torch.where((fit.loss < lowest)[:, None], scales, best), torch.fmin(fit.loss, lowest)
        if done < SCALE_STEPS - 1:
            uphill = _gradient(fit, layer, parents * scales[..., None], centres).sign().nan_to_num()
            stride = torch.where(uphill * last < 0, stride / 2, stride)
            scales, last = scales * (-stride * uphill).exp(), uphill
    return best


def _layer(inputs: Tensor, centres: Tensor) -> Layer:
    half, one = inputs.square().sum(1, keepdim=True) / 2, torch.ones_like(inputs[:, :1])
    # One product gives 1 + half the squared distance.
    from_centres = torch.cat([-inputs, half + 1, one], 1)[..., centres].mT
    nearness = (from_centres @ torch.cat([inputs, one, half], 1)).reciprocal_()
    between = nearness[..., centres]
    identity = torch.eye(len(centres), dtype=inputs.dtype, device=inputs.device)
    jitter = 1e-7 if inputs.dtype == torch.float64 else 1e-4
    return Layer(nearness, between, whiten(cholesky(between, jitter), identity))


def _lowest(losses: Tensor) -> tuple[Tensor, Tensor]:
    """The best ridge, and the loss at the bottom of a parabola through it, so that the grid adds no noise."""
    lowest, best = losses.min(0)
    padded = torch.nn.functional.pad(losses, (0, 0, 1, 1), value=math.inf)
    before, after = (padded.gather(0, best[None] + shift)[0] - lowest for shift in (0, 2))
    return lowest - ((before - after).square() / (before + after) / 8).nan_to_num(0, 0, 0), best


def _gradient(fit: Regressions, layer: Layer, inputs: Tensor, centres: Tensor) -> Tensor:
    """Of the loss in the log of each scale."""
    units = slice(inputs.shape[1], -1)
    left = (fit.residual.square().sum(1) + (fit.ridge * fit.weights.square()).sum(1)) / fit.rows
    inverse = whiten(fit.factor, torch.eye(fit.factor.shape[1], dtype=inputs.dtype, device=inputs.device))
    outward = layer.whitening.mT @ fit.weights[:, units, None] / left[:, None, None]
    by_row = (layer.whitening.mT @ inverse[..., units].mT @ inverse) @ fit.design - outward * fit.residual[:, None]
    by_centre = -0.5 * by_row @ fit.design[:, units].mT @ layer.whitening
    middle = inputs[..., centres]

    def through(slope: Tensor, nearness: Tensor, others: Tensor) -> Tensor:
        slope = slope * nearness.square()
        spans = middle.square() @ slope.sum(2, keepdim=True) + others.square() @ slope.sum(1)[..., None]
        return 2 * ((middle @ slope) * others).sum(2) - spans[..., 0]

    return through(by_row, layer.nearness, inputs) + through(by_centre, layer.between, middle)
