"""What one view of the Generate page needs, each as one call for a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.design import perturbations
from causal_core.evaluate.fidelity import Fidelity, Score, assess, two_sample_score
from causal_core.generate.building import fit_model
from causal_core.generate.model import BLOCK_ROWS, Model
from causal_core.generate.training_data import MIN_ROWS, modelled_frame
from causal_core.io.export import csv_bytes, parquet_bytes
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress

WRITERS = {"csv": csv_bytes, "parquet": parquet_bytes}
PREVIEW_SIZE = 100
CHECKED_VARIABLES = 60
CHECKED_ROWS = 5_000
MOST_HELD_OUT = 2_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Check:
    real: pd.DataFrame
    generated: pd.DataFrame
    fidelity: Fidelity
    score: Score
    held_out: bool


def preview(model: Model, rows: int, condition: str | None, seed: int) -> pd.DataFrame:
    """The corner of what `sample_file` gives. Rows are drawn in blocks, so the first block is enough."""
    return model.table(min(rows, BLOCK_ROWS), None, condition, seed).iloc[:PREVIEW_SIZE, :PREVIEW_SIZE]


def sample_file(
    model: Model, rows: int, do: Mapping[str, Any], condition: str | None, seed: int, notes: Sequence[str], ending: str
) -> bytes:
    """Parquet keeps the notes with the rows."""
    table = model.table(rows, do, condition, seed)
    table.attrs = {"notes": list(notes)} if notes else {}
    return WRITERS[ending](table)


def check(model: Model, data: Dataset, progress: OnProgress = ignore_progress) -> Check:
    """Real beside generated rows. Of a wide table, it takes the variables with the most edges."""
    order, perturbed = np.random.default_rng(0).permutation(len(data.frame)), perturbations(data)
    usual = order[perturbed.controls[order]] if perturbed and perturbed.controls.sum() >= MIN_ROWS else order
    graph, rows = model.graph, modelled_frame(data).iloc[usual]
    busiest = sorted(graph.nodes, key=lambda name: -len(graph.parents[name]) - len(graph.children[name]))
    names = [name for name in graph.nodes if name in busiest[:CHECKED_VARIABLES]]
    generated = model.sample(CHECKED_ROWS)[names]
    real = rows[names][:CHECKED_ROWS]
    for name in generated.select_dtypes(bool):  # TRUE and FALSE were read as text.
        column = model.column(name)
        real[name] = (
            column.decode(np.nan_to_num(column.encode(real[name]))).set_axis(real.index).mask(real[name].isna())
        )

    # A model that had memorised its rows would pass against them, so a twin is scored on rows that it never saw.
    held = min(len(rows) // 3, MOST_HELD_OUT)
    held_out = bool(rows[held:].count().min() >= 4 * MIN_ROWS)
    contest = real, generated
    if held_out:
        progress(Progress(0.1, "Fitting a second model on part of the rows"))
        kept = np.setdiff1d(order, usual[:held])
        annotations = None if data.annotations is None else data.annotations.iloc[kept]
        training = replace(data, frame=data.original_frame().iloc[kept], annotations=annotations, untransformed=None)
        contest = real[:held], fit_model(training, graph, device=model.device).sample(held)[names]
    progress(Progress(0.5, "Training a classifier to tell real from generated rows"))
    score = two_sample_score(*contest)
    return Check(
        real=real, generated=generated, fidelity=assess(real, generated, graph), score=score, held_out=held_out
    )
