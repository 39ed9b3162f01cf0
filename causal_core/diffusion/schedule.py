"""The forward process, its posterior, and the variational loss. Equation numbers are the D³PM paper's."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """Step t adds noise of variance beta[t] (Eq. 25). Steps count from 0, so index t is the paper's t + 1."""

    beta: Tensor
    signal: Tensor
    """√ᾱ: the weight of the clean value after each step."""
    spread: Tensor
    """√(1 − ᾱ): the weight of the noise."""
    c_data: Tensor
    c_noise: Tensor
    """With `c_data`, the weights of the clean value and the noise in the posterior's mean (Eq. 23)."""
    variance: Tensor
    """β̂, the posterior's variance (Eq. 24). It is zero at the first step, which borrows the second's."""

    @classmethod
    def linear(cls, steps: int = 1000, *, device: torch.device | str = "cpu") -> Schedule:
        """The schedule of Ho et al. (2020), stretched so that any number of steps ends in pure noise."""
        beta = (torch.linspace(0.1, 20, steps, dtype=torch.float64, device="cpu") / steps).clamp(max=0.999)
        kept = (1 - beta).cumprod(0)
        kept_before = kept / (1 - beta)
        variance = (1 - kept_before) / (1 - kept) * beta
        variance[0] = variance[1]
        tables = {
            "beta": beta,
            "signal": kept.sqrt(),
            "spread": (1 - kept).sqrt(),
            "c_data": kept_before.sqrt(),
            "c_noise": (1 - kept_before).clamp(min=0) * ((1 - beta) / (1 - kept)).sqrt(),
            "variance": variance,
        }
        return cls(**{name: table.float().to(device) for name, table in tables.items()})

    def __len__(self) -> int:
        return len(self.beta)

    @cached_property
    def angle(self) -> Tensor:
        """A noisy value is cos(angle) · clean + sin(angle) · noise."""
        return torch.atan2(self.spread, self.signal)

    def steps_at(self, fraction: Tensor) -> Tensor:
        """The steps that lie this far along the angle, from 0 (clean) to 1 (pure noise)."""
        return torch.searchsorted(self.angle, fraction * self.angle[-1]).clamp(max=len(self) - 1)

    def add_noise(self, clean: Tensor, step: Tensor, noise: Tensor) -> Tensor:
        """Jump straight to `step` (Eq. 27)."""
        return self.signal[step] * clean + self.spread[step] * noise

    def velocity(self, clean: Tensor, step: Tensor, noise: Tensor) -> Tensor:
        """What a denoiser predicts (Salimans and Ho 2022). For a standard normal, the best guess is zero."""
        return self.signal[step] * noise - self.spread[step] * clean

    def separate(self, noisy: Tensor, step: Tensor, velocity: Tensor) -> tuple[Tensor, Tensor]:
        """The clean value and the noise that a velocity implies."""
        signal, spread = self.signal[step], self.spread[step]
        return signal * noisy - spread * velocity, spread * noisy + signal * velocity

    def posterior_mean(self, clean: Tensor, step: Tensor, noise: Tensor) -> Tensor:
        """The mean of the value one step earlier (Eq. 23, which is Eq. 22 written in terms of the noise)."""
        return self.c_data[step] * clean + self.c_noise[step] * noise

    def loss(self, mean: Tensor, predicted_mean: Tensor, step: Tensor) -> Tensor:
        """One term of Eq. 33, for each entry. The bound is the sum of these over all steps."""
        return (mean - predicted_mean).square() / (2 * self.variance[step])
