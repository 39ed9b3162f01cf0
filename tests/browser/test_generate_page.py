from io import BytesIO

import pandas as pd

import causal_core as cc
from causal_core.graphs.result import EdgeRow, edge_table
from tests.browser.graph_view import click_on, upload_project


def test_a_visitor_downloads_rows_intervenes_and_checks_them(visitor):
    visitor.run_example("sachs", "order")
    visitor.go("Generate")
    visitor.sees("The start of 1,000 new rows")
    rows = pd.read_csv(BytesIO(visitor.download("Download CSV")))
    assert len(rows) == 1000
    assert list(rows) == list(cc.load_example("sachs").frame)
    assert (rows > 0).all(axis=None)

    visitor.pick("True graph")
    visitor.pick("Intervene")
    visitor.sees("Rows under this intervention")
    visitor.pick("Type values")
    value = visitor.page.get_by_role("spinbutton", name="PKA")
    value.fill("9000")
    value.press("Enter")
    visitor.sees("lies outside the observed range")
    visitor.settle()
    assert (pd.read_parquet(BytesIO(visitor.download("Download Parquet")))["PKA"] == 9000).all()

    visitor.pick("Effect")
    visitor.sees("One more unit of")
    visitor.pick("Is it faithful?")
    visitor.sees("50% is a coin toss")
    visitor.sees("Correlation: real minus generated")
    visitor.settle()


def test_two_clicks_lead_to_an_effect_and_an_answer_settles_its_open_direction(visitor):
    data = cc.simulate([("fever", "dose", 1.0), ("fever", "stay", 2.0), ("dose", "stay", 1.0)], rows=500)
    edges = edge_table(EdgeRow(*edge, directed=False, direction=0.6) for edge in data.truth.edges)
    ranking = edges[["source", "target"]].assign(score=1.0)
    upload_project(visitor, data, cc.Result(nodes=data.truth.nodes, edges=edges, ranking=ranking, method="order"))
    click_on(visitor, "dose")
    visitor.sees("Click another variable")
    click_on(visitor, "stay")
    visitor.click("Estimate the effect of dose on stay")
    visitor.sees("The effect depends on it")
    visitor.click("Yes, before")
    visitor.sees(str(cc.effect(data, data.truth, "dose", "stay")))
