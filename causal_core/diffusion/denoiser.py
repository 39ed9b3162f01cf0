"""The paper's noise model g: a small network for each variable, all evaluated in one batched product."""

import math

import torch
from torch import Tensor, nn

from causal_core.diffusion.schedule import Schedule

TIME_FREQUENCIES = 4


class Denoiser(nn.Module):
    """Predicts each variable's velocity from its own noisy value and the step.

    It never sees the other variables' noisy values: if it did, it would explain their dependence
    itself and leave nothing for the graph. Untrained, it is exact for a standard normal.
    """

    def __init__(self, schedule: Schedule, variables: int, generator: torch.Generator, *, width: int = 32) -> None:
        super().__init__()
        self.schedule = schedule
        device = generator.device

        def layer(inputs: int, outputs: int, gain: float = 1.0) -> nn.Parameter:
            weights = torch.randn(variables, inputs, outputs, generator=generator, device=device)
            return nn.Parameter(weights * gain / math.sqrt(inputs))

        phase = schedule.angle[:, None] * 2.0 ** torch.arange(TIME_FREQUENCIES, device=device)
        self.time_embedding = torch.cat([phase.sin(), phase.cos()], 1)
        self.from_value = layer(1, width)
        self.from_time = layer(2 * TIME_FREQUENCIES, width)
        self.first_bias = layer(1, width)
        self.hidden = layer(width, width)
        self.hidden_bias = layer(1, width, gain=0)
        self.output = layer(width, 1, gain=0)

    def forward(self, noisy: Tensor, step: Tensor) -> Tensor:
        """`noisy` is variables × rows, and `step` one step or one per row."""
        time = self.time_embedding[step.reshape(-1)] @ self.from_time + self.first_bias
        hidden = nn.functional.silu(torch.baddbmm(time, noisy[..., None], self.from_value))
        hidden = nn.functional.silu(torch.baddbmm(self.hidden_bias, hidden, self.hidden))
        return torch.bmm(hidden, self.output)[..., 0]

    def quiz(self, clean: Tensor, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """The guessed and the true velocities, for each row with a random noise and then with its opposite.

        Their squared difference has the optimum of Eq. 33, with far steadier gradients.
        """
        schedule, device = self.schedule, clean.device
        step = schedule.steps_at(torch.rand(clean.shape[1], generator=generator, device=device)).repeat(2)
        noise = torch.randn(clean.shape, generator=generator, device=device)
        clean, noise = clean.repeat(1, 2), torch.cat([noise, -noise], 1)
        return self(schedule.add_noise(clean, step, noise), step), schedule.velocity(clean, step, noise)
