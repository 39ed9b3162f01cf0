"""What one view of the Generate page needs, each as one call for a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.evaluate.fidelity import Fidelity, Score, assess, two_sample_score
from causal_core.generate.effects import dose_response, mean_response, observed_response, true_response
from causal_core.generate.model import BLOCK_ROWS, Model, fit_model
from causal_core.generate.training_data import MIN_ROWS, modelled_frame
from causal_core.io.export import csv_bytes, parquet_bytes
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress

WRITERS = {"csv": csv_bytes, "parquet": parquet_bytes}
PREVIEW_SIZE = 100
CHECKED_VARIABLES = 60
CHECKED_ROWS = 5_000
MOST_HELD_OUT = 2_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Responses:
    doing: pd.DataFrame
    seeing: pd.DataFrame
    truth: pd.DataFrame | None
    alternatives: list[pd.DataFrame]


@dataclass(frozen=True, eq=False, kw_only=True)
class Check:
    real: pd.DataFrame
    generated: pd.DataFrame
    fidelity: Fidelity
    score: Score
    held_out: bool


def preview(model: Model, rows: int, seed: int) -> pd.DataFrame:
    """The corner of what `sample_file` gives. Rows are drawn in blocks, so the first block is enough."""
    return model.sample(min(rows, BLOCK_ROWS), seed=seed).iloc[:PREVIEW_SIZE, :PREVIEW_SIZE]


def sample_file(model: Model, rows: int, do: Mapping[str, Any], seed: int, ending: str) -> bytes:
    return WRITERS[ending](model.sample(rows, do=do, seed=seed))


def responses(
    model: Model,
    alternatives: Sequence[Model],
    data: Dataset,
    question: tuple[str, str, Any],
    progress: OnProgress = ignore_progress,
) -> Responses:
    """`question` is the cause, the effect, and the effect's category if it has any."""
    cause, effect, category = question
    progress(Progress(0.0, "Setting the cause"))
    doing = dose_response(model, cause, effect, category=category)
    doses = doing["dose"].tolist()
    progress(Progress(0.7, "Adding the other curves"))
    return Responses(
        doing=doing,
        seeing=observed_response(model, data.original_frame(), cause, effect, category),
        truth=true_response(model, data, cause, effect, doses, category),
        alternatives=[mean_response(other, cause, effect, doses, category) for other in alternatives],
    )


def check(model: Model, data: Dataset, progress: OnProgress = ignore_progress) -> Check:
    """Real beside generated rows. Of a wide table, it takes the variables with the most edges."""
    graph, rows = model.graph, modelled_frame(data).sample(frac=1, random_state=0)
    busiest = sorted(graph.nodes, key=lambda name: -len(graph.parents[name]) - len(graph.children[name]))
    names = [name for name in graph.nodes if name in busiest[:CHECKED_VARIABLES]]
    real, generated = rows[names][:CHECKED_ROWS], model.sample(CHECKED_ROWS)[names]

    # A model that had memorised its rows would pass against them, so a twin is scored on rows that it never saw.
    held = min(len(rows) // 3, MOST_HELD_OUT)
    held_out = bool(rows[held:].count().min() >= 4 * MIN_ROWS)
    contest = real, generated
    if held_out:
        progress(Progress(0.1, "Fitting a second model on part of the rows"))
        training = Dataset(frame=rows[held:], types={name: data.types[name] for name in rows})
        contest = real[:held], fit_model(training, graph, device=model.device).sample(held)[names]
    progress(Progress(0.5, "Training a classifier to tell real from generated rows"))
    score = two_sample_score(*contest)
    return Check(
        real=real, generated=generated, fidelity=assess(real, generated, graph), score=score, held_out=held_out
    )
