"""Accuracy on the reference cases, from an independent simulator and scorer."""

import os
import resource
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

import causal_core as cc
from causal_core.experiments.trials import run_trials
from causal_core.jobs.executors import open_executor
from tests.reference import cases as reference

DATA = Path(os.environ.get("CAUSAL_EXPLORER_PUBLIC_DATA", Path(__file__).parents[2] / "shared" / "data"))
"""The public data sets, which the repository may not hold."""
RESULTS = Path(__file__).parent / "results"
FIRST_SEED = int(os.environ.get("CAUSAL_EXPLORER_FIRST_SEED", 7000))
"""The docs' figures start at this seed, on which nothing is tuned. Set another while you tune."""


def fresh_seeds(count=5):
    return range(FIRST_SEED, FIRST_SEED + count)


def timed(function, *arguments, **keywords):
    """The function's result, and its seconds."""
    started = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - started


def peak_gb():
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def load_case(name):
    """The table and true graph of a case such as f1-er-20-4-1000-0."""
    values, adjacency = reference.case(name)
    names = [f"X{number}" for number in range(len(adjacency))]
    return pd.DataFrame(values, columns=names), cc.Graph.from_matrix(adjacency, names)


def authors_cases():
    """The PAIRE authors' own linear test cases."""
    for path in sorted((DATA / "paire_sbm").glob("*.npy")):
        frame = pd.DataFrame(np.load(path)).rename(columns=str)
        yield frame, cc.Graph.from_matrix(np.loadtxt(path.with_suffix(".txt")), list(frame))


def load_public(name):
    """A public data set, and its true edges as a table."""
    table, truth = ("ExpressionData.csv", "refNetwork.csv") if "beeline" in name else ("data.csv*", "truth.csv")
    edges = pd.read_csv(DATA / name / truth).iloc[:, :2].set_axis(["source", "target"], axis=1)
    return cc.read_data(next((DATA / name).glob(table))), edges


def sweep(function, trials, journal, *, parallel=False):
    """A table with one row for each trial. It resumes from results/JOURNAL.jsonl; delete that to start afresh."""
    with open_executor() if parallel else nullcontext() as executor:
        records = list(run_trials(function, trials, executor, RESULTS / f"{journal}.jsonl"))
    for record in records:
        if "failure" in record:
            print(f"Failed: {record}", file=sys.stderr)
    return pd.DataFrame([record.pop("settings") | record for record in records])
