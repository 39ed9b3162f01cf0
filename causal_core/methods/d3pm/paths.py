"""Paths in a graph that is held as one family per variable."""

from collections.abc import Mapping, Sequence

import numpy as np

from causal_core.methods.d3pm.family import Family


def path_between(
    top: int, bottom: int, families: Sequence[Family], changed: Mapping[int, Family], within: np.ndarray | None = None
) -> list[tuple[int, int]]:
    """The edges of a shortest path from `top` down to `bottom`, or none. `changed` overrides `families`."""
    below, queue = {bottom: bottom}, [bottom]
    for node in queue:
        for parent, _ in changed.get(node, families[node]).edges:
            if parent == top:
                path = [(top, node)]
                while node != bottom:
                    path.append((node, node := below[node]))
                return path
            if parent not in below and (within is None or within[parent]):
                below[parent] = node
                queue.append(parent)
    return []
