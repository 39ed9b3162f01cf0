"""Each feature's seconds through Python, the command and the browser: python -m benchmarks.doors."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd

import causal_core as cc
from benchmarks.yardstick import FIRST_SEED, timed
from causal_core.methods.registry import METHODS
from causal_core.project.folders import HOME_VARIABLE
from causal_core.ui.navigation import TITLES
from tests.browser.driver import PATIENCE_MS, Server, Visitor, launch_chromium
from tests.browser.graph_view import picture

INPUTS = {
    "small": {"graph": "ws", "variables": 14, "mechanism": "f2", "noise": "laplace", "rows": 700},
    "large": {"graph": "sbm", "variables": 70, "mechanism": "f1", "noise": "laplace", "rows": 5000},
}
TIMED_METHODS = ("auto", "d3pm", "paire")
# The clock runs in the page, from a click to the first frame in which the new page is whole.
CLICK_TO_DRAWN = """() => {
  const title = () => document.querySelector("h1")?.textContent, before = title();
  const idle = () => document.querySelector("[data-test-script-state=notRunning]");
  let pressed;
  addEventListener("pointerup", (event) => (pressed = event.timeStamp), { capture: true, once: true });
  window.elapsed = new Promise((done, fail) => {
    setTimeout(() => fail(new Error("The page did not change.")), 30000);
    const look = () =>
      title() && title() !== before && idle() ? done(performance.now() - pressed) : requestAnimationFrame(look);
    look();
  });
}"""


def command(*arguments):
    program = Path(sys.executable).with_name("causal-explorer")
    return timed(subprocess.run, [program, *map(str, arguments)], check=True, capture_output=True)[1]


def through_python(scenario, table, truth):
    times = {"simulate": timed(cc.simulate, **scenario)[1]}
    data, times["read"] = timed(cc.read_data, table)
    for method in TIMED_METHODS:
        result, times[method] = timed(cc.discover, data, method)
    times["compare"] = timed(lambda: cc.compare(result, cc.read_graph(truth)).metrics)[1]
    times["fit and sample"] = timed(lambda: cc.fit_model(data, result).sample(1000))[1]
    return times


def through_the_command(scenario, table, truth):
    found = table.with_name("found.csv")
    times = {"simulate": command("simulate", *(f"--{name}={value}" for name, value in scenario.items()))}
    times["read"] = command("inspect", table)
    times |= {method: command("discover", table, "--method", method, "--out", found) for method in TIMED_METHODS}
    return times | {"compare": command("compare", found, truth), "fit and sample": command("sample", table, found)}


def until_seen(target, act, *arguments):
    started = time.perf_counter()
    act(*arguments)
    # Asking from here many times a second would take a good part of a core from the job that is timed.
    target.wait_for(timeout=PATIENCE_MS)
    return time.perf_counter() - started


def through_the_browser(visitor, table, truth):
    """A run lasts until its graph is drawn beside the truth, so it includes the comparison."""
    page, times = visitor.page, {}
    visitor.open("/data?source=upload")
    uploaded = page.get_by_role("heading", name=table.name)
    times["read"] = until_seen(uploaded, visitor.upload, "Data file", table.name, table.read_text())
    visitor.pick("True graph")
    visitor.upload("True graph file", truth.name, truth.read_text())
    visitor.sees("true edges")
    for method in TIMED_METHODS:
        visitor.go("Discover")
        visitor.pick(METHODS[method].label)
        times[method] = until_seen(picture(visitor), page.get_by_role("button", name="Run", exact=True).click)
    generate = page.get_by_role("button", name="Generate data from this graph")
    times["fit and sample"] = until_seen(page.get_by_text("The start of 1,000 new rows"), generate.click)
    clicks = {title: [click_seconds(visitor, title) for _ in range(3)] for title in TITLES.values()}
    return times | {f"open {title}": median(seconds) for title, seconds in clicks.items()}


def click_seconds(visitor, title):
    visitor.go("Start" if title != "Start" else "Workshop")
    visitor.page.wait_for_timeout(300)
    visitor.page.evaluate(CLICK_TO_DRAWN)
    visitor.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).click()
    return visitor.page.evaluate("window.elapsed") / 1000


def from_launch(browser, home):
    """Until the Start page is whole, and then from an immediate click until Sachs is drawn."""
    with Visitor(browser, "") as visitor:
        started, page = time.perf_counter(), visitor.page
        with Server(env=home) as server:
            until_seen(page.get_by_role("button", name="Take a lesson"), page.goto, server.url)
            opened = time.perf_counter() - started
            drawn = until_seen(picture(visitor), page.get_by_role("button", name="Run D³PM").first.click)
            page.close()
    return opened, drawn


def main():
    with tempfile.TemporaryDirectory() as folder, launch_chromium() as browser:
        home, times = {HOME_VARIABLE: folder}, {}
        for arguments in (["--help"], *(["discover", "--example", "sachs", "-m", method] for method in TIMED_METHODS)):
            print(f"causal-explorer {' '.join(arguments)}: {median(command(*arguments) for _ in range(3)):.2f} s")
        opened, drawn = map(median, zip(*(from_launch(browser, home) for _ in range(3)), strict=True))
        print(f"From launch to the first page: {opened:.2f} s. From there to Sachs drawn: {drawn:.2f} s", flush=True)
        with Server(env=home) as server:
            with Visitor(browser, server.url) as visitor:
                visitor.open()
                server.wait_until_idle()
            for size, settings in INPUTS.items():
                scenario, table, truth = settings | {"seed": FIRST_SEED}, Path(folder, "a.csv"), Path(folder, "b.csv")
                data = cc.simulate(**scenario)
                data.frame.to_csv(table, index=False)
                cc.write_graph(data.truth, truth)
                if not times:
                    through_python(scenario, table, truth)  # This loads the libraries.
                times[size, "Python"] = through_python(scenario, table, truth)
                times[size, "command"] = through_the_command(scenario, table, truth)
                with Visitor(browser, server.url) as visitor:
                    times[size, "browser"] = through_the_browser(visitor, table, truth)
        print(pd.concat({door: pd.Series(own) for door, own in times.items()}, axis=1).round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main()
