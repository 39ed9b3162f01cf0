"""What a method is given, and what it hands back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from causal_core.graphs.graph import Edge
from causal_core.graphs.result import hidden_table
from causal_core.jobs.progress import OnProgress, ignore_progress
from causal_core.stats.orientation import compelled_edges
from causal_core.stats.scores.local import LocalScore, make_score
from causal_core.stats.serial import saturated

RANKED_PAIRS_LIMIT = 200_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """A screened table. Its columns are sorted by name, so the file's column order cannot matter."""

    values: np.ndarray
    """Rows × variables: finite float64 in the data's own units, with no constant column."""
    names: tuple[str, ...]
    levels: np.ndarray
    """For each column, 0 if it holds numbers, or k if it holds the category codes 0 to k - 1."""
    rows: np.ndarray | None = None
    """Each row's position in the data set. None where they are all there, in order."""
    filled: np.ndarray | None = None
    """Rows × variables: True where a missing cell was filled in. None where none was."""
    usable: np.ndarray | None = None
    """Rows × variables: False where a row says nothing about that variable's own mechanism, as when it was
    perturbed there. The row still counts where the variable is a cause. None where all count."""
    forbidden: np.ndarray | None = None
    """[i, j] is True where knowledge rules out i → j. It and `required` are None without knowledge."""
    required: np.ndarray | None = None
    nominal: tuple[str, ...] = ()
    """The columns of three or more categories that have no order. The codes of all others follow their values."""
    ranked: Mapping[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    """The columns that were replaced by their ranks, each with its rising scores and the values that they stand for."""
    past: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    """In a series, the columns that hold earlier values, each with its variable and its lag. Nothing causes them."""
    saturation: float = 0.0
    """Where it is set, straight effects level off at about so many standard deviations. `past` is levelled already."""
    expression: bool = False
    """Whether the columns are genes."""
    perturbed: bool = False
    """Whether some rows were perturbed."""
    straight: bool = False
    """Whether only straight lines should be fitted, unless the user asks for curves."""
    inflation: float = 1.0
    """By how much filled-in cells overstate the evidence for an edge."""
    seed: int = 0
    device: str = "auto"
    progress: OnProgress = ignore_progress

    def score(self, splines: int = 1, penalty: float = 1.0) -> LocalScore:
        features = None
        if self.saturation and splines == 1 and not self.levels.any():
            is_past = [name in self.past for name in self.names]
            features = np.where(is_past, self.values, saturated(self.values, self.saturation))[..., None]
        penalty *= self.inflation
        return make_score(self.values, self.levels, splines, penalty, features=features, usable=self.usable)

    def allowed(self) -> np.ndarray:
        """[i, j] is True where i may be a parent of j."""
        others = ~np.eye(len(self.names), dtype=bool)
        return others if self.forbidden is None else others & ~self.forbidden

    def decided(self) -> np.ndarray:
        """The edges that knowledge allows in one direction only."""
        if self.forbidden is None or self.required is None:
            return np.zeros((len(self.names),) * 2, bool)
        return self.required | self.forbidden.T

    def unranked(self) -> np.ndarray:
        """`values`, with the ranked columns back in the data's units."""
        values = self.values.copy()
        for j, name in enumerate(self.names):
            if name in self.ranked:
                values[:, j] = np.interp(values[:, j], *self.ranked[name])
        return values


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimate:
    """A method's raw answer. `discover` then settles cycles, knowledge and undirected edges."""

    edges: pd.DataFrame
    """source, target, directed, confidence, and any other column of `EdgeRow`, with one row per adjacent pair."""
    ranking: pd.DataFrame
    """source, target, score."""
    hidden: pd.DataFrame = field(default_factory=hidden_table)
    directions: Mapping[Edge, tuple[float, str]] = field(default_factory=dict)
    """Where a perturbation or a hidden cause has the last word on an edge: its direction's probability, and why."""
    keeps_arrows: bool = False
    """Whether the arrows stand as a textbook or paper draws them. Otherwise they are the method's likeliest DAG,
    and the shared step decides which of them the data support."""
    belief: np.ndarray | None = None
    """[i, j] is PAIRE's probability of i → j, where it ran. The directions then weigh its agreement."""
    notes: tuple[str, ...] = ()
    device: str = "cpu"
    chosen: str | None = None
    details: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def from_matrices(
        cls, names: Sequence[str], marks: np.ndarray, confidence: np.ndarray, score: np.ndarray, **rest: Any
    ) -> Estimate:
        """[i, j] is i → j, and an undirected edge sets both marks. Pairs with a positive score are ranked."""
        labels = np.array(names, object)
        i, j = np.nonzero(marks)
        once = ~marks[j, i] | (i < j)
        i, j = i[once], j[once]
        directed = ~marks[j, i]
        sure = np.where(directed, confidence[i, j], np.maximum(confidence[i, j], confidence[j, i]))
        edges = pd.DataFrame({"source": labels[i], "target": labels[j], "directed": directed, "confidence": sure})
        i, j = np.nonzero((score > 0) & ~np.eye(len(names), dtype=bool))
        best = np.argsort(-score[i, j], kind="stable")[:RANKED_PAIRS_LIMIT]
        i, j = i[best], j[best]
        ranking = pd.DataFrame({"source": labels[i], "target": labels[j], "score": score[i, j].astype(float)})
        return cls(edges=edges, ranking=ranking, **rest)


def equivalence_marks(dag: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
    """The marks of a DAG's CPDAG. Edges set in `known` keep their arrows, and so does what follows."""
    return dag | (dag & ~compelled_edges(dag, np.zeros_like(dag) if known is None else known)).T
