"""Train many families at once: x = decoder(Σ A · encoder(parent)) + s · z, with z under the diffusion loss."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from causal_core.methods.d3pm import decoders, evidence
from causal_core.methods.d3pm.encoder import CHANNELS
from causal_core.methods.d3pm.family import Family, Offer, Review
from causal_core.methods.d3pm.noise import NoiseModel
from causal_core.methods.d3pm.regression import Fit, regress

DENOISER_COST = 6.0
"""Nats that a denoiser must gain before it replaces normal noise."""
JOINT_PARENTS = 10
"""Beyond this, a fixed hidden layer is too thin to find joint effects."""
CANDIDATES = 6


@dataclass(frozen=True)
class Trained:
    """Some families of a batch, under one kind of decoder."""

    members: Tensor
    fit: Fit
    loss: Tensor
    normal: Tensor


class Model:
    """`cells` bounds a batch's largest tensor, and `on_batch` hears how many families each batch held."""

    def __init__(
        self, channels: Tensor, *, diffusion: bool, seed: int, cells: int, on_batch: Callable[[int], None]
    ) -> None:
        self.channels, self.cells, self.on_batch = channels, cells, on_batch
        self.variables, _, self.rows = channels.shape
        self.dtype = torch.float32 if channels.device.type == "mps" else torch.float64
        rng = np.random.default_rng(seed)
        sharpness = rng.uniform(1, 5, decoders.JOINT_UNITS)
        self.into_units = self._tensor(rng.normal(size=(self.variables, len(sharpness))) * sharpness, self.dtype)
        self.unit_bias = self._tensor(rng.normal(size=len(sharpness)) * sharpness, self.dtype)
        self.noise = NoiseModel(self.unit_bias) if diffusion else None
        self.losses: dict[Family, float] = {}

    def train(self, families: Sequence[Family]) -> None:
        """Record each family's loss, in nats, in `losses`."""
        for batch in self._batches([family for family in dict.fromkeys(families) if family not in self.losses]):
            self._train(batch)

    def review(self, families: Sequence[Family], allowed: np.ndarray, acyclic: np.ndarray) -> dict[Family, Review]:
        """Train, and weigh single changes. The masks are families × variables.

        Descendants look like good parents, so the candidates that would close no cycle get places of their own.
        """
        place = {family: index for index, family in enumerate(families)}
        reviews = {}
        for batch in self._batches(families):
            for kind, trained in enumerate(self._train(batch)):
                members = [batch[member] for member in trained.members.tolist()]
                if members:
                    masks = (self._tensor(mask[[place[family] for family in members]]) for mask in (allowed, acyclic))
                    reviews |= self._review(members, trained, not kind, *masks)
        return reviews

    def _tensor(self, values: object, dtype: torch.dtype | None = None) -> Tensor:
        return torch.as_tensor(values, dtype=dtype, device=self.channels.device)

    def _padded(self, lists: Sequence[Sequence[int]], fill: int) -> Tensor:
        longest = max(1, *map(len, lists))
        return self._tensor([[*items, *[fill] * (longest - len(items))] for items in lists])

    def _gather(self, columns: Tensor) -> Tensor:
        """The channels with these flat numbers, and zeros for -1."""
        gathered = self.channels.flatten(0, 1).index_select(0, columns.clamp(min=0).flatten()).to(self.dtype)
        return gathered.unflatten(0, columns.shape).mul_((columns >= 0).to(self.dtype)[..., None])

    def _batches(self, families: Sequence[Family]) -> Iterator[list[Family]]:
        """Families of like size, so that little is spent on padding."""
        batch: list[Family] = []
        for family in sorted(families, key=lambda family: family.columns):
            full = (len(batch) + 1) * (family.columns + CHANNELS) * self.rows > self.cells
            if batch and (full or family.columns > 2 * batch[0].columns + 16):
                yield batch
                batch = []
            batch.append(family)
        if batch:
            yield batch

    def _train(self, batch: list[Family]) -> list[Trained]:
        """The families that each kind of decoder suits best, the plain sum first."""
        target = self._gather(self._tensor([family.child * CHANNELS for family in batch]))
        columns = [[parent * CHANNELS + k for parent, width in family.edges for k in range(width)] for family in batch]
        counts = self._tensor([family.columns for family in batch], self.dtype)
        straight = regress(self._gather(self._padded(columns, -1)), target, counts)
        kinds = [self._denoise(members, fit) for members, fit in self._decode(batch, straight, target)]
        losses = target.new_full((len(kinds), len(batch)), torch.inf)
        for row, trained in zip(losses, kinds, strict=True):
            row[trained.members] = trained.loss.nan_to_num(torch.inf, torch.inf, torch.inf)
        loss, best = losses.min(0)
        self.losses.update(zip(batch, loss.tolist(), strict=True))
        self.on_batch(len(batch))
        if len(kinds) == 1:
            return kinds
        won = [best[trained.members] == kind for kind, trained in enumerate(kinds)]
        return [Trained(t.members[w], t.fit[w], t.loss[w], t.normal[w]) for t, w in zip(kinds, won, strict=True)]

    def _decode(self, batch: list[Family], straight: Fit, target: Tensor) -> Iterator[tuple[Tensor, Fit]]:
        """Each richer decoder is fitted only where a quick test finds room for it."""
        everyone = torch.arange(len(batch), device=target.device)
        yield everyone, straight
        if all(len(family.edges) < 2 for family in batch):
            return
        parents = self._padded([family.parents for family in batch], -1)
        count, residual = (parents >= 0).sum(1), straight.residual.clone()
        if len(some := everyone[(count > 1) & decoders.may_bend(straight, target)]):
            bent = decoders.bend(straight[some], target[some])
            residual[some] = torch.where((bent.loss < straight.loss[some])[:, None], bent.residual, residual[some])
            yield some, bent
        values = self._gather(parents[:, :JOINT_PARENTS] * CHANNELS)
        into = self.into_units[parents[:, :JOINT_PARENTS]] / count.clamp(min=1).sqrt()[:, None, None]
        few = decoders.joint_units(
            values, into[..., : decoders.SCREENED_UNITS], self.unit_bias[: decoders.SCREENED_UNITS]
        )
        if len(some := everyone[(count > 1) & (count <= JOINT_PARENTS) & decoders.may_join(straight, residual, few)]):
            units = decoders.joint_units(values[some], into[some], self.unit_bias)
            yield some, decoders.join(straight[some], target[some], units)

    def _denoise(self, members: Tensor, fit: Fit) -> Trained:
        """Train the denoisers. Where the noise is not normal, step the weights down Eq. 33's gradient too."""
        loss, normal = fit.loss, torch.ones_like(members, dtype=torch.bool)
        if self.noise is None:
            return Trained(members, fit, loss, normal)
        moved, result = fit, fit
        for _ in range(3):
            spread = moved.residual.square().mean(1, keepdim=True).sqrt() + 1e-12
            denoised = self.noise.fit(moved.residual / spread)
            lower = moved.loss - denoised.gain + DENOISER_COST
            better = lower < loss
            if not better.any():
                break
            # Fisher scoring: these residuals make the usual tests and steps those of the learned noise.
            working = denoised.pull * spread / denoised.pull.square().mean(1, keepdim=True)
            loss, normal = torch.where(better, lower, loss), normal & ~better
            result = replace(
                fit,
                residual=torch.where(better[:, None], working, result.residual),
                weights=torch.where(better[:, None], moved.weights, result.weights),
            )
            step, change = fit.explain(working)
            moved = replace(fit, residual=moved.residual - change, weights=moved.weights + step)
        return Trained(members, result, loss, normal)

    def _review(
        self, families: list[Family], trained: Trained, plain: bool, allowed: Tensor, acyclic: Tensor
    ) -> dict[Family, Review]:
        fit = trained.fit
        parents = self._padded([family.parents for family in families], -1)
        widths = self._padded([[width for _, width in family.edges] for family in families], 0)
        promise = evidence.scan(fit, self.channels).masked_fill_(~allowed, -torch.inf)
        places = min(self.variables, max(CANDIDATES, parents.shape[1] // 2))
        tops = [promise.masked_fill(mask, -torch.inf).topk(places) for mask in (~acyclic, acyclic)]
        others = torch.cat([top.indices.masked_fill(top.values.isinf(), -1) for top in tops], 1)
        added, extra = self._widen(fit, others, torch.zeros_like(others)).max(2)
        widened, wider = self._widen(fit, parents, widths).max(2)
        narrowed = evidence.narrowing(fit, evidence.places_of(widths))
        whole = torch.arange(1, CHANNELS + 1, device=widths.device) >= widths[..., None]
        trimmed, fewer = narrowed.masked_fill(whole, -torch.inf).max(2)
        resized = torch.where(widened > trimmed, wider + 1, widths - fewer - 1)
        straightened = narrowed.gather(2, (widths[..., None] - 2).clamp(min=0))[..., 0] * (widths > 1)
        columns = (
            -narrowed[..., -1],
            -straightened,
            torch.maximum(widened, trimmed),
            resized,
            others,
            added,
            extra + 1,
        )
        return {
            family: Review(
                worth=dict(zip(family.parents, worth, strict=False)),
                curvature=dict(zip(family.parents, curvature, strict=False)),
                resized={p: Offer(g, w) for p, g, w in zip(family.parents, gains, sizes, strict=False) if g > 0.5},
                offers={p: Offer(g, w) for p, g, w in zip(*offers, strict=True) if p >= 0},
                plain=plain,
                normal=normal,
            )
            for family, normal, worth, curvature, gains, sizes, *offers in zip(
                families, trained.normal.tolist(), *(column.tolist() for column in columns), strict=True
            )
        }

    def _widen(self, fit: Fit, sources: Tensor, held: Tensor) -> Tensor:
        """The profile of giving each source more channels than the `held` that it has."""
        channel = torch.arange(CHANNELS, device=sources.device)
        columns = torch.where(channel >= held[..., None], sources[..., None] * CHANNELS + channel, -1)
        at_once = max(1, self.cells // (len(sources) * CHANNELS * self.rows))
        return torch.cat([evidence.widening(fit, self._gather(part)) for part in columns.split(at_once, 1)], 1)
