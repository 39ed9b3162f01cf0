"""How well generated rows pass for real ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph

FOLDS = 5
BINS = 4
FALSE_ALARMS = 0.01
"""The chance that a right model has any pair flagged."""
SMALLEST_GAP = 0.1


@dataclass(frozen=True, eq=False, kw_only=True)
class Score:
    accuracy: float
    """How often a classifier tells real from generated rows. 0.5 is guessing."""
    margin: float
    """How far from 0.5 chance alone takes the accuracy, 19 times in 20."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Fidelity:
    real_correlation: pd.DataFrame
    generated_correlation: pd.DataFrame
    unexplained: pd.DataFrame
    """first, second, gap, joined: the pairs whose dependence the generated rows get wrong, worst first."""


def assess(real: pd.DataFrame, generated: pd.DataFrame, graph: Graph) -> Fidelity:
    """Compare the columns of `generated` with the same columns of `real`."""
    ours, theirs = _as_numbers(real, generated)
    return Fidelity(
        real_correlation=ours.rank().corr(),
        generated_correlation=theirs.rank().corr(),
        unexplained=unexplained_pairs(real, generated, graph),
    )


def two_sample_score(real: pd.DataFrame, generated: pd.DataFrame, seed: int = 0) -> Score:
    """The cross-validated accuracy of gradient-boosted trees, on equally many rows of each kind."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    rows = min(len(real), len(generated))
    if rows < FOLDS:
        raise InputError(f"Telling real from generated rows needs at least {FOLDS} of each.")
    rng = np.random.default_rng(seed)
    ours, theirs = (table.to_numpy()[rng.permutation(len(table))[:rows]] for table in _as_numbers(real, generated))
    # Generated rows have no gaps, so they get the real ones': otherwise a gap alone would give a row away.
    theirs[np.isnan(ours)] = np.nan
    table = np.vstack([ours, theirs])
    table = table[:, ~np.isnan(table).all(axis=0)]
    classifier = HistGradientBoostingClassifier(min_samples_leaf=min(20, max(rows // 5, 1)), random_state=seed % 2**32)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed % 2**32)
    accuracy = cross_val_score(classifier, table, np.repeat([0, 1], rows), cv=folds).mean()
    return Score(accuracy=float(accuracy), margin=float(np.sqrt(0.5 / rows)))


def unexplained_pairs(real: pd.DataFrame, generated: pd.DataFrame, graph: Graph) -> pd.DataFrame:
    """Compare each pair's cross-table of quartiles, which also shows dependence that is not a straight line.

    `gap` is the root of the mean square contingency between the two tables. `joined` says whether the pair has an edge.
    """
    ours, theirs = _as_numbers(real, generated)
    bins = pd.concat([ours, theirs]).apply(_quartiles).to_numpy()
    (joint, apart, rows), (new_joint, new_apart, new_rows) = map(_cross_tables, np.split(bins, [len(ours)]))
    variance = np.maximum(joint + new_joint, apart + new_apart) / 2
    misfit = (((joint - apart) - (new_joint - new_apart)) ** 2 / np.maximum(variance, 1e-12)).sum(axis=(1, 3))
    first, second = np.triu_indices(ours.shape[1], 1)
    chance = chdtrc((BINS - 1) ** 2, misfit / (1 / rows + 1 / new_rows))[first, second]
    pairs = pd.DataFrame({"first": ours.columns[first], "second": ours.columns[second]})
    pairs["gap"] = np.sqrt(misfit[first, second])
    pairs = pairs[(chance * len(pairs) < FALSE_ALARMS) & (pairs["gap"] > SMALLEST_GAP)]
    edges = set(map(frozenset, graph.edges))
    joined = [frozenset(pair) in edges for pair in zip(pairs["first"], pairs["second"], strict=True)]
    return pairs.assign(joined=np.array(joined, bool)).sort_values("gap", ascending=False, ignore_index=True)


def _as_numbers(real: pd.DataFrame, generated: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables as floats, with categories numbered alike and NaN for what is missing."""
    numbers = {}
    for name in generated:
        both = pd.concat([real[name], generated[name]])
        if both.dtype.kind in "iuf":
            numbers[name] = both.to_numpy(float, na_value=np.nan)
        else:
            codes = pd.factorize(both, sort=True)[0]
            numbers[name] = np.where(codes < 0, np.nan, codes)
    table = pd.DataFrame(numbers).replace([np.inf, -np.inf], np.nan)
    return table[: len(real)], table[len(real) :]


def _quartiles(column: pd.Series) -> pd.Series:
    if column.nunique() <= BINS:
        return column.rank(method="dense") - 1
    return (column.rank(pct=True) * BINS - 1e-9) // 1


def _cross_tables(bins: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair, over the rows that have both: the table, the table under independence, and the row count."""
    variables = bins.shape[1]
    indicators = (bins[:, :, None] == np.arange(BINS)).reshape(len(bins), -1).astype(np.float32)
    counts = (indicators.T @ indicators).reshape(variables, BINS, variables, BINS)
    rows = np.maximum(counts.sum(axis=(1, 3), keepdims=True), 1)
    joint = counts / rows
    return joint, joint.sum(axis=3, keepdims=True) * joint.sum(axis=1, keepdims=True), rows[:, 0, :, 0]
