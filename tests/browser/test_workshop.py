import io

import pandas as pd
from playwright.sync_api import expect

import causal_core as cc


def test_a_lesson_waits_for_a_guess_and_then_follows_its_controls(visitor):
    visitor.open("/workshop")
    visitor.click("Start")
    visitor.sees("how do talent and luck go together?")
    assert not visitor.page.get_by_text("What it showed").count()
    visitor.pick("They are still unrelated")
    visitor.click("Find out")
    visitor.sees("The first run says: The more talent, the less luck")
    visitor.sees("Holding the middle fixed made a link")
    visitor.pick("Chain")
    visitor.sees("Holding the middle fixed removed the link")
    visitor.page.reload()
    visitor.sees("Holding the middle fixed removed the link")


def test_the_challenge_shows_its_truth_only_after_submitting(visitor):
    received = []
    visitor.page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    visitor.open("/workshop?lesson=challenge")
    visitor.click("B → A")
    assert list(pd.read_csv(io.BytesIO(visitor.download("Download the data")))) == ["A", "B", "C", "D"]
    expect(visitor.page.get_by_test_id("stSidebar")).not_to_contain_text("Challenge")
    assert not any(b'"title": "True"' in frame for frame in received)

    other_tab = visitor.context.new_page()
    other_tab.goto(visitor.page.url)
    other_tab.get_by_role("button", name="Submit my graph").click()
    other_tab.get_by_role("button", name="Next round").wait_for()
    other_tab.close()
    visitor.click("No edge")
    visitor.sees("This graph has been submitted")
    expect(visitor.page.get_by_test_id("stDataFrame")).to_contain_text("PAIRE")
    assert any(b'"title": "True"' in frame for frame in received)
    visitor.click("Next round")
    visitor.sees("Round 2")
    visitor.sees("Submit my graph")


def test_a_sweep_outlives_a_failed_run_and_a_dot_opens_its_graph(visitor):
    page = visitor.page
    visitor.open("/experiments")
    for label, value in (("Rows", "5, 200"), ("Seeds", "1")):
        page.get_by_label(label, exact=True).fill(value)
        page.keyboard.press("Enter")
        visitor.settle()
    visitor.sees("6 runs. The limits")
    visitor.click("Run")
    visitor.sees("Every run")
    visitor.sees("1 run of PC failed")
    table = pd.read_csv(io.BytesIO(_download_table(visitor)))
    data = cc.simulate(rows=200)
    assert table.iloc[-1]["errors"] == cc.compare(cc.discover(data, "pc"), data.truth).errors

    page.locator(".scatterlayer .trace").last.locator(".point").click(force=True)
    page.wait_for_url("**/graph")
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Run 1: PC")
    expect(page.get_by_test_id("stSidebar")).to_contain_text(data.name)


def _download_table(visitor):
    visitor.pick("Every run")
    return visitor.download("Download the runs")
