from io import BytesIO

import pandas as pd

import causal_core as cc
from tests.browser.graph_view import click_on, drawn_edges, upload_project


def test_a_series_shows_its_loop_its_lagged_relation_and_how_it_goes_on(visitor):
    data = cc.load_example("series")
    upload_project(visitor, data, cc.discover(data))
    assert {("Hares", "Lynx"), ("Lynx", "Hares")} <= drawn_edges(visitor).keys()
    click_on(visitor, "Rain", "Grass")
    visitor.sees("At lags above 0, Rain comes first")
    visitor.go("Generate")
    visitor.sees("to Rain changes")
    visitor.pick("Continue the series")
    visitor.sees("Grey is real")
    rows = pd.read_csv(BytesIO(visitor.download("Download CSV")))
    assert list(rows) == list(data.frame)
    assert rows["Date"].min() > data.frame["Date"].max()
