"""GPUs, without one: a pretend device computes on the CPU, and lists what would fail on a real one."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch

import causal_core as cc
from causal_core.jobs import compute
from tests.reference.pretend_gpu import cases, pretend

either_gpu = pytest.mark.parametrize("gpu", ["cuda", "mps"])


@pytest.fixture(autouse=True)
def untested_devices(monkeypatch):
    monkeypatch.delenv(compute.DEVICE_VARIABLE, raising=False)
    monkeypatch.setattr(compute, "_failures", {})
    yield
    compute._works.cache_clear()


def mixed_table():
    a, b, noise, other = np.random.default_rng(0).normal(size=(4, 300))
    kind = np.array(list("pqr"))[np.argmax([a, -a, other], 0)]
    return pd.DataFrame({"a": a, "b": b, "joint": a + b + 2 * a * b + noise * np.exp(a / 2) / 3, "kind": kind})


WORK = {
    "sachs": lambda: cc.discover(cc.load_example("sachs").frame.iloc[:300, :5], "d3pm", rounds=1),
    "f2": lambda: cc.discover(cc.simulate(variables=4, mechanism="f2", noise="gumbel", rows=400), "d3pm", rounds=1),
    "mixed": lambda: cc.discover(mixed_table(), "d3pm", rounds=1),
    "cold": lambda: cases()["d3pm-cold"](),
    "published": lambda: cases()["d3pm-paper"](),
    "paire": lambda: cc.discover(cc.simulate("chain", rows=100), "paire", rounds=1),
    "generate": lambda: cases()["generate"](),
}


@either_gpu
@pytest.mark.parametrize("work", WORK)
def test_nothing_would_fail_on_a_gpu(gpu, work, monkeypatch):
    monkeypatch.setattr("causal_core.methods.d3pm.starts.COLD_STEPS", 3)
    with pretend(gpu) as log:
        WORK[work]()
    assert log.operators.total() > 20
    assert not log.problems
    assert not [place for place in log.unrepeatable if "paire" not in place]


def test_the_pretend_device_catches_mistakes():
    with pretend("mps") as log:
        cases()["canary"]()
    assert len(log.problems) == 5


def test_only_large_jobs_go_to_the_gpu_unless_it_is_named(monkeypatch):
    with pretend("cuda"):
        assert compute.choose_device(small=True) == "cuda"
        assert compute.choose_device("cpu") == "cpu"
        del os.environ[compute.DEVICE_VARIABLE]
        assert [compute.choose_device(small=small) for small in (True, False)] == ["cpu", "cuda"]
        os.environ[compute.DEVICE_VARIABLE] = "cpu"
        assert compute.choose_device() == "cpu"


def test_a_gpu_that_fails_at_real_work_is_passed_over_with_a_note(monkeypatch):
    def eye(*sizes, device="cpu", plain=torch.eye, **rest):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available\nCompile with TORCH_USE_CUDA_DSA")
        return plain(*sizes, device=device, **rest)

    monkeypatch.setattr(compute, "_present_gpus", lambda: ["cuda"])
    monkeypatch.setattr(torch, "eye", eye)
    monkeypatch.setattr("causal_core.methods.d3pm.method.SMALL_TABLE", 0)
    data = cc.simulate("chain", rows=100)
    result = cc.discover(data, "d3pm")
    assert result.device == "cpu"
    assert "failed a test (CUDA error: no kernel image is available)" in " ".join(result.notes)
    with pytest.raises(cc.InputError, match="no kernel image"):
        cc.discover(data, "d3pm", device="cuda")


def test_kernels_get_a_private_folder_where_nothing_else_is_writable():
    script = "import os; os.access = lambda *_: False; import causal_core; print(os.environ['NUMBA_CACHE_DIR'])"
    folder = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"NUMBA_CACHE_DIR": ""}, text=True
    )
    assert "causal-explorer-" in folder
    assert not os.path.exists(folder.strip())  # noqa: PTH110
