"""The graph that training starts from."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from causal_core.methods.d3pm.mechanism import CHANNELS
from causal_core.methods.d3pm.model import Family
from causal_core.methods.d3pm.published import cycle_penalty, strongest_dag
from causal_core.methods.protocol import Problem
from causal_core.stats.scores.local import make_score
from causal_core.stats.search.orders import search

SEARCH_PENALTY = 0.7
"""Of the search's usual price. Training removes a spare edge more easily than it finds a missing one."""
CLEARLY_CURVED = 0.15
"""The search's saving for each cell that only real curves give. Odd noise on straight lines gives up to a tenth."""
FIRST_WIDTH = 4
"""The channels that a curved edge starts with."""
COLD_EVIDENCE = 25
"""The squared t statistic from which a cold start's weight is an edge."""
COLD_CHANNELS = 6
"""The curves of each variable that a cold start uses. Revision adds more."""
COLD_STEPS = 600
"""Of Adam. Revision repairs what more steps would."""


def searched(problem: Problem, channels: Tensor, progress: Callable[[float], None]) -> Iterator[list[Family]]:
    """The order search's graph with curves if they score better, then with lines unless those are far worse."""
    variables, _, rows = channels.shape
    # The search holds a Gram matrix of all channels, which is kept to about 3 GB.
    curves = int(np.clip(min(20_000 // variables, rows // 30), 2, 6))
    features = None if problem.levels.any() else channels[:, :curves].permute(2, 0, 1).cpu().double().numpy()

    def find(stage: int, width: int, kicks: int | None) -> tuple[float, np.ndarray]:
        own = features if width > 1 else None
        found = search(
            make_score(problem.values, problem.levels, width, SEARCH_PENALTY, features=own, usable=problem.usable),
            kicks=kicks,
            forbidden=problem.forbidden,
            required=problem.required,
            seed=problem.seed,
            progress=lambda fraction: progress((stage + fraction) / 3),
        )
        return found.cost, found.dag

    (straight, _), (curved, dag) = find(0, 1, kicks=0), find(1, curves, kicks=0)
    if curved < straight:
        yield _families(dag, min(curves, FIRST_WIDTH), problem)
    if straight - curved < CLEARLY_CURVED * rows * variables:
        # Straight lines leave more local optima, and training has no curve to lead it out of them.
        yield _families(find(2, 1, kicks=None)[1], 1, problem)


def cold(problem: Problem, channels: Tensor, progress: Callable[[float], None]) -> Iterator[list[Family]]:
    """Gradient descent on a dense A from zero, with a sparsity penalty and a rising penalty on cycles.

    An untrained denoiser stands for normal noise, so the loss is Σ log s and needs only the channels' Gram matrix.
    """
    variables, _, rows = channels.shape
    flat = channels[:, :COLD_CHANNELS].flatten(0, 1)
    gram = flat @ flat.T / rows
    allowed = torch.as_tensor(problem.allowed(), device=gram.device)[:, None]
    weights = gram.new_zeros(variables, COLD_CHANNELS, variables, requires_grad=True)
    own = torch.zeros_like(weights)
    own[:, 0] = torch.eye(variables, device=gram.device)
    optimiser = torch.optim.Adam([weights], betas=(0.9, 0.99))
    for done in np.linspace(0, 1, COLD_STEPS).tolist():
        kept = weights * allowed
        residual = (own - kept).flatten(0, 1)
        variance = (residual * (gram @ residual)).sum(0).clamp(min=0) + 1e-4
        strength = kept.square().sum(1)
        sparsity = (strength + 1e-6).sqrt().sum() * 1.5 / rows**0.5
        loss = variance.log().sum() / 2 + sparsity + 10 ** (4 * done - 1) * cycle_penalty(strength)
        optimiser.param_groups[0]["lr"] = 0.02 * (1 - 0.9 * done)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        progress(done)
    evidence = (strength / variance * rows).detach().cpu().numpy()
    if problem.required is not None:
        evidence[problem.required] = np.inf
    yield _families(strongest_dag(evidence, COLD_EVIDENCE), FIRST_WIDTH, problem)


def _families(dag: np.ndarray, width: int, problem: Problem) -> list[Family]:
    """A category starts with all its indicators, and no family with more weights than half its rows."""
    wanted = np.where(problem.levels > 0, np.clip(problem.levels - 1, 1, CHANNELS), width).tolist()
    rows = len(problem.values) if problem.usable is None else problem.usable.sum(0)
    most = (rows // 2 // dag.sum(0).clip(min=1)).clip(min=1).tolist()
    return [
        Family(child, tuple((parent, min(wanted[parent], most[child])) for parent in np.flatnonzero(column).tolist()))
        for child, column in enumerate(dag.T)
    ]
