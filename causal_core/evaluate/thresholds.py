"""How a result scores at each setting of the confidence slider."""

import pandas as pd

from causal_core.evaluate.report import Report
from causal_core.result import Result


def threshold_curve(result: Result, report: Report) -> pd.DataFrame:
    """confidence, edges, precision and recall of the edges at least that confident, the most confident first.

    `report` scores the whole result. An edge's status does not depend on the others, so one pass does it.
    """
    edges = result.edges.merge(report.edges, on=["source", "target"])
    right = edges["status"].isin(["correct", "undecided"])
    scored = right | edges["status"].isin(["reversed", "extra"])
    counts = pd.DataFrame({"edges": 1, "right": right, "scored": scored}, index=edges.index)
    running = counts.groupby(edges["confidence"]).sum().iloc[::-1].cumsum()
    true = sum(report.counts[status] for status in ("correct", "undecided", "reversed", "missing"))
    scores = {"precision": running["right"] / running["scored"], "recall": running["right"] / max(true, 1)}
    return running[["edges"]].assign(**scores).reset_index()
