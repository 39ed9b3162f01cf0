"""D³PM's time and peak memory on one case, once warm: python -m benchmarks.d3pm_speed f1-er-20-4-1000 --dagma."""

import time

import typer

import causal_core as cc
from benchmarks.yardstick import load_case, peak_gb
from causal_core.methods.d3pm.options import estimate_seconds
from tests.reference import cases as reference


def time_dagma(frame, truth):
    """With a tenth of its default iterations, which flatters its time."""
    import torch
    from dagma.nonlinear import DagmaMLP, DagmaNonlinear

    torch.manual_seed(0)
    started = time.perf_counter()
    model = DagmaNonlinear(DagmaMLP(dims=[frame.shape[1], 10, 1], bias=True))
    weights = model.fit(frame.to_numpy(), warm_iter=5000, max_iter=8000)
    print(f"dagma: {time.perf_counter() - started:.1f} s, SHD {reference.shd(weights != 0, truth.to_matrix())}")


def main(cases: list[str], dagma: bool = False):
    """The peak is the whole process's so far, with the libraries and the table."""
    cc.discover(load_case("f2-er-10-2")[0], "d3pm", device="cpu")
    for case in cases:
        frame, truth = load_case(case)
        result = cc.discover(frame, "d3pm", device="cpu")
        peak = peak_gb()
        shd = reference.shd(result.graph.to_matrix(truth.nodes), truth.to_matrix())
        estimate = estimate_seconds(*frame.shape)
        print(f"{case}: {result.seconds:.2f} s (estimated {estimate:.1f}), {peak:.2f} GB, SHD {shd}", flush=True)
        if dagma:
            time_dagma(frame, truth)


if __name__ == "__main__":
    typer.run(main)
