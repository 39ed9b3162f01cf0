"""Weigh single changes to trained families. One product screens all pairs; only a few get an exact test."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from causal_core.methods.d3pm import evidence
from causal_core.methods.d3pm.encoder import CHANNELS
from causal_core.methods.d3pm.family import Family, Offer, Review
from causal_core.methods.d3pm.model import Model, Trained
from causal_core.methods.d3pm.regression import Fit

CANDIDATES = 6
FAMILIES_PER_SCAN = 64


def review(model: Model, families: Sequence[Family], allowed: np.ndarray, acyclic: np.ndarray) -> dict[Family, Review]:
    """The masks are families × variables: which may become a parent, and which would close no cycle.

    Descendants look like good parents and would crowd out the real ones, so each kind gets places of its own.
    """
    place = {family: index for index, family in enumerate(families)}
    reviews: dict[Family, Review] = {}
    for group in _groups(model, families):
        scanned = evidence.scan([trained.fit for _, trained in group], model.channels)
        for (members, trained), promise in zip(group, scanned.split([len(held) for held, _ in group]), strict=True):
            rows = [place[family] for family in members]
            most_parents = max(len(family.edges) for family in members)
            places = min(model.variables, max(CANDIDATES, most_parents // 2))
            kinds = model.tensor(allowed[rows] & np.stack([acyclic[rows], ~acyclic[rows]]))
            top = torch.where(kinds, promise, -torch.inf).topk(places)
            candidates = top.indices.masked_fill(top.values.isinf(), -1).transpose(0, 1).flatten(1)
            reviews |= _test(model, members, trained, candidates)
    return reviews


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
    widened, new_last = _widening(model, trained.fit, parents, widths).max(2)
    places = evidence.places_of(widths)
    narrowed = evidence.narrowing(trained.fit, places)
    straightened = narrowed.gather(2, (widths[..., None] - 2).clamp(min=0))[..., 0] * (widths > 1)
    leaves_nothing = torch.arange(1, CHANNELS + 1, device=widths.device) >= widths[..., None]
    trimmed, last_removed = narrowed.masked_fill(leaves_nothing, -torch.inf).max(2)
    resized = torch.where(widened > trimmed, new_last + 1, widths - last_removed - 1)
    supported = evidence.support(trained.fit, trained.errors, places)
    per_parent = (-narrowed[..., -1], -straightened, supported, widened.maximum(trimmed))
    smoothest = parents[..., None] * CHANNELS + torch.arange(2, device=parents.device)
    uneven = evidence.unevenness(trained.errors, model.gather(smoothest.flatten(1)))
    tables = (trained.normal, uneven, *per_parent, resized, candidates, added, last + 1)
    return {
        family: Review(
            worth=dict(zip(family.parents, worth, strict=False)),
            curvature=dict(zip(family.parents, curvature, strict=False)),
            support=dict(zip(family.parents, support, strict=False)),
            resized={p: Offer(g, w) for p, g, w in zip(family.parents, gains, sizes, strict=False) if g > 0.5},
            offers={p: Offer(g, w) for p, g, w in zip(*offers, strict=True) if p >= 0},
            unevenness=unevenness,
            decoder=trained.decoder,
            normal=normal,
        )
        for family, normal, unevenness, worth, curvature, support, gains, sizes, *offers in zip(
            families, *(table.tolist() for table in tables), strict=True
        )
    }


def _widening(model: Model, fit: Fit, sources: Tensor, held: Tensor) -> Tensor:
    """The profile of giving each source more channels than the `held` that it has."""
    channel = torch.arange(CHANNELS, device=sources.device)
    columns = torch.where(channel >= held[..., None], sources[..., None] * CHANNELS + channel, -1)
    at_once = max(1, model.cells // (len(sources) * CHANNELS * model.rows))
    return torch.cat([evidence.widening(fit, model.gather(part)) for part in columns.split(at_once, 1)], 1)
