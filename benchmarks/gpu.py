"""Check D³PM, PAIRE and sampling on a GPU against the CPU, for agreement and speed: python -m benchmarks.gpu."""

from typing import Annotated

import typer
from scipy.stats import ks_2samp

import causal_core as cc
from benchmarks.yardstick import timed
from causal_core.jobs.compute import choose_device

GOALS = {1000: 20, 5000: 180}
"""D³PM's seconds on an H100, by the number of variables."""
SAMPLES = 20_000


def report(name, seconds, difference, limit, what):
    agrees = difference <= limit
    verdict = "agrees" if agrees else "DISAGREES"
    print(f"{name}: CPU {seconds[0]:.2f} s, device {seconds[1]:.2f} s, {what} {difference:.3g}: {verdict}", flush=True)
    return agrees


def check_discovery(method, data, device):
    """Rounding differs between devices, so a few borderline edges may too."""
    results, seconds = zip(*(timed(cc.discover, data, method, device=where) for where in ("cpu", device)), strict=True)
    on_cpu, on_device = (set(result.graph.edges) for result in results)
    name = f"{method}, {data.frame.shape[1]} variables"
    return report(name, seconds, len(on_cpu ^ on_device), max(2, len(on_cpu) / 50), "edges that differ")


def generate(data, device):
    return cc.fit_model(data, data.truth, device=device).sample(SAMPLES)


def check_sampling(data, device):
    """Each device has its own random stream, so the samples can agree only in distribution."""
    (on_cpu, on_device), seconds = zip(*(timed(generate, data, where) for where in ("cpu", device)), strict=True)
    distance = max(ks_2samp(on_cpu[name], on_device[name]).statistic for name in on_cpu)
    return report("fit and sample", seconds, distance, 0.05, "largest Kolmogorov-Smirnov distance")


def main(
    device: str = "cuda",
    large: Annotated[bool, typer.Option(help="Also time D³PM on 1,000 and 5,000 variables, on the device.")] = False,
):
    try:
        device = choose_device(device)
    except cc.InputError as error:
        raise typer.BadParameter(str(error)) from None
    small, medium = (cc.simulate("er", variables=size, mechanism="f1", noise="gumbel", rows=1000) for size in (20, 100))
    for where in ("cpu", device):
        for method in ("d3pm", "paire"):
            cc.discover(small, method, device=where)
        generate(small, where)
    agreed = [check_discovery(method, data, device) for method in ("d3pm", "paire") for data in (small, medium)]
    agreed.append(check_sampling(small, device))
    for size, goal in GOALS.items() if large else ():
        data = cc.simulate("er", variables=size, edges_per_variable=1, mechanism="f1", rows=size)
        result = cc.discover(data, "d3pm", device=device)
        errors = cc.compare(result, data.truth).errors
        print(f"d3pm, {size} variables: {result.seconds:.1f} s (goal {goal} s), {errors} errors", flush=True)
    raise typer.Exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    typer.run(main)
