"""Accuracy on the reference cases, from an independent simulator and scorer beside the checkout."""

import importlib.util
import os
import sys
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import pandas as pd

import causal_core as cc
from causal_core.experiments.trials import run_trials
from causal_core.jobs.executors import open_executor

SHARED = Path(os.environ.get("CAUSAL_EXPLORER_REFERENCE", Path(__file__).parents[2] / "shared"))
DATA = SHARED / "data"
RESULTS = Path(__file__).parent / "results"


@cache
def reference():
    path = SHARED / "reference" / "cases.py"
    if not path.is_file():
        sys.exit(f"The reference cases are missing: {path}. Set CAUSAL_EXPLORER_REFERENCE to their folder.")
    spec = importlib.util.spec_from_file_location("cases", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_case(name):
    """The table and true graph of a case such as f1-er-20-4-1000-0."""
    values, adjacency = reference().case(name)
    names = [f"X{number}" for number in range(len(adjacency))]
    return pd.DataFrame(values, columns=names), cc.Graph.from_matrix(adjacency, names)


def score_case(case, method, **options):
    frame, truth = load_case(case)
    result = cc.discover(frame, method, **options)
    return {"seconds": result.seconds, **cc.compare(result, truth).metrics}


def sweep(function, trials, journal, *, parallel=False):
    """A table with one row for each trial. It resumes from results/JOURNAL.jsonl; delete that to start afresh."""
    with open_executor() if parallel else nullcontext() as executor:
        records = list(run_trials(function, trials, executor, RESULTS / f"{journal}.jsonl"))
    for record in records:
        if "failure" in record:
            print(f"Failed: {record}", file=sys.stderr)
    return pd.DataFrame([record.pop("settings") | record for record in records])
