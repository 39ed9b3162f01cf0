"""Questions that an analyst asks of a gene network. They work on any method's result."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError
from causal_core.graphs.graph import GraphLike, as_graph
from causal_core.graphs.matching import match_truth
from causal_core.graphs.result import EdgeRow, Result, edge_rows, edge_table, turn_round
from causal_core.methods.regulators.prior import is_known
from causal_core.methods.settle import settle
from causal_core.names import match_names

PAIR = ["source", "target"]


def signed_edges(result: Result, data: Dataset) -> pd.DataFrame:
    """The edges with a `sign`, and each undirected one the way round that ranks higher."""
    edges = result.edges.reset_index(drop=True)
    rank = pd.Series(np.arange(len(result.ranking)), pd.MultiIndex.from_frame(result.ranking[PAIR]))
    forward, backward = (
        rank.reindex(pd.MultiIndex.from_frame(edges[way])).fillna(np.inf) for way in (PAIR, PAIR[::-1])
    )
    turn = ~edges["directed"].to_numpy(bool) & (backward.to_numpy() < forward.to_numpy())
    edges = turn_round(edges, turn)
    return with_known(edges.assign(sign=_signs(edges, result, data)), result)


def with_known(edges: pd.DataFrame, result: Result) -> pd.DataFrame:
    """With the column `known`, for the edges that the run's prior network has. Without a prior, as they are."""
    return edges.assign(known=is_known(edges, result.details["prior"])) if "prior" in result.details else edges


def _signs(edges: pd.DataFrame, result: Result, data: Dataset) -> np.ndarray:
    """From the ranking's own slopes where it has them, or else from the correlation."""
    effect = np.full(len(edges), np.nan)
    if "regulation" in result.details:
        effect = edges[PAIR].merge(result.details["regulation"], how="left")["effect"].to_numpy(float, copy=True)
    for row in np.flatnonzero(np.isnan(effect)):
        source, target = (pd.to_numeric(np.asarray(data.frame[edges[end].iat[row]]), errors="coerce") for end in PAIR)
        both = np.isfinite(source) & np.isfinite(target)
        effect[row] = (source[both] - source[both].mean()) @ target[both] if both.any() else 0
    return np.select([effect > 0, effect < 0], ["+", "-"], "")


def hubs(edges: pd.DataFrame) -> pd.DataFrame:
    """One row for each regulator of `signed_edges`, the busiest first."""
    marked = edges.assign(up=edges["sign"] == "+", down=edges["sign"] == "-").groupby("source")
    table = marked.agg(
        targets=("target", "size"), up=("up", "sum"), down=("down", "sum"), confidence=("confidence", "mean")
    )
    return table.rename_axis("regulator").sort_values(["targets", "confidence"], ascending=False).reset_index()


def neighbours(edges: pd.DataFrame, gene: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The gene's regulators, and its targets."""
    columns = [name for name in ("sign", "confidence", "directed", "known") if name in edges]
    regulators, targets = (
        edges.loc[edges[own] == gene, [other, *columns]].rename(columns={other: "gene"})
        for other, own in (PAIR, PAIR[::-1])
    )
    return regulators, targets


def top_edges(result: Result, count: int) -> Result:
    """The result with the best `count` pairs of its ranking as its graph, past the method's own cut if need be."""
    if count < 1:
        raise InputError("Keep at least one edge.")
    ranked = result.details.get("regulation", result.ranking)
    ends = np.sort(ranked[PAIR].to_numpy(str), axis=1)
    best = ranked[~pd.DataFrame(ends).duplicated().to_numpy()][:count]
    if "confidence" not in best:
        drawn = {frozenset(row.edge): row for row in edge_rows(result.edges) if not row.lag}
        pairs = best[PAIR].itertuples(index=False)
        best = edge_table(drawn.get(frozenset((a, b)), EdgeRow(a, b, False, 0.0, 0.5)) for a, b in pairs)
    elif "effect" in best:
        best = best.assign(sign=np.sign(best["effect"]).astype(int))
    edges, _ = settle(best, result.nodes, result.knowledge)
    note = f"Kept the top {len(edges):,} pairs of the ranking, in place of the method's own graph."
    return replace(result, edges=edges, edited=True, notes=(*result.notes, note))


def scenic_table(result: Result) -> pd.DataFrame:
    """The whole ranking, under the names that pySCENIC's `ctx` step reads."""
    return result.ranking[[*PAIR, "score"]].set_axis(["TF", "target", "importance"], axis=1)


@dataclass(frozen=True, kw_only=True)
class Overlap:
    """Pairs count whichever way they point, and only among the genes that both networks have."""

    shared: pd.DataFrame
    comparable: int
    reference_pairs: int
    expected: float
    """How many the same number of random pairs would share."""


def overlap(edges: pd.DataFrame, genes: tuple[str, ...], reference: GraphLike) -> Overlap:
    known = {frozenset(edge) for edge in match_truth(reference, genes).edges if edge[0] != edge[1]}
    named = set(match_names(as_graph(reference).nodes, genes).values())
    comparable = edges[edges["source"].isin(named) & edges["target"].isin(named)]
    shared = comparable[np.array([frozenset(pair) in known for pair in comparable[PAIR].to_numpy()], bool)]
    expected = len(comparable) * len(known) / max(len(named) * (len(named) - 1) / 2, 1)
    return Overlap(shared=shared, comparable=len(comparable), reference_pairs=len(known), expected=expected)
