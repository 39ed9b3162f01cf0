"""What the user knows before looking at the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causal_core.graphs.graph import Edge


@dataclass(frozen=True)
class Knowledge:
    """No variable causes one in an earlier tier. Edges are (source, target) pairs of names."""

    tiers: Sequence[Sequence[str]] = ()
    forbidden: Sequence[Edge] = ()
    required: Sequence[Edge] = ()

    def masks(self, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The forbidden and the required edges among `names`, as matrices where [i, j] is i → j."""
        index = {name: i for i, name in enumerate(names)}
        forbidden, required = np.zeros((2, len(names), len(names)), bool)
        if self.tiers:
            tier_of = {name: number for number, tier in enumerate(self.tiers) for name in tier}
            tier = np.array([tier_of.get(name, np.nan) for name in names])
            forbidden |= tier[:, None] > tier
        for mask, edges in ((forbidden, self.forbidden), (required, self.required)):
            for source, target in edges:
                if source in index and target in index:
                    mask[index[source], index[target]] = True
        return forbidden, required
