"""The metrics by name, each explained in a line, and the table that sets them beside the baselines."""

from statistics import fmean

import pandas as pd

from causal_core.data.dataset import Dataset
from causal_core.evaluate.baselines import baseline_reports
from causal_core.evaluate.report import Report

METRICS = {
    "errors": ("Errors", "Reversed + extra + missing. Lower is better."),
    "undecided": ("Undecided", "Right pairs that were left without a direction."),
    "shd": ("SHD, DAG", "Pairs to change to reach the true graph."),
    "shd_cpdag": ("SHD, CPDAG", "The same, between the two equivalence classes."),
    "sid": ("SID", "Pairs whose intervention effect would be wrong."),
    "precision": ("Precision", "Predicted edges that are correct or undecided."),
    "recall": ("Recall", "True edges found as correct or undecided."),
    "fdr": ("FDR", "Predicted edges that are extra or reversed."),
    "skeleton_f1": ("F1, skeleton", "Match of the pairs, in any direction. 1 is perfect."),
    "v_structure_f1": ("F1, v-structures", "Match of the colliders with unlinked causes."),
    "identifiable_f1": ("F1, identifiable edges", "Match of the arrows that all equivalent graphs share."),
    "auroc": ("AUROC", "Chance that a true edge outranks a false one."),
    "auprc": ("AUPRC", "Precision, averaged down the ranking."),
    "early_precision": ("Early precision", "Precision of the top k, for k true edges."),
    "lag_f1": ("F1, with lags", "Match of the edges, each at its right lag."),
    "hidden_found": ("Hidden causes found", "Those that share at least two children with a true one."),
    "hidden_extra": ("Hidden causes extra", "Those that match no true one."),
    "hidden_missing": ("Hidden causes missed", "True ones that nothing matches."),
    "hidden_f1": ("F1, hidden causes", "Match of the links from hidden causes to variables."),
}
UNDEFINED, NOT_COMPUTED = "–", "…"


def metrics_table(report: Report, data: Dataset, *, slow: bool = False) -> pd.DataFrame:
    """A row for each metric, and a column of text for the result and each baseline. `slow` adds a large graph's SID."""
    columns = {"This result": [report], **baseline_reports(report, data)}
    keys = [key for key in METRICS if key in report.metrics or key in report.metrics.slow]
    table = {"Metric": [METRICS[key][0] for key in keys]}
    table |= {title: [_cell(reports, key, slow) for key in keys] for title, reports in columns.items()}
    return pd.DataFrame(table | {"Meaning": [METRICS[key][1] for key in keys]})


def _cell(reports: list[Report], key: str, slow: bool) -> str:
    if not slow and key in reports[0].metrics.slow and key not in reports[0].metrics:
        return NOT_COMPUTED
    values = [value for report in reports if (value := report.metrics.get(key)) is not None]
    if not values:
        return UNDEFINED
    return f"{fmean(values):,.0f}" if isinstance(values[0], int) else f"{fmean(values):.2f}"
