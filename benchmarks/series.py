"""Time series beside PCMCI+: python -m benchmarks.series worlds | real | genes | unrelated | speed."""

import time
from pathlib import Path

import andrey
import numpy as np
import pandas as pd
import typer

import causal_core as cc
from tests.reference import worlds as reference
from tests.unrelated import UNRELATED

app = typer.Typer(add_completion=False)


def dated(values):
    return pd.DataFrame(values).add_prefix("x").assign(time=np.arange(len(values)))


def ours(result):
    return set(result.edges[["source", "target", "lag", "directed"]].itertuples(index=False, name=None))


def pcmci_plus(frame, lags=2):
    found = andrey.pcmciplus(frame, tau_max=lags).structure
    edges = ((*edge, lag) for lag in range(lags + 1) for edge in found.lag(lag).oriented_edges())
    return {(a, b, lag, kind == "directed") for a, b, kind, lag in edges if a != b}


def scores(found, truth):
    """F1 with each line read as it is listed, and the errors. A reversed arrow is one error, and a true line none."""
    listed = {edge[:3] for edge in found}
    pairs = [{(a, b, lag) if lag else frozenset((a, b)) for a, b, lag in edges} for edges in (listed, truth)]
    reversed_arrows = sum(directed and not lag and (b, a, 0) in truth for a, b, lag, directed in found)
    return 2 * len(listed & truth) / (len(listed) + len(truth)), len(pairs[0] ^ pairs[1]) + reversed_arrows


@app.command()
def worlds(seeds: int = 10, first: int = 7000, peer: bool = True, method: str = "auto"):
    """Over (source, target, lag), on 500 steps. PCMCI+ is told the true number of lags."""
    rows = []
    for curved, size, seed in ((c, d, s) for c in (False, True) for d in (10, 20, 30) for s in range(seeds)):
        values, links = reference.series(first + seed, size, curved=curved)
        frame, truth = dated(values), {(f"x{i}", f"x{j}", lag) for lag, i, j in np.argwhere(links).tolist()}
        started = time.process_time()
        row = [curved, size, *scores(ours(cc.discover(frame, method)), truth), time.process_time() - started]
        rows.append([*row, *(scores(pcmci_plus(frame.drop(columns="time")), truth) if peer else (np.nan, np.nan))])
    columns = ["curved", "variables", "F1", "errors", "CPU seconds", "PCMCI+ F1", "PCMCI+ errors"]
    print(pd.DataFrame(rows, columns=columns).groupby(["curved", "variables"]).mean().round(3))


@app.command()
def real(folder: Path = Path("../shared/data/series")):
    """Skeleton F1 on the NetSim and monitoring series, with PCMCI+ at several numbers of lags."""
    rows = {}
    for place in sorted([*folder.glob("netsim_*"), *folder.glob("it_*")]):
        data = cc.read_data(next(place.glob("data.csv*")))
        truth = set(map(frozenset, cc.read_graph(place / "truth.csv").edges))
        answers = {"Auto": ours(cc.discover(data))}
        answers |= {f"PCMCI+ {lags}": pcmci_plus(data.frame[data.variables], lags) for lags in (1, 2, 3)}
        pairs = {name: {frozenset(edge[:2]) for edge in found} for name, found in answers.items()}
        rows[place.name] = {name: 2 * len(own & truth) / (len(own) + len(truth)) for name, own in pairs.items()}
    table = pd.DataFrame(rows).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3))


@app.command()
def genes(folder: Path = Path("../shared/data/series")):
    """The ranking's AUPRC on DREAM4's time courses."""
    found = {}
    for place in sorted(folder.glob("dream4_*")):
        result = cc.discover(cc.read_data(place / "data.csv.gz"))
        found[place.name] = cc.compare(result, cc.read_graph(place / "truth.csv")).metrics["auprc"]
    print(pd.Series(found).round(3).to_string(), f"\nmean {np.mean(list(found.values())):.3f}")


@app.command()
def unrelated(seeds: int = 10, first: int = 7000):
    """The edges among eight independent columns, with the time column and without it."""
    rows = []
    for kind, make in UNRELATED.items():
        for seed in range(first, first + seeds):
            frame = make(np.random.default_rng(seed))
            tables = frame, frame.drop(columns="time")
            rows.append([kind, *(len(cc.discover(table).edges) for table in tables)])
    print(pd.DataFrame(rows, columns=["kind", "with time", "without"]).groupby("kind").agg(["mean", "max"]))


@app.command()
def speed(seed: int = 7000):
    """Seconds for a whole `discover` call, once the kernels are loaded."""
    cc.discover(dated(reference.series(seed, curved=True)[0]))
    for size, steps, curved in ((30, 500, False), (30, 500, True), (100, 10_000, False), (100, 10_000, True)):
        frame = dated(reference.series(seed, size, steps, curved)[0])
        wall, cpu = time.perf_counter(), time.process_time()
        cc.discover(frame)
        spent = f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU"
        print(f"{size} × {steps:,}, {'curved' if curved else 'straight'}: {spent}")


if __name__ == "__main__":
    app()
