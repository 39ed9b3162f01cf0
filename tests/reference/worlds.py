"""Cases that break the textbook assumptions as real tables do. Matrices are as in cases.py."""

import networkx as nx
import numpy as np

from tests.reference import cases

HIDDEN = {
    "few": {"d": 20, "e": 2, "causes": 3, "children": (3, 7)},
    "sparse": {"d": 20, "e": 1, "causes": 3, "children": (3, 7)},
    "wide": {"d": 30, "e": 2, "causes": 2, "children": (15, 20)},
    "none": {"d": 20, "e": 2, "causes": 0, "children": (3, 7)},
}


def hidden(seed, d, e, causes, children, mechanism="lin", n=1000):
    """Return (data, edges among the d observed, causes × d links from the hidden)."""
    rng = np.random.default_rng([seed, d, causes])
    a = np.zeros((d + causes,) * 2, bool)
    a[:d, :d] = cases.graph("er", d, e, rng)
    for row in a[d:]:
        row[rng.choice(d, rng.integers(*children), replace=False)] = True
    return cases.simulate(mechanism, a, n, rng)[:, :d], a[:d, :d], a[d:, :d]


OUTCOMES = {
    "count": lambda s, rng: rng.poisson(np.exp(0.5 * s)),
    "lognormal": lambda s, rng: np.exp(0.3 * s + 0.3 * rng.normal(size=len(s))),
    "likert": lambda s, rng: np.clip(np.round(4 + s + rng.normal(size=len(s))), 1, 7),
    "floored": lambda s, rng: np.maximum(s + rng.normal(size=len(s)), 0),
    "capped": lambda s, rng: np.minimum(80 + 10 * (s + rng.normal(size=len(s))), 100),
    "yes-no": lambda s, rng: s + rng.logistic(size=len(s)) > 0,
}


def outcome(kind, seed, n=1000):
    """A normal cause, and an effect of an everyday kind: (cause, effect)."""
    rng = np.random.default_rng([seed, n])
    cause = rng.normal(size=n)
    return cause, OUTCOMES[kind](cause, rng).astype(float)


def everyday(seed, d=15, e=2, n=1000):
    """A table whose variables are of all those kinds, or plain. Return (data, true adjacency)."""
    rng = np.random.default_rng([seed, d, e])
    a, x = cases.graph("er", d, e, rng), np.zeros((n, d))
    kinds = [*OUTCOMES.values(), *[lambda s, rng: s + rng.normal(size=n)] * 2]
    for j in nx.topological_sort(nx.DiGraph(a)):
        parents = x[:, a[:, j]]
        signal = (parents - parents.mean(0)) / parents.std(0) @ cases.signed(rng, 0.5, 1, parents.shape[1])
        x[:, j] = kinds[rng.integers(len(kinds))](signal / max(signal.std(), 1), rng)
    return x, a


def experiments(seed, d=30, e=2, targets=10, rows=100, controls=500, mechanism="lin", hard=True):
    """Control rows, then `rows` for each target. Return (data, each row's target or -1, true adjacency).

    A hard intervention replaces the variable's mechanism. A soft one shifts it.
    """
    rng = np.random.default_rng([seed, d, targets])
    a = cases.graph("er", d, e, rng)
    target = np.r_[np.full(controls, -1), np.repeat(rng.choice(d, targets, replace=False), rows)]
    x = np.zeros((len(target), d))
    for j in nx.topological_sort(nx.DiGraph(a)):
        x[:, j] = cases.MECHANISMS[mechanism](x[:, a[:, j]], rng.normal(size=len(x)), rng)
        usual, hit = x[:controls, j], target == j
        base = usual.mean() + 0.5 * usual.std() * rng.normal(size=hit.sum()) if hard else x[hit, j]
        x[hit, j] = base - 2 * usual.std()
    return x, target, a


def series(seed, d=10, n=500, curved=False):
    """A stationary series. Return (data, links), where links[lag, i, j] is i → j. Own pasts are not listed."""
    rng, bend = np.random.default_rng([seed, d, n]), np.tanh if curved else np.positive
    while True:
        w = np.zeros((3, d, d))
        w[0] = cases.graph("er", d, 1, rng) * (rng.random((d, d)) < 0.5)
        for _ in range(d):
            w[(rng.integers(1, 3), *rng.choice(d, 2, replace=False))] = 1
        w *= cases.signed(rng, 0.2, 0.5, w.shape)
        own, at_once = rng.uniform(0.3, 0.9, d), np.linalg.inv(np.eye(d) - w[0])
        step = np.block([[(w[1] + np.diag(own)) @ at_once, np.eye(d)], [w[2] @ at_once, np.zeros((d, d))]])
        if abs(np.linalg.eigvals(step)).max() < 0.98:
            break
    x, order = np.zeros((n + 100, d)), list(nx.topological_sort(nx.DiGraph(w[0] != 0)))
    for t in range(2, len(x)):
        x[t] = own * x[t - 1] + bend(x[t - 1]) @ w[1] + bend(x[t - 2]) @ w[2] + rng.normal(size=d)
        for j in order:
            x[t, j] += bend(x[t]) @ w[0][:, j]
    return x[100:], w != 0


def errors(marks, truth):
    """Extra, missing and reversed edges. A line on a true pair is no error."""
    pairs = np.triu((marks | marks.T) ^ (truth | truth.T)).sum()
    return int(pairs + (marks & ~marks.T & truth.T & ~truth).sum())


def false_arrows(marks, truth):
    """Arrows whose source does not cause their target, even indirectly."""
    causes = nx.to_numpy_array(nx.transitive_closure(nx.DiGraph(truth)), nodelist=range(len(truth))) > 0
    return int((marks & ~marks.T & ~causes).sum())
