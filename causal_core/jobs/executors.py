"""Where a list of tasks runs: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from itertools import count
from typing import Any

from causal_core.errors import InputError
from causal_core.jobs.pool import Pool


@contextmanager
def open_executor(scheduler: str | None = None) -> Iterator[Executor]:
    """Leaving the block stops whatever still runs."""
    if scheduler is None:
        pool = Pool()
        try:
            yield pool.lane()
        finally:
            pool.shutdown()
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at "{scheduler}". Check its address. ({error})') from None
    with client:
        yield client.get_executor(pure=False)


def when_all_end(futures: Collection[Future[Any]], then: Callable[[], None]) -> None:
    """Call `then` once, when the last has ended, failed or been cancelled."""
    ended = count(1)
    for future in futures:
        future.add_done_callback(lambda _: then() if next(ended) == len(futures) else None)
