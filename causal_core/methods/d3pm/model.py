"""Eq. 33 for many families at once: x = decoder(Σ A · encoder(parent)) + s · z, with z under the diffusion loss."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from causal_core.methods.d3pm import mechanism
from causal_core.methods.d3pm.mechanism import CHANNELS, lead_with
from causal_core.methods.d3pm.noise import NoiseModel
from causal_core.stats.batched import Regressions, regress

Decoder = Literal["sum", "bend", "joint"]
DENOISER_COST = 6.0
"""Nats that a denoiser must gain before it replaces normal noise."""
CURVED_DENOISER_COST = 16.0
"""The same beside curves. A line with Gumbel noise has an exact reverse with a curve, and the line should win."""
JOINT_PARENTS = 10
"""Beyond this, a fixed hidden layer is too thin to find joint effects."""


class Family(NamedTuple):
    """One column of the paper's A. Each edge has a weight for each of the first `width` channels of its source."""

    child: int
    edges: tuple[tuple[int, int], ...] = ()
    """(parent, width), sorted."""

    @property
    def parents(self) -> list[int]:
        return [parent for parent, _ in self.edges]

    @property
    def columns(self) -> int:
        return sum(width for _, width in self.edges)

    def changed(self, widths: Mapping[int, int]) -> Family:
        """With these parents added or resized. A width of zero removes one."""
        merged = {**dict(self.edges), **widths}
        return Family(self.child, tuple(sorted(edge for edge in merged.items() if edge[1])))


@dataclass(frozen=True)
class Trained:
    """Some families of a batch, under one kind of decoder."""

    decoder: Decoder
    members: Tensor
    fit: Regressions
    loss: Tensor
    normal: Tensor
    errors: Tensor
    """The plain residuals. Where the noise is not normal, the fit holds the denoiser's pull in their place."""

    def __getitem__(self, index: Tensor) -> Trained:
        rest = (tensor[index] for tensor in (self.loss, self.normal, self.errors))
        return Trained(self.decoder, self.members[index], self.fit[index], *rest)


class Model:
    """`cells` bounds a batch's largest tensor, and `on_batch` hears how many families each batch held."""

    def __init__(
        self,
        channels: Tensor,
        *,
        diffusion: bool,
        precise: bool,
        seed: int,
        cells: int,
        on_batch: Callable[[int], None],
    ) -> None:
        self.channels, self.cells, self.on_batch = channels, cells, on_batch
        self.variables, _, self.rows = channels.shape
        self.dtype = torch.float64 if precise and channels.device.type != "mps" else torch.float32
        rng = np.random.default_rng(seed)
        sharpness = rng.uniform(1, 5, mechanism.JOINT_UNITS)
        self.into_units = self.tensor(rng.normal(size=(self.variables, len(sharpness))) * sharpness, self.dtype)
        self.unit_bias = self.tensor(rng.normal(size=len(sharpness)) * sharpness, self.dtype)
        self.noise = NoiseModel(self.unit_bias) if diffusion else None
        # Where most values are one and the same, a rich decoder would learn the few others by heart.
        self.varied = (channels[:, 0] == channels[:, 0].median(1, keepdim=True).values).sum(1) < self.rows / 2
        self.losses: dict[Family, float] = {}

    def train(self, families: Sequence[Family]) -> None:
        """Record each family's loss, in nats, in `losses`."""
        for batch in self._batches([family for family in dict.fromkeys(families) if family not in self.losses]):
            self._train(batch)

    def fits(self, families: Sequence[Family]) -> Iterator[tuple[list[Family], Trained]]:
        """Train afresh, and hand over the fits, which are too large to keep."""
        for batch in self._batches(families):
            for trained in self._train(batch):
                if members := [batch[member] for member in trained.members.tolist()]:
                    yield members, trained

    def train_encoder(self, families: Sequence[Family]) -> None:
        """Learn each variable's own curve from its edges. After that, an edge that shares it needs two channels."""
        scatter = np.zeros((self.variables, CHANNELS, CHANNELS))
        for members, trained in self.fits(families):
            precision = trained.fit.slope.square().mean(1) / trained.fit.variance
            in_noise_units = (trained.fit.weights * precision.sqrt()[:, None]).cpu().numpy()
            for family, weights in zip(members, in_noise_units, strict=True):
                for parent, width in family.edges:
                    curve, weights = weights[:width], weights[width:]
                    scatter[parent, :width, :width] += np.outer(curve, curve)
        lead_with(self.channels, scatter[:, 1:, 1:])
        self.losses.clear()

    def tensor(self, values: object, dtype: torch.dtype | None = None) -> Tensor:
        return torch.as_tensor(values, dtype=dtype, device=self.channels.device)

    def padded(self, lists: Sequence[Sequence[int]], fill: int) -> Tensor:
        longest = max(1, *map(len, lists))
        return self.tensor([[*items, *[fill] * (longest - len(items))] for items in lists])

    def gather(self, columns: Tensor) -> Tensor:
        """The channels with these flat numbers, and zeros for negative ones."""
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
        """The families that each kind of decoder suits best."""
        target = self.gather(self.tensor([family.child * CHANNELS for family in batch]))
        columns = [[parent * CHANNELS + k for parent, width in family.edges for k in range(width)] for family in batch]
        counts = self.tensor([family.columns for family in batch], self.dtype)
        straight = regress(self.gather(self.padded(columns, -1)), target, counts)
        curved = self.tensor([family.columns > len(family.edges) for family in batch])
        kinds = [self._denoise(*decoded, curved) for decoded in self._decode(batch, straight, target)]
        losses = target.new_full((len(kinds), len(batch)), torch.inf)
        for row, trained in zip(losses, kinds, strict=True):
            row[trained.members] = trained.loss.nan_to_num(torch.inf, torch.inf, torch.inf)
        loss, best = losses.min(0)
        self.losses.update(zip(batch, loss.tolist(), strict=True))
        self.on_batch(len(batch))
        if len(kinds) == 1:
            return kinds
        return [trained[(best[trained.members] == kind).nonzero()[:, 0]] for kind, trained in enumerate(kinds)]

    def _decode(
        self, batch: list[Family], straight: Regressions, target: Tensor
    ) -> Iterator[tuple[Decoder, Tensor, Regressions]]:
        """Each richer decoder is fitted only where a quick test finds room for it."""
        everyone = torch.arange(len(batch), device=target.device)
        yield "sum", everyone, straight
        if not any(family.edges for family in batch):
            return
        parents = self.padded([family.parents for family in batch], -1)
        count = (parents >= 0).sum(1) * self.varied[[family.child for family in batch]]
        residual = straight.residual.clone()
        if len(some := everyone[(count > 0) & mechanism.may_bend(straight, target)]):
            bent = mechanism.bend(straight[some], target[some])
            residual[some] = torch.where((bent.loss < straight.loss[some])[:, None], bent.residual, residual[some])
            yield "bend", some, bent
        values = self.gather(parents[:, :JOINT_PARENTS] * CHANNELS)
        into = self.into_units[parents[:, :JOINT_PARENTS]] / count.clamp(min=1).sqrt()[:, None, None]
        few = mechanism.joint_units(
            values, into[..., : mechanism.SCREENED_UNITS], self.unit_bias[: mechanism.SCREENED_UNITS]
        )
        if len(some := everyone[(count > 1) & (count <= JOINT_PARENTS) & mechanism.may_join(straight, residual, few)]):
            units = mechanism.joint_units(values[some], into[some], self.unit_bias)
            yield "joint", some, mechanism.join(straight[some], target[some], units)

    def _denoise(self, decoder: Decoder, members: Tensor, fit: Regressions, curved: Tensor) -> Trained:
        """Train the denoisers. Where the noise is not normal, step the weights down Eq. 33's gradient too."""
        loss, normal = fit.loss, torch.ones_like(members, dtype=torch.bool)
        if self.noise is None:
            return Trained(decoder, members, fit, loss, normal, fit.residual)
        cost = torch.where(curved[members] | (decoder != "sum"), CURVED_DENOISER_COST, DENOISER_COST)
        moved, result, errors = fit, fit, fit.residual
        for _ in range(3):
            spread = moved.residual.square().mean(1, keepdim=True).sqrt() + 1e-12
            denoised = self.noise.fit(moved.residual / spread)
            lower = moved.loss - denoised.gain + cost
            better = lower < loss
            if not better.any():
                break
            # Fisher scoring: these residuals make the usual tests and steps those of the learned noise.
            working = denoised.pull * spread / denoised.pull.square().mean(1, keepdim=True)
            loss, normal = torch.where(better, lower, loss), normal & ~better
            errors = torch.where(better[:, None], moved.residual, errors)
            result = replace(
                fit,
                residual=torch.where(better[:, None], working, result.residual),
                weights=torch.where(better[:, None], moved.weights, result.weights),
            )
            step, change = fit.explain(working)
            moved = replace(fit, residual=moved.residual - change, weights=moved.weights + step)
        return Trained(decoder, members, result, loss, normal, errors)
