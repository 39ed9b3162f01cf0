"""Running a trained network on one table of any size."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import torch

from causal_core.methods.paire.network import Network, unshielded_triples
from causal_core.methods.paire.patches import Patch, cover, neighbourhoods
from causal_core.methods.paire.statistics.table import CanonicalTable

FEWEST_ROUNDS = 2
MOST_AT_ONCE = 150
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


@dataclass(frozen=True, kw_only=True)
class Predictor:
    """`known[i, j]` is 1 for a required edge i → j, 0 for a forbidden one, and otherwise NaN."""

    network: Network
    device: str
    rounds: int
    settled: float = 0.0
    """Stop early once a round changes no pair's probability by this much."""
    threshold: float = 0.5
    threads: int = 1
    report: Callable[[float], None] = lambda fraction: None

    def predict(self, table: CanonicalTable, known: np.ndarray) -> Prediction:
        return (self._at_once if table.size <= MOST_AT_ONCE else self._in_patches)(table, known)

    @torch.inference_mode()
    def _at_once(self, table: CanonicalTable, known: np.ndarray) -> Prediction:
        answers = self.network.answers([table], self.rounds, lambda belief: _obey(belief, known), self.threads)
        belief = np.full(known.shape, np.inf)
        for done, answer in enumerate(answers):
            self.report(done / (self.rounds + 1))
            before, belief = belief, _obey(self.network.beliefs(answer)[0], known)
            if done >= FEWEST_ROUNDS and np.abs(belief + belief.T - before - before.T).max() < self.settled:
                break
        triples = unshielded_triples((belief + belief.T > self.threshold)[None])
        if self.network.architecture.adjacency_target:
            _, a, middle, b = triples.T
            inwards = belief / np.maximum(belief + belief.T, 1e-30)
            collides = np.minimum(inwards[a, middle], inwards[b, middle])
        else:
            collides = self.network.v_structure_logits(answer, triples).sigmoid().cpu().numpy()
        return Prediction(belief, triples[:, 1:], collides.astype(float))

    def _in_patches(self, table: CanonicalTable, known: np.ndarray) -> Prediction:
        """The patch that owns a variable scores the triples around it, and has one of two votes on its edges."""
        # Calls to a GPU from several threads crash on MPS (pytorch#197805), so there only the statistics share out.
        together = self.device == "cpu"
        local = replace(self, threads=1 if together else self.threads, report=lambda fraction: None)
        needs = neighbourhoods(table)
        patches = cover(needs)
        inwards, outwards = np.full((2, table.size, table.size), np.nan)

        def read(patch: Patch) -> tuple[np.ndarray, np.ndarray]:
            part = CanonicalTable.of(table.scores[patch.members].T, table.levels[patch.members])
            members = patch.members[part.columns]
            found, owned = local._at_once(part, known[np.ix_(members, members)]), np.isin(members, patch.owned)
            inwards[np.ix_(members, members[owned])] = found.belief[:, owned]
            outwards[np.ix_(members[owned], members)] = found.belief[owned]
            central = owned[found.triples[:, 1]]
            return members[found.triples[central]], found.collides[central]

        with ThreadPoolExecutor(self.threads) as pool:
            scored = []
            for part in pool.map(read, patches) if together else map(read, patches):
                scored.append(part)
                self.report(len(scored) / len(patches))
        triples, collides = map(np.concatenate, zip(*scored, strict=True))
        # A patch without the other end votes no, unless it had no room for all who need its hub.
        votes = np.stack([inwards, outwards])
        voters = np.where(needs | needs.T, np.isfinite(votes).sum(axis=0), 2)
        return Prediction(_obey(np.nansum(votes, axis=0) / voters, known), triples, collides)


def _obey(belief: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A pair that may point only one way keeps its whole probability, and points that way."""
    obeyed = np.where(np.isnan(known), belief + (known.T == 0) * belief.T, known) * (known.T != 1)
    return np.minimum(obeyed, 1)
