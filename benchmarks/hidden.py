"""Hidden causes: python -m benchmarks.hidden peers | curved | clean | real | speed."""

import time
import warnings

import andrey
import numpy as np
import pandas as pd
import typer

import causal_core as cc
from benchmarks.order import run_flop
from benchmarks.yardstick import DATA, fresh_seeds, load_case, load_public, timed
from causal_core.stats.regression import residual
from tests.reference import cases, worlds

CLEAN = ("lin-er-20-2", "lin-ws-30-2", "lin-sf-30-2", "f1-er-20-2", "f2-er-20-2", "rff-sbm-20-2", "binary-er-11-2")

app = typer.Typer(add_completion=False)


def as_frame(values):
    return pd.DataFrame(values).add_prefix("X")


def marks_of(result):
    graph = result.graph
    return graph.to_matrix() | cc.Graph(graph.nodes, tuple(graph.undirected)).to_matrix().T


def peer_marks(method, values):
    """In the peer's favour: <-> is no edge, and an edge with a circle is a line."""
    marks = np.zeros((values.shape[1],) * 2, bool)
    with warnings.catch_warnings(action="ignore"):
        found = method(values, alpha=0.01)
    for source, target, kind in found.structure.oriented_edges(index=True):
        marks[source, target], marks[target, source] = kind != "bidirected", kind not in ("directed", "bidirected")
    return marks


def show(rows, by):
    print(pd.DataFrame(rows).groupby(by, sort=False).mean().round(2).to_string(), flush=True)


@app.command()
def peers(seeds: int = 10):
    """Errors with straight effects, beside FCI and GFCI."""
    for world in ("few", "sparse", "wide"):
        rows = []
        for seed in fresh_seeds(seeds):
            values, truth, _ = worlds.hidden(seed, **worlds.HIDDEN[world])
            result = cc.discover(as_frame(values))
            found = {"Auto": marks_of(result), "off": marks_of(cc.discover(as_frame(values), find_hidden=False))}
            found |= {"FCI": peer_marks(andrey.fci, values), "GFCI": peer_marks(andrey.gfci, values)}
            errors = {name: worlds.errors(marks, truth) for name, marks in found.items()}
            rows.append({"world": world, **errors, "causes": len(result.graph.hidden), "seconds": result.seconds})
        show(rows, "world")


@app.command()
def curved(seeds: int = 5):
    """False arrows with curved effects."""
    for mechanism in ("f1", "f2"):
        rows = []
        for world, seed in ((world, seed) for world in ("few", "sparse", "wide") for seed in fresh_seeds(seeds)):
            values, truth, _ = worlds.hidden(seed, **worlds.HIDDEN[world], mechanism=mechanism)
            result = cc.discover(as_frame(values))
            counts = {"arrows": result.edges["directed"].sum(), "false": worlds.false_arrows(marks_of(result), truth)}
            counts |= {"errors": worlds.errors(marks_of(result), truth), "causes": len(result.graph.hidden)}
            rows.append({"world": f"{world} {mechanism}", **counts, "seconds": result.seconds})
        show(rows, "world")


@app.command()
def clean(seeds: int = 20, families: list[str] | None = None):
    """How often a hidden cause is drawn where there is none, and the errors with and without looking."""
    for family in families or ("none", "everyday", *CLEAN):
        rows = []
        for seed in fresh_seeds(seeds):
            if family == "none":
                values, truth, _ = worlds.hidden(seed, **worlds.HIDDEN["none"])
            else:
                values, truth = worlds.everyday(seed) if family == "everyday" else cases.case(f"{family}-1000-{seed}")
            on, off = (cc.discover(as_frame(values), find_hidden=switch) for switch in (True, False))
            row = {"family": family, "with a cause": bool(on.graph.hidden)}
            for name, result in (("", on), (" off", off)):
                row[f"errors{name}"] = worlds.errors(marks_of(result), truth)
                row[f"arrows{name}"] = result.edges["directed"].sum()
            rows.append(row)
        show(rows, "family")


def pairs_of(edges):
    return set(map(frozenset, zip(edges["source"], edges["target"], strict=True)))


@app.command()
def real():
    """The light tunnel without `red`, two pooled batches, and what is found in other real tables."""
    tunnel, truth = load_public("chamber_lt")
    result = cc.discover(tunnel.frame.drop(columns="red"))
    likeness = result.details.get("hidden values", pd.DataFrame()).corrwith(tunnel.frame["red"]).abs().round(3)
    extra = [sorted(pair) for pair in pairs_of(result.edges) - pairs_of(truth)]
    print("Without red:", dict(result.graph.hidden), likeness.tolist(), "extra:", extra)
    result = cc.discover(cc.read_data(DATA / "faults" / "batches.csv"))
    print("Batches:", dict(result.graph.hidden), len(result.edges), "edges")
    for name in ("chamber_lt", "sachs_obs", "syntren20_1", "syntren20_2"):
        data, truth = load_public(name)
        on, off = (cc.discover(data, find_hidden=switch) for switch in (True, False))
        found, true = [pairs_of(result.edges) for result in (off, on)], pairs_of(truth)
        scores = [round(2 * len(pairs & true) / (len(pairs) + len(true)), 2) for pairs in found]
        print(name, "skeleton F1 off and on:", scores, dict(on.graph.hidden), flush=True)
    for path in [*sorted(DATA.glob("tiers/*/data.csv*")), *sorted(DATA.glob("effects/*.csv"))]:
        print(path.relative_to(DATA), dict(cc.discover(cc.read_data(path)).graph.hidden), flush=True)


@app.command()
def speed(seeds: int = 3):
    """Seconds for a whole `discover` call."""
    cc.discover(cc.load_example("hidden"))
    rows = []
    for seed in fresh_seeds(seeds):
        for world in ("few", "none"):
            frame = as_frame(worlds.hidden(seed, **worlds.HIDDEN[world])[0])
            rows.append({"case": world, "Auto": timed(cc.discover, frame)[1]})
        frame = load_case(f"lin-er-100-4-1000-{seed}")[0]
        theirs = timed(run_flop, frame.to_numpy(), 2.0, 50)[1]
        rows.append({"case": "lin-er-100-4", "Auto": timed(cc.discover, frame)[1], "FLOP": theirs})
    show(rows, "case")
    wide()


@app.command()
def wide():
    """Two unrecorded batches among 1,000 variables."""
    (values, truth), rng = cases.case(f"lin-er-1000-2-1000-{fresh_seeds(1)[0]}"), np.random.default_rng(0)
    batches, started = rng.integers(2, size=(len(values), 2)) * 1.0, time.process_time()
    shifts = rng.normal(size=(2, len(truth))) * (rng.random((2, len(truth))) < 0.5)
    result = cc.discover(as_frame(values + batches @ shifts @ np.diag(values.std(0).clip(max=5))))
    found = result.details["hidden values"].to_numpy()
    likeness = np.sqrt(1 - residual(batches[result.details["hidden values"].index], found).var(0) / batches.var(0))
    print(
        f"{found.shape[1]} causes, correlations {likeness.round(3)}, skeleton F1 "
        f"{cases.skeleton_f1(marks_of(result), truth):.2f}, {result.seconds:.1f} s, "
        f"{time.process_time() - started:.1f} s of CPU"
    )


if __name__ == "__main__":
    app()
