"""D³PM's accuracy beside the paper's. Every command resumes: python -m benchmarks.d3pm --help."""

import time

import numpy as np
import pandas as pd
import typer

import causal_core as cc
from benchmarks import d3pm_paper as paper
from benchmarks.yardstick import fresh_seeds, load_case, peak_gb, sweep
from tests.reference import cases as reference

VARIANTS = {
    "default": {"method": "d3pm"},
    "search alone": {"method": "order"},
    "cold descent alone": {"method": "d3pm", "start": "cold", "rounds": 0},
    "cold": {"method": "d3pm", "start": "cold"},
    "no diffusion": {"method": "d3pm", "diffusion": False},
    "paper preset": {"method": "d3pm", "preset": "paper"},
}
CURVES = (np.tanh, np.abs, np.square, np.sin, lambda x: np.exp(-(x**2)), lambda x: np.maximum(x, 0))

app = typer.Typer(add_completion=False)


def any_shape(signal, rng):
    noise = (rng.normal, rng.gumbel, rng.laplace, rng.uniform)[rng.integers(4)](size=len(signal))
    return noise / noise.std() * rng.uniform(0.5, 2)


def uneven(signal, rng):
    """Normal, with a size that rises or falls with the signal, or grows both ways from its middle."""
    level = (signal - signal.mean()) / (signal.std() or 1)
    size = (np.exp(level.clip(-2, 2) * rng.choice([-0.6, 0.6])), 0.3 + np.abs(level))[rng.integers(2)]
    return rng.normal(size=len(signal)) * size / np.sqrt(np.mean(size**2)) * rng.uniform(0.7, 1.5)


def two_peaks(signal, rng):
    noise = (rng.random(len(signal)) < rng.uniform(0.3, 0.7)) + rng.normal(size=len(signal)) * rng.uniform(0.15, 0.3)
    return noise / noise.std() * rng.uniform(0.7, 1.5)


OWN = {
    "own": (CURVES, any_shape),
    "uneven": (CURVES, uneven),
    "unevenlin": ((np.positive,), uneven),
    "peaks": (CURVES, two_peaks),
    "peakslin": ((np.positive,), two_peaks),
}
"""Our own families: the curves that an edge may have, and the noise."""


def own_system(family, kind, variables, density, rows, seed):
    curves, draw_noise = OWN[family]
    rng = np.random.default_rng([seed, variables, density])
    names = [f"X{number}" for number in range(variables)]
    truth = cc.Graph.from_matrix(reference.graph(kind, variables, density, rng), names)
    columns = {}
    for name in (name for layer in truth.layers() for name in layer):
        total = np.zeros(rows)
        for parent in truth.parents[name]:
            effect = curves[rng.integers(len(curves))](columns[parent] * rng.uniform(1, 2) + rng.uniform(-1, 1))
            total += effect / effect.std() * rng.uniform(0.5, 1.5) * rng.choice([-1, 1])
        total += draw_noise(total, rng)
        columns[name] = (total - total.mean()) / total.std()
    return pd.DataFrame(columns), truth


def load(case, seed):
    """A case in random units, so that no default result can lean on them."""
    family, kind, *sizes = case.split("-")
    frame, truth = own_system(family, kind, *map(int, sizes), seed) if family in OWN else load_case(f"{case}-{seed}")
    return frame * 10 ** np.random.default_rng(seed).uniform(-2, 2, frame.shape[1]), truth


def score(case, seed, variant):
    frame, truth = load_case(f"{case}-{seed}") if variant == "paper preset" else load(case, seed)
    started = time.process_time()
    graph = cc.discover(frame, **VARIANTS[variant]).graph
    seconds = time.process_time() - started
    found, true = graph.to_matrix(truth.nodes), truth.to_matrix()
    right, cases = int((found & true).sum()), reference
    return {
        "shd": cases.shd(*(map(cases.cpdag, (found, true)) if case.startswith("lin-") else (found, true))),
        "tpr": right / max(true.sum(), 1),
        "fdr": (found.sum() - right) / max(found.sum(), 1),
        "undirected": len(graph.undirected),
        "cpu_seconds": seconds,
        "peak_gb_so_far": peak_gb(),
    }


def means(cases, seeds, variants=("default",)):
    trials = [{"case": c, "seed": seed, "variant": v} for seed in fresh_seeds(seeds) for c in cases for v in variants]
    table = sweep(score, trials, "d3pm").drop(columns="seed").groupby(["case", "variant"]).mean()
    return table.loc[[(case, variant) for case in cases for variant in variants]]


def show(table):
    print(table.round(2).to_string())


def beside(published, seeds):
    table = means(published, seeds).droplevel("variant").assign(paper=pd.Series(published))
    show(table)
    return table


@app.command()
def table(seeds: int = 5):
    """The paper's 49 cells with up to 150 variables."""
    cells = beside({case: shd for case, shd in paper.SHD.items() if "-1000-" not in case}, seeds)
    excess = cells.shd - cells.paper
    print(f"Sum {cells.shd.sum():.1f} (paper {cells.paper.sum():.1f}). Worst: {excess.idxmax()}, {excess.max():+.1f}")


@app.command()
def wide(largest: bool = False):
    """1,000 variables, or with --largest 5,000."""
    beside(paper.LARGEST if largest else {case: shd for case, shd in paper.SHD.items() if "-1000-" in case}, 1)


@app.command()
def further(seeds: int = 5, rows: int = 1000):
    """The paper's Tables 7-9, or with --rows 5000 its Tables 10-17."""
    published = {case: figures or (None,) * 3 for case, figures in paper.FURTHER.items() if case.endswith(f"-{rows}")}
    columns = pd.DataFrame(published, index=["paper shd", "paper tpr", "paper fdr"], dtype=float).T
    show(means(published, seeds).droplevel("variant").join(columns))


@app.command()
def ablation(seeds: int = 5):
    """What each part contributes."""
    cases = [*paper.BEST_BASELINE, "f1+gumbel-er-50-4-1000", "f2-er-20-4-1000", "mlp-er-20-2-1000", "own-er-50-2-1000"]
    shd = means(cases, seeds, [variant for variant in VARIANTS if variant != "paper preset"]).shd
    show(shd.unstack(sort=False).assign(baseline=pd.Series(paper.BEST_BASELINE)))


@app.command()
def noise(seeds: int = 5):
    """Skewed, uneven and two-peaked noise, with and without the denoiser."""
    cases = [f"{family}-er-20-2-1000" for family in ("lin+gumbel", "unevenlin", "peakslin", "uneven", "peaks")]
    show(means(cases, seeds, ["default", "no diffusion"]).shd.unstack(sort=False))


@app.command()
def joint(seeds: int = 5):
    """Parents that act together."""
    show(means(["mlp-er-20-2-1000", "rff-sbm-30-2-1000"], seeds))


@app.command()
def preset(seeds: int = 5):
    """The paper's own recipe, in the raw units that it needs."""
    show(means(["f1-er-10-4-1000", "f1-er-20-4-1000"], seeds, ["paper preset"]))


@app.command()
def beyond(seeds: int = 5):
    """Data unlike the paper's. No edges at all is density 0, and linear cases are scored on their CPDAG."""
    cases = ["mlp-er-20-2", "rff-er-20-2", "own-er-20-2", "own-er-50-2", "own-sf-50-2", "lin-er-30-2", "f1-er-100-0"]
    show(means([f"{case}-1000" for case in cases], seeds, ["default", "search alone"]))
    sachs = cc.load_example("sachs")
    metrics = cc.compare(cc.discover(sachs, "d3pm"), sachs.truth).metrics
    print("Sachs:", {name: metrics[name] for name in ("shd", "errors", "undecided", "skeleton_f1")})


if __name__ == "__main__":
    app()
