"""A food chain, week by week, with a season and a feedback loop."""

from dataclasses import replace

import numpy as np
import pandas as pd

from causal_core.data.dataset import Dataset, as_dataset
from causal_core.graphs.graph import as_graph

WEEKS, WARM_UP = 600, 100
VARIABLES = {
    "Rain": (0.2, 25, 4),
    "Grass": (0.6, 300, 20),
    "Hares": (0.7, 800, 40),
    "Lynx": (0.7, 60, 3),
    "Hikers": (0.4, 400, 35),
}
"""What each keeps of its last value, its mean, and the size of its shocks."""
EFFECTS = [
    ("Rain", "Grass", 2, 0.5),
    ("Rain", "Hikers", 0, -0.6),
    ("Grass", "Hares", 1, 0.35),
    ("Hares", "Lynx", 2, 0.3),
    ("Lynx", "Hares", 1, -0.3),
]
SEASONS = {"Rain": -0.8, "Grass": 0.8, "Hikers": 1.0}


def predators() -> Dataset:
    rng, steps = np.random.default_rng(0), WEEKS + WARM_UP
    summer = -np.cos(2 * np.pi * (np.arange(steps) - WARM_UP) / 52)
    scores = {name: rng.normal(size=steps) + SEASONS.get(name, 0) * summer for name in VARIABLES}
    for step in range(2, steps):
        for name, own in scores.items():
            caused = sum(weight * scores[cause][step - lag] for cause, effect, lag, weight in EFFECTS if effect == name)
            own[step] += VARIABLES[name][0] * own[step - 1] + caused
    cells = {name: (mean + size * scores[name][WARM_UP:]).round(1) for name, (_, mean, size) in VARIABLES.items()}
    weeks = pd.date_range("2012-01-02", periods=WEEKS, freq="7D").strftime("%Y-%m-%d")
    truth = pd.DataFrame(EFFECTS, columns=["source", "target", "lag", "weight"]).drop(columns="weight")
    return replace(as_dataset(pd.DataFrame({"Date": weeks, **cells})), truth=as_graph(truth))
