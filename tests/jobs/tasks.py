"""Work for the pool's tests. A task that waits for a file runs exactly as long as its test wants."""

import os
import sys
import time

from causal_core.errors import InputError
from causal_core.jobs.compute import thread_count
from causal_core.jobs.progress import Progress


def wait_for(path, progress):
    while not path.exists():
        progress(Progress(0.5, str(os.getpid())))
        time.sleep(0.01)
    return time.monotonic()


def threads():
    print("Stray output must not disturb the pipe.")
    return thread_count()


def refuse():
    raise InputError("Too few rows.")


def divide_by_zero():
    return 1 / 0


def now():
    return time.monotonic()


def read_input():
    return sys.stdin.read()
