"""Overlapping groups of variables, small enough for the network, that keep each variable with its neighbours."""

from typing import NamedTuple

import numpy as np

from causal_core.methods.paire.statistics import curves, linear
from causal_core.methods.paire.statistics.table import Table

PATCH_SIZE = 64
MOST_NEIGHBOURS = 16


class Patch(NamedTuple):
    members: np.ndarray
    trust: np.ndarray
    owned: np.ndarray


def cover(table: Table) -> list[Patch]:
    return []
