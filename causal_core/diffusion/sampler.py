"""The reverse process: from pure noise to samples."""

from collections.abc import Callable

import torch
from torch import Tensor

from causal_core.diffusion.schedule import Schedule

Velocity = Callable[[Tensor, Tensor], Tensor]
"""(noisy values, step) -> velocity. A Denoiser is one."""


@torch.no_grad()
def reverse_process(velocity: Velocity, schedule: Schedule, noisy: Tensor, generator: torch.Generator) -> Tensor:
    """Algorithm 1 of the D³PM paper: visit every step, adding fresh noise at all but the last."""
    steps = torch.arange(len(schedule), device=noisy.device)
    for index in reversed(range(len(schedule))):
        step = steps[index : index + 1]
        clean, noise = schedule.separate(noisy, step, velocity(noisy, step))
        noisy = schedule.posterior_mean(clean, step, noise)
        if index:
            fresh = torch.randn(noisy.shape, generator=generator, device=noisy.device)
            noisy += schedule.variance[step].sqrt() * fresh
    return noisy


@torch.no_grad()
def reverse_flow(velocity: Velocity, schedule: Schedule, noisy: Tensor, steps: int = 12) -> Tensor:
    """The same distribution in a few steps, with no fresh noise.

    A noisy value is cos(angle) · clean + sin(angle) · noise, and the velocity is its derivative in
    that angle. This integrates it down to angle zero by the two-step Adams-Bashforth rule.
    """
    visited = schedule.steps_at(torch.arange(steps, 0, -1, device=noisy.device) / steps).unique_consecutive()
    strides = schedule.angle[visited].diff(append=noisy.new_zeros(1))
    earlier = None
    for index, stride in enumerate(strides):
        current = velocity(noisy, visited[index : index + 1])
        slope = current if earlier is None else current + (current - earlier) * stride / (2 * strides[index - 1])
        noisy, earlier = noisy + stride * slope, current
    return noisy
