"""The Graph page in Chromium, with real clicks on painted edges."""

from dataclasses import replace
from io import BytesIO
from itertools import pairwise

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.graphs.edits import add_hidden
from causal_core.io.graphs import parse_graph
from causal_core.methods.signs import signed
from tests.browser.graph_view import click_on, drawn_edges, drawn_nodes, picture, point_of, upload_project
from tests.made_up import result_with

DATA = cc.simulate([("A", "C", 1.0), ("C", "B", 1.0), ("B", "D", 0.01), ("A", "E", -1.0)], rows=400)
FIRST = result_with([("A", "C", 0.9), ("C", "B", 0.8), ("E", "A", 0.7), ("A", "B", 0.3)], DATA.frame.columns)
SECOND = result_with([("A", "C"), ("A", "E")], DATA.frame.columns, method="pc")


def headline(visitor, text):
    expect(visitor.page.locator("h1")).to_have_text(text)
    visitor.settle()


def offset(visitor, name, pane):
    """A node's place within its pane."""
    box = picture(visitor).locator(".canvas").nth(pane).bounding_box()
    x, y = point_of(visitor, name, pane=pane)
    return pytest.approx((x - box["x"], y - box["y"]), abs=1.5)


def test_clicking_edges_explains_them_and_edits_make_a_new_run_that_can_be_undone(visitor):
    upload_project(visitor, DATA, FIRST)
    headline(visitor, "3 errors")
    assert drawn_edges(visitor, 1) == {
        ("A", "C"): "correct",
        ("C", "B"): "correct",
        ("A", "E"): "reversed",
        ("B", "D"): "missing",
    }
    click_on(visitor, "B", "D", pane=1)
    visitor.sees("partial residuals of D")
    visitor.sees("too weak for 400 rows")

    click_on(visitor, "A", "B")
    visitor.sees("partial residuals of B given its other parents: C")
    visitor.sees("shortcuts the path A → C → B")
    visitor.click("Reverse")
    visitor.sees("cycle B → A → C → B")
    visitor.page.get_by_role("button", name="Remove", exact=True).dblclick(delay=150)
    headline(visitor, "2 errors")
    visitor.sees("You removed this edge")
    visitor.sees("Run 2: Order search, edited")

    click_on(visitor, "D")
    visitor.select("Add an edge to…", "C")
    headline(visitor, "3 errors")
    visitor.click("Undo")
    headline(visitor, "2 errors")
    visitor.click("Undo")
    headline(visitor, "3 errors")
    visitor.sees("Run 1: Order search")


def test_panes_move_together_and_positions_outlive_a_threshold_and_a_switch_of_run(visitor):
    upload_project(visitor, DATA, SECOND, FIRST)
    page, start = visitor.page, offset(visitor, "C", 0)
    x, y = point_of(visitor, "C")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 10, steps=4)
    page.mouse.up()
    visitor.settle()
    dragged = offset(visitor, "C", 1)
    assert offset(visitor, "C", 0).expected == dragged != start.expected
    page.keyboard.down("Control")
    page.mouse.wheel(0, 100)
    page.keyboard.up("Control")
    page.wait_for_timeout(100)
    zoomed = offset(visitor, "A", 1)
    assert offset(visitor, "A", 0).expected == zoomed and picture(visitor).evaluate("root => root.view.steered")
    dragged = offset(visitor, "C", 1)

    page.get_by_role("button", name="1 Reversed").click()
    assert "reversed" not in {*drawn_edges(visitor, 0).values(), *drawn_edges(visitor, 1).values()}
    page.get_by_role("slider").press("ArrowRight")
    headline(visitor, "2 errors")
    assert ("A", "B") not in drawn_edges(visitor) and offset(visitor, "C", 0).expected == dragged
    visitor.click("Export")
    assert set(parse_graph(visitor.download("Edges (CSV)").decode()).edges) == {("A", "C"), ("C", "B"), ("E", "A")}
    assert b'class="reversed"' not in visitor.download("Picture (SVG)")
    page.keyboard.press("Escape")

    visitor.select("Run", "Run 1")
    visitor.sees("Run 1: PC")
    assert offset(visitor, "C", 0).expected == dragged and offset(visitor, "A", 0).expected == zoomed
    visitor.pick("Two runs")
    visitor.sees("1 Only right")
    visitor.sees("The runs differ on 1 pair")
    visitor.pick("Metrics, beside the baselines")
    visitor.sees("Sort by variance")


def test_awkward_names_stay_text_in_every_view_and_in_the_png(visitor):
    names = ["<img src=x>", "![a](b)", "=1+1", "IL-1β", 'a"b']
    data = cc.simulate(list(pairwise(names)), rows=200)
    upload_project(visitor, data, result_with([*pairwise(names[:3]), (names[0], names[2])], data.frame.columns))
    page = visitor.page
    assert drawn_nodes(visitor) == set(names)
    visitor.sees("shortcuts the path <img src=x> → ![a](b) → =1+1")
    page.mouse.move(*point_of(visitor, *names[:2]))
    expect(picture(visitor).locator(".tip").first).to_have_text("<img src=x> → ![a](b) · correct")
    click_on(visitor, names[1])
    visitor.sees("Parents: <img src=x>")
    visitor.pick("Matrix")
    expect(page.locator(".ytick")).to_contain_text(names)
    cell = page.locator(".scatterlayer .point").first.bounding_box()
    page.mouse.click(cell["x"] + cell["width"] / 2, cell["y"] + cell["height"] / 2, delay=50)
    visitor.sees("of what <img src=x> leaves unexplained")
    assert not page.get_by_test_id("stMain").locator("img").count()
    visitor.click("Export")
    png = Image.open(BytesIO(visitor.download("Picture (PNG)"))).convert("RGB")
    assert {(0xB8, 0x12, 0x3F), (0x1D, 0x6F, 0xE0)} <= {colour for _, colour in png.getcolors(100_000)}


def test_a_large_graph_with_no_truth_opens_on_a_part_and_can_be_searched(visitor):
    data = cc.simulate([(f"G{i // 2}", f"G{i}", (-1) ** i) for i in range(2, 80)], rows=300)
    upload_project(visitor, replace(data, truth=None), signed(result_with(data.truth.edges, data.frame.columns), data))
    visitor.sees("Showing 22 of 79 variables")
    visitor.page.get_by_role("combobox", name="Find a variable").fill("G10")
    visitor.page.get_by_role("option", name="G10", exact=True).click()
    visitor.sees("Parents: G5")
    visitor.settle()
    assert drawn_edges(visitor) == {("G5", "G10"): "raises", ("G10", "G20"): "raises", ("G10", "G21"): "lowers"}
    visitor.select("Show its", "Ancestors")
    visitor.sees("1 Lowers")
    assert drawn_nodes(visitor) == {"G1", "G2", "G5", "G10"}


def test_an_answer_directs_lines_at_once_and_a_hidden_cause_can_be_named_removed_and_added(visitor):
    whole = cc.simulate([("A", "B", 1.0), ("B", "C", 1.0), ("U", "D", 2.0), ("U", "E", 2.0)], rows=400).frame
    data = replace(
        as_dataset(whole.drop(columns="U")), annotations=pd.DataFrame({"batch": (whole["U"] > 0).astype(str)})
    )
    result = result_with(["AB", "BC", ("C", "D", 0.2)], "ABCDE", lines=[("A", "B"), ("B", "C")])
    upload_project(visitor, data, replace(add_hidden(result, "H", {"D": 1, "E": 1}, whole["U"]), edited=False))
    page = visitor.page
    page.get_by_role("slider").press("ArrowRight")
    headline(visitor, "2 edges")
    visitor.sees("Does B come before or after A and C?")
    visitor.click("Neither, or I don't know")
    visitor.sees("Which comes first, A or B?")
    visitor.click("A comes first")
    visitor.sees("That directed 2 lines")
    page.get_by_role("slider").press("ArrowLeft")
    headline(visitor, "3 edges")
    click_on(visitor, "B", "C")
    visitor.sees("follows from an answer of yours")

    click_on(visitor, "H")
    visitor.sees("This looks like batch")
    page.get_by_placeholder("Give it a name").fill("site")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stColumn").first).to_contain_text("site")
    assert drawn_edges(visitor)["site", "D"] == "hidden"
    visitor.click("Remove")
    visitor.sees("Click an edge")
    assert drawn_nodes(visitor) == set("ABCDE")
    click_on(visitor, "D")
    visitor.click("Add a hidden cause")
    page.get_by_role("combobox", name="Something unmeasured acts on D").click()
    page.get_by_role("option", name="E", exact=True).click()
    page.keyboard.press("Escape")
    visitor.click("Add it")
    visitor.sees("This looks like batch")
