"""A worker process. It runs one call at a time, and ends when the pool's pipe closes.

Messages are pickled. They pass only between this program's own processes.
"""

import inspect
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import IO, Any

from threadpoolctl import threadpool_limits

from causal_core.errors import InputError, JobError
from causal_core.jobs.compute import THREADS_VARIABLE, collect_garbage_less_often, release_gpu_memory
from causal_core.jobs.progress import Progress

SECONDS_BETWEEN_REPORTS = 0.1


def send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def serve(warm_up: list[str]) -> None:
    """Answer calls. While none waits, work through `warm_up`: modules to import and functions to call."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's print must not reach the pipe.
    # On Windows, loading numpy hangs while a thread waits on the standard input (numpy#24290).
    requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        if warm_up and inbox.empty():
            _limit_threads(1)
            _warm_up(warm_up.pop(0))
        else:
            _answer(inbox.get(), replies)
        if inbox.empty():
            release_gpu_memory()


def _warm_up(path: str) -> None:
    """A step that fails is logged, and the worker stays for the jobs that do not need it."""
    try:
        if callable(step := resolve_name(path)):
            step()
    except Exception:
        traceback.print_exc()


def _listen(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _answer(request: bytes, replies: IO[bytes]) -> None:
    try:
        task, args, kwargs, threads = pickle.loads(request)
        function = resolve_name(task) if isinstance(task, str) else task
        if "progress" in inspect.signature(function).parameters:
            kwargs.setdefault("progress", _reporter(replies))
        _limit_threads(threads)
        send(replies, ("result", function(*args, **kwargs)))
    except InputError as error:
        send(replies, ("error", InputError(str(error))))
    except MemoryError:
        send(replies, ("error", JobError("The job ran out of memory. Try fewer variables or rows.")))
    except Exception as error:
        traceback.print_exc()
        send(replies, ("error", JobError(f"The job failed with {type(error).__name__}: {error}")))


def _reporter(replies: IO[bytes]) -> Callable[[Progress], None]:
    lock, last_sent = threading.Lock(), 0.0

    def report(progress: Progress) -> None:
        nonlocal last_sent
        with lock:
            if time.monotonic() - last_sent >= SECONDS_BETWEEN_REPORTS:
                last_sent = time.monotonic()
                send(replies, ("progress", progress))

    return report


def _limit_threads(threads: int) -> None:
    """The variables reach the libraries that are not loaded yet, and the calls those that are."""
    if os.environ.get(THREADS_VARIABLE) == str(threads):
        return
    os.environ[THREADS_VARIABLE] = os.environ["OMP_NUM_THREADS"] = str(threads)
    threadpool_limits(threads)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)


if __name__ == "__main__":
    collect_garbage_less_often()
    serve(sys.argv[1:])
