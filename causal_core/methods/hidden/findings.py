"""Hidden causes in an estimate: their names, links and values, and the edges that they explain away."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from causal_core.errors import counted, quoted
from causal_core.graphs.graph import as_graph
from causal_core.graphs.latent import cause_names
from causal_core.graphs.result import EdgeRow, edge_rows, edge_table, hidden_table
from causal_core.methods.hidden.model import Model
from causal_core.methods.protocol import Estimate, Problem

VALUES = "hidden values"
CLEAR = 2.0
"""A new edge, or one between two children of a cause, must clear its price by this many prices more. Weaker ones
are mostly what a slightly wrong model of the cause leaves over."""


def with_causes(problem: Problem, estimate: Estimate, loadings: np.ndarray, values: np.ndarray) -> Estimate:
    """`loadings` is causes × variables, and 0 where there is no link. The broadest cause is listed first."""
    order = np.argsort(-np.count_nonzero(loadings, axis=1), kind="stable")
    # Which way is up is a convention: most of its children rise with it, or else the strongest.
    turn = np.where((np.sign(loadings) + 1e-3 * loadings**3).sum(1) < 0, -1, 1)
    signs = (np.sign(loadings) * turn[:, None])[order].astype(int)
    names, links, notes = cause_names([*problem.names, *estimate.hidden["cause"]], len(order)), [], []
    for name, row in zip(names, signs, strict=True):
        children = {problem.names[j]: row[j] for j in np.flatnonzero(row).tolist()}
        links += [(name, child, 0 if child in problem.nominal else sign) for child, sign in children.items()]
        notes.append(f'Something unmeasured, drawn as "{name}", acts on {quoted(children)}.')
    table = pd.DataFrame((values * turn)[:, order], problem.rows, names)
    return replace(
        estimate,
        hidden=hidden_table([*estimate.hidden.itertuples(index=False, name=None), *links]),
        notes=(*estimate.notes, *notes),
        details={**estimate.details, VALUES: pd.concat([estimate.details.get(VALUES), table], axis=1)},
    )


def with_edges_of(problem: Problem, estimate: Estimate, before: Model, after: Model) -> Estimate:
    """The method's edges, changed where the hidden causes changed the search's own.

    So an edge that only the method can see stays, unless it joins two children of one cause, or their parents.
    """
    index = {name: j for j, name in enumerate(problem.names)}
    odds = after.edge_odds()
    changed = (before.dag != after.dag) | (before.dag != after.dag).T | after.siblings
    into_children = after.dag & after.links.any(0)
    rows, drawn = edge_rows(estimate.edges), as_graph(estimate.edges).to_matrix(problem.names)
    # Confounding scrambles the method's order, and a child that it puts too early ties its parents together.
    parents = after.links @ (after.dag | drawn).T & ~after.links.any(0)
    changed |= into_children | into_children.T | parents.T @ parents & ~(after.dag | after.dag.T)
    wanted = (drawn | drawn.T) & ~after.siblings | (odds > CLEAR * after.edge_price / 2)
    kept = [row for row in rows if not changed[index[row.source], index[row.target]]]
    new = [
        EdgeRow(problem.names[i], problem.names[j], confidence=max(float(expit(odds[i, j])), 0.5))
        for i, j in np.argwhere(after.dag & changed & wanted).tolist()
    ]
    gone = {frozenset(row.edge) for row in rows} - {frozenset(row.edge) for row in kept + new}
    note = f"Left out {counted(len(gone), 'edge')} that hidden causes explain better."
    return replace(
        estimate,
        edges=edge_table(kept + new),
        ranking=_reranked(estimate.ranking, kept, new, gone),
        keeps_arrows=False,
        belief=None,
        notes=(*estimate.notes, *[note] * bool(gone)),
    )


def _reranked(
    ranking: pd.DataFrame, kept: list[EdgeRow], new: list[EdgeRow], gone: set[frozenset[str]]
) -> pd.DataFrame:
    """On the method's own scale, the pairs that are gone fall below every drawn edge, and new ones rise among them."""
    score = dict(zip(zip(ranking["source"], ranking["target"], strict=True), ranking["score"], strict=True))
    drawn = [best for row in kept + new if (best := max(score.get(row.edge, 0), score.get(row.edge[::-1], 0)))]
    top = max(score.values(), default=1.0)
    lowest, usual = np.quantile(drawn or [top], [0, 0.5])
    for a, b in (way for pair in gone for way in (tuple(pair), tuple(pair)[::-1]) if way in score):
        score[a, b] *= 0.5 * lowest / top
    for row in new:
        score[row.edge] = max(score.get(row.edge, 0), score.get(row.edge[::-1], 0), usual * row.confidence)
    table = pd.DataFrame([(*pair, each) for pair, each in score.items()], columns=["source", "target", "score"])
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
