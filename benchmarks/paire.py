"""PAIRE's figures: python -m benchmarks.paire --help lists them.

They are of PAIRE's own CPDAG, as in its paper, unless they say that they are of what `discover` returns.
"""

from typing import Annotated

import numpy as np
import pandas as pd
import typer
from sklearn.metrics import average_precision_score, roc_auc_score

import causal_core as cc
from benchmarks.yardstick import DATA, RESULTS, authors_cases, fresh_seeds, load_case, peak_gb, timed
from causal_core.data.dataset import as_dataset
from causal_core.methods.paire.method import run
from causal_core.methods.paire.options import PaireOptions
from causal_core.methods.paire.training.loop import train
from causal_core.methods.paire.training.presets import PRESETS
from causal_core.methods.screening import screen
from tests.reference import cases as reference
from tests.reference import worlds

CASES = ["lin-ws-30", "rff-sbm-30", "rff-ws-30", "lin-ws-50", "lin-ws-70", "lin-ws-100", "binary-er-11"]
ABLATIONS = ["short", "no-pairwise-encoder", "adjacency-target", "no-statistics", "no-rounds"]
Cases = Annotated[list[str] | None, typer.Argument(help="By default, all of them.")]
Weights = Annotated[str | None, typer.Option(help="In place of the shipped weights.")]

app = typer.Typer(add_completion=False)


def seeded(case, seeds=20, rows=1000):
    return [load_case(f"{case}-2-{rows}-{seed}") for seed in fresh_seeds(seeds)]


def sachs():
    return cc.read_data(DATA / "sachs_discrete/data.csv").frame, cc.read_graph(DATA / "sachs_discrete/truth.csv")


def v_structures(marks):
    arrows, apart = marks & ~marks.T, np.triu(~(marks | marks.T), 1)
    return arrows[:, :, None] & arrows.T & apart[:, None]


def f1(found, true):
    return 2 * (found & true).sum() / max(found.sum() + true.sum(), 1)


def own_result(frame, **options):
    """Before the shared steps decide which arrows stand. Its nodes are sorted by name, as its belief is."""
    problem = screen(as_dataset(frame))[0]
    estimate = run(problem, PaireOptions(**options))
    fields = {"edges": estimate.edges, "ranking": estimate.ranking, "details": estimate.details}
    return cc.Result(nodes=problem.names, method="paire", **fields), estimate.belief


def marks_of(result):
    return result.graph.to_matrix() | cc.Graph(result.nodes, tuple(result.graph.undirected)).to_matrix().T


def matrix_of(table, nodes):
    """From three columns: two names and a number."""
    matrix, (a, b, value) = np.zeros((len(nodes), len(nodes))), (table[column] for column in table)
    matrix[pd.Index(nodes).get_indexer(a), pd.Index(nodes).get_indexer(b)] = value
    return matrix


def score(frame, truth, **options):
    result, _ = own_result(frame, **options)
    found, true = marks_of(result), reference.cpdag(truth.to_matrix(result.nodes))
    ranked = matrix_of(result.ranking, result.nodes)
    upper = np.triu_indices(len(true), 1)
    adjacent, probability = (true | true.T)[upper], np.maximum(ranked, ranked.T)[upper]
    return {
        "skeleton F1": reference.skeleton_f1(found, true),
        "AUPRC": average_precision_score(adjacent, probability),
        "AUC": roc_auc_score(adjacent, probability),
        "v-structure F1": f1(v_structures(found), v_structures(true)),
        "v-structures": v_structures(found).sum(),
        "identifiable F1": f1(found & ~found.T, true & ~true.T),
        "SHD as drawn": reference.shd(found, true),
        "CPDAG SHD": cc.compare(result, truth).metrics["shd_cpdag"],
    }


def means(groups, **options):
    scores = {name: pd.DataFrame(score(*case, **options) for case in cases).mean() for name, cases in groups.items()}
    return pd.DataFrame(scores).T.round(3)


@app.command()
def accuracy(cases: Cases = None, seeds: int = 20, weights: Weights = None):
    """The small binary graphs get ten times the seeds."""
    real = {"paire_sbm": authors_cases, "sachs_discrete": lambda: [sachs()]}
    for case in cases or ["paire_sbm", *CASES, "f1-er-20", "f2-er-20", "mlp-er-20", "sachs_discrete"]:
        group = real[case]() if case in real else seeded(case, seeds * (10 if case == "binary-er-11" else 1))
        print(case, means({case: group}, weights=weights).loc[case].to_dict(), flush=True)


@app.command()
def calibration(seeds: int = 20, weights: Weights = None):
    """The expected calibration error of the drawn edges' confidence, in ten bins of equal width."""
    tables = {}
    for name, cases in {"paire_sbm": authors_cases(), **{case: seeded(case, seeds) for case in CASES}}.items():
        rows = []
        for frame, truth in cases:
            true, edges = set(map(frozenset, truth.edges)), own_result(frame, weights=weights)[0].edges
            rows += [(edge.confidence, {edge.source, edge.target} in true) for edge in edges.itertuples()]
        tables[name] = np.array(rows, float).T
    for name, (confidence, right) in (tables | {"all": np.hstack(list(tables.values()))}).items():
        gaps = np.bincount(np.minimum(10 * confidence, 9).astype(int), confidence - right)
        print(f"{name:14} {np.abs(gaps).sum() / len(right):.3f}, signed {gaps.sum() / len(right):+.3f}")


@app.command()
def messy(seeds: int = 20):
    """Errors on everyday columns and under hidden causes, and how good the directions and hidden causes are."""
    draws = {"everyday": lambda seed: (*worlds.everyday(seed), None)}
    draws |= {name: lambda seed, name=name: worlds.hidden(seed, **worlds.HIDDEN[name]) for name in worlds.HIDDEN}
    for name, draw in draws.items():
        scores = []
        for values, truth, links in map(draw, fresh_seeds(seeds)):
            frame = pd.DataFrame(values).rename(columns="{:02}".format)
            (own, belief), upper = own_result(frame), np.triu_indices(len(truth), 1)
            row = {}
            for which, marks in (("own", marks_of(own)), ("discover", marks_of(cc.discover(frame, "paire")))):
                row[f"{which} errors"] = worlds.errors(marks, truth)
                row[f"{which} arrows"] = (marks & ~marks.T).sum()
                row[f"{which} false arrows"] = worlds.false_arrows(marks, truth)
            row |= {"right at 0.9": np.mean(belief[truth] > 0.9), "reversed at 0.9": np.mean(belief.T[truth] > 0.9)}
            confounded = matrix_of(own.details["confounded"], own.nodes)
            confounded = (confounded + confounded.T)[upper]
            shared = np.zeros(len(confounded), bool) if links is None else (links.T @ links)[upper] > 0
            row |= {"rightly confounded": (confounded[shared] > 0.5).sum()}
            row |= {"wrongly confounded": (confounded[~shared] > 0.5).sum()}
            if shared.any():
                row["hidden AUPRC"] = average_precision_score(shared, confounded)
            scores.append(row)
        print(name, pd.DataFrame(scores).mean().round(3).to_dict(), flush=True)


@app.command()
def motifs(weights: Weights = None):
    for mechanism in ("linear", "discrete", "rff"):
        for graph in ("chain", "fork", "collider"):
            cases = [cc.simulate(graph=graph, variables=3, mechanism=mechanism, seed=seed) for seed in fresh_seeds(100)]
            found = [marks_of(own_result(data, weights=weights)[0]) for data in cases]
            true = [reference.cpdag(data.truth.to_matrix(sorted(data.frame))) for data in cases]
            print(mechanism, graph, sum(map(np.array_equal, found, true)), "of 100")


@app.command()
def rows():
    for case in ("lin-sbm-30", "rff-sbm-30"):
        whole = seeded(case, 5, rows=10_000)
        groups = {f"{case}, {n} rows": [(frame[:n], truth) for frame, truth in whole] for n in (50, 200, 1000, 10_000)}
        print(means(groups)[["skeleton F1", "CPDAG SHD"]].to_string())


def seconds(function, *arguments, repeats=7, **options):
    return np.median([timed(function, *arguments, **options)[1] for _ in range(repeats)])


@app.command()
def speed():
    """A whole `discover` call in a warm process, beside FLOP as its authors run it."""
    from flopsearch import flop

    cases = [
        f"{kind}-{size}-2-1000"
        for size in (30, 100)
        for kind in ("lin-sbm", "lin-ws", "binary-er", "rff-sbm", "rff-ws")
    ]
    for case in [*cases, *(f"rff-sbm-30-2-{rows}" for rows in (10_000, 100_000))]:
        frame, _ = load_case(case)
        cc.discover(frame, "paire")
        line = f"{case:22} {seconds(cc.discover, frame, 'paire', repeats=7 if frame.size < 1e5 else 3):.3f} s"
        if case in ("lin-sbm-30-2-1000", "lin-ws-30-2-1000"):
            line += f", FLOP {seconds(flop, frame.to_numpy(), 2.0, restarts=50, repeats=1):.3f} s"
        print(line, flush=True)


@app.command()
def wide():
    for case in ("lin-er-1000-2", "f1-er-1000-2"):
        frame, truth = load_case(case)
        result = cc.discover(frame, "paire")
        skeleton_f1 = cc.compare(result, truth).metrics["skeleton_f1"]
        print(f"{case} {result.seconds:.1f} s, {peak_gb():.2f} GB, skeleton F1 {skeleton_f1:.3f}")


@app.command()
def ablations():
    """Trains each preset once, and keeps its weights in results/."""
    RESULTS.mkdir(exist_ok=True)
    groups = {"paire_sbm": list(authors_cases()), **{case: seeded(case) for case in ("lin-ws-30", "rff-sbm-30")}}
    for preset in ABLATIONS:
        if not (path := RESULTS / f"paire-{preset}.safetensors").exists():
            train(PRESETS[preset], path)
        table = means(groups, weights=str(path))[["skeleton F1", "v-structure F1", "SHD as drawn", "CPDAG SHD"]]
        print(preset, table.to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    app()
