"""Prepare perturbed data without losing the experiment: targets stay, and nothing adjusts a perturbation away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causal_core.data.dataset import Dataset
from causal_core.data.design import perturbations
from causal_core.errors import InputError, quoted
from causal_core.preparation.annotations import named_groupings


def is_perturbed(data: Dataset) -> bool:
    return "perturbed" in data.design_types.values()


def target_columns(data: Dataset) -> np.ndarray:
    """A mask of the columns that were perturbed in some row."""
    found = perturbations(data)
    return data.frame.columns.isin(found.targets if found else ())


def with_groups_as_conditions(data: Dataset) -> tuple[Dataset, list[str]]:
    """Centring within a batch would take out the effects of its targets, so the methods compare within it instead.

    A cluster is left alone, since a perturbation may have made it.
    """
    if not (data.is_expression and is_perturbed(data)) or "preparation" in data.origin:
        return data, []
    names = [name for name in named_groupings(data.annotations) if name not in data.types]
    note = (
        f"Took {quoted(names)} as the condition, so that perturbed rows are compared with controls of their own kind."
    )
    return (replace(data, types={**data.types, **dict.fromkeys(names, "condition")}), [note]) if names else (data, [])


def check_adjustments(data: Dataset, names: Sequence[str]) -> None:
    perturbed = {name.casefold() for name, kind in data.design_types.items() if kind == "perturbed"}
    if wrong := [name for name in names if name.strip().casefold() in perturbed]:
        raise InputError(f"Adjusting for {quoted(wrong)} would remove the perturbations' effects. Leave it out.")
