"""What must hold before any method infers a gene network."""

from dataclasses import replace

import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.limits import MAX_CELLS
from causal_core.data.matrix import column_blocks, dense
from causal_core.errors import InputError
from causal_core.preparation.adjustment import adjust, default_adjustments
from causal_core.preparation.perturbed import is_perturbed

FEWEST_SAMPLES = 20


def check_sample_count(samples: int) -> None:
    if samples < FEWEST_SAMPLES:
        raise InputError(
            f"A gene network needs at least {FEWEST_SAMPLES} samples, and these data have {samples}. "
            "With so few, many unrelated genes correlate almost perfectly by chance, so the edges would be noise. "
            "Add samples, or compare groups by differential expression instead."
        )


def screen_expression(data: Dataset) -> tuple[Dataset, list[str]]:
    """Refuse too few samples. If `prepare` was skipped, still adjust for cell type and batch, which needs no units."""
    if not data.is_expression:
        return data, []
    check_sample_count(len(data.frame))
    if "preparation" in data.origin:
        return data, []
    if data.frame.size > MAX_CELLS:
        raise InputError("This matrix is too large to search as a whole. Prepare it first, which selects genes.")
    values = dense(column_blocks(data.frame), data.frame.shape)
    notes = adjust(
        values, data.annotations, [] if is_perturbed(data) else default_adjustments(data.annotations, values)
    )
    return replace(data, frame=pd.DataFrame(values, data.frame.index, data.frame.columns, copy=False)), notes
