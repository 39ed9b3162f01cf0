"""A variable in the perturbed rows, beside the controls."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.data.environments import Environments
from causal_core.methods.perturbations.movement import has_moved
from causal_core.stats.transforms import normal_scores, thinned

MOST_ROWS = 3_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    """One variable in one experiment."""

    label: str
    controls: pd.Series
    perturbed: pd.Series
    shift: float
    """In standard deviations of the ranks on a normal scale. Of categories, that of the one that changes most."""

    @property
    def moved(self) -> bool:
        rows = len(self.perturbed) * len(self.controls) / (len(self.perturbed) + len(self.controls))
        return bool(has_moved(self.shift, rows))


class Experiments:
    """A target has one experiment over all the conditions that have controls, and one for each other condition."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.of_target = data, dict[str, list[int]]()
        if (found := Environments.of_data(data)) is None:
            return
        self.environments = found.across_batches()
        batch = pd.factorize(np.array(found.conditions, object))[0]
        self._batch = np.where(np.isin(found.conditions, list(found.batches)), batch, -1)[found.codes]
        self._controls = np.flatnonzero(found.is_control[found.codes])
        for e, targets in enumerate(self.environments.targets):
            for target in targets:
                self.of_target.setdefault(target, []).append(e)

    def rows(self, target: str) -> dict[str, np.ndarray]:
        """The rows of each of a target's experiments, by its condition."""
        parts: dict[str, list[int]] = {}
        for e in self.of_target.get(target, ()):
            parts.setdefault(self.environments.conditions[e], []).append(e)
        return {label: np.flatnonzero(np.isin(self.environments.codes, each)) for label, each in parts.items()}

    def responses(self, target: str, name: str) -> list[Response]:
        """Without controls, the other targets' rows stand in for them."""
        found = []
        for condition, rows in self.rows(target).items():
            usual = self._controls if len(self._controls) else np.setdiff1d(np.arange(len(self._batch)), rows)
            both = np.r_[thinned(usual, MOST_ROWS), thinned(rows, MOST_ROWS)] if len(usual) else rows
            column, here = pd.Series(np.asarray(self.data.frame[name])[both]), np.isin(both, rows)
            known = column.notna().to_numpy()
            if (known & here).any() and (known & ~here).sum() > 1:
                shift = _shift(
                    column[known], here[known], self._batch[both][known], self.data.types[name] == "continuous"
                )
                label = f"{target} perturbed" + f" ({condition})" * bool(condition)
                found.append(
                    Response(label=label, controls=column[known & ~here], perturbed=column[known & here], shift=shift)
                )
        return found

    def table(self) -> pd.DataFrame:
        """Each target, its rows, and whether it really moved. Of several experiments, the strongest counts."""
        rows, sizes, measured = [], self.environments.sizes if self.of_target else np.zeros(0), set(self.data.variables)
        for target, environments in sorted(self.of_target.items()):
            own = self.responses(target, target) if target in measured else []
            best = max(own, key=lambda response: abs(response.shift), default=None)
            moved = "not measured" if best is None else "yes" if best.moved else "hardly"
            rows.append((target, sum(sizes[e] for e in environments), best.shift if best else np.nan, moved))
        return pd.DataFrame(rows, columns=["target", "rows", "shift", "moved"])


def _shift(column: pd.Series, here: np.ndarray, batch: np.ndarray, is_number: bool) -> float:
    values = column.to_numpy(float)[:, None] if is_number else pd.get_dummies(column).to_numpy(float)
    # The ranks of a few rows could not show how far out they lie.
    scores = pd.DataFrame(normal_scores(values) if is_number and here.sum() >= 20 else values)
    usual = scores[~here]
    scores -= usual.groupby(batch[~here]).mean().reindex(batch).fillna(usual.mean()).to_numpy()
    spread = scores[~here].std().where(lambda each: each > 1e-9, scores.std())
    shifts = (scores[here].mean() / spread).fillna(0).to_numpy()
    return float(shifts[np.abs(shifts).argmax()])
