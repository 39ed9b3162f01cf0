"""Questions with a known answer: covariates, then a treatment T, then an outcome Y."""

import numpy as np
import pandas as pd

from tests.reference import cases, worlds

KINDS = ("straight", "curved", "everyday")
SIZES = {"zero": 0.0, "weak": 0.08, "strong": 0.6}


def question(seed, n=1000, d=None):
    """Return (table, true effect, description). The effect is per unit of a dose, or of T = 1 against T = 0."""
    rng = np.random.default_rng([seed, n])
    kind, size, is_dose = KINDS[seed % 3], list(SIZES)[seed // 3 % 3], seed // 9 % 3 == 0
    d, mechanism = d or int(rng.integers(5, 13)), rng.choice(["f1", "f2", "mlp"]) if kind == "curved" else "lin"
    if kind == "everyday":
        x = worlds.everyday(seed, d, 1, n)[0]
    else:
        x = cases.simulate(mechanism, cases.graph("er", d, 1, rng), n, rng)
    z = (x - x.mean(0)) / x.std(0)

    def signal(parents):
        values = cases.MECHANISMS[mechanism](z[:, parents], np.zeros(n), rng)
        return (values - values.mean()) / values.std()

    # Two strong confounders, a cause of each alone, and a confounder that moves the outcome only a little.
    order = rng.permutation(d)
    push, base = signal(order[[0, 1, 2, 4]]), signal(order[[0, 1, 3]]) + 0.08 * z[:, order[4]]
    t = push + rng.normal(size=n) if is_dose else (push + rng.logistic(size=n) > 0).astype(float)
    modifier = 1 + 0.5 * np.tanh(z[:, order[0]]) * (rng.random() < 0.5)
    link = worlds.OUTCOMES[rng.choice(list(worlds.OUTCOMES))] if kind == "everyday" else None

    def outcome(treatment, rng):
        mean = base + SIZES[size] * modifier * treatment
        return (link(mean, rng) if link else mean + rng.normal(size=n)).astype(float)

    low, high = (t - 0.25, t + 0.25) if is_dose else (np.zeros(n), np.ones(n))
    repeats = range(200 if link and SIZES[size] else 1)
    changes = [outcome(high, np.random.default_rng(k)) - outcome(low, np.random.default_rng(k)) for k in repeats]
    table = pd.DataFrame(x).add_prefix("X").assign(T=t, Y=outcome(t, rng))
    return table, np.mean(changes) / (high - low)[0], {"kind": kind, "size": size, "dose": is_dose}
