"""A newcomer's whole path: data, both methods, their errors against the truth, and new rows."""

from io import BytesIO

import pandas as pd
from playwright.sync_api import expect

import causal_core as cc
from tests.browser.graph_view import drawn_edges, picture


def sees_errors(visitor, data, method):
    """The picture highlights what Python finds for the same data."""
    visitor.page.wait_for_url("**/graph")
    picture(visitor).wait_for()
    report = cc.compare(cc.discover(data, method), data.truth)
    expect(visitor.page.locator("h1")).to_contain_text(f"{report.errors} error")
    visitor.settle()
    drawn = {**drawn_edges(visitor, pane=1), **drawn_edges(visitor, pane=0)}
    assert report.statuses.items() <= drawn.items()


def runs(visitor, label):
    visitor.go("Discover")
    visitor.pick(label)
    visitor.click("Run")


def finishes_the_loop(visitor, data):
    """From D³PM's graph, through PAIRE's, to a download."""
    sees_errors(visitor, data, "d3pm")
    runs(visitor, "PAIRE")
    sees_errors(visitor, data, "paire")
    visitor.click("Generate data from this graph")
    visitor.sees("The start of 1,000 new rows")
    rows = pd.read_csv(BytesIO(visitor.download("Download CSV")))
    assert (len(rows), list(rows)) == (1000, list(data.frame))
    assert ((rows.median() - data.frame.median()).abs() < data.frame.std() / 3).all()


def test_sachs_then_simulated_data_then_their_own_files(visitor, tmp_path):
    visitor.open()
    visitor.click("Run D³PM")
    finishes_the_loop(visitor, cc.load_example("sachs"))

    visitor.go("Start")
    visitor.click("Simulate data")
    visitor.click("Draw data")
    runs(visitor, "D³PM")
    finishes_the_loop(visitor, cc.simulate(variables=10))

    own = cc.simulate([("rain", "wet"), ("sprinkler", "wet"), ("wet", "slippery")], mechanism="f1", rows=300)
    cc.write_graph(own.truth, tmp_path / "truth.csv")
    visitor.go("Start")
    visitor.click("Upload a table")
    visitor.upload("Data file", "garden.csv", own.frame.to_csv(index=False))
    visitor.sees("300 rows × 4 variables")
    visitor.pick("True graph")
    visitor.upload("True graph file", "truth.csv", (tmp_path / "truth.csv").read_text())
    visitor.sees("with 3 true edges")
    runs(visitor, "D³PM")
    finishes_the_loop(visitor, own)


def test_a_cancelled_run_says_so_and_leaves_no_graph(visitor):
    visitor.open('/discover?example=sachs&method=d3pm&options={"preset":"paper"}')
    visitor.page.get_by_role("button", name="Run", exact=True).click()
    visitor.sees("Training loss")
    visitor.click("Cancel")
    visitor.sees("D³PM was cancelled")
    visitor.pick("PC")  # Like a late poll, it draws the page again.
    visitor.sees("D³PM was cancelled")
    visitor.go("Graph")
    visitor.sees("No method has run")


def test_a_link_with_huge_values_gets_a_message(visitor):
    visitor.open('/discover?scenario={"variables":1000000}')
    visitor.sees("A link can ask for at most 200 variables")


def test_knowledge_binds_every_method_of_run_all_and_stability_follows(visitor):
    visitor.open("/discover?example=hidden")
    visitor.pick("Prior knowledge")
    visitor.pick("File")
    visitor.upload("Tetrad knowledge file", "knowledge.txt", "/knowledge\nrequiredirect\nPrice Traffic\n")
    visitor.sees("Every run obeys 1 required edge")
    visitor.click("Run all")
    visitor.sees("All suitable methods")
    expect(visitor.page.get_by_test_id("stDataFrame").first).to_contain_text("GES")
    visitor.select("Run to open", "Order search")
    visitor.click("Open its graph")
    picture(visitor).wait_for()
    assert drawn_edges(visitor)["Price", "Traffic"] in ("given", "extra", "reversed")
    visitor.pick("Stability: would other samples give these edges?")
    visitor.click("Check stability")
    visitor.sees("returned in more than 90% of the reruns")
