"""Running a trained network on one table of any size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from causal_core.methods.paire.network import Network, unshielded_triples
from causal_core.methods.paire.patches import cover
from causal_core.methods.paire.statistics.table import Table

MOST_AT_ONCE = 128
"""The pair features grow with the square of the variables, so a wider table is read in overlapping patches."""


@dataclass(frozen=True, eq=False)
class Prediction:
    belief: np.ndarray
    """[i, j] is the probability of i → j."""
    triples: np.ndarray
    """Rows of (a, middle, b)."""
    collides: np.ndarray
    """Each triple's probability of being a → middle ← b."""

    @property
    def skeleton(self) -> np.ndarray:
        return np.minimum(self.belief + self.belief.T, 1)


def predict(
    network: Network, table: Table, known: np.ndarray, rounds: int, threshold: float, report: Callable[[float], None]
) -> Prediction:
    """`known[i, j]` is 1 for a required edge i → j, 0 for a forbidden one, and otherwise NaN."""
    if table.size <= MOST_AT_ONCE:
        return _predict_at_once(network, table, known, rounds, threshold, report)
    patches = cover(table)
    belief, votes = np.zeros((2, table.size, table.size))
    triples, collides = [], []
    for number, (members, trust, owned) in enumerate(patches):
        part = Table.of(table.scores[members].T, table.levels[members])
        members, trust, owned = members[part.columns], trust[part.columns], owned[part.columns]
        block = np.ix_(members, members)
        local = _predict_at_once(network, part, known[block], rounds, threshold / 2, lambda _: None)
        weight = np.outer(trust, trust)
        belief[block] += weight * local.belief
        votes[block] += weight
        central = owned[local.triples[:, 1]]
        triples.append(members[local.triples[central]])
        collides.append(local.collides[central])
        report((number + 1) / len(patches))
    return Prediction(obey(belief / np.maximum(votes, 1e-9), known), np.vstack(triples), np.concatenate(collides))


@torch.inference_mode()
def _predict_at_once(
    network: Network, table: Table, known: np.ndarray, rounds: int, threshold: float, report: Callable[[float], None]
) -> Prediction:
    for done, answer in enumerate(network.answers([table], rounds, lambda belief: obey(belief, known))):
        report(done / max(rounds, 1))
    belief = obey(network.beliefs(answer)[0], known).astype(float)
    triples = unshielded_triples((belief + belief.T > threshold)[None])
    if network.architecture.adjacency_target:
        _, a, middle, b = triples.T
        collides = np.minimum(
            belief[a, middle] / (belief + belief.T)[a, middle], belief[b, middle] / (belief + belief.T)[b, middle]
        )
    else:
        collides = network.v_structure_logits(answer, triples).sigmoid().cpu().numpy().astype(float)
    return Prediction(belief, triples[:, 1:], collides)


def obey(belief: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A pair that may point only one way keeps its whole probability, and points that way."""
    return np.where(np.isnan(known), belief + (known.T == 0) * belief.T, known) * (known.T != 1)
