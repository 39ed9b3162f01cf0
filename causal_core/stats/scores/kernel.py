"""How the search's kernels are compiled, and the record that every score reads."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

# The kernels allocate nothing, so they need no reference counting, which would slow both the calls and the compiler.
# Numba's cache watches only the file of the entry point: after editing a kernel, delete __pycache__.
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
entry_point = njit(cache=True, **_OPTIONS)
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "fastmath": {"contract"}}
kernel = njit(**_OPTIONS, **_INNER)

ZERO: Any = np.int64(0)
"""Passing a literal 0 would make numba compile the callee a second time."""

LINEAR, BLOCKS, COUNTS = range(3)


class Score(NamedTuple):
    """All that the search knows of the data. A score's kernel reads the fields that it needs.

    A kernel takes a child and its parents. It returns their cost (-2 log likelihood plus a penalty), and writes
    to `scratch.gain[j]` what adding or dropping j would save. A negative gain may be approximate.
    """

    kind: int
    rows: float
    per_edge: float
    per_parameter: float
    most_columns: int
    """The most regression columns, or table cells, that one child may have."""
    gram: np.ndarray
    as_cause: np.ndarray
    """Variables × 2: the first of each variable's columns in `gram`, and their number (or its levels)."""
    as_effect: np.ndarray
    codes: np.ndarray
    """Variables × rows."""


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
