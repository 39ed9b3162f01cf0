"""One network for each cell type or condition, and what differs between them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from causal_core.data.dataset import DataLike, Dataset
from causal_core.errors import InputError, counted, quoted
from causal_core.genes.inputs import Preparation, as_ranked, groups_of, in_rows, prepared
from causal_core.graphs.result import Result
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress
from causal_core.methods.discover import discover
from causal_core.preparation.checks import FEWEST_SAMPLES
from causal_core.stats.multiple import q_values


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupNetworks:
    results: dict[str, Result]
    """Each group's network, the largest group first."""
    data: dict[str, Dataset]
    """Each group's samples. All have the same genes."""
    edges: pd.DataFrame
    """Every pair that a group has: source, target, found_in, the correlation in each group, and q.

    A small group misses edges that it has, so only a small q says that the correlation differs.
    """
    notes: tuple[str, ...]

    @property
    def shared(self) -> pd.DataFrame:
        """Groups × groups: how many edges the two have in common."""
        pairs = {group: set(map(frozenset, result.graph.edges)) for group, result in self.results.items()}
        return pd.DataFrame({a: {b: len(pairs[a] & pairs[b]) for b in pairs} for a in pairs})


def networks_by(
    data: DataLike, by: str, *, preparation: Preparation = None, progress: OnProgress | None = None, **options: Any
) -> GroupNetworks:
    """Rank regulators within each group that has 20 samples, and compare the networks.

    Args:
        data: Expression data, as read or prepared.
        by: The sample annotation that holds the groups, such as the cell type.
        preparation: Keywords of `prepare`, for data as read.
        progress: Is called now and then with an object that has `fraction` and `message`.
        **options: Those of `discover` and of Regulators, such as `regulators`, `prior` and `seed`.
    """
    listed = {"regulators": options["regulators"]} if options.get("regulators") else {}
    dataset, report = prepared(data, preparation, **listed), progress or ignore_progress
    groups = groups_of(dataset, by)
    sizes = groups[groups != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    large, small = sizes.index[sizes >= FEWEST_SAMPLES], sizes.index[sizes < FEWEST_SAMPLES]
    if len(large) < 2:
        raise InputError(
            f'Comparing networks takes two groups of {FEWEST_SAMPLES} samples, and "{by}" has {len(large)}. '
            "Compare the regulons' activities instead, which takes fewer."
        )
    parts = {group: in_rows(dataset, (groups == group).to_numpy(), f"{dataset.name}, {group}") for group in large}
    results = {}
    for done, (group, part) in enumerate(parts.items()):
        report(Progress(done / len(parts), f"Ranking regulators in {group}"))
        result = discover(part, "regulators", **options)
        said = f'Only the {counted(len(part.frame), "sample")} whose "{groups.name}" is "{group}".'
        results[group] = replace(result, notes=(said, *result.notes))
    notes = [f"Left out {quoted(small)}, with fewer than {FEWEST_SAMPLES} samples each."] if len(small) else []
    return GroupNetworks(results=results, data=parts, edges=_compared(results, parts), notes=tuple(notes))


def _compared(results: dict[str, Result], parts: dict[str, Dataset]) -> pd.DataFrame:
    found: dict[frozenset[str], tuple[str, str, list[str]]] = {}
    for group, result in results.items():
        for source, target in result.graph.edges:
            found.setdefault(frozenset((source, target)), (source, target, []))[2].append(group)
    table = pd.DataFrame(
        [(source, target, ", ".join(groups)) for source, target, groups in found.values()],
        columns=["source", "target", "found_in"],
    )
    correlations, weights = (
        np.column_stack(each) for each in zip(*(_correlations(table, part) for part in parts.values()), strict=True)
    )
    table[[f"correlation in {group}" for group in parts]] = np.where(weights > 0, correlations, np.nan)
    # Cochran's test on Fisher's z. A pair is listed because it stood out, so all possible pairs count as tried.
    z = np.arctanh(correlations.clip(-0.999, 0.999))
    mean = (weights * z).sum(1, keepdims=True) / weights.sum(1, keepdims=True).clip(1e-9)
    chances = chdtrc(((weights > 0).sum(1) - 1).clip(1), (weights * (z - mean) ** 2).sum(1))
    genes = len(next(iter(parts.values())).variables)
    table["q"] = q_values(chances, genes * (genes - 1) // 2)
    return table.iloc[np.argsort(chances, kind="stable")].reset_index(drop=True)


def _correlations(pairs: pd.DataFrame, part: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's correlation, and the precision of its Fisher's z, which is 0 where a gene is constant."""
    problem, _, cleaned, genes = as_ranked(part)
    ends = [pd.Index(problem.names).get_indexer(pairs[end]) for end in ("source", "target")]
    a, b = (genes.scores[end].astype(float) for end in ends)
    correlation, samples = np.vecdot(a, b), len(problem.values)
    # Where a few cells carry a correlation, it is less certain than Fisher's formula says.
    influence = a * b - correlation[:, None] * (a * a + b * b) / 2
    robust = np.square(influence).sum(1) / (1 - correlation**2).clip(1e-6) ** 2
    variance = np.maximum(robust, 1 / max(samples - 3 - cleaned.spent.shape[1], 1))
    return correlation, (np.minimum(*ends) >= 0) / variance
