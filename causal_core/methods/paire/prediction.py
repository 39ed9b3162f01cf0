"""Running a trained network on one table of any size."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch

from causal_core.methods.paire.network import Answer, Network, unshielded_triples
from causal_core.methods.paire.patches import Patch, cover, neighbourhoods
from causal_core.methods.paire.statistics.table import CanonicalTable

FEWEST_ROUNDS = 2
POSSIBLE = 0.01
"""A direction takes time, so it is weighed only from this skeleton probability on."""
DECIDED = 0.9
"""The share of a pair's probability from which the network has chosen its direction."""
DENSE = 3
"""Edges for each variable. In simulations, further rounds helped at five and more, and not at two."""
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
    confounded: np.ndarray
    """[i, j] is the probability that the pair shares a hidden cause."""
    forward: np.ndarray
    """[i, j] is the log odds of i → j against j → i, if the two are joined. It is 0 for unlikely pairs."""

    @property
    def skeleton(self) -> np.ndarray:
        return np.minimum(self.belief + self.belief.T, 1)


@dataclass(frozen=True, kw_only=True)
class Predictor:
    """`known[i, j]` is 1 for a required edge i → j, 0 for a forbidden one, and otherwise NaN."""

    network: Network
    device: str
    rounds: int
    dense_rounds: int = 0
    """Go on to this many rounds if the graph turns out dense."""
    settled: float = 0.0
    """Stop early once a round changes no pair's probability by this much."""
    threshold: float = 0.5
    threads: int = 1
    report: Callable[[float], None] = lambda fraction: None

    def predict(self, table: CanonicalTable, known: np.ndarray) -> Prediction:
        return (self._at_once if table.size <= MOST_AT_ONCE else self._in_patches)(table, known)

    def _revised(self, table: CanonicalTable, known: np.ndarray) -> tuple[Answer, np.ndarray]:
        """The last answer, and the belief that the rounds arrive at."""
        most, beliefs = max(self.rounds, self.dense_rounds), []
        for done, answer in enumerate(self.network.answers([table], most, partial(_follow, known=known), self.threads)):
            self.report(done / (most + 1))
            beliefs.append(belief := _obey(self.network.beliefs(answer)[0], known))
            if done >= FEWEST_ROUNDS and np.abs((change := belief - beliefs[-2]) + change.T).max() < self.settled:
                return answer, belief
            if done == self.rounds and (done == most or belief.sum() < DENSE * table.size):
                return answer, belief
        # A dense graph that has not settled by now swings between answers, and their mean beats each of them.
        return answer, np.mean(beliefs[len(beliefs) // 2 :], axis=0)

    @torch.inference_mode()
    def _at_once(self, table: CanonicalTable, known: np.ndarray) -> Prediction:
        answer, belief = self._revised(table, known)
        triples = unshielded_triples((belief + belief.T > self.threshold)[None])
        if self.network.architecture.adjacency_target:
            _, a, middle, b = triples.T
            inwards = belief / np.maximum(belief + belief.T, 1e-30)
            collides = np.minimum(inwards[a, middle], inwards[b, middle])
        else:
            collides = self.network.v_structure_logits(answer, triples).sigmoid().cpu().numpy()
        forward = np.zeros(known.shape)
        pairs = np.argwhere(np.triu(belief + belief.T >= POSSIBLE, 1)[None])
        forward[pairs[:, 1], pairs[:, 2]] = self.network.forward_logits(answer, [table], pairs).cpu().numpy()
        confounded = self.network.confounding(answer)[0].astype(float)
        return Prediction(belief, triples[:, 1:], collides.astype(float), confounded, forward - forward.T)

    def _in_patches(self, table: CanonicalTable, known: np.ndarray) -> Prediction:
        """The patch that owns a variable scores the triples around it, and has one of two votes on its edges."""
        # Calls to a GPU from several threads crash on MPS (pytorch#197805), so there only the statistics share out.
        together = self.device == "cpu"
        local = replace(self, threads=1 if together else self.threads, report=lambda fraction: None)
        needs = neighbourhoods(table)
        patches = cover(needs)
        inwards, outwards = np.full((2, table.size, table.size), np.nan)
        confounded, forward = np.zeros((2, table.size, table.size))

        def read(patch: Patch) -> tuple[np.ndarray, np.ndarray]:
            part = CanonicalTable.of(table.scores[patch.members].T, table.levels[patch.members])
            members = patch.members[part.columns]
            block, owned = np.ix_(members, members), np.isin(members, patch.owned)
            found = local._at_once(part, known[block])
            own_rows = np.ix_(members[owned], members)
            inwards[np.ix_(members, members[owned])] = found.belief[:, owned]
            outwards[own_rows], forward[own_rows] = found.belief[owned], found.forward[owned]
            confounded[own_rows] = found.confounded[owned]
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
        belief = _obey(np.nansum(votes, axis=0) / voters, known)
        forward = (forward - forward.T) / np.where((forward != 0) & (forward.T != 0), 2, 1)
        return Prediction(belief, triples, collides, (confounded + confounded.T) / voters, forward)


def _obey(belief: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A pair that may point only one way keeps its whole probability, and points that way."""
    obeyed = np.where(np.isnan(known), belief + (known.T == 0) * belief.T, known) * (known.T != 1)
    return np.minimum(obeyed, 1)


def _follow(belief: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Obey, and carry each known arrow on along the undecided edges, by Meek's first rule.

    Otherwise the next round may condition on a v-structure that nobody believes in, and join its two ends.
    """
    obeyed = _obey(belief, known)
    skeleton, free = obeyed + obeyed.T, np.isnan(known) & np.isnan(known.T)
    undecided = (skeleton > 0.5) & (np.maximum(belief, belief.T) < DECIDED * (belief + belief.T))
    apart = (skeleton <= 0.5) & ~np.eye(len(known), dtype=bool)
    arrows = undecided & ~free & (obeyed > obeyed.T)
    while arrows.any():
        arrows = undecided & free & (arrows.T @ apart)
        arrows &= ~arrows.T
        obeyed[arrows], obeyed[arrows.T] = skeleton[arrows], 0
        free &= ~(arrows | arrows.T)
    return obeyed
