"""A small network that weighs the evidence. `calibration.py` fits it to simulations.

It works in rounds. The first weighs each edge's own evidence. In the later ones, an edge hears what the round before
made of its neighbours, which is a soft form of Meek's rules. Each round is the mean of a few networks.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from causal_core.methods.directions.features import Evidence

SHIPPED = Path(__file__).with_name("directions.safetensors")
ROUNDS = 3
SURE = 6.0
"""The log odds that stand for a direction that is given."""


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    return load_file(SHIPPED)


def log_odds(evidence: Evidence, given: np.ndarray, weights: Mapping[str, np.ndarray] | None = None) -> np.ndarray:
    """That each pair runs as it is listed. `given` holds the log odds that are settled, and NaN elsewhere."""
    weights, odds = weights or shipped_weights(), np.nan_to_num(given)
    for turn in range(ROUNDS):
        found = forward(inputs(evidence, odds, turn), weights, turn).mean(0)
        odds = np.where(np.isnan(given), found, given)
    return odds


def forward(features: Any, weights: Mapping[str, Any], turn: int) -> Any:
    """Networks × edges, on arrays or tensors. Turning an edge round turns the answer round."""
    hidden = features.reshape(-1, features.shape[-1])
    for layer in range(2):
        hidden = (hidden @ weights[f"{turn}.{layer}.weight"] + weights[f"{turn}.{layer}.bias"]).clip(min=0)
    return ((hidden[:, 0::2] - hidden[:, 1::2]) @ weights[f"{turn}.out"])[..., 0]


def inputs(evidence: Evidence, odds: np.ndarray, turn: int) -> np.ndarray:
    """Each way of each edge sees its own evidence and that of the other way."""
    parts = [evidence.context, _neighbours(evidence, odds)] if turn else [evidence.context, evidence.features]
    own = np.concatenate(parts, axis=2, dtype=np.float32)
    return np.concatenate([own, own[:, ::-1]], axis=2)


def _neighbours(evidence: Evidence, odds: np.ndarray) -> np.ndarray:
    leaving: dict[int, dict[int, float]] = defaultdict(dict)
    for (i, j), each in zip(evidence.pairs, (odds.clip(-SURE, SURE) / 2).tolist(), strict=True):
        leaving[i][j], leaving[j][i] = each, -each
    listed, outflow = set(evidence.pairs), {a: np.tanh(list(out.values())).sum() for a, out in leaving.items()}
    lean = np.tanh(odds / 2)
    table = np.abs(lean).mean(), lean[evidence.compelled].sum() / (evidence.compelled.sum() + 2)

    def heard(a: int, b: int) -> list[float]:
        beyond = [k for k in leaving[a] if k != b and k not in leaving[b]]
        through = [leaving[k][a] for k in beyond if not ((k, a) in listed and (b, a) in listed)]
        partners = [leaving[k][b] for k in leaving[b] if k != a and k not in leaving[a] and {(k, b), (a, b)} <= listed]
        around = [min(leaving[a][k], leaving[k][b]) for k in leaving[a] if k in leaving[b]]
        others = outflow[a] - np.tanh(leaving[a][b])
        extremes = max(through, default=0), max(partners, default=0), min(partners, default=0), max(around, default=0)
        return [2 * leaving[a][b], *extremes, np.arcsinh(others), others / len(leaving[a]), *table]

    return np.array([[heard(i, j), heard(j, i)] for i, j in evidence.pairs])
