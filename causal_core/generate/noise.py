"""The conditional diffusion of each variable's noise score, with the denoiser that D³PM scores noise by.

Only this module of the package imports torch, and it takes and returns plain arrays.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import chdtrc
from torch import Tensor

from causal_core.diffusion.radial import Quadratic, RadialDenoiser
from causal_core.diffusion.sampler import reverse_flow, reverse_process
from causal_core.diffusion.schedule import Schedule
from causal_core.stats.bases import orthonormal

Network = dict[str, np.ndarray]
"""One variable's denoiser: its "weights", and the columns of the context that it has "watched"."""

WATCHED, KNOTS = 2, np.linspace(-1.8, 1.8, 7)
"""The denoiser follows so many columns of the context, each along a broken line with these knots."""
LEVEL = 1e-3
"""Of the test that the scores' shape changes along a column."""
FOLDS, RIDGES = 4, (0.02, 0.2, 2.0, 20.0)
"""Held-out rows choose the ridge, from nearly free to nearly normal noise."""
EVIDENCE = 3.0
"""The nats by which a denoiser must beat the normal distribution on those rows."""
MOST_ROWS = 20_000
"""More would not change its few hundred weights."""
SAMPLER_STEPS = 12


def train_networks(scores: Sequence[np.ndarray], contexts: Sequence[np.ndarray], device: str) -> list[Network | None]:
    """One denoiser per variable, from rows in random order. None stands for standard normal scores."""
    denoiser = RadialDenoiser(device)
    pairs = zip(scores, contexts, strict=True)
    return [_train(denoiser, own[:MOST_ROWS], context[:MOST_ROWS], device) for own, context in pairs]


def denoise(
    networks: Sequence[Network], contexts: np.ndarray, noise: np.ndarray, full_seed: int | None = None
) -> np.ndarray:
    """Turn standard normal `noise`, variables × rows, into scores. With `full_seed`, take all 1,000 steps.

    This runs on the CPU, so a model draws rows on any machine, wherever it was trained.
    """
    denoiser, schedule, drawn = RadialDenoiser("cpu"), Schedule.linear(), []
    generator = torch.Generator("cpu").manual_seed(full_seed or 0)
    for network, own, start in zip(networks, contexts, torch.from_numpy(noise).float()[:, None], strict=True):
        weights, context = (
            torch.from_numpy(part)[None] for part in (network["weights"], _lines(own, network["watched"]))
        )

        def velocity(noisy: Tensor, step: Tensor, weights: Tensor = weights, context: Tensor = context) -> Tensor:
            return denoiser.velocity(weights, context, noisy, schedule.angle[step])

        if full_seed is None:
            drawn.append(reverse_flow(velocity, schedule, start, SAMPLER_STEPS))
        else:
            drawn.append(reverse_process(velocity, schedule, start, generator))
    return torch.cat(drawn).numpy()


def _train(denoiser: RadialDenoiser, scores: np.ndarray, context: np.ndarray, device: str) -> Network | None:
    if len(scores) < 2 * FOLDS * len(KNOTS):
        return None
    watched, rows = _most_telling(scores, context), len(scores) - len(scores) % FOLDS
    clean = torch.as_tensor(scores[:rows].astype(np.float32), device=device).view(FOLDS, -1)
    lines = torch.as_tensor(_lines(context[:rows], watched), device=device).unflatten(1, (FOLDS, -1))
    held = denoiser.objective(clean, lines.transpose(0, 1))
    whole = Quadratic(held.squares.sum(0, keepdim=True), held.products.sum(0, keepdim=True))
    others = Quadratic(whole.squares - held.squares, whole.products - held.products)
    gains = torch.stack([denoiser.gain(held, others.solve(ridge)).sum() for ridge in RIDGES]).nan_to_num().tolist()
    if max(gains) < EVIDENCE:
        return None
    return {"weights": whole.solve(RIDGES[np.argmax(gains)])[0].cpu().numpy(), "watched": watched}


def _hats(column: np.ndarray) -> np.ndarray:
    return np.array([np.interp(column, KNOTS, peak) for peak in np.eye(len(KNOTS))])


def _lines(context: np.ndarray, watched: np.ndarray) -> np.ndarray:
    """What the denoiser's weights are linear in: a constant, and a hat at each knot of each watched column."""
    return np.vstack([np.ones(len(context)), *(_hats(context[:, column]) for column in watched)]).astype(np.float32)


def _most_telling(scores: np.ndarray, context: np.ndarray) -> np.ndarray:
    """The columns along which the scores' first four moments change most, each beyond those before it."""
    shapes = orthonormal(np.tanh(scores / 2)[:, None] ** np.arange(1, 5))
    spans = {column: orthonormal(_hats(values).T) for column, values in enumerate(context.T) if np.ptp(values)}
    watched: list[int] = []
    while spans and len(watched) < WATCHED:
        shared = {column: span.T @ shapes for column, span in spans.items() if span.size}
        chance = {column: chdtrc(own.size, len(scores) * np.square(own).sum()) for column, own in shared.items()}
        best = min(chance, key=lambda column: (chance[column], -np.square(shared[column]).sum()), default=None)
        if best is None or chance[best] > LEVEL:
            break
        watched.append(best)
        shapes = shapes - spans.pop(best) @ shared[best]
    return np.array(watched, int)
