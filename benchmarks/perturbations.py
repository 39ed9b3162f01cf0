"""Learning from experiments: `python -m benchmarks.perturbations [PART ...] [--seeds N]`. See docs/perturbations.md."""

import argparse
import resource
import time
from pathlib import Path

import andrey
import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csc_array, hstack

import causal_core as cc
from causal_core.data.dataset import retype
from causal_core.data.matrix import sparse_frame
from causal_core.drawing.exports import export_bytes
from causal_core.drawing.review import Review
from causal_core.graphs.result import EdgeRow, edge_table
from tests.reference import cases, worlds

DATA = Path(__file__).parents[2] / "shared" / "data" / "perturbed"
FIRST_SEED = 7000


def marks_of(result, names):
    dag = result.graph.to_matrix(names)
    return dag | cc.Graph(tuple(names), tuple(result.graph.undirected)).to_matrix().T


def truth_of(folder, names):
    return cc.read_graph(DATA / folder / "truth.csv").to_matrix(names)


def simulated(seeds, mechanism="lin"):
    """SHD against the true DAG, in which a line is an error."""
    for hard in (True, False):
        ours, theirs = [], []
        for seed in seeds:
            x, target, truth = worlds.experiments(seed, mechanism=mechanism, hard=hard)
            names = [f"v{j}" for j in range(len(truth))]
            frame = pd.DataFrame(x, columns=names).assign(perturbed=np.array([*names, "control"])[target])
            ours.append(cases.shd(marks_of(cc.discover(frame), names), truth))
            marks = np.zeros_like(truth)
            found = andrey.gies(x, target[:, None] == np.arange(len(truth))).structure
            for a, b, kind in found.oriented_edges(index=True):
                marks[a, b], marks[b, a] = True, kind != "directed"
            theirs.append(cases.shd(marks, truth))
        print(f"{mechanism}, {'hard' if hard else 'soft'}: SHD {np.mean(ours):.1f} {ours}, GIES {np.mean(theirs):.1f}")


def curved(seeds):
    simulated(seeds, "f1")


def real(seeds):
    for folder in ("sachs", "chamber_lt"):
        data = cc.read_data(DATA / folder / "data.csv.gz")
        marks, truth = marks_of(cc.discover(data), data.variables), truth_of(folder, data.variables)
        arrows = marks & ~marks.T
        right, turned = (arrows & truth).sum(), (arrows & truth.T).sum()
        print(
            f"{folder}: SHD {cases.shd(marks, truth)}, {right} right arrows, {turned} reversed, {arrows.sum()} in all"
        )


def dream(seeds):
    for folder in ("dream4_1", "dream4_2", "dream4_3"):
        data = cc.read_data(DATA / folder / "data.csv.gz")
        names, facts = data.variables, data.annotations
        knockouts = data.frame.set_axis(facts["perturbed"])[(facts["kind"] == "knockout").to_numpy()].loc[names]
        ranked = cc.discover(data).ranking.pivot_table("score", "source", "target").reindex(index=names, columns=names)
        pairs, truth = ~np.eye(len(names), dtype=bool), truth_of(folder, names)
        scores = ranked.fillna(0), ((knockouts - knockouts.mean()) / knockouts.std()).abs()
        hits = [truth[pairs][np.argsort(-score.to_numpy()[pairs], kind="stable")] for score in scores]
        ours, plain = ((hit.cumsum() / np.arange(1, len(hit) + 1))[hit].mean() for hit in hits)
        print(f"{folder}: AUPRC {ours:.2f}, z-score {plain:.2f}, ratio {ours / plain:.2f}")


def papalexi(seeds):
    wall, cpu, file = time.perf_counter(), time.process_time(), DATA / "papalexi_thp1" / "data.csv.gz"
    data = cc.prepare(cc.read_data(file))
    result = cc.discover(data)
    export_bytes(".svg", Review(result, data))
    print(f"File to picture: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")
    graph, pathway = result.graph.with_hidden_nodes().to_networkx(), ("IFNGR1", "IFNGR2", "JAK2", "STAT1")
    above = [node for node in graph if node.startswith(pathway) and {"PSMB9", "UBE2L6"} <= nx.descendants(graph, node)]
    print(f"Above PSMB9 and UBE2L6: {above}.", *(note for note in result.notes if "pathway" in note))
    frame = pd.read_csv(file)
    labels, controls, found = frame["perturbed"].dropna().unique(), frame[frame["perturbed"].isna()], []
    for seed in seeds:
        made_up = np.random.default_rng(seed).choice([*labels, *["control"] * 8], len(controls))
        result = cc.discover(controls.assign(perturbed=made_up))
        found.append(len(result.edges) + len(result.hidden))
    print(f"Edges among controls with made-up targets: {found}")


def large(seeds, cells=200_000, genes=2_000, targets=1_000):
    """Counts, about a fifth of them above zero. Each target halves three genes besides itself."""
    rng = np.random.default_rng(seeds[0])
    target, depth = rng.integers(-targets // 10, targets, cells).clip(-1), rng.lognormal(0, 0.3, cells)
    hit = np.zeros((targets + 1, genes), bool)
    hit[np.arange(targets)[:, None], rng.integers(targets, genes, (targets, 3))] = True
    blocks = []
    for part in np.array_split(np.arange(genes), genes // 20):
        rate = depth[:, None] * rng.lognormal(-1.9, 1, len(part))
        rate *= np.where(target[:, None] == part, 0.2, np.where(hit[:, part][target], 0.5, 1))
        blocks.append(csc_array(rng.poisson(rate).astype(np.float32)))
    names = [f"GENE{j}" for j in range(genes)]
    frame = sparse_frame(hstack(blocks, format="csc"), [f"cell{i}" for i in range(cells)], names)
    del blocks
    facts = pd.DataFrame({"guide": np.array([*names[:targets], "control"])[target]}, frame.index)
    data = cc.Dataset(
        frame=frame, types=dict.fromkeys(names, "continuous"), annotations=facts, genes=pd.DataFrame(index=names)
    )
    wall, cpu = time.perf_counter(), time.process_time()
    edges = cc.discover(retype(data, {"guide": "perturbed"})).edges
    right = sum(hit[int(a[4:]), int(b[4:])] for a, b in zip(edges["source"], edges["target"], strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU, {peak:.1f} GB in all.", end=" "
    )
    print(f"{right} of {len(edges)} edges are true.")


def suggestions(seeds):
    """Experiments until no line is left, each answered from the truth."""
    for kind, density in (("er", 1), ("er", 2), ("sft", 1)):
        used = {"suggested": [], "at a random line": [], "random": []}
        for seed in range(seeds[0], seeds[0] + 4 * len(seeds)):
            rng = np.random.default_rng(seed)
            truth = cases.graph(kind, 30, density, rng)
            for way, counts in used.items():
                marks, done = cases.cpdag(truth), []
                while (is_open := (marks & marks.T).any(0)).any():
                    pool = np.setdiff1d(np.flatnonzero(is_open | (way == "random")), done)
                    done.append(j := _suggested(marks) if way == "suggested" else rng.choice(pool))
                    marks[j], marks[:, j] = truth[j], truth[:, j]
                    marks = cases.meek(marks)
                counts.append(len(done))
        print(f"{kind}-30-{density}:", ", ".join(f"{way} {np.mean(counts):.1f}" for way, counts in used.items()))


def _suggested(marks):
    pairs = [(a, b) for a, b in np.argwhere(marks) if a < b or not marks[b, a]]
    edges = edge_table(EdgeRow(str(a), str(b), not marks[b, a], 1.0, 1 - marks[b, a] / 2) for a, b in pairs)
    result = cc.Result(nodes=tuple(map(str, range(len(marks)))), edges=edges, ranking=pd.DataFrame(), method="order")
    return int(cc.next_experiments(result)["variable"][0])


def contrast(seeds, rows=500):
    found = false = 0
    second = np.arange(2 * rows) >= rows
    for seed in seeds:
        rng = np.random.default_rng(seed)
        truth, x = cases.graph("er", 15, 2, rng), np.zeros((2 * rows, 15))
        changed = rng.choice(np.argwhere(truth), 4, replace=False)
        for j in nx.topological_sort(nx.DiGraph(truth)):
            y = x[:, truth[:, j]] @ cases.signed(rng, 0.4, 0.9, truth[:, j].sum()) + rng.normal(size=len(x))
            causes = changed[changed[:, 1] == j, 0]
            x[:, j] = y / y[~second].std() + second * (x[:, causes] @ rng.choice([-0.5, 0.5], len(causes)))
        table = cc.contrast(pd.DataFrame(x).add_prefix("v").assign(arm=np.where(second, "b", "a")), "arm")
        differ = {frozenset(pair) for pair in table[table["q"] <= 0.05][["source", "target"]].to_numpy()}
        planted = {frozenset((f"v{a}", f"v{b}")) for a, b in changed}
        found, false = found + len(differ & planted), false + len(differ - planted)
    print(f"Found {found} of {4 * len(seeds)} planted differences, and {false} others.")
    frame = cc.load_example("sachs").frame
    splits = (np.random.default_rng(seeds[0] + k).choice(["a", "b"], len(frame)) for k in range(20))
    alarms = sum((cc.contrast(frame.assign(half=half), "half")["q"] <= 0.05).any() for half in splits)
    print(f"Sachs' controls, split at random: a difference in {alarms} of 20 splits.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (simulated, curved, real, dream, papalexi, large, suggestions, contrast)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](range(FIRST_SEED, FIRST_SEED + arguments.seeds))
