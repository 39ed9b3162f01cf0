"""How often each edge returns when a method is run again on part of the rows."""

from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, as_completed
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from causal_core.data.dataset import DataLike, Dataset, as_dataset
from causal_core.data.timeline import half_of_the_rows
from causal_core.errors import InputError
from causal_core.graphs.graph import Edge
from causal_core.graphs.knowledge import Knowledge
from causal_core.jobs.compute import thread_count
from causal_core.jobs.executors import open_executor
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress
from causal_core.methods.discover import check_request, discover

MOST_RESAMPLES = 10_000
FEWEST_ROWS = 25

Drawn = list[tuple[str, str, bool]]
"""One run's edges, as (source, target, directed)."""


def stability(
    data: DataLike,
    method: str = "auto",
    *,
    resamples: int = 50,
    seed: int = 0,
    knowledge: Knowledge | None = None,
    fixed_first: bool = True,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    device: str = "auto",
    **options: Any,
) -> pd.DataFrame:
    """Run a method again on random halves of the rows, and count how often each edge returns.

    Args:
        data: A `Dataset` or a pandas DataFrame, with a row for each sample.
        method: As for `discover`.
        resamples: How many times to run it.
        seed: Chooses the halves, and each rerun's own seed.
        knowledge: As for `discover`. Required edges are left out of the answer.
        fixed_first: As for `discover`.
        executor: Takes the reruns. Without it or a scheduler, they use this machine's cores.
        scheduler: The address of a Dask scheduler that takes the reruns.
        progress: Is called now and then with an object that has `fraction` and `message`.
        device: As for `discover`.
        **options: The method's own options.

    Returns:
        A row for each pair that any rerun joined: source, target, pair and direction. `pair` is the share of reruns
        that join the two, and `direction` the share that draw source → target as an arrow.
    """
    settings: dict[str, Any] = {"knowledge": knowledge, "fixed_first": fixed_first, "device": device, **options}
    tasks = stability_tasks(data, method, resamples=resamples, seed=seed, **settings)
    report = progress or ignore_progress
    if executor is not None:
        return _on_executor(executor, tasks, report)
    if scheduler is None and thread_count() == 1:
        return _gather((task() for task in tasks), resamples, report)
    with open_executor(scheduler) as opened:
        return _on_executor(opened, tasks, report)


def stability_tasks(
    data: DataLike,
    method: str,
    *,
    resamples: int,
    seed: int,
    knowledge: Knowledge | None,
    fixed_first: bool = True,
    device: str = "auto",
    **options: Any,
) -> list[Callable[[], Drawn]]:
    """The reruns, for any executor. Hand their results to `tally`."""
    dataset = as_dataset(data)
    check_request(dataset, method, seed, knowledge, {name: each for name, each in options.items() if name != "prior"})
    if not isinstance(resamples, Integral) or not 2 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"The number of resamples must be from 2 to {MOST_RESAMPLES:,}, not {resamples}.")
    if len(dataset.frame) < FEWEST_ROWS:
        raise InputError(f"A stability check takes at least {FEWEST_ROWS} rows, and the data has {len(dataset.frame)}.")
    dataset = replace(dataset, truth=None, untransformed=None)
    seeds = np.random.default_rng(seed).integers(2**31, size=resamples).tolist()
    settings = {"knowledge": knowledge, "fixed_first": fixed_first, "device": device, **options}
    return [partial(_rerun, dataset, method, own, **settings) for own in seeds]


def _rerun(data: Dataset, method: str, seed: int, **settings: Any) -> Drawn:
    """Half the rows, each at most once. A bootstrap's repeated rows would pass for evidence, and add false edges."""
    total = len(data.frame)
    rng = np.random.default_rng(seed)
    if (rows := half_of_the_rows(data, rng)) is None:
        rows = np.sort(rng.permutation(total)[: max(total // 2, FEWEST_ROWS - 5)])
    annotations = None if data.annotations is None else data.annotations.iloc[rows]
    result = discover(
        replace(data, frame=data.frame.iloc[rows], annotations=annotations), method, seed=seed, **settings
    )
    given = set(result.knowledge.required) if result.knowledge else set()
    drawn = result.edges[["source", "target", "directed"]].itertuples(index=False, name=None)
    return [edge for edge in drawn if edge[:2] not in given]


def _on_executor(executor: Executor, tasks: list[Callable[[], Drawn]], progress: OnProgress) -> pd.DataFrame:
    futures = [executor.submit(task) for task in tasks]
    try:
        return _gather((future.result() for future in as_completed(futures)), len(tasks), progress)
    finally:
        for future in reversed(futures):
            future.cancel()


def _gather(runs: Iterable[Drawn], total: int, progress: OnProgress) -> pd.DataFrame:
    finished = []
    for run in runs:
        finished.append(run)
        progress(Progress(len(finished) / total, f"Rerun {len(finished)} of {total}"))
    return tally(finished)


def tally(runs: list[Drawn]) -> pd.DataFrame:
    """Each pair is listed the way that its arrow points most often, the most stable first."""
    # In a series, one run may join a pair at several lags.
    pairs = Counter(pair for run in runs for pair in {(min(a, b), max(a, b)) for a, b, _ in run})
    arrows = Counter(edge for run in runs for edge in {(a, b) for a, b, directed in run if directed})
    rows = []
    for (a, b), count in pairs.items():
        edge: Edge = (b, a) if arrows[b, a] > arrows[a, b] else (a, b)
        rows.append((*edge, count / len(runs), arrows[edge] / len(runs)))
    table = pd.DataFrame(rows, columns=["source", "target", "pair", "direction"]).astype(
        {"pair": float, "direction": float}
    )
    return table.sort_values(
        ["pair", "direction", "source", "target"], ascending=[False, False, True, True], ignore_index=True
    )
