"""Which regulons differ between groups of samples."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from causal_core.errors import counted
from causal_core.stats.multiple import q_values

LEVEL = 0.05
MANY_ROWS = 200


def compare_groups(
    activity: pd.DataFrame, groups: pd.Series, units: np.ndarray | None
) -> tuple[pd.DataFrame, list[str]]:
    """An analysis of variance for each regulon. The rows of one unit in one group count once."""
    named = (groups != "").to_numpy()
    table, labels, notes = activity[named], groups.to_numpy()[named], []
    if units is not None:
        table = table.groupby([units[named], labels]).mean()
        labels = table.index.get_level_values(1).to_numpy()
    elif len(table) >= MANY_ROWS:
        notes.append(
            "Each row counts as independent. If they are cells of a few donors, q is too small: give the donor the "
            'type "unit", and each then counts once.'
        )
    by_group = table.groupby(labels)
    means, total = by_group.mean(), table.var(ddof=0).clip(lower=1e-300)
    left = ((table - by_group.transform("mean")) ** 2).mean().clip(lower=1e-300)
    between, within = len(means) - 1, len(table) - len(means)
    chance = fdtrc(between, within, (total / left - 1).clip(lower=0) * within / between) if within else left * 0 + 1
    found = means.T.add_prefix("mean in ").assign(
        highest=means.idxmax(), explained=(1 - left / total).clip(lower=0), q=q_values(np.asarray(chance))
    )
    clear = int((found["q"] <= LEVEL).sum())
    notes.insert(0, f'{clear:,} of {counted(len(found), "regulon")} differ with "{groups.name}", at q ≤ {LEVEL}.')
    return found.rename_axis("regulator").reset_index().sort_values(
        "explained", ascending=False, ignore_index=True
    ), notes
