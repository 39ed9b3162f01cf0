import pandas as pd
import pytest

import causal_core as cc
from causal_core.evaluate.thresholds import threshold_curve, threshold_stops
from causal_core.graphs.edits import at_threshold
from tests.made_up import flawed_result


def test_each_point_of_the_curve_is_the_score_of_the_graph_at_that_threshold():
    truth = cc.simulate(variables=15, rows=20).truth
    result = flawed_result(truth)
    for point in threshold_curve(result, cc.compare(result, truth)).itertuples():
        metrics = cc.compare(at_threshold(result, point.confidence), truth).metrics
        assert (point.precision, point.recall) == pytest.approx((metrics["precision"], metrics["recall"]))


def test_each_stop_of_the_slider_drops_an_edge_even_where_confidences_bunch_near_one():
    confidence = pd.Series([0.29, 0.57, 0.9991, 0.99983, 1.0, 1.0])
    assert [(confidence >= stop).sum() for stop in threshold_stops(confidence)] == [6, 5, 4, 3, 2]
    assert threshold_stops(confidence[4:]) == threshold_stops(confidence[:0]) == [0]
