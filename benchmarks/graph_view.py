"""The Graph page's speed in Chromium, from a click to the drawn picture, and the time to compare large graphs.

Run it as `python -m benchmarks.graph_view [VARIABLES ...]`.
"""

import os
import sys
import tempfile
import time
from statistics import median

import causal_core as cc
from causal_core.project.folders import HOME_VARIABLE
from tests.browser.driver import Server, Visitor, launch_chromium
from tests.browser.graph_view import picture, upload_project
from tests.made_up import flawed_result

REPEATS = 3
# The clock runs in the page, from the last click to the first frame after the change.
STOPWATCH = """(watched) => {
  const host = () => [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")].find((e) => e.shadowRoot);
  const read = {
    picture: () => host()?.shadowRoot.querySelector(".graph-view")?.dataset.drawn,
    inspector: () => document.querySelector("[data-testid=stColumn] [data-testid=stMarkdown]")?.textContent,
  }[watched];
  const before = read();
  let pressed;
  addEventListener("pointerup", (event) => (pressed = event.timeStamp), true);
  window.elapsed = new Promise((done, fail) => {
    setTimeout(() => fail(new Error(`The ${watched} did not change.`)), 30000);
    const look = () => (read() && read() !== before ? done(performance.now() - pressed) : requestAnimationFrame(look));
    look();
  });
}"""


def seconds(visitor, act, watched="picture"):
    visitor.page.wait_for_timeout(400)
    visitor.page.evaluate(STOPWATCH, watched)
    act()
    elapsed = visitor.page.evaluate("window.elapsed") / 1000
    visitor.settle()
    return elapsed


def visible_edge(visitor, skip):
    """A point of the left pane at which a click meets an edge."""
    return picture(visitor).evaluate(
        """(root, skip) => {
          const pane = root.view.panes[0], box = pane.canvas.getBoundingClientRect();
          const y = 100 + 60 * skip;
          for (let x = 20; x < box.width; x += 5)
            if (pane.namesAt({ x, y }).length === 2) return [box.x + x, box.y + y];
        }""",
        skip,
    )


def time_page(visitor, server, variables):
    data = cc.simulate(variables=variables, edges_per_variable=2 if variables < 100 else 4, rows=1000, seed=0)
    upload_project(visitor, data, flawed_result(data.truth, 1), flawed_result(data.truth, 2))
    server.wait_until_idle()
    page, times = visitor.page, {}

    def note(name, act, watched="picture"):
        times.setdefault(name, []).append(seconds(visitor, act, watched))

    def choose_run(number):
        page.get_by_role("combobox", name="Run").first.click()
        page.get_by_role("option", name=f"Run {number}").click()

    for repeat in range(REPEATS):
        visitor.go("Start")
        note("open the page", page.get_by_test_id("stSidebarNav").get_by_role("link", name="Graph").click)
        if variables > 50:
            note("show all", page.get_by_text("Show all", exact=True).click)
        note("overlay", page.get_by_text("Overlay", exact=True).click)
        note("side by side", page.get_by_text("Side by side", exact=True).click)
        note("switch run", lambda repeat=repeat: choose_run(1 + repeat % 2))
        track = page.get_by_test_id("stSlider").bounding_box()
        stop = (
            track["x"] + track["width"] * (0.1 + 0.1 * repeat),
            page.get_by_test_id("stSliderThumbValue").bounding_box()["y"] + 28,
        )
        note("move the slider", lambda stop=stop: page.mouse.click(*stop))
        at = visible_edge(visitor, repeat)
        note("click an edge, to its explanation", lambda at=at: page.mouse.click(*at), "inspector")
    print(f"{variables:,} variables, {len(data.truth.edges):,} true edges")
    for name, taken in times.items():
        print(f"  {name:34} median {median(taken):.2f} s, slowest {max(taken):.2f} s")


def time_comparison():
    truth = cc.simulate(variables=5000, edges_per_variable=4, rows=10, seed=0).truth
    result = flawed_result(truth)
    started = time.perf_counter()
    report = cc.compare(result, truth)
    metrics, _ = report.metrics, report.edges
    compared = time.perf_counter()
    metrics["sid"]
    print(f"5,000 variables: compare {compared - started:.2f} s, then SID {time.perf_counter() - compared:.2f} s")


def main():
    sizes = [int(size) for size in sys.argv[1:]] or [30, 1000, 5000]
    if 5000 in sizes:
        time_comparison()
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        with Server() as server, launch_chromium() as browser:
            for variables in sorted(set(sizes) - {5000}):
                with Visitor(browser, server.url) as visitor:
                    time_page(visitor, server, variables)


if __name__ == "__main__":
    main()
