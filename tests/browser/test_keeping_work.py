"""No click discards work, and what is run or downloaded is what is on screen."""

import tomllib
from io import BytesIO

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import causal_core as cc
from causal_core.io.text import Upload
from tests.browser.graph_view import picture
from tests.files import workbook


def saved_project(visitor):
    visitor.page.get_by_text("Project file").click()
    return cc.open_project(Upload("work.causal", visitor.download("Save project")))


def test_an_upload_outlasts_a_refused_sheet_and_an_example_and_keeps_its_answers(visitor):
    age, dose, noise = np.random.default_rng(0).normal(size=(3, 200))
    people = pd.DataFrame({"age": age, "dose": dose, "cure": age + dose + noise, "site": ["a", "b"] * 100})
    lab = pd.DataFrame({"crp": [*np.arange(30) / 7, "n.d."], "ldl": np.arange(31) ** 2})
    visitor.open("/data?source=upload")
    visitor.upload("Data file", "trial.xlsx", workbook(People=people, Lab=lab))
    visitor.sees("200 rows × 4 variables")
    visitor.select("Sheet", "Lab")
    visitor.sees("Your current data are unchanged")
    visitor.click("Dismiss")
    visitor.pick("Column types")
    visitor.select("Column", "site")
    visitor.select("Type", "Batch or condition")
    visitor.sees("3 variables and 1 other column")

    visitor.click("Find the causes")
    expect(visitor.page.get_by_role("checkbox", name="Nothing here causes age")).to_be_checked()
    visitor.select("Came last", "cure")
    visitor.sees("Every run obeys 2 tiers")
    visitor.open("/discover?example=sachs&method=pc")
    expect(visitor.page.get_by_text("Every run obeys")).to_have_count(0)
    visitor.select("Data set", "trial.xlsx")
    visitor.sees("Every run obeys 2 tiers")
    visitor.click("Run")
    picture(visitor).wait_for()
    visitor.go("Discover")
    expect(visitor.page.get_by_test_id("stDataFrame")).to_contain_text("age first; 2 tiers")

    visitor.select("Data set", "Sachs")
    visitor.go("Data")
    visitor.click("Delete")
    visitor.click("Yes, delete")
    visitor.sees("3 variables and 1 other column")
    project = saved_project(visitor)
    assert [entry.name for entry in project.entries] == ["trial.xlsx"]
    assert set(project.run.result.graph.edges) == {("age", "cure"), ("dose", "cure")}


def test_a_download_has_the_value_that_was_just_typed_over_a_slow_connection(visitor):
    visitor.slow_down(0.4)
    visitor.open("/experiments")
    for seeds in (3, 7):
        visitor.page.get_by_label("Seeds", exact=True).fill(str(seeds))
        sweep = tomllib.loads(visitor.download("Download as a file").decode())
        assert sweep["seeds"] == list(range(seeds))
    visitor.open('/discover?scenario={"graph":"chain"}')
    visitor.sees("3 variables")
    visitor.page.get_by_role("link", name="Generate", exact=True).click()
    visitor.page.get_by_role("spinbutton", name="Rows").fill("77")
    assert len(pd.read_csv(BytesIO(visitor.download("Download CSV")))) == 77
