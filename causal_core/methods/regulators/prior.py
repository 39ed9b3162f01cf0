"""A known network as evidence. The data say how much it is worth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causal_core.errors import InputError, counted, quoted
from causal_core.graphs.graph import Graph
from causal_core.methods.regulators.scores import Genes

RIVALS = 20
CLEAR_SHARE = 0.02
"""A pair stands out if it correlates more than all but this share of its rivals."""
BOOST = 1.0
"""A known pair's score is multiplied by 1 + this × log(how many times more often known pairs stand out)."""


def known_pairs(prior: Graph, genes: Sequence[str]) -> pd.DataFrame:
    """source, target and sign of the prior's pairs among these genes, in their spelling. A sign of 0 is unknown."""
    spelling = {name.casefold(): name for name in genes} | {name: name for name in genes}
    found = {name: spelling.get(name, spelling.get(name.strip().casefold())) for name in prior.nodes}
    if not any(found.values()):
        raise InputError(
            f"The prior network and the data share no gene. It names {quoted(prior.nodes, 3)}, and the data have "
            f"{quoted(genes, 3)}. Use the same names in both."
        )
    ways = [(a, b, prior.signs.get((a, b), 0)) for a, b in prior.edges]
    ways += [(b, a, sign) for a, b, sign in ways if (a, b) in prior.undirected]
    rows = [(found[a], found[b], sign) for a, b, sign in ways if found[a] and found[b] and found[a] != found[b]]
    table = pd.DataFrame(rows, columns=["source", "target", "sign"]).astype({"sign": int})
    return table.drop_duplicates(["source", "target"]).sort_values(["source", "target"], ignore_index=True)


def is_known(pairs: pd.DataFrame, known: pd.DataFrame) -> np.ndarray:
    """A mask of the `pairs` that the prior has. A line counts either way round."""
    listed = pd.MultiIndex.from_frame(known[["source", "target"]])
    forward, back = (pd.MultiIndex.from_frame(pairs[way]).isin(listed) for way in (listed.names, listed.names[::-1]))
    return np.asarray(forward | (back & ~pairs["directed"].to_numpy(bool) if "directed" in pairs else False))


@dataclass(frozen=True, eq=False, kw_only=True)
class Prior:
    """Known pairs, by the genes' positions."""

    source: np.ndarray
    target: np.ndarray
    weight: float = 1.0
    """What their scores are multiplied by."""
    enrichment: float = 1.0

    @classmethod
    def of(cls, known: pd.DataFrame, names: Sequence[str], genes: Genes) -> "Prior":
        """Weighed by how much more often its pairs correlate than the same regulators do with other genes."""
        source, target = (pd.Index(names).get_indexer(known[end]) for end in ("source", "target"))
        prior, rng = cls(source=source, target=target), np.random.default_rng(0)
        if not len(known):
            return prior
        some = rng.permutation(len(known))[: max(200, 20_000_000 // genes.scores.shape[1] // RIVALS)]
        regulators = genes.scores[source[some]]
        own = np.abs(np.vecdot(regulators, genes.scores[target[some]]))
        others = (source[some] + rng.integers(1, len(genes), (RIVALS, len(some)))) % len(genes)
        rivals = np.abs([np.vecdot(regulators, genes.scores[each]) for each in others])
        # The lower end of a Poisson interval, so that a lucky random prior gains nothing.
        hits = max(np.sqrt((own > np.quantile(rivals, 1 - CLEAR_SHARE)).sum()) - 1, 0) ** 2
        enrichment = max(float(hits / (CLEAR_SHARE * len(some))), 1)
        return replace(prior, enrichment=enrichment, weight=1 + BOOST * float(np.log(enrichment)))

    def weights(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        return np.where(np.isin(source << 32 | target, self.source << 32 | self.target), self.weight, 1).astype("f4")

    def note(self) -> str:
        among = f"The prior network has {counted(len(self.source), 'pair')} among these genes."
        if self.weight == 1:
            return f"{among} They stand out here no more often than other pairs, so they were given no advantage."
        return (
            f"{among} They stand out here at least {self.enrichment:.1f} times as often as other pairs, so their "
            f"scores count {self.weight:.1f} times. The data can still overrule it."
        )
