"""Does the network differ between groups of rows?"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.data.cells import as_levels
from causal_core.data.columns import ColumnType
from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.data.environments import Environments
from causal_core.errors import InputError, counted, quoted
from causal_core.experiments.slopes import FEWEST_ROWS, Slopes
from causal_core.graphs.graph import Graph, GraphLike, as_graph
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress
from causal_core.methods.discover import discover
from causal_core.methods.screening import screen
from causal_core.names import match_names

LEVEL = 0.05
"""The q-value up to which an edge is said to differ."""
MOST_GROUPS, MOST_VARIABLES = 12, 2_000


def contrast(
    data: DataLike, by: str, *, graph: GraphLike | None = None, seed: int = 0, progress: OnProgress | None = None
) -> pd.DataFrame:
    """Test whether each edge's effect differs between groups of rows.

    A group that only lies higher or lower, or is noisier, differs in no edge.

    Args:
        data: A `Dataset` or a pandas DataFrame.
        by: The column or sample annotation that holds each row's group. Rows without one are left out.
        graph: The edges to test. By default they are learned from the data.
        seed: Of that search.
        progress: Is called now and then with an object that has `fraction` and `message`.

    Returns:
        A table with source, target, an "effect in …" for each group, and q, smallest first. An effect is a slope in
        standard deviations, with the target's other causes held fixed. Of the edges with q up to 0.05, at most about
        5% differ only by chance. A pair that is not in the graph is listed only if it differs.
    """
    data, groups, labels = _grouped(as_dataset(data), by)
    problem, environments = screen(data, seed)[0], Environments.of_data(data)
    assert environments is not None
    slopes = Slopes(
        problem, groups if problem.rows is None else groups[problem.rows], environments.in_rows(problem.rows)
    )
    graphs = _learned(data, groups, seed, progress or ignore_progress) if graph is None else [as_graph(graph)]
    if len(set(graphs[0].nodes) & set(problem.names)) < 2:
        raise InputError(f"The graph does not name the data's variables, which are {quoted(problem.names)}.")
    graphs = [Graph.from_edges(each.same_step().subgraph(problem.names).edges, problem.names) for each in graphs]
    drawn = min(graphs, key=lambda each: slopes.cost(each.to_matrix()))
    dag, place = drawn.to_matrix(), {name: j for j, name in enumerate(problem.names)}
    ordered = ~np.isin(problem.names, problem.nominal)

    edges = [(a, b) for a, b in np.argwhere(dag & ordered & ordered[:, None]).tolist()]
    order = np.argsort([place[name] for layer in drawn.layers() for name in layer])
    possible = (order[:, None] < order) & ~dag & ordered & ordered[:, None]
    pairs = edges + slopes.likeliest(dag, possible)
    found = [slopes.compare(a, b, dag) for a, b in pairs]
    # An effect that changes its sign may cancel in the pooled rows, so absent pairs get a fifth of the error rate.
    weights = np.where(np.arange(len(pairs)) < len(edges), 0.8 / max(len(edges), 1), 0.2 / max(possible.sum(), 1))
    table = pd.DataFrame([(problem.names[a], problem.names[b]) for a, b in pairs], columns=["source", "target"])
    table[[f"effect in {label}" for label in labels]] = np.reshape([each.effects for each in found], (-1, len(labels)))
    table["q"] = _q_values(np.array([each.chance for each in found]) / weights, len(edges))
    listed = (table.index < len(edges)) | (table["q"] <= LEVEL)
    return table[listed].sort_values(["q", "source", "target"], ignore_index=True)


def _learned(data: Dataset, groups: np.ndarray, seed: int, progress: OnProgress) -> list[Graph]:
    """The graph of all rows, and of the two largest groups, since a large difference distorts the first."""
    parts = [groups >= 0, *(groups == group for group in np.argsort(-np.bincount(groups), kind="stable")[:2])]
    graphs: list[Graph] = []
    for done, rows in enumerate(parts):
        progress(Progress(done / len(parts), "Learning the graph"))
        with suppress(*[InputError] * bool(graphs)):  # One group alone may have too little that varies.
            graphs.append(discover(_in_rows(data, rows), "order", seed=seed).graph)
    return graphs


def _in_rows(data: Dataset, rows: np.ndarray) -> Dataset:
    annotations = None if data.annotations is None else data.annotations[rows]
    return replace(data, frame=data.frame[rows], annotations=annotations, untransformed=None)


def group_columns(data: Dataset) -> list[str]:
    """The conditions, categories and annotations by which `contrast` can split the rows."""
    kinds = {name: data.types.get(name, "condition") for name in (*_annotations(data), *data.frame.columns)}
    names = [name for name, kind in kinds.items() if kind in ("condition", "categorical")]
    counts = {name: _column(data, name).value_counts().loc[lambda sizes: sizes > 0] for name in names[:200]}
    return [name for name, sizes in counts.items() if 2 <= len(sizes) <= MOST_GROUPS and sizes.min() >= FEWEST_ROWS]


def _annotations(data: Dataset) -> list[str]:
    return [] if data.annotations is None else list(data.annotations.columns)


def _column(data: Dataset, name: str) -> pd.Series:
    return data.frame[name] if name in data.frame or data.annotations is None else data.annotations[name]


def _grouped(data: Dataset, by: str) -> tuple[Dataset, np.ndarray, list[str]]:
    """The rows that have a group, with `by` as a condition. Then each row's group, and the groups' names."""
    known = [*_annotations(data), *data.frame.columns]
    if not isinstance(by, str) or not (found := match_names([by], known)):
        raise InputError(f'There is no column "{by}" to group by. Choose from {quoted(group_columns(data) or known)}.')
    by, kept = found[by], (as_levels(_column(data, found[by])) != "").to_numpy()
    groups, labels = pd.factorize(as_levels(_column(data, by))[kept], sort=True)
    if not 2 <= len(labels) <= MOST_GROUPS:
        raise InputError(
            f'"{by}" has {counted(len(labels), "value")}, and a contrast takes from 2 to {MOST_GROUPS} groups.'
        )
    if (small := np.bincount(groups) < FEWEST_ROWS).any():
        raise InputError(
            f"Each group needs {FEWEST_ROWS} rows, and {quoted(labels[small])} has fewer. Merge it or leave it out."
        )
    if len(data.variables) > MOST_VARIABLES:
        raise InputError(f"A contrast takes at most {MOST_VARIABLES:,} variables. Select fewer.")
    kind: ColumnType = "perturbed" if data.types.get(by) == "perturbed" else "condition"
    return replace(_in_rows(data, kept), types={**data.types, by: kind}), groups, list(labels)


def _q_values(scaled: np.ndarray, edges: int) -> np.ndarray:
    """From p-values over weights that sum to 1. The last factor allows for any dependence (Benjamini and Yekutieli)."""
    order, q = np.argsort(scaled), np.empty(len(scaled))
    q[order] = np.minimum.accumulate((scaled[order] / np.arange(1, len(q) + 1))[::-1])[::-1]
    return np.minimum(q * max(np.sum(1 / np.arange(1, edges + 1)), 2), 1)
