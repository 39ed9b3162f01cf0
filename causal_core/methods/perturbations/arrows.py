"""The step after a method: the arrows that the perturbations decide."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy.special import expit

from causal_core.graphs.result import ARROW, edge_rows, edge_table, turn_round
from causal_core.methods.perturbations.survey import Survey
from causal_core.methods.protocol import Estimate

PASSED_ON = 0.97
LEAST_Z = 2.0

Pair = tuple[int, int]


def with_directions(estimate: Estimate, found: Survey) -> Estimate:
    """With the directions that the perturbations decide. Where no later step draws them, they are drawn here."""
    names, rows = found.bench.problem.names, edge_rows(estimate.edges)
    place = {name: j for j, name in enumerate(names)}
    pairs = [(place[row.source], place[row.target]) for row in rows]
    odds = found.log_odds(pairs)
    at_targets = {pair if each > 0 else pair[::-1]: float(expit(abs(each))) for pair, each in odds.items()}
    at_targets = {pair: chance for pair, chance in at_targets.items() if chance >= ARROW}
    decided = dict.fromkeys(_passed_on(at_targets, pairs, found), PASSED_ON) | at_targets
    decided = _shortcuts(decided, pairs) | decided
    sure = {(names[a], names[b]): chance for (a, b), chance in decided.items()}
    if not estimate.keeps_arrows:
        directions = {edge: (chance, "perturbation") for edge, chance in sure.items()}
        return replace(estimate, directions={**estimate.directions, **directions})
    rows = [row.turned() if row.edge[::-1] in sure else row for row in rows]
    edges = edge_table(
        row._replace(directed=True, direction=sure[row.edge]) if row.edge in sure else row for row in rows
    )
    ranked = zip(estimate.ranking["source"], estimate.ranking["target"], strict=True)
    turned = turn_round(estimate.ranking, np.array([pair[::-1] in sure for pair in ranked], bool))
    return replace(estimate, edges=edges, ranking=turned.drop_duplicates(["source", "target"], ignore_index=True))


def _shortcuts(arrows: dict[Pair, float], pairs: list[Pair]) -> dict[Pair, float]:
    """Beside a → b → c, the edge a – c points to c, since the other way would close a cycle."""
    leaving: dict[int, dict[int, float]] = defaultdict(dict)
    for (a, b), chance in arrows.items():
        leaving[a][b] = chance
    ways = (way for pair in pairs if pair not in arrows and pair[::-1] not in arrows for way in (pair, pair[::-1]))
    chances = {
        (a, c): max((first * leaving[b].get(c, 0) for b, first in leaving[a].items()), default=0) for a, c in ways
    }
    return {way: chance for way, chance in chances.items() if chance >= ARROW and chances[way[::-1]] < ARROW}


def _passed_on(arrows: Collection[Pair], pairs: list[Pair], found: Survey) -> list[Pair]:
    """Beyond a → b, the edge b – c leaves b if a shift arrives at c that can only have come through b."""
    bench, dag = found.bench, found.bench.pilot.dag
    joined = np.zeros_like(dag)
    for a, b in pairs:
        joined[a, b] = joined[b, a] = True
    arrives = np.abs(bench.shifts) * np.sqrt(bench.environments.sizes)[:, None] > LEAST_Z
    arrives &= ~bench.pilot.shifted & ~bench.aimed & (not found.blunt)
    drawn, seen = list(arrows), set(arrows)
    for a, b in drawn:
        for c in np.flatnonzero(joined[b] & dag[b] & ~joined[a] & dag[a, b]).tolist():
            if c != a and seen.isdisjoint([(b, c), (c, b)]) and (bench.moved[:, b] & arrives[:, c]).any():
                drawn.append((b, c))
                seen.add((b, c))
    return drawn[len(arrows) :]
