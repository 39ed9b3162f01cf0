"""From raw counts to a network: against scanpy and GENIE3's recipe, with no network, with priors, and on real data.

python -m benchmarks.genes peer | null | prior | trrust | picture

`peer` needs scanpy. Times are CPU seconds, so set CAUSAL_EXPLORER_THREADS=1.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import causal_core as cc
from benchmarks.regulators import auprc, genie3
from benchmarks.yardstick import DATA, fresh_seeds
from causal_core.io.text import Upload
from causal_core.methods.regulators.prior import known_pairs
from tests.simulated_counts import noisy_prior, simulate_counts

SEEDS = fresh_seeds(3)
SMALL = {"cells": 600, "genes": 150, "regulators": 15}
SETTINGS = {
    "cells": {},
    "cell types unlabelled": {"labelled": False},
    "faint batch": {"batch": 0.15},
    "bulk, 100 samples": {"bulk": True, "cells": 100},
}
PAIR = ["source", "target"]


def ours(table):
    file = Upload("counts.csv", table.to_csv().encode())
    started = time.process_time()
    return cc.discover(cc.prepare(cc.read_data(file))).ranking, time.process_time() - started


def standard(table, targets=None):
    """The steps of scanpy's tutorial. Every gene is kept, as the tutorial's 2,000 most variable would be."""
    import scanpy

    started = time.process_time()
    cells = scanpy.AnnData(table.select_dtypes("number").astype(float))
    scanpy.pp.filter_genes(cells, min_cells=3)
    scanpy.pp.normalize_total(cells)
    scanpy.pp.log1p(cells)
    scanpy.pp.scale(cells, max_value=10)
    return genie3(cells.to_df(), targets=targets), time.process_time() - started


def peer():
    warm = simulate_counts(0, **SMALL)[0]
    ours(warm), standard(warm, ["Gene0"])
    rows = []
    for seed in SEEDS:
        table, truth = simulate_counts(seed, **SMALL)
        for name, (ranking, seconds) in (("ours", ours(table)), ("scanpy and GENIE3", standard(table))):
            rows.append((name, auprc(ranking, truth[PAIR], table.columns[:-1]), seconds))
            print(seed, *rows[-1], flush=True)
    print(pd.DataFrame(rows, columns=["", "auprc", "seconds"]).groupby("").mean().round(3))


def null():
    for name, setting in SETTINGS.items():
        tables = (simulate_counts(seed, planted=False, **setting)[0] for seed in fresh_seeds())
        print(name, [len(cc.discover(cc.prepare(table)).edges) for table in tables], flush=True)


def prior():
    for name in ("cells", "bulk, 100 samples"):
        scores = []
        for seed in SEEDS:
            table, truth = simulate_counts(seed, **SETTINGS[name])
            data = cc.prepare(table)
            priors = [None, *(noisy_prior(truth, data.variables, wrong, seed) for wrong in (0.5, 1))]
            scores.append([auprc(cc.discover(data, prior=p).ranking, truth[PAIR], data.variables) for p in priors])
        print(name, "no prior, half wrong, random:", np.mean(scores, axis=0).round(3), flush=True)


def cerebellum():
    return DATA / "genes/cerebellum_counts.csv.gz", DATA / "genes/cerebellum_samples.csv"


def trrust():
    """Of the pairs from a TRRUST regulator to a TRRUST target, the best twentieth of each ranking."""
    counts, sheet = cerebellum()
    for species, data in (
        ("mouse", cc.read_data(counts, sample_sheet=sheet)),
        ("human", cc.read_data(DATA / "formats/h5ad/10x_pbmc68k_reduced.h5ad")),
    ):
        genes = cc.prepare(data, regulators="transcription-factors")
        factors = [name for name in genes.variables if name.upper() in cc.transcription_factors()]
        known = known_pairs(cc.read_graph(DATA / f"genes/trrust_{species}.csv"), genes.variables)
        known = known[known["source"].isin(factors)]
        sources, targets = set(known["source"]), set(known["target"])
        pairs = len(sources) * len(targets) - len(sources & targets)
        top, shared = pairs // 20, {}
        rankings = {"ours": cc.discover(genes).ranking, "GENIE3": genie3(genes.frame, factors, sorted(targets))}
        for name, ranking in rankings.items():
            best = ranking[ranking["source"].isin(sources) & ranking["target"].isin(targets)].nlargest(top, "score")
            shared[name] = f"{len(best.merge(known))} of {len(best)}"
        print(
            species,
            f"{len(known)} known of {pairs} pairs:",
            shared,
            f"chance {top * len(known) / pairs:.1f}",
            flush=True,
        )


def picture():
    counts, sheet = cerebellum()
    with tempfile.TemporaryDirectory() as folder:
        started, command = time.perf_counter(), [sys.executable, "-m", "causal_core", "discover", counts]
        subprocess.run([*command, "--sample-sheet", sheet, "--out", Path(folder) / "network.svg"], check=True)
    print(f"From the file to an SVG in {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    {"peer": peer, "null": null, "prior": prior, "trrust": trrust, "picture": picture}[sys.argv[1]]()
