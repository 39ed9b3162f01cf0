"""How a result scores at each setting of the confidence slider."""

import math
from itertools import islice

import numpy as np
import pandas as pd

from causal_core.evaluate.report import Report
from causal_core.graphs.result import Result

_MOST_STOPS = 100


def threshold_curve(result: Result, report: Report) -> pd.DataFrame:
    """confidence, edges, precision and recall of the edges at least that confident, the most confident first.

    `report` scores the whole result. An edge's status does not depend on the others, so one pass does it.
    """
    edges = result.edges.drop_duplicates(["source", "target"]).merge(report.edges, on=["source", "target"])
    right = edges["status"].isin(["correct", "undecided"])
    scored = right | edges["status"].isin(["reversed", "extra"])
    counts = pd.DataFrame({"edges": 1, "right": right, "scored": scored}, index=edges.index)
    running = counts.groupby(edges["confidence"]).sum().iloc[::-1].cumsum()
    recall = running["right"] / max(report.true_edges, 1)
    return running[["edges"]].assign(precision=running["right"] / running["scored"], recall=recall).reset_index()


def threshold_stops(confidence: pd.Series) -> list[float]:
    """Round settings for the slider, from 0 up. Each one drops more edges, however the confidences bunch up."""
    levels = np.unique(confidence.dropna())
    gaps = np.unique(np.linspace(1, len(levels) - 1, min(max(len(levels) - 1, 0), _MOST_STOPS)).astype(int))
    stops = [0.0]
    for low, high in zip(levels[gaps - 1], levels[gaps], strict=True):
        rounded = (math.floor(round(high * 10**digits, 6)) / 10**digits for digits in range(2, 7))
        stops += list(islice((stop for stop in rounded if low < stop <= high), 1))
    return stops
