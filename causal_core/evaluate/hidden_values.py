"""A hidden cause's value in each row: a first estimate, and the columns that it resembles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.errors import InputError, quoted
from causal_core.evaluate.gains import NestedFits
from causal_core.evaluate.relations import BEYOND_CHANCE
from causal_core.graphs.graph import Graph
from causal_core.methods.signs import ordered_codes
from causal_core.stats.bases import indicators
from causal_core.stats.regression import residual
from causal_core.stats.transforms import normal_scores, standardised, thinned

ROW_ORDER = "the order of the rows"
ALIKE = 0.25
"""The least share of its variance that a column must explain, which is a correlation of 0.5."""
_MOST_ROWS, _MOST_LEVELS, _MOST_ISOLATED = 2_000, 100, 50


class Resemblance(NamedTuple):
    name: str
    share: float
    column: pd.Series


def resemblances(values: pd.Series, data: Dataset, graph: Graph) -> list[Resemblance]:
    """The annotations and the columns outside the graph that go with `values`, the closest first.

    `values` is indexed by each row's position. Of the variables, only those without any link count as outside.
    """
    linked = {end for edge in (*graph.edges, *graph.hidden_links) for end in edge}
    variables, rows = set(data.variables), thinned(values.dropna().index.to_numpy(), _MOST_ROWS)
    isolated = [] if data.is_expression else [name for name in data.variables if name not in linked]
    outside = [*(name for name in data.frame if name not in variables), *isolated[:_MOST_ISOLATED]]
    columns = dict(data.frame[outside].items()) | ({} if data.annotations is None else dict(data.annotations.items()))
    found = []
    for name, column in {ROW_ORDER: pd.Series(range(1, len(data.frame) + 1)), **columns}.items():
        if (share := _share(values.loc[rows].to_numpy(), column.iloc[rows])) >= ALIKE:
            found.append(Resemblance(str(name), share, column.reset_index(drop=True)))
    return sorted(found, key=lambda each: (each.name == ROW_ORDER, -each.share))


def _share(values: np.ndarray, column: pd.Series) -> float:
    """By the ranks of numbers and dates, or by the levels of anything else. It is 0 if chance could give it."""
    known = column.notna().to_numpy()
    values, (codes, levels) = values[known], pd.factorize(column[known])
    if len(levels) < 2 or len(values) < 8:
        return 0.0
    is_amount = column.dtype.kind in "iufM"
    if len(levels) <= min(_MOST_LEVELS, len(values) // (10 if is_amount else 2)):
        terms = indicators(codes, len(levels))
    elif is_amount:
        terms = normal_scores(column[known].rank().to_numpy(float))[:, None]
    else:
        return 0.0
    gain = NestedFits([np.ones((len(values), 1)), terms], values[:, None]).gain(0, 1)
    return gain.share if gain.chance < BEYOND_CHANCE else 0.0


def estimate_hidden(data: Dataset, graph: Graph, children: Sequence[str]) -> tuple[dict[str, int], pd.Series]:
    """The sign of each link, and the values: the first principal component of what their other parents leave."""
    scores = {name: _scores(data, name) for name in {*children, *(p for c in children for p in graph.parents[c])}}
    if unordered := [name for name in children if scores[name] is None]:
        raise InputError(
            f"A hidden cause can be added only for numbers and ordered levels, unlike {quoted(unordered)}."
        )
    left = []
    for child in children:
        parents = [column for p in graph.parents[child] if p not in children and (column := scores[p]) is not None]
        own = np.asarray(scores[child])
        left.append(residual(own, np.column_stack(parents)) if parents else own)
    table = standardised(np.column_stack(left))
    loadings = np.linalg.eigh(table.T @ table)[1][:, -1]
    loadings *= np.sign(loadings[0]) or 1
    return dict(zip(children, np.sign(loadings).astype(int).tolist(), strict=True)), pd.Series(
        standardised(table @ loadings)
    )


def _scores(data: Dataset, name: str) -> np.ndarray | None:
    column, kind = data.frame[name], data.types[name]
    values = column.to_numpy(float, na_value=np.nan) if kind == "continuous" else ordered_codes(column)
    return None if values is None else np.nan_to_num(normal_scores(values))
