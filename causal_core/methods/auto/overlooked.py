"""Strong edges that the order search found and PAIRE did not.

On a table where nearly everything is a little related, as in a large survey, PAIRE drops even some plain edges.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.errors import counted
from causal_core.graphs.result import EdgeRow, edge_rows, edge_table
from causal_core.methods.directions.families import Families
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.settle import settled_dag

STRONG_NATS = 40
"""On up to 1,500 rows. A lower bar added more false edges than true ones to simulated tables."""
MOST_TRIED = 60


def with_overlooked(problem: Problem, paire: Estimate, searched: Estimate) -> Estimate:
    """Add each pair that stays strongly tied whichever neighbours are held fixed, under the best-fitting model."""
    families, dag = Families(problem), settled_dag(paire.edges, problem.names)
    index, ranking = {name: j for j, name in enumerate(problem.names)}, searched.ranking
    drawn = {row.edge for row in edge_rows(searched.edges)}
    candidates = [(a, b) for a, b in zip(ranking["source"], ranking["target"], strict=True) if (a, b) in drawn]
    candidates = [(a, b) for a, b in candidates if not (dag[index[a], index[b]] or dag[index[b], index[a]])]

    def is_strong(source: int, target: int, among: np.ndarray) -> bool:
        given = set(np.flatnonzero(among).tolist())
        return families.cost(target, given) - families.cost(target, given | {source}) > 2 * STRONG_NATS

    added = []
    for source, target in candidates[:MOST_TRIED]:
        ways = (index[source], index[target]), (index[target], index[source])
        if all(is_strong(a, b, among) for a, b in ways for among in (dag[:, b], dag[:, b] | dag[b])):
            dag[ways[0]] = True
            added.append(EdgeRow(source, target, directed=False, direction=0.5))
    if not added:
        return paire
    top = pd.DataFrame([(*way.edge, 1.0) for row in added for way in (row, row.turned())], columns=ranking.columns)
    return replace(
        paire,
        edges=edge_table([*edge_rows(paire.edges), *added]),
        ranking=pd.concat([top, paire.ranking]).drop_duplicates(["source", "target"], ignore_index=True),
        notes=(
            *paire.notes,
            f"Added {counted(len(added), 'strong edge')} that the order search found and PAIRE did not.",
        ),
    )
