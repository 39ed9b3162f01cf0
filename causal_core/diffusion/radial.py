"""A denoiser that is trained in closed form. D³PM scores noise with it, and Generate draws noise from it.

It is a radial-basis network with its own output weights at each of a few noise levels, and those weights are linear
in a context, such as a mechanism's output. Eq. 33 is quadratic in them, and its expectation over the forward noise is
taken by quadrature. So one small linear solve trains it exactly, and two fits compare with no sampling error.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from causal_core.diffusion.schedule import Schedule

LEVELS = 8
"""Eq. 33's 1,000 steps fall into so many bands, each with its own output weights."""
REACH, POINTS = 8.0, 129
"""Values are spread over a grid of so many points, which reaches so many standard deviations each way."""
SPACING = 2 * REACH / (POINTS - 1)
BUMPS, BUMP_WIDTH = 10, 0.6
"""Side by side, they cover all but the far tails, and can tell three peaks apart."""
RIDGE = 2.0
"""The output weights are held to zero, which is normal noise, with the weight of two rows."""


@dataclass(frozen=True)
class Quadratic:
    """Eq. 33 over some rows, less its value for normal noise: w · squares · w − 2 w · products at each level."""

    squares: Tensor
    products: Tensor

    def solve(self, ridge: Tensor | float = RIDGE) -> Tensor:
        """The best output weights, as variables × levels × (contexts · units)."""
        squares = self.squares.clone()
        squares.diagonal(dim1=-2, dim2=-1).add_(ridge)
        weights: Tensor = torch.linalg.solve_ex(squares, self.products).result
        return weights


class RadialDenoiser:
    """Tables of the loss's terms for a clean value at each point of the grid. It holds no weights of its own."""

    def __init__(self, device: torch.device | str, dtype: torch.dtype = torch.float32) -> None:
        self.squares, self.products, self.weight, self.angles = (table.to(dtype).to(device) for table in _tables())

    def objective(self, clean: Tensor, context: Tensor) -> Quadratic:
        """For variables × rows of standardised values, and variables × contexts × rows. A context of 0 drops a row."""
        variables, size, _ = context.shape
        pairs = (context[:, :, None] * context[:, None]).flatten(1, 2)
        on_grid = _histograms(clean, torch.cat([context, pairs], 1))
        products = torch.tensordot(on_grid[:, :size], self.products, 1).transpose(1, 2).flatten(2)
        squares = torch.tensordot(on_grid[:, size:], self.squares, 1).unflatten(1, (size, size))
        return Quadratic(squares.permute(0, 3, 1, 4, 2, 5).reshape(variables, LEVELS, products.shape[2], -1), products)

    def gain(self, objective: Quadratic, weights: Tensor) -> Tensor:
        """The nats by which these weights lower Eq. 33 below its value for normal noise."""
        fall = weights * (2 * objective.products - (objective.squares @ weights[..., None])[..., 0])
        return fall.sum(2) @ self.weight

    def pull(self, clean: Tensor, weights: Tensor) -> Tensor:
        """The derivative of Eq. 33 in each value, under a context of 1. For normal noise it is the value itself."""
        weighted = self.weight[:, None] * weights
        excess = (weighted[..., None] * weights[..., None, :]).flatten(1) @ self.squares.flatten(1).T
        excess -= 2 * weighted.flatten(1) @ self.products.flatten(1).T
        return clean + (excess.diff(dim=1) / SPACING).gather(1, _position(clean).long())

    def velocity(self, weights: Tensor, context: Tensor, noisy: Tensor, angle: Tensor) -> Tensor:
        """The denoiser's answer at any step, given as its angle, from the two nearest levels."""
        nearness = (1 - (angle - self.angles).abs() / (torch.pi / 2 / LEVELS)).clamp(min=0)
        # Below the first level the answer fades, since no noise leaves nothing to guess.
        nearness *= (angle / self.angles[0]).clamp(max=1) / nearness.sum()
        own = (weights * nearness[:, None]).sum(1).unflatten(1, (context.shape[1], -1))
        return ((context.mT @ own) * _hidden_units(noisy)).sum(2)


def _position(clean: Tensor) -> Tensor:
    return (clean.nan_to_num().clamp(-REACH, REACH - 1e-3) + REACH) / SPACING


def _histograms(clean: Tensor, weights: Tensor) -> Tensor:
    """Each weight, shared between the two points beside its value. Whole numbers add up alike in any order."""
    position = _position(clean)[:, None]
    unit = weights.abs().sum(2, keepdim=True).clamp(min=1) / 2**30
    weights, below = weights / unit, position.long().expand_as(weights)
    above = weights * position.frac()
    totals = torch.zeros(*weights.shape[:2], POINTS, dtype=torch.int32, device=clean.device)
    totals.scatter_add_(2, below, (weights - above).round_().int())
    totals[..., 1:].scatter_add_(2, below, above.round_().int())
    return totals.to(unit.dtype) * unit


def _hidden_units(noisy: Tensor) -> Tensor:
    centres = torch.arange(BUMPS, device=noisy.device) - (BUMPS - 1) / 2
    bumps = (noisy[..., None] / BUMP_WIDTH - centres).square_().mul_(-0.5).clamp_(min=-30).exp_()
    return torch.cat([torch.ones_like(noisy)[..., None], noisy[..., None], bumps], -1)


@cache
def _tables() -> tuple[Tensor, Tensor, Tensor, Tensor]:
    schedule = Schedule.linear()
    step, weight = _levels(schedule)
    nodes, mass = (torch.as_tensor(part, device="cpu") for part in np.polynomial.hermite_e.hermegauss(40))
    clean = torch.linspace(-REACH, REACH, POINTS, dtype=torch.float64, device="cpu")[:, None, None]
    hidden = _hidden_units(schedule.add_noise(clean, step[:, None], nodes))
    weighted = (hidden * (mass / mass.sum())[:, None]).mT
    products = (weighted @ schedule.velocity(clean, step[:, None], nodes)[..., None])[..., 0]
    # Tiny entries would become subnormal numbers, which are very slow.
    squares, products = (table * (table.abs() > 1e-12) for table in (weighted @ hidden, products))
    return squares, products, weight, schedule.angle[step]


def _levels(schedule: Schedule) -> tuple[Tensor, Tensor]:
    """One step for each band of noise, and the weight that Eq. 33 gives the whole band's velocity error."""
    step = torch.arange(len(schedule), device="cpu")
    zero = torch.zeros_like(schedule.beta)
    clean, noise = schedule.separate(zero, step, zero + 1)
    weight = schedule.loss(zero, schedule.posterior_mean(clean, step, noise), step)
    position = schedule.angle * LEVELS / (torch.pi / 2)
    middle = torch.searchsorted(position, step[:LEVELS] + 0.5)
    # Within a band, what a denoiser can gain grows with the variance of the added noise.
    total = zero[:LEVELS].index_add(0, position.long(), weight * schedule.spread.square())
    return middle, total / schedule.spread[middle].square()
