import causal_core as cc
from tests.browser.graph_view import click_on, drawn_edges, picture, upload_project


def test_the_suggested_experiment_runs_directs_the_lines_and_shows_its_evidence(visitor):
    data = cc.simulate([("A", "B", 1.0), ("B", "C", 1.0)])
    upload_project(visitor, data, cc.discover(data, "order"))
    visitor.sees("Perturbing B would direct two open edges.")
    visitor.page.get_by_role("button", name="Run this experiment").click()
    visitor.page.wait_for_url("**/discover*")
    visitor.page.wait_for_url("**/graph")
    picture(visitor).wait_for()
    visitor.settle()
    assert drawn_edges(visitor) == {("A", "B"): "correct", ("B", "C"): "correct"}
    click_on(visitor, "A", "B")
    visitor.sees("A hardly moves when B is perturbed.")
