"""The paper's Z and its denoiser g: each family's noise, which may depend on the mechanism's output.

A residual becomes a score that is standard normal if the noise is: it is divided by a spread that follows the output,
or drawn from its interval where values are tied. The denoiser then learns how the scores differ from normal.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from causal_core.diffusion.radial import RadialDenoiser
from causal_core.methods.d3pm.targets import Observed
from causal_core.stats.batched import Regressions, regress, resolution, solve

Decoder = Literal["sum", "bend", "joint"]

DENOISER_COST = 6.0
"""Nats that a denoiser must gain before it replaces normal noise. Chance gives that once in a hundred times."""
CURVED_DENOISER_COST = 16.0
"""The same beside curves. A line with Gumbel noise has an exact reverse with a curve, and the line should win."""
CONTEXT_COST = 10.0
"""What it must gain on top by seeing the mechanism's output."""
SPREAD_KNOTS, SPREAD_COST = 5, 10.0
"""The log of the spread is a broken line in the output, and pays for four weights as an edge does."""
SCORING_STEPS = 3
"""Of Fisher scoring or Newton's method, from the least squares fit. A fourth gains under a nat."""


@dataclass(frozen=True, kw_only=True)
class Trained:
    """Some families under one kind of decoder, each with its noise."""

    decoder: Decoder
    fit: Regressions
    """Weighted, with the loss's derivative as its residual, so that the usual tests suit the learned noise."""
    loss: Tensor
    errors: Tensor
    """The plain residuals, under the same weights."""
    normal: Tensor
    even: Tensor
    """Whether the noise is the same whatever the output."""


class NoiseModel:
    def __init__(self, rows: int, like: Tensor, rng: np.random.Generator) -> None:
        self.denoiser = RadialDenoiser(like.device, like.dtype)
        self.dither = torch.as_tensor(rng.uniform(size=rows), dtype=like.dtype, device=like.device)

    def train(self, decoder: Decoder, fit: Regressions, observed: Observed, curved: Tensor) -> Trained:
        """Go on from the least squares `fit`. `curved` marks the families that have more than straight lines."""
        output = observed.values - fit.residual
        output = output / ((output.square().sum(1) / fit.rows).sqrt()[:, None] + math.sqrt(resolution(output)))
        cost = torch.where(curved, CURVED_DENOISER_COST, DENOISER_COST)
        if observed.bounds is not None:
            fit, loss, scores = self._within_bounds(fit, observed)
            plain = torch.ones_like(curved)
            trained = Trained(decoder=decoder, fit=fit, loss=loss, errors=fit.residual, normal=plain, even=plain)
            return self._given_output(trained, scores, output, loss + cost)
        fit, even = _with_spread(fit, output)
        return self._denoised(decoder, fit, even, output, cost)

    def _denoised(self, decoder: Decoder, fit: Regressions, even: Tensor, output: Tensor, cost: Tensor) -> Trained:
        """Train the denoisers. Where the noise is not normal, step the weights down Eq. 33's gradient too."""
        best = Trained(
            decoder=decoder, fit=fit, loss=fit.loss, errors=fit.residual, normal=torch.ones_like(even), even=even
        )
        moved, context = fit, fit.present.expand_as(output)[:, None]
        for done in range(SCORING_STEPS):
            scores, spread = _scores(moved.residual, fit.rows)
            objective = self.denoiser.objective(scores, context)
            weights = objective.solve()
            loss = moved.loss - self.denoiser.gain(objective, weights) + cost
            better = loss < best.loss
            if not done and not (better | ~even).any():
                return best
            pull = self.denoiser.pull(scores, weights) * fit.present
            working = pull * (spread * (fit.rows / pull.square().sum(1))[:, None])
            best = replace(
                best,
                fit=replace(
                    fit,
                    residual=torch.where(better[:, None], working, best.fit.residual),
                    weights=torch.where(better[:, None], moved.weights, best.fit.weights),
                ),
                loss=torch.where(better, loss, best.loss),
                errors=torch.where(better[:, None], moved.residual, best.errors),
                normal=best.normal & ~better,
            )
            step, change = moved.step(working)
            moved = replace(fit, residual=moved.residual - change, weights=moved.weights + step)
        unless_denoised = replace(fit, residual=best.errors).loss + cost
        seen = self._given_output(best, _scores(best.errors, fit.rows)[0], output, unless_denoised)
        # Only noise that is odd already gets this chance, whichever others share its batch.
        plain = best.normal & even
        return replace(seen, loss=torch.where(plain, best.loss, seen.loss), even=seen.even | plain)

    def _given_output(self, trained: Trained, scores: Tensor, output: Tensor, loss: Tensor) -> Trained:
        """Let the denoiser see the mechanism's output, where that lowers `loss` below the best so far."""
        present = trained.fit.present.expand_as(output)
        objective = self.denoiser.objective(scores, torch.stack([present, output.tanh() * present], 1))
        loss = loss - self.denoiser.gain(objective, objective.solve()) + CONTEXT_COST
        better = loss < trained.loss
        return replace(trained, loss=torch.where(better, loss, trained.loss), even=trained.even & ~better)

    def _within_bounds(self, fit: Regressions, observed: Observed) -> tuple[Regressions, Tensor, Tensor]:
        """Ordered probit, by Newton's method in Olsen's (1978) terms: the fit, its loss, and a score for each row."""
        assert observed.bounds is not None
        bounds, present, design = observed.bounds, observed.present, fit.design
        sharpness = fit.variance.clamp(min=0.02).rsqrt()[:, None]
        weights, centre = fit.weights * sharpness, (observed.values - fit.residual) * sharpness
        # The ridge keeps the weights finite where a cause parts the categories perfectly.
        ridge, sides = fit.ridge + 0.02, torch.tensor([[-1.0], [1.0]], dtype=bounds.dtype, device=bounds.device)
        for _ in range(SCORING_STEPS + 1):
            ends = bounds * sharpness[..., None] - centre[:, None]
            flip = torch.where(ends.sum(1, keepdim=True) > 0, -1.0, 1.0)
            tails = torch.erfc((ends * flip).clamp(-8, 8) * -math.sqrt(0.5)) / 2
            chance = (tails[:, 1] - tails[:, 0]).abs() + 1e-12
            density = (ends.square().clamp(max=100) * -0.5).exp() * (present / chance)[:, None]
            density *= sides / math.sqrt(2 * math.pi)
            bent, outward = density * ends, (density * bounds).sum(1)
            pull = -density.sum(1)
            root = (pull.square() + bent.sum(1)).clamp(1e-6, 1).sqrt()
            coupling = (pull * outward - (bent * bounds).sum(1)) / root
            weighted = regress(design * root[:, None], coupling, fit.columns, ridge, present)
            weighted = replace(weighted, residual=pull / root, slope=fit.slope * root, cost=fit.cost)
            coupled, (step, change) = weighted.weights, replace(weighted, weights=weights).step(weighted.residual)
            along = (coupled[:, None] @ weighted.design)[:, 0]
            curvature = (outward.square() + (bent * bounds.square()).sum(1) - coupling * along).sum(1, keepdim=True)
            slope = (outward - coupling * change).sum(1, keepdim=True)
            sharper = (slope / (curvature.clamp(min=0) + 1)).clamp(-sharpness / 2, sharpness)
            result = replace(weighted, weights=weights)
            weights, sharpness = weights + step - coupled * sharper, sharpness + sharper
            centre = (weights[:, None] @ design)[:, 0]
        loss = -(chance.log() * present).sum(1) + fit.cost + fit.columns / 2
        quantile = (tails.amin(1) + self.dither * chance).clamp(1e-6, 1 - 1e-6)
        return result, loss, flip[:, 0] * math.sqrt(2) * torch.erfinv(2 * quantile - 1)


def _scores(residual: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    spread = (residual.square().sum(1) / rows).sqrt()[:, None] + 1e-12
    return residual / spread, spread


def _with_spread(fit: Regressions, output: Tensor) -> tuple[Regressions, Tensor]:
    """Weigh the rows by a spread that follows the output, where that pays. Also say where it does not."""
    knots = torch.linspace(-2, 2, SPREAD_KNOTS, device=output.device)[:, None]
    hats = (output.clamp(-2, 2)[:, None] - knots).abs_().neg_().add_(1).clamp_(min=0).mul_(fit.present[:, None])

    def excess(residual: Tensor) -> Tensor:
        """Sizes, not squares, so that long tails do not steer the spread."""
        size = residual.abs()
        return (size / (size.sum(1) / fit.rows + 1e-12)[:, None] - 1) * fit.present

    first = excess(fit.residual)
    sizes = regress(hats, first, fit.columns, 1.0)
    promise = fit.rows / 2 * (first.square().sum(1) / sizes.residual.square().sum(1)).log()
    even = ~(promise > SPREAD_COST)
    if not len(some := (~even).nonzero()[:, 0]):
        return fit, even
    plain, hats, factor = fit[some], hats[some], sizes.factor[some]
    weighted, log_spread = plain, torch.zeros_like(plain.residual)
    for _ in range(SCORING_STEPS):
        size = weighted.residual.abs()
        size = size / (size.sum(1) / plain.rows + 1e-12)[:, None] - 1
        log_spread += (solve(factor, hats @ size[..., None]).clamp(-1, 1).mT @ hats)[:, 0]
        # With a mean of zero, the spreads add nothing to the loss.
        log_spread -= ((log_spread * plain.present).sum(1) / plain.rows)[:, None]
        weighted = plain.weighted((-log_spread).exp())
    weighted = replace(weighted, cost=plain.cost + SPREAD_COST)
    better = weighted.loss < plain.loss
    even[some] = ~better
    return fit.merged(some, weighted, better), even
