"""Remove the differences between cell types and batches, which would otherwise pass for regulation."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causal_core.data.columns import holds_numbers
from causal_core.errors import InputError, quoted
from causal_core.preparation.selection import find_annotation, levels

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELL_TYPE = re.compile(r"cell[ _.-]?(type|line|ontology|class|id$)|bulk_labels|tissue|annotation|subclass", re.I)
_CLUSTER = re.compile(r"louvain|leiden|cluster", re.I)
_BATCH = re.compile(
    r"batch|donor|orig\.ident|(^|[ _.-])(plate|lane|run|chip|site|study|library|sample)([ _.-]?id)?$", re.I
)
MOST_GROUPS = 500
SAMPLES_PER_GROUP = 3
NOTABLE_SHARE = 0.05
"""An annotation by any other name is adjusted for if it explains this share of the average gene's variance."""


def groupings(annotations: pd.DataFrame | None) -> list[str]:
    """The annotations that sort the samples into a few groups."""
    if annotations is None:
        return []
    most = min(MOST_GROUPS, len(annotations) / SAMPLES_PER_GROUP)
    return [name for name, column in annotations.items() if 2 <= column.nunique() <= most]


def named_groupings(annotations: pd.DataFrame | None) -> list[str]:
    """The first cell type and every batch."""
    names = groupings(annotations)
    return list(dict.fromkeys([*list(filter(_CELL_TYPE.search, names))[:1], *filter(_BATCH.search, names)]))


def default_adjustments(annotations: pd.DataFrame | None, values: np.ndarray) -> list[str]:
    """The first cell type (or clustering) and every batch. Failing those, the grouping that shifts genes most."""
    if annotations is None or not (names := groupings(annotations)):
        return []
    kinds = [*filter(_CELL_TYPE.search, names), *filter(_CLUSTER.search, names)]
    batches = list(filter(_BATCH.search, names))
    if not kinds:
        others = [name for name in names if name not in batches and not _is_amount(annotations[name])]
        rows, columns = (slice(None, None, 1 + size // 2000) for size in values.shape)
        shares = {name: _explained(values[rows, columns], annotations[name].iloc[rows]) for name in others}
        kinds = sorted((name for name in others if shares[name] >= NOTABLE_SHARE), key=lambda name: -shares[name])
    return list(dict.fromkeys([*kinds[:1], *batches]))


def _explained(values: np.ndarray, groups: pd.Series) -> float:
    """The mean share of a gene's variance that lies between groups, beyond what chance puts there."""
    table = pd.DataFrame(values).replace([np.inf, -np.inf], np.nan)
    codes, found = pd.factorize(levels(groups))
    left = (table - table.groupby(codes).transform("mean")).var() / table.var()
    return float(1 - left.mean() * (len(table) - 1) / max(len(table) - len(found), 1))


def _is_amount(column: pd.Series) -> bool:
    if not holds_numbers(column.dtype):
        return False
    named = any(pattern.search(str(column.name)) for pattern in (_CELL_TYPE, _CLUSTER, _BATCH))
    return not named and column.nunique() > 10


def adjust(values: np.ndarray, annotations: pd.DataFrame | None, names: Sequence[str]) -> list[str]:
    """Regress the annotations out of `values`, in place. Each gene keeps its mean."""
    if not names:
        return []
    from scipy.sparse import hstack

    columns = [find_annotation(annotations, name) for name in names]
    design = hstack([_design(column) for column in columns], format="csr")
    inverse = np.linalg.pinv((design.T @ design).toarray(), rcond=1e-10, hermitian=True)
    if np.linalg.matrix_rank(inverse, hermitian=True) > len(values) / 2:
        raise InputError(f"Adjusting for {quoted(names)} would leave too little to compare. Adjust for fewer groups.")
    for start in range(0, values.shape[1], 50):
        block = values[:, start : start + 50]
        present = np.isfinite(block)
        mean = np.where(present, block, 0).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
        shift = np.zeros_like(block)
        # A missing cell is filled with its own fit until that settles, so that it pulls on nothing.
        for _ in range(1 if present.all() else 20):
            shift = design @ (inverse @ (design.T @ np.where(present, block - mean, shift)))
        block -= shift
    return [
        f"Adjusted for {quoted(column.name for column in columns)}: differences between such groups would pass for "
        "regulation. Each gene is now compared within them. Adjust for nothing to turn this off."
    ]


def _design(column: pd.Series) -> "csr_array":
    from scipy.sparse import csr_array

    if _is_amount(column):
        amounts = column.replace([np.inf, -np.inf], np.nan)
        return csr_array(((amounts - amounts.mean()) / amounts.std()).fillna(0).to_numpy()[:, None])
    codes, found = pd.factorize(levels(column))
    if len(found) > MOST_GROUPS:
        raise InputError(f'"{column.name}" has {len(found):,} groups, and at most {MOST_GROUPS} can be adjusted for.')
    return csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
