"""Auto on 70 × 5,000 in Python and in the browser, and who uses the cores: python -m benchmarks.browser_job."""

import json
import tempfile
import time

import pandas as pd
import psutil

import causal_core as cc
from benchmarks.doors import INPUTS
from benchmarks.yardstick import FIRST_SEED
from causal_core.project.folders import HOME_VARIABLE
from tests.browser.driver import Server, Visitor, launch_chromium
from tests.browser.graph_view import picture

SCENARIO = INPUTS["large"] | {"seed": FIRST_SEED}
PATIENCE_MS = 600_000


def measured(act, **groups):
    """The seconds on the clock, and the CPU seconds of each group of processes."""

    def clocks():
        spent = {name: sum(sum(each.cpu_times()[:2]) for each in group) for name, group in groups.items()}
        return pd.Series({"clock": time.perf_counter(), **spent})

    before = clocks()
    act()
    return clocks() - before


def in_python():
    cc.discover(cc.simulate(variables=5, mechanism="f1", rows=200))  # This loads the libraries.
    data = cc.simulate(**SCENARIO)
    return measured(lambda: cc.discover(data), job=[psutil.Process()])


def in_the_browser(visitor, server):
    visitor.open(f"/discover?scenario={json.dumps(SCENARIO)}")
    server.wait_until_idle()
    serving = psutil.Process(server.process.pid)
    chromium = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]

    def run():
        visitor.page.get_by_role("button", name="Run", exact=True).click()
        picture(visitor).wait_for(timeout=PATIENCE_MS)

    return measured(run, job=serving.children(), server=[serving], browser=chromium)


def main():
    times = {"Python": in_python()}
    with (
        tempfile.TemporaryDirectory() as home,
        launch_chromium() as browser,
        Server(env={HOME_VARIABLE: home}) as server,
        Visitor(browser, server.url) as visitor,
    ):
        times["browser"] = in_the_browser(visitor, server)
    print(pd.DataFrame(times).round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main()
