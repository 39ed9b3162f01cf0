"""The conditional diffusion of each variable's noise score, on D³PM's schedule, denoiser and sampler.

Only this module of the package imports torch, and it takes and returns plain arrays.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from causal_core.diffusion.denoiser import Denoiser
from causal_core.diffusion.sampler import reverse_flow, reverse_process
from causal_core.diffusion.schedule import Schedule

Network = dict[str, np.ndarray]
"""One variable's share of a Denoiser's weights."""

BATCH = 128
EPOCHS = 40
MAX_STEPS = 300
LONGER = 3
LEARNING_RATE = 0.015
HELD_OUT = 0.2
CHECKS = 4096
SAMPLER_STEPS = 8
EVIDENCE = 1.5
"""By how many standard errors a network must beat the normal distribution on held-out rows."""


def train_networks(
    scores: Sequence[np.ndarray], contexts: Sequence[np.ndarray], seed: int, device: str
) -> list[Network | None]:
    """One network per variable, trained side by side. Each variable's rows must come in random order.

    None stands for the untrained denoiser, which is exact for standard normal scores.
    """
    generator = torch.Generator(device).manual_seed(seed)
    rows = max(map(len, scores))
    held = min(int(HELD_OUT * min(map(len, scores))), CHECKS // 4)
    # Variables with missing cells repeat their training rows, so that all have the same number.
    order = [np.r_[:held, np.resize(np.arange(held, len(own)), rows - held)] for own in scores]
    clean, context = (
        torch.as_tensor(np.array([own[i] for own, i in zip(arrays, order, strict=True)], np.float32), device=device)
        for arrays in (scores, contexts)
    )
    steps = min(MAX_STEPS, 1 + EPOCHS * (rows - held) // BATCH)

    def train(denoiser: Denoiser, chosen: list[int], steps: int) -> list[Network | None]:
        _descend(denoiser, clean[chosen, held:], context[chosen, held:], generator, steps)
        return _vetted(denoiser, clean[chosen, :held], context[chosen, :held], generator)

    # A short trial shows which variables have anything left to learn, and only those train on.
    fresh = Denoiser(Schedule.linear(device=device), len(scores), generator, features=context.shape[-1])
    networks = train(fresh, list(range(len(scores))), steps)
    if promising := {i: network for i, network in enumerate(networks) if network}:
        resumed = _assemble(list(promising.values()), context.shape[-1], generator)
        for i, longer in zip(promising, train(resumed, list(promising), LONGER * steps), strict=True):
            networks[i] = longer or promising[i]
    return networks


def denoise(
    networks: Sequence[Network], contexts: np.ndarray, noise: np.ndarray, full_seed: int | None = None
) -> np.ndarray:
    """Turn standard normal `noise`, variables × rows, into scores. With `full_seed`, take all 1,000 steps.

    This runs on the CPU, so a model draws rows on any machine, wherever it was trained.
    """
    generator = torch.Generator("cpu").manual_seed(full_seed or 0)
    denoiser = _assemble(networks, contexts.shape[-1], generator)
    velocity = partial(denoiser, features=torch.from_numpy(contexts))
    start = torch.from_numpy(noise).float()
    if full_seed is None:
        return reverse_flow(velocity, denoiser.schedule, start, SAMPLER_STEPS).numpy()
    return reverse_process(velocity, denoiser.schedule, start, generator).numpy()


def _assemble(networks: Sequence[Network], features: int, generator: torch.Generator) -> Denoiser:
    denoiser = Denoiser(Schedule.linear(device=generator.device), len(networks), generator, features=features)
    denoiser.load_state_dict(
        {name: torch.from_numpy(np.stack([own[name] for own in networks])) for name in networks[0]}
    )
    return denoiser


def _descend(denoiser: Denoiser, clean: Tensor, context: Tensor, generator: torch.Generator, steps: int) -> None:
    # The functional form of Adam, because the class imports torch's compiler, which takes longer than this fit.
    weights: list[Tensor] = list(denoiser.parameters())
    means, squares = ([torch.zeros_like(tensor) for tensor in weights] for _ in range(2))
    counts = [tensor.new_zeros(()) for tensor in weights]
    update = partial(adam, amsgrad=False, beta1=0.9, beta2=0.99, weight_decay=0, eps=1e-8, maximize=False, fused=True)
    for step in range(steps):
        batch = torch.randint(clean.shape[1], (BATCH,), generator=generator, device=clean.device)
        guess, answer = denoiser.quiz(clean[:, batch], generator, context[:, batch])
        slopes = list(torch.autograd.grad((guess - answer).square().mean(1).sum(), weights))
        with torch.no_grad():
            update(weights, slopes, means, squares, [], counts, lr=LEARNING_RATE * (1 - step / steps))


@torch.no_grad()
def _vetted(denoiser: Denoiser, clean: Tensor, context: Tensor, generator: torch.Generator) -> list[Network | None]:
    """The networks that clearly help on held-out rows, each toned down as far as those rows ask."""
    rows = clean.shape[1]
    repeats = min(CHECKS // rows, 16)
    guess, answer = denoiser.quiz(clean.repeat(1, repeats), generator, context.repeat(1, repeats, 1))
    agreement = (guess * answer).view(len(clean), -1, rows).mean(1)
    helps = agreement.mean(1) > EVIDENCE * agreement.std(1) / rows**0.5
    factor = (agreement.mean(1) + agreement.std(1) / rows**0.5) / guess.square().mean(1)
    denoiser.output.mul_(factor.clamp(max=1)[:, None, None])
    weights = {name: tensor.cpu().numpy() for name, tensor in denoiser.state_dict().items()}
    return [{name: own[i] for name, own in weights.items()} if kept else None for i, kept in enumerate(helps.tolist())]
