"""What each edge is worth to a fitted family: Wald tests for those it has, score tests for those it lacks.

A profile gives, for each width from one channel to all, the nats that the loss would fall by.
"""

import torch
from torch import Tensor

from causal_core.methods.d3pm.encoder import CHANNELS
from causal_core.methods.d3pm.regression import COLUMN_COST, Fit, cholesky, regress, resolution, whiten


def scan(fits: list[Fit], channels: Tensor) -> Tensor:
    """Families × variables: a quick, low estimate of the gain from each variable as a further parent."""
    pull = torch.cat([fit.residual * fit.slope for fit in fits])
    pull = (pull / (pull.square().sum(1, keepdim=True).sqrt() + resolution(pull))).float()
    shares = (pull @ channels.flatten(0, 1).T).unflatten(1, channels.shape[:2]).square_()
    return shares.mul_(0.5).sub_(COLUMN_COST + 0.5).cumsum_(2).amax(2)


def widening(fit: Fit, candidates: Tensor) -> Tensor:
    """The profile of adding each candidate, given as families × candidates × channels × rows, which is overwritten."""
    rows = candidates.shape[3]
    flat = candidates.flatten(1, 2)
    if fit.slope.shape[1] > 1:
        flat *= fit.slope[:, None]
    overlap = whiten(fit.factor, fit.design @ flat.mT).mT.unflatten(1, candidates.shape[1:3])
    gram = candidates @ candidates.mT
    floor = 100 * resolution(gram) * gram.diagonal(dim1=2, dim2=3).clamp(min=rows)
    residual = fit.residual - fit.explain(fit.residual)[1]
    product = (flat @ residual[..., None]).unflatten(1, candidates.shape[1:3])
    explained = whiten(cholesky(gram - overlap @ overlap.mT, floor), product)[..., 0].square().cumsum(2)
    return _change(fit, -explained, (gram.diagonal(dim1=2, dim2=3) > 0).cumsum(2))


def narrowing(fit: Fit, places: Tensor) -> Tensor:
    """The profile of removing channels. `places` gives each parent's columns, last first, and then -1."""
    used, identity = places >= 0, torch.eye(fit.factor.shape[1], device=places.device).to(fit.factor)
    inverse = whiten(fit.factor, identity)
    family = torch.arange(len(places), device=places.device)[:, None, None]
    covariance = (inverse.mT @ inverse)[family[..., None], places[..., None], places[..., None, :]]
    covariance *= used[..., None] & used[..., None, :]
    floor = ~used + 100 * resolution(inverse) * covariance.diagonal(dim1=2, dim2=3)
    weights = fit.weights[family, places] * used
    lost = whiten(cholesky(covariance, floor), weights[..., None])[..., 0].square().cumsum(2)
    return _change(fit, lost, -used.cumsum(2))


def unevenness(errors: Tensor, parents: Tensor) -> Tensor:
    """The nats by which the parents' channels predict the residuals' size, beyond what chance gives."""
    size = errors.abs()
    size = size - size.mean(1, keepdim=True)
    columns = parents.any(2).sum(1).to(size)
    left = regress(parents, size, columns).residual.square().sum(1)
    return size.shape[1] / 2 * (size.square().sum(1) / left).log() - columns


def support(fit: Fit, errors: Tensor, places: Tensor) -> Tensor:
    """A squared t statistic for each parent that a few extreme rows cannot raise."""
    own = fit.weights.new_zeros(*places.shape[:2], fit.weights.shape[1])
    own.scatter_add_(2, places.clamp(min=0), (places >= 0).to(own))
    effect = (own * fit.weights[:, None]) @ fit.design
    agreement = _clipped(effect) * _clipped(effect + errors[:, None])
    return agreement.sum(2).square() / (agreement.square().sum(2) + resolution(effect) ** 4)


def _clipped(values: Tensor) -> Tensor:
    reach = 2 * values.abs().mean(2, keepdim=True)
    values = values.clamp(-reach, reach)
    return values - values.mean(2, keepdim=True)


def _change(fit: Fit, squares: Tensor, columns: Tensor) -> Tensor:
    """The fall in the loss if the sum of squares and the number of columns both grow by these."""
    rows = fit.residual.shape[1]
    total, free = fit.residual.square().sum(1)[:, None, None], rows - fit.columns[:, None, None]
    variance = (total + squares).clamp(min=0) / (free - columns) + resolution(total)
    fall = rows / 2 * (fit.variance[:, None, None] / variance).log() - COLUMN_COST * columns
    crowded = (columns > 0) & (free - columns < 0.3 * rows)
    return fall.masked_fill_(crowded | fall.isnan(), -torch.inf)


def places_of(widths: Tensor) -> Tensor:
    """For parents laid side by side with these widths, each one's columns as `narrowing` takes them."""
    back = torch.arange(CHANNELS, device=widths.device)
    return torch.where(back < widths[..., None], widths.cumsum(1)[..., None] - 1 - back, -1)
