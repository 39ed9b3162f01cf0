"""D³PM's noise model at work, step by step."""

from dataclasses import dataclass

import numpy as np

from causal_core.data.dataset import Dataset
from causal_core.lessons.exhibits.measures import curve_leftover, numbers
from causal_core.lessons.pictures import Film, Finding, Plot, Series
from causal_core.options import option

SHOWN_STEPS = (0, 50, 100, 150, 200, 300, 500, 1000)
TRAINING_STEPS = 200
ROWS = 2_000
BIN_EDGES = np.linspace(-4, 5, 37)


@dataclass(frozen=True, kw_only=True)
class Diffusion:
    cause: str = option("", "The cause.")
    effect: str = option("", "The effect, whose noise is diffused.")

    def measure(self, data: Dataset) -> Finding:
        from scipy.stats import skew

        cause, effect = numbers(data, [self.cause, self.effect])[:ROWS].T
        leftover = curve_leftover(effect, cause)
        forward, back = _there_and_back(leftover / leftover.std())
        frames = {f"Adding noise: step {step}": values for step, values in forward.items()}
        frames |= {f"Removing it: step {step}": values for step, values in back.items()}
        film = Film({caption: self._histogram(values) for caption, values in frames.items()})
        ends = {"skew": forward[0], "skew_noised": forward[SHOWN_STEPS[-1]], "skew_generated": back[0]}
        return Finding(film, {name: float(skew(values)) for name, values in ends.items()})

    def _histogram(self, values: np.ndarray) -> Plot:
        centres = (BIN_EDGES[1:] + BIN_EDGES[:-1]) / 2
        bars = Series("", centres, np.histogram(values, BIN_EDGES, density=True)[0], "bars", 0)
        bell = Series("Bell curve", centres, np.exp(-(centres**2) / 2) / np.sqrt(2 * np.pi), "dashes", 5)
        return Plot(f"Noise of {self.effect}", "Density", [bars, bell])


def _there_and_back(noise: np.ndarray) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    """The values at each shown step: of the forward process, and of a newly trained denoiser's reverse process."""
    import torch

    from causal_core.diffusion.denoiser import Denoiser
    from causal_core.diffusion.sampler import reverse_process
    from causal_core.diffusion.schedule import Schedule

    schedule, generator = Schedule.linear(SHOWN_STEPS[-1]), torch.Generator().manual_seed(0)
    clean = torch.tensor(noise[None], dtype=torch.float32)
    added, fresh = torch.randn((2, *clean.shape), generator=generator)
    forward = {step: schedule.add_noise(clean, torch.tensor(step - 1), added) for step in SHOWN_STEPS[1:]}

    denoiser = Denoiser(schedule, 1, generator)
    optimiser = torch.optim.Adam(denoiser.parameters())
    for done in range(TRAINING_STEPS):
        optimiser.param_groups[0]["lr"] = 0.03 * (1 - done / TRAINING_STEPS)
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(*denoiser.quiz(clean, generator)).backward()
        optimiser.step()

    back = {}

    def watched(noisy: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
        if (step := int(index) + 1) in SHOWN_STEPS:
            back[step] = noisy.clone()
        velocity: torch.Tensor = denoiser(noisy, index)
        return velocity

    back[0] = reverse_process(watched, schedule, fresh, generator)
    there = {0: noise} | {step: values[0].numpy() for step, values in forward.items()}
    return there, {step: values[0].numpy() for step, values in back.items()}
