"""The regulator ranking on public networks, beside GENIE3's recipe and the DAG methods, and at full size.

python -m benchmarks.regulators accuracy | dags | size GENES SAMPLES [REGULATORS]
"""

import sys

import numpy as np
import pandas as pd

import causal_core as cc
from benchmarks.yardstick import load_public, peak_gb, timed
from causal_core.jobs.compute import thread_count

DREAM4 = [f"dream4_mf100_{number}" for number in (1, 2, 3)]
SYNTREN = [f"syntren20_{number}" for number in range(1, 6)]
NETWORKS = [*DREAM4, *SYNTREN, "beeline_GSD_original", "sachs_obs"]
TREES = 100


def genie3(frame, regulators=None, targets=None):
    """A random forest for each target, with √p features at each split. Importances sum to 1 for each target."""
    from joblib import Parallel, delayed
    from sklearn.ensemble import RandomForestRegressor

    def importances(target):
        others = frame[regulators or list(frame)].drop(columns=target, errors="ignore")
        forest = RandomForestRegressor(TREES, max_features="sqrt", random_state=0).fit(others, frame[target])
        return pd.DataFrame({"source": others.columns, "target": target, "score": forest.feature_importances_})

    return pd.concat(Parallel(thread_count())(map(delayed(importances), targets or frame)))


def auprc(ranking, truth, names):
    from sklearn.metrics import average_precision_score

    pairs = [(a, b) for a in names for b in names if a != b]
    scores, true = ranking.set_index(["source", "target"])["score"].to_dict(), set(map(tuple, truth.to_numpy()))
    return average_precision_score([pair in true for pair in pairs], [scores.get(pair, -1) for pair in pairs])


def accuracy():
    warm, _ = load_public("sachs_obs")
    cc.discover(warm, "regulators"), genie3(warm.frame[:30])
    rows = {}
    for network in NETWORKS:
        data, truth = load_public(network)
        (result, ours), (forests, theirs) = timed(cc.discover, data, "regulators"), timed(genie3, data.frame)
        tops = [
            set(map(tuple, r.ranking.to_numpy()[:100, :2])) for r in (result, cc.discover(data, "regulators", seed=1))
        ]
        rows[network] = {
            "auprc": auprc(result.ranking, truth, data.frame),
            "genie3 auprc": auprc(forests, truth, data.frame),
            "seconds": ours,
            "genie3 seconds": theirs,
            "seeds agree": len(tops[0] & tops[1]) / len(tops[0]),
        }
    report(pd.DataFrame(rows).T)


def dags():
    rows = {}
    for network in DREAM4 + SYNTREN:
        data, truth = load_public(network)
        rows[network] = {"empty shd": len({frozenset(edge) for edge in truth.to_numpy() if edge[0] != edge[1]})}
        for method in ("regulators", "d3pm", "paire"):
            metrics = cc.compare(cc.discover(data, method), truth).metrics
            rows[network] |= {f"{method} {name}": metrics[name] for name in ("shd", "auprc")}
    report(pd.DataFrame(rows).T.astype(float))


def report(table):
    means = table.groupby(lambda network: f"mean of {network.partition('_')[0]}", sort=False).mean()
    print(pd.concat([table, means]).round(3).to_string())


def size(genes, samples, regulators=None):
    """A tenth of the genes, or the listed regulators, drive the rest."""
    rng, drivers = np.random.default_rng(0), regulators or genes // 10
    values = rng.normal(size=(genes, samples))
    for gene in range(1, genes):
        parents = rng.integers(min(gene, drivers), size=2)
        values[gene] += rng.uniform(-0.7, 0.7, 2) @ values[parents]
    frame = pd.DataFrame(values.T, columns=[f"gene{number}" for number in range(genes)])
    result = cc.discover(frame, "regulators", regulators=tuple(frame.columns[:regulators]) if regulators else None)
    peak = peak_gb()
    print(f"{genes} genes × {samples} samples: {result.seconds:.1f} s, {peak:.2f} GB, {len(result.edges)} edges")


if __name__ == "__main__":
    {"accuracy": accuracy, "dags": dags, "size": size}[sys.argv[1]](*map(int, sys.argv[2:]))
