"""Audit the Graph page's explanations: python -m benchmarks.explanations [--first-seed 8000] [--systems 168]

Methods run on simulated systems, and each sentence about an error is checked against the system itself: its graph
by networkx, and its effects by B-spline regressions on 20,000 fresh rows. The checks share no code with the
explanations. With --cache, the methods' results are kept in a folder, so that only the audit runs again.
"""

import argparse
import math
import pickle
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations, cycle
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import stats
from scipy.interpolate import BSpline

import causal_core as cc
from causal_core.drawing.review import Review

LARGE = 20_000
SCENARIOS = [
    {"mechanism": "linear"},
    {"mechanism": "f1"},
    {"mechanism": "f2"},
    {"mechanism": "linear", "noise": "gumbel"},
    {"mechanism": "rff"},
    {"mechanism": "linear", "hidden_causes": 3},
    {"mechanism": "linear", "measurement_error": 0.4},
]
ROWS = (100, 300, 1000)
NONE = 0.002
"""A share of the variance below this is no link at all. Chance gives about 0.0005 in the large sample."""


class System:
    """What is true of one simulated system."""

    def __init__(self, settings, rows):
        data = cc.simulate(**settings, rows=LARGE + rows)
        self.settings, self.rows, self.frame, self.hidden = settings, rows, data.frame.tail(LARGE), data.truth.hidden
        self.dag = nx.DiGraph(data.truth.edges)
        self.dag.add_nodes_from(data.frame)
        self.splines, self.noise = cache(self._splines), cache(self._noise)

    def _splines(self, name, knots):
        x = self.frame[name].to_numpy()
        if not knots:
            return x[:, None]
        inner = np.quantile(x, np.linspace(0, 1, knots))
        return BSpline.design_matrix(x, np.r_[[inner[0]] * 2, inner, [inner[-1]] * 2], 2).toarray()

    def _noise(self, target, curves=(), lines=(), joint=()):
        blocks = [np.ones((LARGE, 1)), *(self.splines(n, 16) for n in curves), *(self.splines(n, 0) for n in lines)]
        for a, b in joint:
            blocks.append((self.splines(a, 3)[:, :, None] * self.splines(b, 3)[:, None]).reshape(LARGE, -1))
        design, y = np.hstack(blocks), self.frame[target].to_numpy()
        left = y - design @ np.linalg.lstsq(design.T @ design, design.T @ y, rcond=1e-13)[0]
        return left * math.sqrt(LARGE / (LARGE - design.shape[1]))

    def share(self, source, target, given=(), form="curve"):
        """Of what `given` leaves of the target, by a line, a curve, or jointly with them."""
        given = tuple(sorted(set(given) - {source, target}))
        base = tuple(combinations(given, 2)) if form == "joint" else ()
        if form == "line":
            after = self.noise(target, given, (source,))
        else:
            own = tuple((source, other) for other in given) if form == "joint" else ()
            after = self.noise(target, (*given, source), (), base + own)
        return 1 - after.var() / self.noise(target, given, (), base).var()

    def evidence(self, share):
        """The likelihood-ratio statistic to expect in the small sample, over the price of a curved edge in BIC."""
        return -self.rows * math.log(1 - min(share, 0.999)) / (6 * math.log(self.rows))

    def is_near(self, sentence, share):
        """The sentence's percentage is within three standard errors, or a quarter."""
        said = percentage(sentence)
        size = max(said, share, 2 / self.rows)
        return abs(said - share) <= max(3 * 2 * math.sqrt(size / self.rows) * (1 - min(said, share)), size / 4)

    def parents(self, *names):
        return {parent for name in names for parent in self.dag.predecessors(name)} - set(names)

    def stay_tied(self, a, b):
        """With their true parents held fixed."""
        if self.settings.get("measurement_error"):
            return self.share(a, b, self.parents(a, b)) > NONE
        full = nx.DiGraph(self.dag)
        full.add_edges_from((cause, child) for cause, children in self.hidden.items() for child in children)
        return not nx.is_d_separator(full, {a}, {b}, self.parents(a, b))

    def is_reversible(self, a, b):
        """Some DAG with the same colliders has the edge the other way round. Covered reversals reach them all."""
        seen, queue = set(), [frozenset(self.dag.edges)]
        for edges in queue:
            if (b, a) in edges:
                return True
            for x, y in edges:
                covered = {p for p, c in edges if c == y} == {p for p, c in edges if c == x} | {x}
                if covered and (turned := edges - {(x, y)} | {(y, x)}) not in seen:
                    seen.add(turned)
                    queue.append(turned)
        return False


def percentage(sentence):
    return float(re.search(r"([\d.]+)%", sentence)[1]) / 100


def holds(system, edge, why, found):
    """Whether the explanation is true of the system. `found` is the method's graph, in networkx."""
    (a, b), dag, share, cited = edge, system.dag, system.share, why.evidence
    cause, child = edge if dag.has_edge(*edge) else edge[::-1]
    fellows, kind = system.parents(child) - {cause}, why.kind

    def is_curved():
        return share(cause, child, fellows, "line") < 0.92 * share(cause, child, fellows)

    match kind:
        case "support":
            return system.is_near(why.sentence, share(a, b, found.predecessors(b)))
        case "weak":
            is_below = share(a, b, fellows) < 1.1 * percentage(why.sentence)
            return system.evidence(share(a, b, fellows, "joint")) < 1 and is_below
        case "few rows":
            return system.evidence(share(a, b, fellows)) < 2
        case "borderline":
            true = share(a, b, fellows)
            return 0 < system.evidence(true) < 3 and system.is_near(why.sentence, true)
        case "intricate":
            return is_curved() and system.is_near(why.sentence, share(a, b, fellows))
        case "interaction":
            return share(a, b, fellows, "joint") > 1.5 * share(a, b, fellows)
        case "stand-in" | "masked":
            left = share(a, b, found.predecessors(b))
            return left < share(a, b, fellows) and system.evidence(left) < 1.5
        case "curved":
            return is_curved()
        case "curved cause":
            parents = tuple(sorted(system.parents(a, b)))
            by_lines = 1 - system.noise(b, (), (*parents, a)).var() / system.noise(b, (), parents).var()
            return by_lines > NONE and not system.stay_tied(a, b)
        case "shortcut" | "common cause":
            is_small = not system.stay_tied(a, b) or share(a, b, system.parents(a, b)) < share(a, b) / 3
            return all(dag.has_edge(*each) for each in cited) and share(a, b) > NONE and is_small
        case "common effect":
            given = {*system.parents(a, b), cited[0][1]}
            return all(dag.has_edge(*each) for each in cited) and share(a, b, given) > NONE
        case "dependent":
            return system.stay_tied(a, b)
        case "chance":
            return not system.stay_tied(a, b) or system.rows * share(a, b, system.parents(a, b)) < 3
        case "hidden cause":
            return any({a, b} <= set(children) for children in system.hidden.values())
        case "equivalent":
            return system.is_reversible(cause, child)
        case "tellable":
            return not system.is_reversible(cause, child)
        case "told by curve":
            return system.is_reversible(cause, child) and is_curved()
        case "told by noise":
            noise = system.noise(child, tuple(sorted(system.parents(child))))
            return system.is_reversible(cause, child) and stats.normaltest(noise).pvalue < 1e-6
        case "lost collider":
            partner, skeleton = cited[0][0], found.to_undirected()
            is_collider = dag.has_edge(partner, child) and not dag.to_undirected().has_edge(partner, cause)
            return is_collider and (not skeleton.has_edge(partner, child) or skeleton.has_edge(partner, cause))
        case "absorbed":
            return not found.to_undirected().has_edge(a, b)
    raise ValueError(f"No check for {kind}")


def discovered(data, method, file):
    if file and file.exists():
        return pickle.loads(file.read_bytes())
    result = cc.discover(data, method)
    if file:
        file.write_bytes(pickle.dumps(replace(result, details={})))
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=8000)
    parser.add_argument("--systems", type=int, default=168)
    parser.add_argument("--methods", nargs="+", default=["pc", "order", "ges", "auto"])
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--failures", action="store_true", help="Print each sentence that does not hold.")
    asked, said, held = parser.parse_args(), Counter(), Counter()
    seeds = range(asked.first_seed, asked.first_seed + asked.systems)
    for seed, scenario, rows, method in zip(seeds, cycle(SCENARIOS), cycle(ROWS), cycle(asked.methods)):
        settings = {**scenario, "variables": 8, "edges_per_variable": 1.5, "seed": seed}
        data, system = cc.simulate(**settings, rows=rows), System(settings, rows)
        result = discovered(data, method, asked.cache and asked.cache / f"{seed}-{rows}-{method}")
        review, found = Review(result, data), nx.DiGraph(result.graph.edges)
        found.add_nodes_from(result.nodes)
        right = [edge for edge, status in review.report.statuses.items() if status == "correct"]
        for edge in [*review.highlights, *([] if result.graph.hidden else right[:1])]:
            for why in review.explanations(edge):
                said[why.kind] += 1
                if why.kind != "unexplained" and holds(system, edge, why, found):
                    held[why.kind] += 1
                elif why.kind != "unexplained" and asked.failures:
                    print(why.kind, seed, scenario, rows, method, edge, why.sentence)
    print(f"{said.pop('unexplained', 0)} errors and open directions had no explanation.")
    table = pd.DataFrame({"said": said, "held": held}).fillna(0).astype(int).sort_values("said", ascending=False)
    print(table.assign(share=(table["held"] / table["said"]).map("{:.0%}".format)))


if __name__ == "__main__":
    main()
