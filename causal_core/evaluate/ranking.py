"""Score a ranked list of edges without listing every pair: the unlisted ones are tied last."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from causal_core.graphs.graph import Edge, Graph


@dataclass(frozen=True, eq=False)
class RankingCurve:
    """After each group of tied pairs, how many pairs have been taken and how many of them are true."""

    taken: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(
        cls, ranking: pd.DataFrame, truth: Graph, given: Collection[Edge] = (), covered: Collection[str] | None = None
    ) -> RankingCurve:
        """Only the pairs from `covered` sources compete, and none that is in `given`."""
        names, size = pd.Index(truth.nodes), len(truth.nodes)
        competes = np.ones(size, bool) if covered is None else names.isin(list(covered))

        def codes(sources: Sequence[str], targets: Sequence[str]) -> np.ndarray:
            i, j = names.get_indexer(sources), names.get_indexer(targets)
            return np.where((i >= 0) & (j >= 0) & (i != j) & np.append(competes, False)[i], i * size + j, -1)

        def code_set(edges: Collection[Edge]) -> np.ndarray:
            return np.setdiff1d(codes([a for a, _ in edges], [b for _, b in edges]), [-1])

        excused = code_set(given)
        true = np.setdiff1d(code_set(truth.edges), excused)
        ranking = ranking.dropna(subset="score").sort_values("score", ascending=False, kind="stable")
        listed = codes(ranking["source"], ranking["target"])
        kept = (listed >= 0) & ~np.isin(listed, excused) & ~pd.Index(listed).duplicated()
        scores = ranking["score"].to_numpy(float)[kept]
        ends = np.flatnonzero(np.append(scores[1:] != scores[:-1], True)) if len(scores) else np.zeros(0, int)
        hits = np.cumsum(np.isin(listed[kept], true))[ends]
        return cls(np.append(ends + 1, competes.sum() * (size - 1) - len(excused)), np.append(hits, len(true)))

    def metrics(self) -> dict[str, float | None]:
        total, positives = self.taken[-1], self.hits[-1]
        if not positives:
            return dict.fromkeys(("auroc", "auprc", "early_precision"))
        taken, hits = np.append(0, self.taken), np.append(0, self.hits)
        negatives = total - positives
        return {
            "auroc": float(np.trapezoid(hits / positives, (taken - hits) / negatives)) if negatives else None,
            "auprc": float(np.diff(hits) @ (self.hits / self.taken) / positives),
            "early_precision": float(np.interp(positives, taken, hits) / positives),
        }
