"""Reading and preparing large expression files: python -m benchmarks.reading."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import causal_core as cc
from benchmarks.doors import click_seconds, until_seen
from benchmarks.yardstick import peak_gb, timed
from causal_core.project.folders import HOME_VARIABLE
from tests.browser.driver import Server, Visitor, launch_chromium

GENES = [f"ENSG{number:011}" for number in range(20_000)]
DETECTED = 2_000


def write_csv(path, samples=1_000):
    values = np.random.default_rng(0).gamma(2, 3, (len(GENES), samples)).round(4)
    pd.DataFrame(values, pd.Index(GENES, name="gene")).add_prefix("S").to_csv(path)


def write_h5ad(path, cells=100_000):
    """Each cell has counts for a tenth of the genes."""
    from anndata import AnnData
    from scipy.sparse import csr_matrix

    rng, stride = np.random.default_rng(0), len(GENES) // DETECTED
    genes = rng.integers(stride, size=(cells, DETECTED), dtype=np.int32) + np.arange(0, len(GENES), stride, np.int32)
    counts = rng.integers(1, 9, genes.size, np.uint8).astype(np.float32)
    matrix = csr_matrix((counts, genes.ravel(), np.arange(cells + 1) * DETECTED))
    kinds = pd.DataFrame({"cell_type": rng.choice(["B", "T", "NK"], cells)}, [f"cell{i}" for i in range(cells)])
    AnnData(matrix, kinds, pd.DataFrame(index=GENES)).write_h5ad(path)


def read_and_prepare(path):
    data, reading = timed(cc.read_data, path)
    prepared, preparing = timed(cc.prepare, data)
    return (
        f"{path.name}, {path.stat().st_size / 1e6:,.0f} MB, {data.frame.shape} to {prepared.frame.shape}: "
        f"read {reading:.1f} s, prepare {preparing:.1f} s, peak {peak_gb():.2f} GB"
    )


def in_the_app(path):
    home = {HOME_VARIABLE: str(path.parent)}
    with Server(env=home) as server, launch_chromium() as browser, Visitor(browser, server.url) as visitor:
        visitor.open("/data?source=upload")
        server.wait_until_idle()
        box = visitor.page.get_by_test_id("stMain").locator("input[type=file]")
        loaded = until_seen(visitor.page.get_by_text("prepared to"), box.set_input_files, path)
        clicks = [click_seconds(visitor, "Data") for _ in range(5)]
    return f"In the app: upload {loaded:.1f} s, then the Data page opens in {np.median(clicks):.2f} s"


def main():
    """Each step has a process of its own, so that its peak memory is its own."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        table, cells = Path(folder, "bulk.csv"), Path(folder, "cells.h5ad")
        for write, path in ((write_csv, table), (write_h5ad, cells)):
            pool.submit(write, path).result()
            print(pool.submit(read_and_prepare, path).result(), flush=True)
        print(in_the_app(table))


if __name__ == "__main__":
    main()
