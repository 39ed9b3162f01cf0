"""The network: the paper's encoders and heads, with pair blocks that revise the answer in rounds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from causal_core.methods.paire.layers import NodeEncoder, PairBlock, PairwiseEncoder, mlp
from causal_core.methods.paire.statistics.asymmetry import ASYMMETRY_FEATURES, asymmetries
from causal_core.methods.paire.statistics.evidence import FIRST_FEATURES, ROUND_FEATURES, Evidence
from causal_core.methods.paire.statistics.table import CanonicalTable, spread

RARE_LOGIT = -3.0
"""Where the belief in a hidden cause starts, since few pairs have one."""


@dataclass(frozen=True, kw_only=True)
class Architecture:
    width: int = 64
    heads: int = 1
    node_width: int = 16
    node_layers: int = 1
    """Each attends once over variables and once over rows."""
    rows: int = 16
    """How many rows the node encoder reads. The statistics read them all."""
    blocks: int = 2
    """Pair blocks before the first answer, and again in each round."""
    statistics: bool = True
    pairwise_encoder: bool = True
    literal: bool = False
    """As in the paper: encode the pairs in every row and pool last, and score a triple without its two edges."""
    adjacency_target: bool = False
    """Learn a plain adjacency matrix in place of the skeleton and the v-structures."""


class Answer(NamedTuple):
    """The network's state after one round, for a batch."""

    nodes: Tensor
    pairs: Tensor
    skeleton: Tensor
    """Symmetric logits that a pair is adjacent."""
    direction: Tensor
    """Logits that i → j, if the pair is adjacent. They choose what the next round's statistics condition on."""
    confounded: Tensor
    """Symmetric logits that a pair shares a hidden cause."""


class Network(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = shape = architecture
        width = shape.width
        self.node_encoder = NodeEncoder(shape.node_width, shape.heads, shape.node_layers)
        self.widen = nn.Linear(shape.node_width, width)
        if shape.statistics:
            self.read_first, self.read_round = nn.Linear(FIRST_FEATURES, width), nn.Linear(ROUND_FEATURES, width)
        if shape.pairwise_encoder:
            self.pairwise_encoder = PairwiseEncoder(width, shape.heads)
        self.first_blocks, self.round_blocks = (
            nn.Sequential(*(PairBlock(width) for _ in range(shape.blocks)), nn.LayerNorm(width)) for _ in range(2)
        )
        self.pair_head = nn.Linear(width, 3)
        self.v_structure_head = mlp((2 if shape.literal else 4) * width, width, width, 1)
        self.forward_head = mlp(2 * width + ASYMMETRY_FEATURES * shape.statistics, width, width, 1)

    def answers(
        self,
        tables: Sequence[CanonicalTable],
        rounds: int,
        amend: Callable[[np.ndarray], np.ndarray] = np.asarray,
        threads: int = 1,
    ) -> Iterator[Answer]:
        """The first answer and one more per round. `amend` may correct a belief before it is conditioned on."""
        sample = self._tensor([table.scores[:, spread(table.rows, self.architecture.rows)].T for table in tables])
        evidence = [Evidence(table, threads) for table in tables] if self.architecture.statistics else []
        first = self.read_first(self._tensor([each.first() for each in evidence])) if evidence else None
        nodes, pairs = self._encode(sample, first)
        answer = self._answer(nodes, self.first_blocks(pairs))
        yield answer
        for _ in range(rounds):
            update = pairs
            if evidence:
                believed = zip(evidence, self.beliefs(answer), self.confounding(answer), strict=True)
                given = [each.given(amend(belief), confounded) for each, belief, confounded in believed]
                update = pairs + self.read_round(self._tensor(given))
            answer = self._answer(nodes, self.round_blocks(answer.pairs + update))
            yield answer

    def beliefs(self, answer: Answer) -> np.ndarray:
        """Batch × variables × variables: the probability of each edge i → j."""
        belief = answer.direction.detach().sigmoid()
        if not self.architecture.adjacency_target:
            belief = belief * answer.skeleton.detach().sigmoid()
        return belief.cpu().numpy() * ~np.eye(belief.shape[-1], dtype=bool)

    def skeletons(self, answer: Answer) -> np.ndarray:
        """Batch × variables × variables: the probability that each pair is adjacent."""
        belief = self.beliefs(answer)
        return np.minimum(belief + belief.transpose(0, 2, 1), 1)

    def confounding(self, answer: Answer) -> np.ndarray:
        """Batch × variables × variables: the probability that each pair shares a hidden cause."""
        chance = answer.confounded.detach().sigmoid().cpu().numpy()
        return chance * ~np.eye(chance.shape[-1], dtype=bool)

    def forward_logits(self, answer: Answer, tables: Sequence[CanonicalTable], pairs: np.ndarray) -> Tensor:
        """Score rows of (table, i, j), sorted by table, as i → j against j → i, given that the two are joined."""
        table, i, j = torch.as_tensor(pairs, device=answer.pairs.device).T
        there, back = _pair_states(answer, table, i, j), _pair_states(answer, table, j, i)
        parts = [torch.stack([there, back], dim=1), torch.stack([back, there], dim=1)]
        if self.architecture.statistics:
            believed = enumerate(zip(tables, self.beliefs(answer), strict=True))
            found = [asymmetries(each, pairs[pairs[:, 0] == t, 1:], belief) for t, (each, belief) in believed]
            parts.append(self._tensor(np.concatenate(found)))
        for_it, against = self.forward_head(torch.cat(parts, dim=-1))[..., 0].float().unbind(1)
        return for_it - against

    def v_structure_logits(self, answer: Answer, triples: np.ndarray) -> Tensor:
        """Score rows of (table, a, middle, b) as a → middle ← b."""
        table, a, middle, b = torch.as_tensor(triples, device=answer.pairs.device).T
        size, pair = answer.pairs.shape[1], partial(_pair_states, answer, table)
        parts = [pair(a, b) + pair(b, a), answer.nodes.flatten(0, 1).index_select(0, table * size + middle)]
        if not self.architecture.literal:
            left, right = pair(a, middle), pair(b, middle)
            parts += [torch.maximum(left, right), torch.minimum(left, right)]
        return self.v_structure_head(torch.cat(parts, dim=-1))[:, 0].float()

    def _encode(self, sample: Tensor, statistics: Tensor | None) -> tuple[Tensor, Tensor]:
        cells = self.widen(self.node_encoder(sample))
        if self.architecture.literal:
            return cells.amax(dim=1), self.pairwise_encoder(cells, 0).amax(dim=1)
        nodes = cells.amax(dim=1) + (0 if statistics is None else statistics.mean(dim=1))
        extra = 0 if statistics is None else statistics
        if self.architecture.pairwise_encoder:
            return nodes, self.pairwise_encoder(nodes, extra)
        return nodes, nodes[:, :, None] * nodes.flip(-1)[:, None] + extra

    def _answer(self, nodes: Tensor, pairs: Tensor) -> Answer:
        adjacent, forward, shared = self.pair_head(pairs).float().unbind(-1)
        direction = forward if self.architecture.adjacency_target else forward - forward.mT
        return Answer(nodes, pairs, adjacent + adjacent.mT, direction, shared + shared.mT + RARE_LOGIT)

    def _tensor(self, arrays: list[np.ndarray] | np.ndarray) -> Tensor:
        return torch.from_numpy(np.array(arrays, np.float32)).to(self.widen.weight.device)


def _pair_states(answer: Answer, table: Tensor, i: Tensor, j: Tensor) -> Tensor:
    size = answer.pairs.shape[1]
    return answer.pairs.flatten(0, 2).index_select(0, (table * size + i) * size + j)


def unshielded_triples(skeleton: np.ndarray) -> np.ndarray:
    """Rows of (table, a, middle, b) with a < b, for a batch of skeletons. The cost follows the edges."""
    table, middle, a = np.nonzero(skeleton)
    edge, b = np.nonzero(skeleton[table, middle] & ~skeleton[table, a] & (np.arange(skeleton.shape[1]) > a[:, None]))
    return np.stack([table[edge], a[edge], middle[edge], b], axis=1)
