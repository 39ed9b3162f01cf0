"""Seconds and peak memory at the usual size, and at ten times its rows or variables: python -m benchmarks.scale."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pandas as pd

import causal_core as cc
from benchmarks.yardstick import FIRST_SEED, peak_gb, timed
from causal_core.methods.registry import METHODS

SIZES = [(20, 1_000), (20, 10_000), (200, 1_000)]


def measure(step, variables, rows):
    def work(data):
        return cc.fit_model(data, data.truth).sample(rows) if step == "generate" else cc.discover(data, step)

    work(cc.simulate(variables=6, mechanism="f2", rows=200))
    data = cc.simulate(variables=variables, mechanism="f1", noise="laplace", rows=rows, seed=FIRST_SEED)
    return f"{timed(work, data)[1]:.2f} s, {peak_gb():.2f} GB"


def main():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        cells = {
            step: [pool.submit(measure, step, *size).result() for size in SIZES] for step in (*METHODS, "generate")
        }
    print(pd.DataFrame(cells, [f"{variables} × {rows:,}" for variables, rows in SIZES]).T.to_string())


if __name__ == "__main__":
    main()
