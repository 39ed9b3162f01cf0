"""From a method's DAG to arrows and lines, each with the probability of its direction and a reason."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from causal_core.errors import counted
from causal_core.graphs.graph import Edge
from causal_core.graphs.result import ARROW, EdgeRow, edge_rows, edge_table
from causal_core.methods.directions.features import Evidence, gather
from causal_core.methods.directions.model import SURE, log_odds
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.settle import settled_dag
from causal_core.stats.orientation import compelled_edges

FITTING, MISFIT = 2.0, 6.0
"""The z-scores of misfit below which a model fits, and above which it plainly fails."""
MOST_FROM_A_PRIOR = 0.85
LEANING = 0.6
"""Where the textbook's model fits a whole table, a direction that its theory identifies gets an arrow from here on.
The network alone leaves a tenth of those as lines, though more than eight in ten of them are right."""
LEAST_SHARE = 0.05
"""Of its pair's score, what the unlikelier direction keeps in the ranking."""

Direction = tuple[float, str]
"""The probability that an edge runs as it is listed, and the reason."""


def direct_edges(problem: Problem, estimate: Estimate) -> Estimate:
    """`problem` may have further columns, such as hidden causes, whose edges `estimate` then lists too."""
    index = {name: i for i, name in enumerate(problem.names)}
    rows = edge_rows(estimate.edges)
    if not rows:
        return estimate
    given = _given(problem, estimate, rows, index)
    if problem.expression:
        # Counts of transcripts have too much noise of their own, and too many hidden causes, for any other clue.
        weighed = {row.edge: (0.5, "samples") for row in rows}
    else:
        weighed = _weighed(problem, estimate, given, index)
    found = [_directed(row, _lookup(given, row.edge) or _lookup(weighed, row.edge) or (0.5, "weak")) for row in rows]
    reasons = pd.DataFrame(
        [(*row.edge, row.lag, why) for row, why in found], columns=["source", "target", "lag", "reason"]
    )
    rows = [row for row, _ in found]
    listed = [row for row in rows if problem.past.get(row.source, (None,))[0] != row.target]
    return replace(
        estimate,
        edges=edge_table(rows),
        ranking=estimate.ranking if problem.expression else _reranked(estimate.ranking, rows),
        notes=(*estimate.notes, *line_notes(listed, problem.expression)),
        details={**estimate.details, "directions": reasons},
    )


def _lookup(directions: dict[Edge, Direction], edge: Edge) -> Direction | None:
    if edge[::-1] in directions and edge not in directions:
        chance, reason = directions[edge[::-1]]
        return 1 - chance, reason
    return directions.get(edge)


def _given(problem: Problem, estimate: Estimate, rows: list[EdgeRow], index: dict[str, int]) -> dict[Edge, Direction]:
    decided, given = problem.decided(), dict(estimate.directions)
    for a, b in (way for row in rows for way in (row.edge, row.edge[::-1])):
        if decided[index[a], index[b]]:
            given[a, b] = (0.5, "knowledge") if decided[index[b], index[a]] else (1.0, "knowledge")
            given[b, a] = 1 - given[a, b][0], "knowledge"
    return given


def _dag_with_given(
    problem: Problem, estimate: Estimate, given: dict[Edge, Direction]
) -> tuple[np.ndarray, np.ndarray]:
    """The method's DAG with the given arrows in it, and a mask of those."""
    sure = {
        edge if chance > 0.5 else edge[::-1] for edge, (chance, _) in given.items() if max(chance, 1 - chance) >= ARROW
    }
    rows = [row.turned() if row.edge[::-1] in sure else row for row in edge_rows(estimate.edges)]
    rows = [row._replace(directed=True, confidence=2.0) if row.edge in sure else row for row in rows]
    dag = settled_dag(edge_table(rows), problem.names)
    known = np.zeros_like(dag)
    for a, b in sure.intersection(row.edge for row in rows):
        known[problem.names.index(a), problem.names.index(b)] = True
    return dag, known


def _weighed(
    problem: Problem, estimate: Estimate, given: dict[Edge, Direction], index: dict[str, int]
) -> dict[Edge, Direction]:
    dag, known = _dag_with_given(problem, estimate, given)
    evidence = gather(problem, dag, known, estimate.belief)
    edges = [(problem.names[i], problem.names[j]) for i, j in evidence.pairs]
    settled = logit([(_lookup(given, edge) or [np.nan])[0] for edge in edges]).clip(-SURE, SURE)
    chances = expit(log_odds(evidence, settled)).tolist()
    firm = _firm(estimate, evidence, known, index)
    return {edge: _explained(chances[at], evidence, at, firm[at]) for at, edge in enumerate(edges)}


def _firm(estimate: Estimate, evidence: Evidence, known: np.ndarray, index: dict[str, int]) -> np.ndarray:
    """The edges that are sure, and that need no doubtful edge to be compelled."""
    ends, sure = tuple(np.transpose(evidence.pairs)), np.zeros_like(known)
    sure[ends] = True
    for row in edge_rows(estimate.edges[estimate.edges["confidence"] < ARROW]):
        sure[index[row.source], index[row.target]] = sure[index[row.target], index[row.source]] = False
    return np.where(evidence.compelled, compelled_edges(sure, known)[ends], sure[ends])


def _explained(chance: float, evidence: Evidence, at: int, is_firm: bool) -> Direction:
    compelled, shapeless = evidence.compelled[at], evidence.shapeless[at]
    if evidence.textbook[at] and is_firm and (compelled or not shapeless):
        if chance > LEANING:
            chance = max(chance, ARROW)
        elif chance < 1 - LEANING and not compelled:
            chance = min(chance, 1 - ARROW)
    is_sure = max(chance, 1 - chance) >= ARROW
    if shapeless and not compelled and not (is_sure and _touches_a_shape(evidence, at)):
        # A hub is more often a cause, but that is no evidence. The DAG's own way keeps the rows within its class.
        return min(max(chance, 0.5), MOST_FROM_A_PRIOR), "equivalent"
    if is_sure and evidence.coarse[at] and not (compelled or shapeless) and evidence.misfit[at].max() < FITTING:
        # The loser must fail. A count and its normal cause, for one, fit an ordinary model either way round.
        return float(np.clip(chance, 1 - MOST_FROM_A_PRIOR, MOST_FROM_A_PRIOR)), "equivalent"
    if is_sure:
        return chance, "collider" if shapeless or (compelled and chance > 0.5) else "shape"
    if evidence.misfit[at].min() > MISFIT:
        return chance, "misfit"
    return chance, "disagree" if compelled and chance < 0.5 else "weak"


def _touches_a_shape(evidence: Evidence, at: int) -> bool:
    return bool(np.isin(np.array(evidence.pairs)[~evidence.shapeless], evidence.pairs[at]).any())


def _directed(row: EdgeRow, direction: Direction) -> tuple[EdgeRow, str]:
    chance, reason = direction
    row = row._replace(directed=max(chance, 1 - chance) >= ARROW, direction=chance)
    return row.turned() if chance < 0.5 else row, reason


def _reranked(ranking: pd.DataFrame, rows: list[EdgeRow]) -> pd.DataFrame:
    """Share each drawn pair's score between its two directions."""
    shares = pd.DataFrame(
        [(*way.edge, max(way.direction, LEAST_SHARE)) for row in rows for way in (row, row.turned())],
        columns=["source", "target", "share"],
    )
    ways = ranking.merge(shares, how="outer", on=["source", "target"])
    drawn = ways[ways["share"].notna()]
    score = dict(zip(zip(drawn["source"], drawn["target"], strict=True), drawn["score"].fillna(0), strict=True))
    ways.loc[drawn.index, "score"] = drawn["share"] * [max(own, score[b, a]) for (a, b), own in score.items()]
    return (
        ways[ways["score"] > 0]
        .drop(columns="share")
        .sort_values("score", ascending=False, kind="stable", ignore_index=True)
    )


def line_notes(rows: list[EdgeRow], is_expression: bool) -> list[str]:
    if not (lines := sum(not row.directed for row in rows)):
        return []
    if is_expression:
        return [
            "Expression alone cannot tell which gene acts on which. A list of regulators, perturbations or time can."
        ]
    return [
        f"Left {lines:,} of {counted(len(rows), 'edge')} as lines: an arrow needs a probability of {ARROW} for its "
        "direction. Saying which variables came first settles more of them."
    ]
