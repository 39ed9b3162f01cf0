"""The diffusion term: a denoiser for each residual, trained on Eq. 33 in closed form.

The denoiser is a radial-basis network with its own output weights at each of a few noise levels. Eq. 33 is
quadratic in those weights, and its expectation over the forward noise is taken by quadrature. So one small
linear solve trains it exactly, and two graphs can be compared with no sampling error.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from causal_core.diffusion.schedule import Schedule

LEVELS = 8
"""Eq. 33's 1,000 steps fall into so many bands, each with its own output weights."""
REACH = 8.0
POINTS = 129
"""Residuals are spread over a grid of so many points, REACH standard deviations each way."""
SPACING = 2 * REACH / (POINTS - 1)
RIDGE = 2.0
"""The output weights are held to zero, which is normal noise, with the weight of two rows."""


@dataclass(frozen=True)
class Denoised:
    gain: Tensor
    """How far Eq. 33, summed over the rows, falls below its value for normal noise."""
    pull: Tensor
    """The derivative of Eq. 33 in each residual. For normal noise it is the residual itself."""


class NoiseModel:
    """Tables of the loss's terms for a clean residual at each point of a grid."""

    def __init__(self, like: Tensor) -> None:
        schedule = Schedule.linear()
        step, weight = _levels(schedule)
        nodes, mass = (torch.as_tensor(part, device="cpu") for part in np.polynomial.hermite_e.hermegauss(16))
        clean = torch.linspace(-REACH, REACH, POINTS, dtype=torch.float64, device="cpu")[:, None, None]
        hidden = _hidden_units(schedule.add_noise(clean, step[:, None], nodes))
        weighted = hidden * (mass / mass.sum())[:, None]
        velocity = schedule.velocity(clean, step[:, None], nodes)
        self.squares = (weighted.mT @ hidden).to(like)
        self.products = (weighted.mT @ velocity[..., None])[..., 0].to(like)
        self.weight = weight.to(like)[:, None]

    def fit(self, residuals: Tensor) -> Denoised:
        """Train one denoiser for each row of standardised residuals."""
        position = (residuals.clamp(-REACH, REACH - 1e-3) + REACH) / SPACING
        below, share = position.long(), position.frac()
        counts = residuals.new_zeros(len(residuals), POINTS)
        counts.scatter_add_(1, below, 1 - share).scatter_add_(1, below + 1, share)
        squares, products = torch.tensordot(counts, self.squares, 1), torch.tensordot(counts, self.products, 1)
        squares.diagonal(dim1=2, dim2=3).add_(RIDGE)
        output = torch.linalg.solve_ex(squares, products).result
        weighted = self.weight * output
        excess = (weighted[..., None] * output[..., None, :]).flatten(1) @ self.squares.flatten(1).T
        excess -= 2 * weighted.flatten(1) @ self.products.flatten(1).T
        pull = residuals + (excess.diff(dim=1) / SPACING).gather(1, below)
        return Denoised(gain=-(counts * excess).sum(1), pull=pull)


def _hidden_units(noisy: Tensor) -> Tensor:
    centres = torch.linspace(-2.5, 2.5, 6, device=noisy.device)
    bumps = (-0.5 * (noisy[..., None] - centres).square()).exp()
    return torch.cat([torch.ones_like(noisy)[..., None], noisy[..., None], bumps], -1)


def _levels(schedule: Schedule) -> tuple[Tensor, Tensor]:
    """One step for each band of noise, and the weight that Eq. 33 gives the whole band's velocity error."""
    step = torch.arange(len(schedule), device="cpu")
    zero = torch.zeros_like(schedule.beta)
    clean, noise = schedule.separate(zero, step, zero + 1)
    weight = schedule.loss(zero, schedule.posterior_mean(clean, step, noise), step)
    position = torch.atan2(schedule.spread, schedule.signal) * LEVELS / (torch.pi / 2)
    middle = torch.searchsorted(position, step[:LEVELS] + 0.5)
    # Within a band, what a denoiser can gain grows with the variance of the added noise.
    total = zero[:LEVELS].index_add(0, position.long(), weight * schedule.spread.square())
    return middle, total / schedule.spread[middle].square()
