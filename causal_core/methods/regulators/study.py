"""What is known about expression data beside their values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.preparation.adjustment import design
from causal_core.preparation.annotations import groupings, is_amount, levels, log_depth, treatments
from causal_core.preparation.checks import adjusted_for
from causal_core.stats.transforms import thinned

FLOORED_SHARE = 0.1
"""Data are taken for single cells if this share of the values lie at their gene's minimum, as zeros do."""
MOST_KEPT_GROUPS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """Arrays have a row for each sample."""

    kept: np.ndarray
    """The design of the annotations that were left in. They may be the treatment, so they are never a hidden factor."""
    removed: np.ndarray
    """The design of those that were adjusted for, where they are many enough to cost degrees of freedom."""
    strata: np.ndarray
    """Each combination of the adjusted groups."""
    depth: np.ndarray | None = None
    """The logarithm of each cell's library size."""
    single_cells: bool = False
    counts: bool = False
    selected: bool = False
    """Whether the file may have had other genes too."""

    @classmethod
    def of(cls, data: Dataset) -> "Study":
        annotations, samples = data.annotations, len(data.frame)
        facts = pd.DataFrame() if annotations is None else annotations
        adjusted = list(dict.fromkeys([*adjusted_for(data), *(n for n in data.design("condition") if n in facts)]))
        kept, room = list[str](), min(samples / 3, MOST_KEPT_GROUPS)
        for name in dict.fromkeys([*treatments(annotations), *groupings(annotations)]):
            if name not in adjusted and (size := 1 if is_amount(facts[name]) else facts[name].nunique()) <= room:
                kept, room = [*kept, name], room - size + 1
        removed, strata = design(annotations, adjusted, samples), np.zeros(samples, int)
        for name in (name for name in adjusted if not is_amount(facts[name])):
            strata = pd.factorize(strata * samples + pd.factorize(levels(facts[name]))[0])[0]
        some = data.original_frame()[list(thinned(np.array(sorted(data.variables), object), 200))]
        values = some.iloc[:: 1 + samples // 2000].to_numpy(float, na_value=np.nan)
        floored = (values == np.fmin.reduce(values)).mean()
        return cls(
            kept=design(annotations, kept, samples).toarray(),
            removed=removed.toarray() if removed.shape[1] > 0.02 * samples else np.ones((samples, 1)),
            strata=strata,
            depth=log_depth(annotations),
            single_cells=bool(floored > FLOORED_SHARE + 1 / len(values)),
            counts=bool(data.origin.get("preparation", {}).get("counts")),
            selected="preparation" in data.origin,
        )

    def in_rows(self, rows: np.ndarray | None) -> "Study":
        if rows is None:
            return self
        return Study(
            **{name: each[rows] if isinstance(each, np.ndarray) else each for name, each in vars(self).items()}
        )
