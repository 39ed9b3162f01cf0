"""Eq. 33 for many families at once: x = decoder(Σ A · encoder(parent)) + s · z, with z under the diffusion loss."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from causal_core.methods.d3pm import joint
from causal_core.methods.d3pm.mechanism import CHANNELS, bend, lead_with, may_bend
from causal_core.methods.d3pm.noise import Decoder, NoiseModel, Trained
from causal_core.methods.d3pm.targets import Observed, Targets
from causal_core.stats.batched import Regressions, regress

JOINT_PARENTS = 12
"""Beyond this, the rows are too sparse for a joint effect to show."""
CENTRES, FINE_CENTRES = 56, 144
"""Of the joint decoder: as a rule, and where there is so little noise that its own misfit would show."""


class Family(NamedTuple):
    """One column of the paper's A. Each edge has a weight for each of the first `width` channels of its source."""

    child: int
    edges: tuple[tuple[int, int], ...] = ()
    """(parent, width), sorted."""
    joint: bool = False
    """Only in the parts that a model trains. Their `child` is one of the variable's targets."""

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


class Model:
    """`cells` bounds a batch's largest tensor, and `on_batch` hears how many fits each batch held."""

    def __init__(
        self,
        channels: Tensor,
        targets: Targets,
        *,
        diffusion: bool,
        precise: bool,
        seed: int,
        cells: int,
        on_batch: Callable[[int], None],
    ) -> None:
        self.channels, self.targets, self.cells, self.on_batch = channels, targets, cells, on_batch
        self.variables, _, self.rows = channels.shape
        self.dtype = torch.float64 if precise and channels.device.type != "mps" else torch.float32
        rng = np.random.default_rng(seed)
        self._shuffled = self.tensor(rng.permutation(self.rows)[:FINE_CENTRES])
        self.centres = self._shuffled[:CENTRES]
        self.noise = NoiseModel(self.rows, self.tensor(0, self.dtype), rng) if diffusion else None
        self.joined: set[int] = set()
        """The variables that may have the joint decoder."""
        self.scales: dict[int, dict[int, float]] = {}
        """For some targets, each parent's trained scale in the joint decoder."""
        self.losses: dict[Family, float] = {}
        self._part_losses: dict[Family, float] = {}

    def train(self, families: Iterable[Family]) -> None:
        """Record each family's loss, in nats, in `losses`."""
        choices = {family: self._choices(family) for family in families if family not in self.losses}
        parts = dict.fromkeys(part for heads in choices.values() for rivals in heads for part in rivals)
        for _ in self.fits([part for part in parts if part not in self._part_losses]):
            pass
        for family in choices:
            self.losses[family] = sum(self._part_losses[part] for part in self.parts(family))

    def parts(self, family: Family) -> list[Family]:
        """For each of a trained family's targets, what fits it best."""
        return [min(rivals, key=lambda part: self._part_losses.get(part, 0)) for rivals in self._choices(family)]

    def fits(self, parts: Sequence[Family]) -> Iterator[tuple[list[Family], Trained]]:
        """Train afresh, and hand over the fits, which are too large to keep."""
        for batch in self._batches(parts):
            observed = self.targets.observed([part.child for part in batch], self.dtype)
            for decoder, members, fit in self._decode(batch, observed):
                held = [batch[member] for member in members]
                trained = self._with_noise(decoder, fit, held)
                losses = trained.loss.nan_to_num(torch.inf, torch.inf, torch.inf).tolist()
                self._part_losses.update(zip(held, losses, strict=True))
                yield held, trained
            self.on_batch(len(batch))

    def allow_joint(self, variables: Iterable[int]) -> None:
        joined, self.joined = self.joined, set(variables)
        self._forget(joined ^ self.joined)

    def refine_joint(self) -> None:
        """Give the joint decoder more centres."""
        self.centres = self._shuffled
        self._part_losses = {part: loss for part, loss in self._part_losses.items() if not part.joint}
        self._forget(self.joined)

    def train_scales(self, families: Sequence[Family]) -> None:
        """Train the joint decoder's scales for these parents. Other families of the same child then start from them."""
        parts = [part for family in families for rivals in self._choices(family) for part in rivals if part.joint]
        for batch in self._batches(parts):
            observed = self.targets.observed([part.child for part in batch], self.dtype)
            parents, scales = self._joint_inputs(batch, observed)
            for part, own in zip(
                batch, joint.train_scales(parents, observed, scales, self.centres).tolist(), strict=True
            ):
                self.scales[part.child] = dict(zip(part.parents, own, strict=False))
        stale = {part.child for part in parts}
        self._part_losses = {p: loss for p, loss in self._part_losses.items() if not (p.joint and p.child in stale)}
        self._forget({family.child for family in families})

    def train_encoder(self, families: Sequence[Family]) -> None:
        """Learn each variable's own curve from its edges. After that, an edge that shares it needs two channels."""
        scatter = np.zeros((self.variables, CHANNELS, CHANNELS))
        for members, trained in self.fits([part for family in families for part in self.parts(family)]):
            precision = trained.fit.slope.square().mean(1) / trained.fit.variance
            in_noise_units = (trained.fit.weights * precision.sqrt()[:, None]).cpu().numpy()
            for part, weights in zip(members, in_noise_units, strict=True):
                for parent, width in part.edges:
                    curve, weights = weights[:width], weights[width:]
                    scatter[parent, :width, :width] += np.outer(curve, curve)
        lead_with(self.channels, scatter[:, 1:, 1:])
        self.losses.clear()
        self._part_losses.clear()

    def loss_at(self, share: float) -> float:
        """The loss of a variable whose noise is this share of its variance."""
        return self.rows / 2 * math.log(share)

    def tensor(self, values: object, dtype: torch.dtype | None = None) -> Tensor:
        return torch.as_tensor(values, dtype=dtype, device=self.channels.device)

    def padded(self, lists: Sequence[Sequence[float]], fill: float, spare: int = 0) -> Tensor:
        longest = max(1, max(map(len, lists)) + spare)
        return self.tensor([[*items, *[fill] * (longest - len(items))] for items in lists])

    def gather(self, columns: Tensor) -> Tensor:
        """The channels with these flat numbers, and zeros for negative ones."""
        gathered = self.channels.flatten(0, 1).index_select(0, columns.clamp(min=0).flatten()).to(self.dtype)
        return gathered.unflatten(0, columns.shape).mul_((columns >= 0).to(self.dtype)[..., None])

    def _forget(self, variables: set[int]) -> None:
        self.losses = {family: loss for family, loss in self.losses.items() if family.child not in variables}

    def _choices(self, family: Family) -> list[list[Family]]:
        kinds = [(family.edges, False)]
        if family.child in self.joined and 1 < len(family.edges) <= JOINT_PARENTS:
            kinds.append((tuple((parent, 1) for parent, _ in family.edges), True))
        return [[Family(target, *kind) for kind in kinds] for target in self.targets.heads[family.child]]

    def _batches(self, parts: Sequence[Family]) -> Iterator[list[Family]]:
        """Parts of one kind and of like size, so that little is spent on padding."""

        def kind(part: Family) -> tuple[bool, bool]:
            return part.joint, part.child in self.targets.bounds

        for (is_joint, _), alike in groupby(sorted(parts, key=lambda part: (kind(part), part.columns)), kind):
            batch: list[Family] = []
            for part in alike:
                cells = (len(batch) + 1) * (part.columns + (len(self.centres) if is_joint else CHANNELS)) * self.rows
                if batch and cells > self.cells * (1 if part.columns <= 2 * batch[0].columns + 16 else 1 / 4):
                    yield batch
                    batch = []
                batch.append(part)
            yield batch

    def _decode(self, batch: list[Family], observed: Observed) -> Iterator[tuple[Decoder, Sequence[int], Regressions]]:
        """The members that each decoder suits best. A bend is fitted only where a quick test finds room for it."""
        everyone, (target, present, _) = range(len(batch)), observed
        if batch[0].joint:
            parents, scales = self._joint_inputs(batch, observed)
            yield "joint", everyone, joint.join(parents, observed, scales, self.centres)[0]
            return
        columns = [[parent * CHANNELS + k for parent, width in part.edges for k in range(width)] for part in batch]
        design = self.gather(self.padded(columns, -1, spare=1))
        design[:, -1] = 1
        if present.shape[1] > 1:
            design *= present[:, None]
        straight = regress(design, target, self.tensor([part.columns for part in batch], self.dtype), 0, present)
        # A tied target's intervals do what a bend would.
        may = observed.bounds is None and any(columns)
        if may and len(tried := (may_bend(straight, target) & (straight.columns > 0)).nonzero()[:, 0]):
            bent = bend(straight[tried], target[tried])
            won = (bent.loss < straight.loss[tried]).nonzero()[:, 0]
            if winners := tried[won].tolist():
                yield "bend", winners, bent[won]
                if rest := sorted(set(everyone).difference(winners)):
                    yield "sum", rest, straight[self.tensor(rest)]
                return
        yield "sum", everyone, straight

    def _joint_inputs(self, batch: list[Family], observed: Observed) -> tuple[Tensor, Tensor]:
        """The parents' values, and their scales."""
        parents = self.padded([part.parents for part in batch], -1)[..., None]
        curves = self.gather(parents * CHANNELS + torch.arange(joint.SIZING_CHANNELS, device=parents.device))
        known = [self.scales.get(part.child, {}) for part in batch]
        trained = [[own.get(p, math.nan) for p in part.parents] for part, own in zip(batch, known, strict=True)]
        reach = self.tensor([math.hypot(*own.values()) or joint.REACH for own in known], self.dtype)
        return curves[:, :, 0], joint.first_scales(curves, observed, self.padded(trained, 0.0).to(reach), reach)

    def _with_noise(self, decoder: Decoder, fit: Regressions, parts: list[Family]) -> Trained:
        curved = self.tensor([decoder != "sum" or part.columns > len(part.edges) for part in parts])
        if self.noise is None:
            plain = torch.ones_like(curved)
            return Trained(decoder=decoder, fit=fit, loss=fit.loss, errors=fit.residual, normal=plain, even=plain)
        return self.noise.train(decoder, fit, self.targets.observed([part.child for part in parts], self.dtype), curved)
