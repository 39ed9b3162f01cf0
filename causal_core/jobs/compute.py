"""The device and the threads that one piece of work may use."""

import atexit
import gc
import logging
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from causal_core.errors import InputError, quoted

THREADS_VARIABLE = "CAUSAL_EXPLORER_THREADS"
DEVICE_VARIABLE = "CAUSAL_EXPLORER_DEVICE"

_failures: dict[str, str] = {}


def thread_count() -> int:
    """This process's share of the cores. The job pool sets the variable in its workers."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get(THREADS_VARIABLE, 0)) or usable or 1


def available_devices() -> list[str]:
    """The devices that work, best first."""
    if os.environ.get(DEVICE_VARIABLE) == "cpu":
        return ["cpu"]
    return [*(gpu for gpu in _present_gpus() if _works(gpu)), "cpu"]


def choose_device(device: str = "auto", *, small: bool = False) -> str:
    """The device that the user named, here or in the environment. Else a GPU that works, unless the job is `small`."""
    if device == "auto":
        device = os.environ.get(DEVICE_VARIABLE) or "auto"
    if device == "auto":
        return "cpu" if small else available_devices()[0]
    if device != "cpu" and device.partition(":")[0] not in _present_gpus():
        choices = quoted(["auto", *available_devices()])
        raise InputError(f'This machine has no device "{device}". Choose from {choices}.')
    if device != "cpu" and not _works(device):
        raise InputError(f'The device "{device}" failed a test ({_failures[device]}). Choose the device "cpu".')
    return device


def device_notes() -> tuple[str, ...]:
    """For each GPU that has failed its test in this process."""
    return tuple(f'The device "{gpu}" is not used, because it failed a test ({why}).' for gpu, why in _failures.items())


def _present_gpus() -> list[str]:
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [gpu for gpu, found in present.items() if found]


@cache
def _works(gpu: str) -> bool:
    """An old card or a virtual Mac is present, and fails only once it is given work."""
    import torch

    try:
        matrix = torch.eye(64, device=gpu) * 2
        total = torch.linalg.cholesky_ex(matrix @ matrix).L.sum().item()
        if not abs(total - 128) < 0.1:
            raise RuntimeError(f"a sum of 128 came out as {total}")
    except Exception as error:  # Which kind torch raises depends on the build and the driver.
        _failures[gpu] = str(error).strip().partition("\n")[0]
        logging.getLogger(__name__).warning(device_notes()[-1])
    return gpu not in _failures


def release_gpu_memory() -> None:
    """Hand back what torch keeps for later, so that an idle worker leaves the GPU to the others."""
    if (torch := sys.modules.get("torch")) and _works.cache_info().currsize:
        gc.collect()
        for gpu in set(_present_gpus()) - set(_failures):
            getattr(torch, gpu).empty_cache()


def provide_kernel_cache() -> None:
    """Numba refuses to start where it can write neither beside the code nor in the user's cache."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111  Path.home() raises for a user who has none.
    cache_folder = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    places = (Path(__file__).parent, cache_folder if os.access(cache_folder, os.F_OK) else cache_folder.parent)
    if not os.environ.get("NUMBA_CACHE_DIR") and not any(os.access(place, os.W_OK) for place in places):
        # The cache holds code, so it must not lie where another user could have filled it.
        os.environ["NUMBA_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="causal-explorer-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)


def collect_garbage_less_often() -> None:
    """For our own processes, in which scanning the libraries' objects slows both the start and the exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
