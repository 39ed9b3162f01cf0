"""Auto beside each single method: python -m benchmarks.auto families | real | speed | directions | stability."""

import pandas as pd
import typer

import causal_core as cc
from benchmarks.d3pm import load
from benchmarks.order import run_flop
from benchmarks.yardstick import fresh_seeds, load_case, load_public, sweep, timed
from causal_core.methods.auto.suitability import suitable_methods
from tests.reference import cases as reference

FAMILIES = [
    *("lin-er-30-2", "lin-sbm-30-2", "lin-ws-30-2", "lin+gumbel-er-30-2", "binary-er-11-2"),
    *("f1-er-30-2", "f1-sf-30-4", "f1+gumbel-er-30-2", "f2-er-30-2", "mlp-er-20-2", "rff-sbm-30-2", "rff-ws-30-2"),
    "own-er-30-2",
]
PUBLIC = [
    *("sachs_obs", "sachs_all", "sachs_discrete", "chamber_lt", "beeline_GSD_original"),
    *(f"dream4_mf100_{number}" for number in (1, 2, 3)),
    *(f"syntren20_{number}" for number in range(1, 6)),
]

app = typer.Typer(add_completion=False)


def draw(family, seed):
    """Numbers come in random units."""
    return load_case(f"{family}-1000-{seed}") if "binary" in family else load(f"{family}-1000", seed)


def score(family, seed, method):
    frame, truth = draw(family, seed)
    if method not in suitable_methods(frame):
        return {"shd": None}
    only_the_class = family.startswith(("lin-", "binary"))
    return {"shd": cc.compare(cc.discover(frame, method), truth).metrics["shd_cpdag" if only_the_class else "shd"]}


@app.command()
def families(seeds: int = 5):
    """Mean SHD. It resumes."""
    methods = ["auto", "order", "paire", "d3pm", "pc", "ges"]
    trials = [{"family": f, "seed": s, "method": m} for s in fresh_seeds(seeds) for f in FAMILIES for m in methods]
    table = sweep(score, trials, "auto").pivot_table("shd", "family", "method").loc[FAMILIES, methods]
    best = table.drop(columns="auto").min(axis=1)
    print(table.assign(close=table["auto"] <= best + (best / 10).clip(lower=1) + 1e-9).round(1).to_string())


@app.command()
def real():
    """Skeleton F1 on public data as it comes. FLOP takes the plain numbers."""
    rows = {}
    for name in PUBLIC:
        data, truth = load_public(name)
        frame = data.frame.drop(columns="condition", errors="ignore")
        results = {
            method: cc.discover(data if frame.shape == data.frame.shape else frame, method)
            for method in ("auto", "pc", "ges")
        }
        graphs = {method: result.graph for method, result in results.items()}
        marks = {method: graph.to_matrix(list(frame)) for method, graph in graphs.items()}
        marks["FLOP"] = run_flop(frame.to_numpy(float), 2.0, 50)
        true = cc.Graph.from_edges([(a, b) for a, b in truth.to_numpy() if a != b], list(frame)).to_matrix(list(frame))
        rows[name] = {method: round(reference.skeleton_f1(found, true), 3) for method, found in marks.items()}
        rows[name]["chosen"] = results["auto"].chosen
    print(pd.DataFrame(rows).T.to_string())


@app.command()
def speed(seeds: int = 3):
    """Seconds in a warm process."""
    cc.discover(load_case("f2-er-10-4")[0])
    for family in FAMILIES:
        times = [timed(cc.discover, draw(family, seed)[0])[1] for seed in fresh_seeds(seeds)]
        print(f"{family:20} mean {sum(times) / seeds:.2f} s, slowest {max(times):.2f} s", flush=True)


@app.command()
def directions(seeds: int = 10):
    """Linear effects on 20 variables: how many of the edges are left undecided, and how many are reversed."""
    rows = []
    for noise in ("gaussian", "uniform", "laplace", "gumbel"):
        for seed in fresh_seeds(seeds):
            data = cc.simulate(variables=20, edges_per_variable=1, noise=noise, equal_noise=False, seed=seed)
            rows.append({"noise": noise, **cc.compare(cc.discover(data), data.truth).counts})
    print(pd.DataFrame(rows).groupby("noise", sort=False).sum())


@app.command()
def stability(seeds: int = 2):
    """Of the pairs that return in more than 90% of 20 reruns, how many are true."""
    rows = []
    for method in ("auto", "order", "paire", "d3pm", "pc", "ges"):
        for family in ("lin-er-15-2", "f1-er-15-2", "mlp-er-15-2"):
            for seed in fresh_seeds(seeds):
                frame, truth = load_case(f"{family}-1000-{seed}")
                stable = cc.stability(frame, method, resamples=20).query("pair > 0.9")
                true = set(map(frozenset, truth.edges))
                rows += [(method, family, {row.source, row.target} in true) for row in stable.itertuples()]
    table = pd.DataFrame(rows, columns=["method", "family", "true"])
    print(table.pivot_table("true", "method", "family", margins=True, sort=False).round(3))


if __name__ == "__main__":
    app()
