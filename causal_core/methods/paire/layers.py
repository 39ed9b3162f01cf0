"""The network's parts. Node features are ... × variables × width, and pair features have one more variable axis."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def mlp(*widths: int) -> nn.Sequential:
    layers = [layer for ends in pairwise(widths) for layer in (nn.Linear(*ends), nn.ReLU(inplace=True))]
    return nn.Sequential(*layers[:-1])


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key_value, self.out = (nn.Linear(width, times * width) for times in (1, 2, 1))

    def forward(self, asking: Tensor, answering: Tensor) -> Tensor:
        parts = (self.query(asking), *self.key_value(answering).chunk(2, dim=-1))
        query, key, value = (part.unflatten(-1, (self.heads, -1)).transpose(-2, -3) for part in parts)
        weights = (query @ (key.mT * key.shape[-1] ** -0.5)).softmax(dim=-1)
        return self.out((weights @ value).transpose(-2, -3).flatten(-2))


class AxisLayer(nn.Module):
    """A transformer layer along the last axis of cells. It then swaps the two axes, so that layers alternate."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(width), Attention(width, heads)
        self.feed = nn.Sequential(nn.LayerNorm(width), mlp(width, 2 * width, width))

    def forward(self, cells: Tensor) -> Tensor:
        normed = self.norm(cells)
        cells = cells + self.attention(normed, normed)
        return (cells + self.feed(cells)).transpose(1, 2)


class NodeEncoder(nn.Module):
    """Attention over variables and over rows in turn: batch × rows × variables, to one vector per cell."""

    def __init__(self, width: int, heads: int, layers: int) -> None:
        super().__init__()
        self.embed = nn.Linear(1, width)
        self.layers = nn.Sequential(*(AxisLayer(width, heads) for _ in range(2 * layers)), nn.LayerNorm(width))

    def forward(self, rows: Tensor) -> Tensor:
        return self.layers(self.embed(rows[..., None]))


class PairwiseEncoder(nn.Module):
    """Section 4.2: an MLP on each pair of nodes, attention from pairs to nodes, a residual, and another MLP."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.join = mlp(width, width, width)
        self.norm, self.attention = nn.LayerNorm(width), Attention(width, heads)
        self.finish = nn.Sequential(nn.LayerNorm(width), mlp(width, width, width, width))

    def forward(self, nodes: Tensor, statistics: Tensor | float) -> Tensor:
        # The sum of two linear maps is the first layer on the concatenated nodes, without the copies.
        pairs = self.first(nodes).unsqueeze(-2) + self.second(nodes).unsqueeze(-3) + statistics
        pairs = pairs + self.join(pairs.relu())
        pairs = pairs + self.attention(self.norm(pairs).flatten(-3, -2), nodes).view_as(pairs)
        return pairs + self.finish(pairs)


class PairBlock(nn.Module):
    """Updates the pair (i, j) from (j, i), from the other pairs of i and of j, and from the paths i – k – j."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.channels = width // 4
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.send, self.own = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.receive = nn.Linear(2 * self.channels, 2 * width, bias=False)
        self.ends = nn.Linear(2 * width, 4 * width, bias=False)
        self.out = nn.Linear(2 * width, width)

    def forward(self, pairs: Tensor) -> Tensor:
        batch, size = pairs.shape[:2]
        normed = self.norm(pairs)
        # With the channels first, each path sum is a matrix product. Sums of rectified messages can count.
        sent = (self.send.weight @ normed.flatten(1, 2).mT).unflatten(-1, (size, size))
        sent = (sent + self.send.bias.to(sent.dtype)[:, None, None]).relu_()
        left, right, both, mirrored = sent.chunk(4, dim=1)
        paths = (left @ right + both.mT @ both).log1p()
        received = torch.cat([paths, mirrored.mT], dim=1).flatten(2).mT
        of_i, of_j = self.ends(torch.cat([sent.sum(3), sent.sum(2)], dim=1).log1p().mT).chunk(2, dim=-1)
        hidden = self.own(normed) + self.receive(received).view(batch, size, size, -1)
        hidden += of_i[:, :, None]
        hidden += of_j[:, None]
        return pairs + self.out(hidden.relu_())
