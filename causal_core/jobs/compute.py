"""The device and the threads that one piece of work may use."""

import atexit
import gc
import os

from causal_core.errors import InputError, quoted

THREADS_VARIABLE = "CAUSAL_EXPLORER_THREADS"


def thread_count() -> int:
    """This process's share of the cores. The job pool sets the variable in its workers."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get(THREADS_VARIABLE, 0)) or usable or 1


def available_devices() -> list[str]:
    """The devices that torch can use, best first."""
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [device for device, found in present.items() if found]


def choose_device(device: str = "auto") -> str:
    """CUDA if present, then MPS, then the CPU, unless the user named one."""
    devices = available_devices()
    if device == "auto":
        return devices[0]
    if device.partition(":")[0] not in devices:
        raise InputError(f'This machine has no device "{device}". Choose from {quoted(["auto", *devices])}.')
    return device


def collect_garbage_less_often() -> None:
    """For our own processes, in which scanning the libraries' objects slows both the start and the exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
