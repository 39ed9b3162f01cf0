"""Raw counts from a known network, under library sizes, dropout, cell types and an unrecorded batch."""

import numpy as np
import pandas as pd


def simulate_counts(
    seed, *, cells=1000, genes=300, regulators=30, types=3, batch=0.4, bulk=False, planted=True, labelled=True
):
    """A table of cells × genes, with the column "cell_type" if `labelled`, and the true edges.

    The first genes are the regulators. Each other gene has up to two of them, and a few regulators have many targets.
    """
    rng = np.random.default_rng(seed)
    names = [f"Gene{number}" for number in rng.permutation(genes)]
    level, edges, favour = rng.normal(size=(cells, genes)), [], rng.gamma(2, size=regulators)
    for gene in range(1, genes if planted else 0):
        odds = favour[: min(gene, regulators)]
        count = min(len(odds), rng.choice(3, p=[0.6, 0.4, 0] if gene < regulators else [0.2, 0.5, 0.3]))
        for parent in rng.choice(len(odds), count, replace=False, p=odds / odds.sum()):
            weight = rng.uniform(0.6, 1.2) * rng.choice([1, -1], p=[0.7, 0.3])
            level[:, gene] += weight * level[:, parent]
            edges.append((names[parent], names[gene], int(np.sign(weight))))
        level[:, gene] /= level[:, gene].std()
    kind, run = rng.integers(types, size=cells), rng.integers(2, size=cells)
    shifts = rng.normal(0, 1, (types, genes)) * (rng.random((types, genes)) < 0.4)
    log_mean = 0.6 * level + shifts[kind] + rng.normal(0, batch, (2, genes))[run]
    log_mean += rng.normal(5.5 if bulk else 1, 1, genes) + rng.normal(0, 0.5, (cells, 1))
    values = rng.poisson(rng.gamma(20, np.exp(log_mean) / 20))
    if not bulk:
        values *= rng.random(values.shape) > 1 / (1 + np.exp(log_mean + 1))
    table = pd.DataFrame(values, [f"cell{number}" for number in range(cells)], names)
    if labelled and types > 1:
        table["cell_type"] = np.array(list("ABCDEFGH"))[kind]
    return table, pd.DataFrame(edges, columns=["source", "target", "sign"])


def noisy_prior(truth, genes, wrong, seed):
    """As many pairs as the truth has, with this share of them led to a random target."""
    rng = np.random.default_rng(seed)
    moved = rng.permutation(len(truth)) < wrong * len(truth)
    prior = truth.assign(target=truth["target"].mask(moved, pd.Series(rng.choice(genes, len(truth)))))
    return prior[prior["source"] != prior["target"]]
