"""The real command, killed and resumed, and on a real Dask cluster that loses a worker."""

import io
import json
import subprocess
import sys

import pandas as pd
import psutil
import pytest

import causal_core as cc
from causal_core.experiments.sweep import run_trial
from causal_core.experiments.sweep_file import read_sweep
from causal_core.experiments.trials import run_trials, trial_key
from causal_core.jobs.compute import THREADS_VARIABLE

FILE = 'methods = ["pc", "ges"]\nseeds = 10\n[scenario]\nvariables = 12\n[vary]\nrows = [5, 200, 1000]\n'
RUNS = 60


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "rows.toml"
    path.write_text(FILE)
    return path


@pytest.fixture(scope="module")
def expected(file):
    """From one process, with no interruption."""
    sweep = read_sweep(file)
    return scores(sweep.table(run_trials(run_trial, sweep.trials())).to_csv(index=False))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **loopback) as running,
        distributed.Client(running, set_as_default=False) as client,
    ):
        yield client


def kill_a_busy_worker(client):
    """Its nanny starts another."""
    address, tasks = max(client.processing().items(), key=lambda item: len(item[1]))
    assert tasks
    (nanny,) = (nanny for nanny in client.cluster.workers.values() if nanny.worker_address == address)
    psutil.Process(nanny.pid).kill()


def scores(csv):
    return pd.read_csv(io.StringIO(csv)).drop(columns="seconds")


def start(*arguments):
    command = [sys.executable, "-m", "causal_core", "sweep", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for_run(process, number):
    assert any(line.startswith(f"[{number}/{RUNS}]") for line in process.stderr)


def test_a_killed_sweep_resumes_without_repeating_work(file, expected):
    journal = file.with_name("rows.results.jsonl")
    with start(file) as process:
        wait_for_run(process, 5)
        process.kill()
    before = journal.read_text().rpartition("\n")[0].splitlines()
    assert 5 <= len(before) < RUNS

    with start(file) as process:
        output, _ = process.communicate()
    after = journal.read_text().splitlines()
    assert process.returncode == 0 and after[: len(before)] == before
    assert len(after) == len({trial_key(json.loads(line)["settings"]) for line in after}) == RUNS
    pd.testing.assert_frame_equal(scores(output), expected)


def test_a_sweep_on_a_cluster_that_loses_a_worker_gives_identical_results(file, expected, cluster, tmp_path):
    with start(file, "--scheduler", cluster.scheduler.address, "--out", tmp_path / "cluster.jsonl") as process:
        wait_for_run(process, 3)
        kill_a_busy_worker(cluster)
        output, _ = process.communicate()
    assert process.returncode == 0
    pd.testing.assert_frame_equal(scores(output), expected)


def test_stability_on_a_cluster_that_loses_a_worker_gives_identical_results(cluster, monkeypatch):
    data, reports = cc.simulate(variables=12, rows=600), []

    def kill_midway(progress):
        reports.append(progress)
        if len(reports) == 3:
            kill_a_busy_worker(cluster)

    cluster.wait_for_workers(2)
    found = cc.stability(data, "ges", resamples=60, scheduler=cluster.scheduler.address, progress=kill_midway)
    monkeypatch.setenv(THREADS_VARIABLE, "1")
    assert len(reports) == 60
    pd.testing.assert_frame_equal(found, cc.stability(data, "ges", resamples=60))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["nowhere.toml"], "paire-blocks"), (["d3pm-f1", "--out", "results.csv"], "must end in .jsonl")],
)
def test_a_refusal_ends_with_status_2(arguments, message):
    with start(*arguments) as process:
        _, errors = process.communicate()
    assert process.returncode == 2 and message in errors and "Traceback" not in errors
