"""Are the arrows right? python -m benchmarks.directions real | worlds | clean | calibration."""

import numpy as np
import pandas as pd
import typer

import causal_core as cc
from benchmarks.yardstick import DATA, fresh_seeds, load_case
from tests.reference import worlds as reference

BANDS = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0]

app = typer.Typer(add_completion=False)


def nameless(frame):
    """The table with its column names hidden, and a map back to them."""
    hidden = {name: f"v{at}" for at, name in enumerate(frame)}
    return frame.rename(columns=hidden), {new: old for old, new in hidden.items()}


def tier_edges():
    """The edges that cross published tiers, and whether each is listed forward."""
    for folder in sorted((DATA / "tiers").iterdir()):
        tiers = pd.read_csv(folder / "tiers.csv").set_index("variable")["tier"]
        frame, names = nameless(pd.read_csv(next(folder.glob("data.csv*"))))
        edges = cc.discover(frame).edges
        start, end = (edges[side].map(names).map(tiers) for side in ("source", "target"))
        yield edges.assign(table=folder.name, right=start < end, weight=1.0)[(start < end) | (start > end)]


def pair_edges():
    rows = pd.read_csv(DATA / "pairs" / "data.csv.gz").groupby("pair")
    for pair, cause, _, weight in pd.read_csv(DATA / "pairs" / "truth.csv").to_numpy():
        edges = cc.discover(rows.get_group(pair)[["x", "y"]].reset_index(drop=True)).edges
        if edges.empty:
            edges = pd.DataFrame({"source": ["x"], "directed": False, "direction": 0.5})
        yield edges[:1].assign(right=edges["source"] == cause, weight=weight)


def reliability(edges):
    """For each band of `direction`: its weight, the probability claimed, and the share that is right."""
    bands = edges.groupby(pd.cut(edges["direction"], BANDS, include_lowest=True), observed=True)
    sums = edges[["direction", "right"]].mul(edges["weight"], axis=0).groupby(bands.ngroup()).sum()
    weight = bands["weight"].sum()
    return pd.DataFrame({"weight": weight, **{name: sums[name].to_numpy() / weight for name in sums}})


@app.command()
def real():
    """Default settings on public tables with known tiers, and on the Tübingen pairs."""
    tiers, pairs = pd.concat(tier_edges(), ignore_index=True), pd.concat(pair_edges(), ignore_index=True)
    counts = tiers.assign(forward=tiers["directed"] & tiers["right"], backward=tiers["directed"] & ~tiers["right"])
    counts = counts.groupby("table")[["forward", "backward", "weight"]].sum().rename(columns={"weight": "edges"})
    print(counts, counts.sum(), reliability(tiers).round(2), sep="\n")
    arrows = pairs[pairs["directed"]]
    share, right = arrows["weight"].sum() / pairs["weight"].sum(), np.average(arrows["right"], weights=arrows["weight"])
    print(
        f"Pairs: {share:.0%} of the weight directed, {right:.0%} of that right", reliability(pairs).round(2), sep="\n"
    )


def marks_of(result, names):
    graph = result.graph
    return graph.to_matrix(names) | cc.Graph(graph.nodes, tuple(graph.undirected)).to_matrix(names).T


def as_case(values, adjacency):
    names = [f"X{at}" for at in range(len(adjacency))]
    return pd.DataFrame(values, columns=names), cc.Graph.from_matrix(adjacency, names)


def score(frame, truth, method="auto"):
    marks, true = marks_of(cc.discover(frame, method), list(frame)), truth.to_matrix(list(frame))
    arrows = marks & ~marks.T
    return {
        "errors": reference.errors(marks, true),
        "arrows": arrows.sum(),
        "false arrows": reference.false_arrows(marks, true),
        "true edges drawn as arrows": (arrows & true).sum() / true.sum(),
    }


@app.command()
def worlds(seeds: int = 20):
    """Everyday kinds of column: one cause and one effect, then whole tables."""
    for kind in reference.OUTCOMES:
        found = [score(*as_case(np.transpose(reference.outcome(kind, s)), np.eye(2, k=1))) for s in fresh_seeds(seeds)]
        total = pd.DataFrame(found).sum()
        print(f"{kind:10} {total['arrows']:.0f} of {seeds} directed, {total['false arrows']:.0f} reversed")
    print(pd.DataFrame([score(*as_case(*reference.everyday(seed))) for seed in fresh_seeds(seeds)]).mean().round(2))


@app.command()
def clean(seeds: int = 5, method: str = "auto"):
    """What caution costs where the textbook's assumptions hold."""
    families = ("f1-er-20-2", "f2-er-20-2", "lin+gumbel-er-20-2", "lin-er-20-2", "binary-er-11-2")
    rows = [{"family": f} | score(*load_case(f"{f}-1000-{s}"), method) for f in families for s in fresh_seeds(seeds)]
    print(pd.DataFrame(rows).groupby("family", sort=False).mean().round(2).to_string())


@app.command()
def calibration(seeds: int = 5):
    """The expected calibration error of `direction` on true pairs, for simulators that did not calibrate it."""
    cases = ("f2-er-20-2-300", "mlp-sf-15-2-1000", "lin-sf-20-1-1000", "binary-er-11-2-1000")
    draws = {name: lambda seed, name=name: load_case(f"{name}-{seed}") for name in cases}
    draws["everyday"] = lambda seed: as_case(*reference.everyday(seed))
    draws["hidden"] = lambda seed: as_case(*reference.hidden(seed, **reference.HIDDEN["sparse"])[:2])
    rows = []
    for family, draw in draws.items():
        for frame, truth in map(draw, fresh_seeds(seeds)):
            for row in cc.discover(frame).edges.itertuples():
                right = (row.source, row.target) in truth.edges
                if right or (row.target, row.source) in truth.edges:
                    rows.append({"family": family, "direction": row.direction, "right": right, "weight": 1.0})
    edges = pd.DataFrame(rows)
    for family, part in (*edges.groupby("family", sort=False), ("all", edges)):
        table = reliability(part)
        print(f"{family:22} {np.average((table['direction'] - table['right']).abs(), weights=table['weight']):.3f}")
    print(table.round(2))


if __name__ == "__main__":
    app()
