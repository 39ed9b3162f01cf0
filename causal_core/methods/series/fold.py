"""From an estimate on the lagged table back to one on the variables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.graphs.result import EdgeRow, edge_rows, edge_table
from causal_core.methods.protocol import Estimate, Problem
from causal_core.methods.signs import ordered_codes
from causal_core.stats.regression import AdditiveModel
from causal_core.stats.signs import effect_signs
from causal_core.stats.transforms import tamed, thinned

MOST_ROWS_FOR_SIGNS = 5000
CENTRING_BIAS = 1.2
"""Centring T visits of a unit makes earlier values correlate with later noise by about 1 / T (Nickell 1981)."""


def fold(estimate: Estimate, table: Problem, data: Dataset, visits: float = np.inf) -> Estimate:
    """A variable's own past is not listed. `visits` is how many rows each unit was centred on."""
    rows = [row.turned() if row.target in table.past else row for row in edge_rows(estimate.edges)]
    rows = [row for row in rows if row.target not in table.past]
    index = {name: j for j, name in enumerate(table.names)}
    parents: dict[int, list[int]] = {}
    for row in rows:
        parents.setdefault(index[row.target], []).append(index[row.source])
    levels, values = table.levels * np.isin(table.names, table.nominal), thinned(table.values, MOST_ROWS_FOR_SIGNS)
    signs = effect_signs(np.where(levels > 0, values, tamed(values)), levels, parents)
    model, folded, own = AdditiveModel(table.values, levels, 1), list[EdgeRow](), []
    rising = {name: _rising(data, name) for name in table.names if name not in table.past}
    for row in rows:
        (source, lag), i, j = table.past.get(row.source, (row.source, 0)), index[row.source], index[row.target]
        if source == row.target:
            own.append((source, lag))
        elif not lag or visits == np.inf or _beyond_bias(model, i, j, parents[j], visits):
            row = row._replace(source=source, lag=lag, sign=signs.get((i, j), 0) * rising[source] * rising[row.target])
            folded.append(row._replace(directed=True, direction=1.0) if lag else row)
    # The other tables speak of the lagged columns, which mean nothing outside this step.
    details = {name: own for name, own in estimate.details.items() if not own.isin(list(table.past)).any(axis=None)}
    if table.past:
        details["own past"] = pd.DataFrame(sorted(own), columns=["variable", "lag"])
        details["directions"] = _reasons(estimate, table, folded)
    hidden = estimate.hidden[~estimate.hidden["target"].isin(list(table.past))].reset_index(drop=True)
    ranking = _pair_ranking(estimate.ranking, table)
    return replace(estimate, edges=edge_table(folded), ranking=ranking, hidden=hidden, details=details)


def _rising(data: Dataset, name: str) -> int:
    """1 if the column's numbers or codes rise with its values, -1 if they fall, and 0 if it has no such order."""
    if data.types.get(name) != "categorical":
        return 1
    places = ordered_codes(pd.Series(pd.factorize(data.frame[name], sort=True)[1]))
    steps = set() if places is None else set(np.sign(np.diff(places)).astype(int).tolist())
    return steps.pop() if len(steps) == 1 else 0


def _beyond_bias(model: AdditiveModel, cause: int, child: int, parents: list[int], visits: float) -> bool:
    without, within = (model.residual(child, family).var() for family in (set(parents) - {cause}, parents))
    return bool((1 - within / without) ** 0.5 > CENTRING_BIAS / visits + 1.5 / len(model.values) ** 0.5)


def _reasons(estimate: Estimate, table: Problem, rows: list[EdgeRow]) -> pd.DataFrame:
    timed = pd.DataFrame(
        [(*row.edge, row.lag, "time") for row in rows if row.lag], columns=["source", "target", "lag", "reason"]
    )
    given = estimate.details.get("directions", timed[:0])
    same_step = given[~given[["source", "target"]].isin(list(table.past)).any(axis=1)]
    return pd.concat([same_step, timed], ignore_index=True).astype({"lag": np.int64})


def _pair_ranking(ranking: pd.DataFrame, table: Problem) -> pd.DataFrame:
    """Each pair at its best lag."""
    variable = {name: table.past.get(name, (name,))[0] for name in table.names}
    pairs = ranking.assign(source=[variable.get(name, name) for name in ranking["source"]])
    pairs = pairs[~pairs["target"].isin(list(table.past)) & (pairs["source"] != pairs["target"])]
    return pairs.drop_duplicates(["source", "target"], ignore_index=True)
