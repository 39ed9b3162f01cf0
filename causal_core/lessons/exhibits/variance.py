"""The shortcut that simulated benchmarks leave open (Reisach, Seiler and Weichwald 2021)."""

from dataclasses import dataclass

from causal_core.data.dataset import Dataset
from causal_core.evaluate.baselines import VARIANCE_DIGITS
from causal_core.lessons.exhibits.measures import numbers, true_graph
from causal_core.lessons.pictures import Finding, Plot, Series


@dataclass(frozen=True, kw_only=True)
class Variances:
    def measure(self, data: Dataset) -> Finding:
        truth = true_graph(data)
        order = [node for layer in truth.layers() for node in layer]
        variance = dict(zip(order, numbers(data, order).var(axis=0).round(VARIANCE_DIGITS).tolist(), strict=True))
        rising = sum(variance[source] < variance[target] for source, target in truth.edges)
        bars = Series("", order, list(variance.values()), "bars", 0)
        return Finding(
            Plot("Causes first, effects last", "Variance", [bars]), {"rising": rising, "edges": len(truth.edges)}
        )
