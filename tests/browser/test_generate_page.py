from io import BytesIO

import pandas as pd

import causal_core as cc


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

    visitor.pick("Dose and response")
    visitor.sees("Mean of")
    visitor.pick("Is it faithful?")
    visitor.sees("50% is a coin toss")
    visitor.sees("Correlation: real minus generated")
    visitor.settle()
