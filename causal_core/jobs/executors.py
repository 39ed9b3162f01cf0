"""Where a list of tasks runs: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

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
