"""The recipe of the paper's appendix: raw units, equal noise, shared MLPs, and Adam from a cold start."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from causal_core.diffusion.denoiser import Denoiser
from causal_core.diffusion.schedule import Schedule
from causal_core.methods.d3pm.reporting import Reporter
from causal_core.methods.protocol import Problem

STEPS = 1000
BATCH = 32
LEARNING_RATE = 1e-3
WEIGHT_DECAY = 1e-3
"""These four and GAMMA are the appendix's (C.1). It leaves the last three open."""
GAMMA = 0.1
"""An edge is a weight above this."""
WIDTH = 16
"""Of each MLP's hidden layer."""
SPARSITY = 0.02
"""The L1 penalty on A, which keeps chance weights below GAMMA."""
BEND_PENALTY = 0.2
"""Keeps the decoder from amplifying weights that lie below GAMMA."""


class Curve(nn.Module):
    """An MLP from one number to one, shared by all variables."""

    def __init__(self, generator: torch.Generator) -> None:
        super().__init__()
        drawn = torch.randn(3, WIDTH, generator=generator, device=generator.device)
        self.inward, self.bias, self.outward = (nn.Parameter(part) for part in (drawn[0], drawn[1] * 2, drawn[2] / 10))

    def forward(self, values: Tensor) -> Tensor:
        return torch.addcmul(self.bias, values[..., None], self.inward).tanh() @ self.outward


class PaperModel(nn.Module):
    def __init__(self, allowed: Tensor, generator: torch.Generator) -> None:
        super().__init__()
        self.allowed, self.generator = allowed, generator
        self.schedule = Schedule.linear(STEPS, device=generator.device)
        self.weights = nn.Parameter(torch.zeros_like(allowed, dtype=torch.float32))
        self.offset = nn.Parameter(torch.zeros_like(self.weights[:, :1]))
        self.encoder, self.decoder = Curve(generator), Curve(generator)
        self.denoiser = Denoiser(self.schedule, len(allowed), generator, width=WIDTH)
        self.step_weight = self.schedule.c_data.square() / self.schedule.variance

    @property
    def adjacency(self) -> Tensor:
        return self.weights * self.allowed

    def loss(self, clean: Tensor, usable: Tensor) -> Tensor:
        """Eq. 33 for a variables × rows batch, up to a constant factor.

        Early steps dominate the sum, so steps are drawn in proportion to their weight and then weighted back.
        """
        schedule = self.schedule
        step = torch.multinomial(self.step_weight, clean.shape[1], replacement=True, generator=self.generator)
        noise = torch.randn(clean.shape, generator=self.generator, device=clean.device)
        encoded = self.encoder(clean)
        summed = self.adjacency.T @ ((encoded - encoded.mean()) / encoded.std()) + self.offset
        # γ means something only if neither MLP can amplify tiny weights: hence the unit scale and the penalised bend.
        bend = self.decoder(summed)
        # g guesses a standard normal. Unbounded, it learns to copy the clean value instead, and A fades.
        denoised = self.denoiser(schedule.add_noise(clean, step, noise), step).clamp(-3, 3)
        true_mean = schedule.posterior_mean(clean, step, noise)
        mean = schedule.posterior_mean(summed + bend, step, denoised)
        losses = schedule.loss(true_mean, mean, step) / self.step_weight[step] + BEND_PENALTY * bend.square()
        return (losses * usable).mean(1).sum()


def train_as_published(problem: Problem, epochs: int, device: str, reporter: Reporter) -> np.ndarray:
    """The size of each entry of A. An edge is an entry above GAMMA."""
    generator = torch.Generator(device).manual_seed(problem.seed)
    data = torch.as_tensor(problem.values.T, dtype=torch.float32, device=device)
    usable = torch.ones_like(data) if problem.usable is None else torch.as_tensor(problem.usable.T, device=device)
    model = PaperModel(torch.as_tensor(problem.allowed(), device=device), generator)
    optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    for epoch in range(epochs):
        total = data.new_zeros(())
        for rows in torch.randperm(data.shape[1], generator=generator, device=device).split(BATCH):
            loss, adjacency = model.loss(data[:, rows], usable[:, rows]), model.adjacency
            cycles = 10 ** (4 * epoch / epochs - 2) * cycle_penalty(adjacency.square())
            optimiser.zero_grad()
            (loss + SPARSITY * adjacency.abs().sum() + cycles).backward()
            optimiser.step()
            total += loss.detach() * len(rows)
        sizes = model.adjacency.detach().abs().cpu().numpy()
        reporter.record(total.item() / data.numel(), np.argwhere(sizes > GAMMA).tolist())
        reporter.send(epoch / epochs, f"Training, epoch {epoch + 1:,} of {epochs:,}")
    return sizes


def cycle_penalty(strength: Tensor) -> Tensor:
    """Zero only if the non-negative `strength` has no cycle: tr (I + S/k)^k − d, with k = 32 (Yu et al. 2019)."""
    walks = torch.eye(len(strength), device=strength.device) + strength / 32
    for _ in range(5):
        walks = walks @ walks
    return (walks.diagonal() - 1).sum()


def strongest_dag(strength: np.ndarray, threshold: float) -> np.ndarray:
    """The edges above `threshold`, taken strongest first, without those that would close a cycle."""
    dag, reaches = np.zeros(strength.shape, bool), np.eye(len(strength), dtype=bool)
    pairs = np.argwhere(strength > threshold)
    for source, target in pairs[np.argsort(-strength[strength > threshold], kind="stable")]:
        if not reaches[target, source]:
            dag[source, target] = True
            reaches[reaches[:, source]] |= reaches[target]
    return dag
