"""Expression data, as read or prepared, made ready for one question."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.errors import InputError
from causal_core.methods.protocol import Problem
from causal_core.methods.regulators.cleaning import Cleaned, clean
from causal_core.methods.regulators.scores import Genes, standardise
from causal_core.methods.regulators.study import Study
from causal_core.methods.screening import screen
from causal_core.preparation.annotations import find_annotation, levels
from causal_core.preparation.pipeline import as_expression, prepare
from causal_core.preparation.regulator_list import among

Preparation = Mapping[str, Any] | None
"""Keywords of `prepare`."""

MOST_GROUPS = 50


def is_prepared(data: Dataset) -> bool:
    return "preparation" in data.origin


def prepared(data: DataLike, preparation: Preparation, **needed: Any) -> Dataset:
    """Data as read are prepared, with `needed` in place of the user's keywords. Prepared data stay as they are."""
    dataset = as_dataset(data)
    return dataset if is_prepared(dataset) else prepare(as_expression(dataset), **{**(preparation or {}), **needed})


def groups_of(data: Dataset, by: str) -> pd.Series:
    """Each sample's group as text, or "" where it has none."""
    groups = levels(find_annotation(data.annotations, by))
    if not 2 <= (count := groups[groups != ""].nunique()) <= MOST_GROUPS:
        raise InputError(f'Comparing takes from 2 to {MOST_GROUPS} groups, and "{by}" has {count:,}. Choose another.')
    return groups


def in_rows(data: Dataset, rows: np.ndarray, name: str) -> Dataset:
    tables = {"frame": data.frame, "annotations": data.annotations, "untransformed": data.untransformed}
    chosen: dict[str, Any] = {field: table[rows] for field, table in tables.items() if table is not None}
    return replace(data, name=name, **chosen)


def as_ranked(data: Dataset, regulators: Sequence[str] = ()) -> tuple[Problem, Study, Cleaned, Genes]:
    """The genes as Regulators sees them, without nuisances and hidden factors."""
    problem, study = screen(data)[0], Study.of(data)
    cleaned = clean(problem, study, among(problem.names, regulators))
    return problem, study.in_rows(problem.rows), cleaned, standardise(cleaned.values, cleaned.spent, study.single_cells)
