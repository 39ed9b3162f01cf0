"""What one view of the Generate page needs, each as one call for a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from causal_core.dataset import Dataset
from causal_core.evaluate.fidelity import Fidelity, assess
from causal_core.generate.effects import dose_response, mean_response, observed_response, true_response
from causal_core.generate.model import BLOCK_ROWS, Model
from causal_core.io.export import csv_bytes, parquet_bytes
from causal_core.progress import OnProgress, Progress, ignore_progress

WRITERS = {"csv": csv_bytes, "parquet": parquet_bytes}
PREVIEW_SIZE = 100
CHECKED_VARIABLES = 60
CHECKED_ROWS = 5_000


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


def preview(model: Model, rows: int, seed: int) -> pd.DataFrame:
    """The corner of what `sample_file` gives. Rows are drawn in blocks, so the first block is enough."""
    return model.sample(min(rows, BLOCK_ROWS), seed=seed).iloc[:PREVIEW_SIZE, :PREVIEW_SIZE]


def sample_file(model: Model, rows: int, do: Mapping[str, Any], seed: int, ending: str) -> bytes:
    return WRITERS[ending](model.sample(rows, do=do, seed=seed))


def responses(
    model: Model, alternatives: Sequence[Model], data: Dataset, cause: str, effect: str, category: Any
) -> Responses:
    doing = dose_response(model, cause, effect, category=category)
    doses = doing["dose"].tolist()
    return Responses(
        doing=doing,
        seeing=observed_response(model, data.original_frame(), cause, effect, category),
        truth=true_response(model, data, cause, effect, doses, category),
        alternatives=[mean_response(other, cause, effect, doses, category) for other in alternatives],
    )


def check(model: Model, data: Dataset, progress: OnProgress = ignore_progress) -> Check:
    """Real beside generated rows. Of a wide table, it takes the variables with the most edges."""
    graph = model.graph
    busiest = sorted(graph.nodes, key=lambda name: -len(graph.parents[name]) - len(graph.children[name]))
    names = [name for name in graph.nodes if name in busiest[:CHECKED_VARIABLES]]
    progress(Progress(0.0, "Drawing rows"))
    generated, real = model.sample(CHECKED_ROWS)[names], data.original_frame()[names]
    real = real.sample(min(len(real), CHECKED_ROWS), random_state=0)
    progress(Progress(0.2, "Training a classifier to tell them from the real ones"))
    return Check(real=real, generated=generated, fidelity=assess(real, generated, graph))
