"""How the search's kernels are compiled, and the records that they share."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

# The kernels allocate nothing, so they need no reference counting, which would slow both the calls and the compiler.
# Numba's cache watches only the file of the entry point: after editing a kernel, delete __pycache__.
OPTIONS: Any = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
entry_point = njit(cache=True, **OPTIONS)
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "fastmath": {"contract"}}
kernel = njit(**OPTIONS, **_INNER)

ZERO: Any = np.int64(0)
"""Passing a literal 0 would make numba compile the callee a second time."""


class Regression(NamedTuple):
    """A `GaussianScore` as one child sees it.

    A kernel takes a child and its parents. It returns their cost, and writes to `scratch.gain[j]` what adding or
    dropping j would save. A negative gain may be approximate.
    """

    rows: float
    per_edge: float
    per_parameter: float
    most_columns: int
    gram: np.ndarray
    as_cause: np.ndarray
    as_effect: np.ndarray


class Scratch(NamedTuple):
    """One thread's working memory."""

    gain: np.ndarray
    parents: np.ndarray
    columns: np.ndarray
    listed: np.ndarray
    factor: np.ndarray
    solved: np.ndarray
    sums: np.ndarray
    small: np.ndarray
    cells: np.ndarray
