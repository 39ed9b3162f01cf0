"""What each edge is worth to a trained family: Wald tests for those it has, score tests for those it lacks.

One product screens all pairs, and only a few get an exact test. A test's profile gives, for each width from one
channel to all, the nats that the loss would fall by.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from causal_core.methods.d3pm.mechanism import CHANNELS
from causal_core.methods.d3pm.model import Family, Model
from causal_core.methods.d3pm.noise import Decoder, Trained
from causal_core.stats.batched import COLUMN_COST, Regressions, cholesky, resolution, running_sum, solve, whiten

CANDIDATES = 6
"""How many further parents of each kind get an exact test."""
MODULATORS = 20
"""The smoothest columns of a design, with which a further parent's effect may vary."""
VARIABLES_AT_ONCE = 64
"""Keeps the test of interactions as small as the joint decoder's own tensors."""
FAMILIES_PER_SCAN = 64
"""Enough families for the screening product to run at full speed."""


class Offer(NamedTuple):
    gain: float
    width: int


@dataclass(frozen=True, kw_only=True)
class Review:
    """Estimates, in nats, of what single changes to a family would do to its loss."""

    worth: dict[int, float]
    """What removing each parent would lose."""
    support: dict[int, float]
    """How far each parent's effect shows in the bulk of the rows, as a squared t statistic."""
    resized: dict[int, Offer]
    """The parents that would gain from another width."""
    offers: dict[int, Offer]
    """The most promising further parents."""
    decoder: Decoder
    normal: bool
    """Whether the denoiser found nothing but normal noise."""
    even: bool
    """Whether the noise is the same whatever the mechanism's output."""


def review(model: Model, families: Sequence[Family], allowed: np.ndarray, acyclic: np.ndarray) -> dict[Family, Review]:
    """The masks are families × variables: which may become a parent, and which would close no cycle.

    Descendants look like good parents and would crowd out the real ones, so each kind gets places of its own.
    """
    # Only where a variable has rival decoders must it be trained before it is reviewed.
    model.train(family for family in families if family.child in model.joined)
    place = {part: index for index, family in enumerate(families) for part in model.parts(family)}
    reviews: dict[Family, Review] = {}
    for group in _groups(model, list(place)):
        scanned = scan([trained.fit for _, trained in group], model.channels)
        for (members, trained), promise in zip(group, scanned.split([len(held) for held, _ in group]), strict=True):
            rows = [place[part] for part in members]
            most_parents = max(len(part.edges) for part in members)
            kinds = allowed[rows] & np.stack([acyclic[rows], ~acyclic[rows]])
            places = max(1, min(int(kinds.sum(2).max()), max(CANDIDATES, most_parents // 2)))
            top = torch.where(model.tensor(kinds), promise, -torch.inf).topk(places)
            candidates = top.indices.masked_fill(top.values.isinf(), -1)[: 2 if kinds[1].any() else 1]
            reviews |= _test(model, members, trained, candidates.transpose(0, 1).flatten(1))
            if any(families[row].child in model.joined for row in rows):
                gains = interactions(trained.fit, model.channels[:, 0].to(model.dtype)).cpu().numpy()
                for part, row, own in zip(members, rows, gains, strict=True):
                    if part.edges and families[row].child in model.joined:
                        _offer_interactions(reviews[part].offers, own, allowed[row], acyclic[row])
    merged = {family: _merged([reviews[part] for part in model.parts(family)]) for family in families}
    # No test tells what a parent is worth inside the joint decoder.
    joined = [family for family in families if merged[family].decoder == "joint"]
    model.train([*families, *(family.changed({parent: 0}) for family in joined for parent in family.parents)])
    return merged


def _offer_interactions(offers: dict[int, Offer], gains: np.ndarray, allowed: np.ndarray, acyclic: np.ndarray) -> None:
    for kind in (allowed & acyclic, allowed & ~acyclic):
        for source in np.argsort(np.where(kind, -gains, np.inf), kind="stable")[: min(CANDIDATES, kind.sum())].tolist():
            known = offers.get(source, Offer(-np.inf, 1))
            offers[source] = known._replace(gain=max(known.gain, float(gains[source])))


def _merged(reviews: list[Review]) -> Review:
    """One review from those of a category's targets. Gains add up, and an offer has the width of its best."""
    if len(reviews) == 1:
        return reviews[0]

    def total(tables: list[dict[int, float]]) -> dict[int, float]:
        return {parent: sum(table[parent] for table in tables) for parent in tables[0]}

    def pooled(tables: list[dict[int, Offer]]) -> dict[int, Offer]:
        offers = {source: [table[source] for table in tables if source in table] for source in set().union(*tables)}
        return {source: Offer(sum(offer.gain for offer in own), max(own).width) for source, own in offers.items()}

    return Review(
        worth=total([each.worth for each in reviews]),
        support=total([each.support for each in reviews]),
        resized=pooled([each.resized for each in reviews]),
        offers=pooled([each.offers for each in reviews]),
        decoder="joint" if any(each.decoder == "joint" for each in reviews) else "sum",
        normal=all(each.normal for each in reviews),
        even=all(each.even for each in reviews),
    )


def _groups(model: Model, families: Sequence[Family]) -> Iterator[list[tuple[list[Family], Trained]]]:
    """A scan reads all channels, so it waits until it has many families, or they fill as much memory."""
    group = []
    for members, trained in model.fits(families):
        group.append((members, trained))
        count, cells = sum(len(held) for held, _ in group), sum(each.fit.design.numel() for _, each in group)
        if count >= FAMILIES_PER_SCAN or 8 * cells > model.channels.numel():
            yield group
            group = []
    if group:
        yield group


def _test(model: Model, families: list[Family], trained: Trained, candidates: Tensor) -> dict[Family, Review]:
    parents = model.padded([family.parents for family in families], -1)
    widths = model.padded([[width for _, width in family.edges] for family in families], 0)
    added, last = _widening(model, trained.fit, candidates, torch.zeros_like(candidates)).max(2)
    if trained.decoder == "joint":
        widened, new_last = torch.zeros_like(widths).to(added), widths
    else:
        widened, new_last = _widening(model, trained.fit, parents, widths).max(2)
    places = places_of(widths)
    narrowed = narrowing(trained.fit, places)
    leaves_nothing = torch.arange(1, CHANNELS + 1, device=widths.device) >= widths[..., None]
    trimmed, last_removed = narrowed.masked_fill(leaves_nothing, -torch.inf).max(2)
    resized = torch.where(widened > trimmed, new_last + 1, widths - last_removed - 1)
    supported = support(trained.fit, trained.errors, places)
    per_parent = (-narrowed[..., -1], supported, widened.maximum(trimmed))
    # One transfer, since each waits for the device.
    tables = (trained.normal[:, None], trained.even[:, None], *per_parent, resized, candidates, added, last + 1)
    together = torch.cat([table.to(added) for table in tables], 1).cpu()
    parts = together.split([table.shape[1] for table in tables], 1)
    return {
        family: Review(
            worth=dict(zip(family.parents, worth, strict=False)),
            support=dict(zip(family.parents, support, strict=False)),
            resized={p: Offer(g, w) for p, g, w in zip(family.parents, gains, sizes, strict=False) if g > 0.5},
            offers={p: Offer(g, w) for p, g, w in zip(*offers, strict=True) if p >= 0},
            decoder=trained.decoder,
            normal=normal,
            even=even,
        )
        for family, (normal,), (even,), worth, support, gains, sizes, *offers in zip(
            families, *(part.to(table.dtype).tolist() for part, table in zip(parts, tables, strict=True)), strict=True
        )
    }


def _widening(model: Model, fit: Regressions, sources: Tensor, held: Tensor) -> Tensor:
    """The profile of giving each source more channels than the `held` that it has."""
    channel = torch.arange(CHANNELS, device=sources.device)
    columns = torch.where(channel >= held[..., None], sources[..., None] * CHANNELS + channel, -1)
    at_once = max(1, model.cells // (len(sources) * CHANNELS * model.rows))
    return torch.cat([widening(fit, model.gather(part)) for part in columns.split(at_once, 1)], 1)


def scan(fits: list[Regressions], channels: Tensor) -> Tensor:
    """Families × variables: a quick, low estimate of the gain from each variable as a further parent."""
    pull = torch.cat([fit.residual * fit.slope for fit in fits])
    pull = (pull / (pull.square().sum(1, keepdim=True).sqrt() + resolution(pull))).float()
    shares = (pull @ channels.flatten(0, 1).T).unflatten(1, channels.shape[:2]).square_()
    return running_sum(shares.mul_(0.5).sub_(COLUMN_COST + 0.5)).amax(2)


def interactions(fit: Regressions, variables: Tensor) -> Tensor:
    """Families × variables: the gain from a further parent whose effect varies with those that the family has."""
    modulators = torch.cat([fit.present.expand_as(fit.residual)[:, None], fit.design[:, :MODULATORS]], 1)
    modulators = whiten(cholesky(modulators @ modulators.mT, 1e-4 * variables.shape[1]), modulators)
    pulls, gains = modulators * fit.residual[:, None], []
    for some in variables.split(VARIABLES_AT_ONCE):
        some = some * fit.present[:, None]
        news = some - solve(fit.factor, fit.design @ some.mT).mT @ fit.design
        squares = (news @ pulls.mT).square() / (news.square() @ pulls.square().mT + resolution(news) ** 2)
        # Each term is a squared t statistic, which chance puts at 1.
        gains.append((squares.sum(2) - (modulators.square().sum(2) > 0.5).sum(1, keepdim=True)) / 2)
    return torch.cat(gains, 1).nan_to_num()


def widening(fit: Regressions, candidates: Tensor) -> Tensor:
    """The profile of adding each candidate, given as families × candidates × channels × rows, which is overwritten."""
    rows = candidates.shape[3]
    flat = candidates.flatten(1, 2)
    if fit.slope.shape[1] > 1:
        flat *= fit.slope[:, None]
    overlap = whiten(fit.factor, fit.design @ flat.mT).mT.unflatten(1, candidates.shape[1:3])
    gram = candidates @ candidates.mT
    floor = 100 * resolution(gram) * gram.diagonal(dim1=2, dim2=3).clamp(min=rows)
    residual = fit.residual - fit.step(fit.residual)[1]
    product = (flat @ residual[..., None]).unflatten(1, candidates.shape[1:3])
    explained = running_sum(whiten(cholesky(gram - overlap @ overlap.mT, floor), product)[..., 0].square())
    return _change(fit, -explained, (gram.diagonal(dim1=2, dim2=3) > 0).cumsum(2))


def narrowing(fit: Regressions, places: Tensor) -> Tensor:
    """The profile of removing channels. `places` gives each parent's columns, last first, and then -1."""
    used, identity = places >= 0, torch.eye(fit.factor.shape[1], device=places.device).to(fit.factor)
    inverse = whiten(fit.factor, identity)
    family = torch.arange(len(places), device=places.device)[:, None, None]
    covariance = (inverse.mT @ inverse)[family[..., None], places[..., None], places[..., None, :]]
    covariance *= used[..., None] & used[..., None, :]
    floor = ~used + 100 * resolution(inverse) * covariance.diagonal(dim1=2, dim2=3)
    weights = fit.weights[family, places] * used
    lost = running_sum(whiten(cholesky(covariance, floor), weights[..., None])[..., 0].square())
    return _change(fit, lost, -used.cumsum(2))


def support(fit: Regressions, errors: Tensor, places: Tensor) -> Tensor:
    """A squared t statistic for each parent that a few extreme rows cannot raise."""
    own = (places[..., None] == torch.arange(fit.weights.shape[1], device=places.device)).any(2)
    effect = (own * fit.weights[:, None]) @ fit.design
    agreement = _clipped(effect) * _clipped(effect + errors[:, None])
    return agreement.sum(2).square() / (agreement.square().sum(2) + resolution(effect) ** 4)


def _clipped(values: Tensor) -> Tensor:
    reach = 2 * values.abs().mean(2, keepdim=True)
    values = values.clamp(-reach, reach)
    return values - values.mean(2, keepdim=True)


def _change(fit: Regressions, squares: Tensor, columns: Tensor) -> Tensor:
    """The fall in the loss if the sum of squares and the number of columns both grow by these."""
    rows = fit.rows[:, None, None]
    total, free = fit.residual.square().sum(1)[:, None, None], rows - fit.columns[:, None, None]
    variance = (total + squares).clamp(min=0) / (free - columns) + resolution(total)
    fall = rows / 2 * (fit.variance[:, None, None] / variance).log() - COLUMN_COST * columns
    crowded = (columns > 0) & (free - columns < 0.3 * rows)
    return fall.masked_fill_(crowded | fall.isnan(), -torch.inf)


def places_of(widths: Tensor) -> Tensor:
    """For parents laid side by side with these widths, each one's columns as `narrowing` takes them."""
    back = torch.arange(CHANNELS, device=widths.device)
    return torch.where(back < widths[..., None], widths.cumsum(1)[..., None] - 1 - back, -1)
