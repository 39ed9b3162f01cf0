"""What must hold before any method infers a gene network."""

from dataclasses import replace

import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.limits import MAX_CELLS
from causal_core.data.matrix import column_blocks, dense
from causal_core.errors import InputError
from causal_core.preparation.adjustment import Adjustment
from causal_core.preparation.annotations import nuisances
from causal_core.preparation.perturbed import is_perturbed

FEWEST_SAMPLES = 20


def check_sample_count(samples: int) -> None:
    if samples < FEWEST_SAMPLES:
        raise InputError(
            f"A gene network needs at least {FEWEST_SAMPLES} samples, and these data have {samples}. "
            "With so few, many unrelated genes correlate almost perfectly by chance, so the edges would be noise. "
            "Add samples, or give a prior network, from which the regulators' activities can still be read."
        )


def screen_expression(data: Dataset) -> tuple[Dataset, list[str]]:
    """Refuse too few samples. If `prepare` was skipped, still adjust for the nuisances, which needs no units."""
    if not data.is_expression:
        return data, []
    check_sample_count(len(data.frame))
    if "preparation" in data.origin:
        return data, []
    if data.frame.size > MAX_CELLS:
        raise InputError("This matrix is too large to search as a whole. Prepare it first, which selects genes.")
    values = dense(column_blocks(data.frame), data.frame.shape)
    adjustment = Adjustment(data.annotations, adjusted_for(data))
    adjustment.apply(values)
    frame = pd.DataFrame(values, data.frame.index, data.frame.columns, copy=False)
    return replace(data, frame=frame), adjustment.notes({})


def adjusted_for(data: Dataset) -> list[str]:
    """The annotations that are out of the genes when a method gets them."""
    if "preparation" not in data.origin:
        return [] if is_perturbed(data) else nuisances(data.annotations, {}, single_cells=False)
    names = data.origin["preparation"].get("adjusted_for", [])
    return [name for name in names if data.annotations is not None and name in data.annotations]
