"""Give a result's edges their signs."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.graphs.result import Result
from causal_core.methods.protocol import Problem
from causal_core.stats.signs import effect_signs
from causal_core.stats.transforms import tamed, thinned

MOST_CELLS, FEWEST_ROWS = 1_000_000, 500
"""A large table is thinned, which keeps this step under half a second for each thousand variables."""
_SCALES = (
    "false true",
    "no yes",
    "n y",
    "off on",
    "absent present",
    "negative positive",
    "control treated",
    "none low medium high",
    "none low mid high",
    "none low moderate high",
    "none mild moderate severe",
    "small medium large",
    "poor fair good excellent",
    "never rarely sometimes often always",
)


def signed(
    result: Result, data: Dataset, problem: Problem | None = None, targets: Collection[str] | None = None
) -> Result:
    """With a sign for each same-step edge that has none yet, or only for those into `targets`.

    Where `problem` is given, its rows and numbers count, since they are what the method saw.
    """
    edges, hidden = result.edges, result.details.get("hidden values", pd.DataFrame())
    if "sign" not in edges:
        return result
    same_step = list(zip(edges["source"], edges["target"], edges["lag"] == 0, strict=True))
    links = [(a, b) for a, b, now in same_step if now and (targets is None or b in targets)]
    if not links:
        return result
    children = {b for _, b in links}
    links += [(a, b) for a, b in result.hidden[["cause", "target"]].to_numpy() if a in hidden and b in children]
    index = {name: j for j, name in enumerate(sorted({end for link in links for end in link}))}
    parents: dict[int, list[int]] = {}
    for source, target in sorted(links):
        parents.setdefault(index[target], []).append(index[source])
    signs = effect_signs(*_table(list(index), data, problem, hidden, parents))
    found = np.array([signs.get((index.get(a, -1), index.get(b, -1)), 0) * now for a, b, now in same_step])
    return replace(result, edges=edges.assign(sign=edges["sign"].where(edges["sign"] != 0, found)))


def ordered_codes(column: pd.Series) -> np.ndarray | None:
    """Each category's place, with NaN for a gap. None if they have no order, as with regions or blood groups."""
    codes, levels = pd.factorize(column, sort=True)
    places = np.arange(len(levels), dtype=float)
    if not (getattr(column.dtype, "ordered", False) or all(map(pd.api.types.is_number, levels))):
        words = [str(level).strip().casefold() for level in levels]
        scale = next((scale for scale in map(str.split, _SCALES) if set(words) <= set(scale)), None)
        if scale is None:
            return None
        places = np.array([scale.index(word) for word in words], float)
    return np.append(places, np.nan)[codes]


def _table(
    names: list[str], data: Dataset, problem: Problem | None, hidden: pd.DataFrame, parents: dict[int, list[int]]
) -> tuple[np.ndarray, np.ndarray, dict[int, list[int]], np.ndarray]:
    """The arguments of `effect_signs`."""
    every = np.arange(len(problem.values if problem else data.frame))
    chosen = thinned(every, max(MOST_CELLS // len(names), FEWEST_ROWS))
    rows = problem.rows[chosen] if problem and problem.rows is not None else chosen
    place = {name: j for j, name in enumerate(problem.names)} if problem else {}
    values, levels = np.zeros((len(rows), len(names)), order="F"), np.zeros(len(names), int)
    usable = np.ones(values.shape, bool, order="F")
    for j, name in enumerate(names):
        if problem and problem.usable is not None and name in place:
            usable[:, j] = problem.usable[chosen, place[name]]
        if name in hidden:
            values[:, j] = hidden[name].reindex(rows)
        elif data.types.get(name) == "categorical":
            column = data.frame[name].iloc[rows]
            if (codes := ordered_codes(column)) is None:
                codes, found = pd.factorize(column, use_na_sentinel=False)
                levels[j] = max(len(found), 2)
            values[:, j] = codes
        elif problem and name in place:
            values[:, j], levels[j] = problem.values[chosen, place[name]], problem.levels[place[name]]
        elif data.types.get(name) == "continuous":
            values[:, j] = data.frame[name].to_numpy(float, na_value=np.nan)[rows]
    known = np.isfinite(values)
    values[:, levels == 0] = tamed(np.where(known, values, np.nan)[:, levels == 0])
    means = np.where(known, values, 0).sum(0) / known.sum(0).clip(1)
    return np.where(known, values, means), levels, parents, usable & known
