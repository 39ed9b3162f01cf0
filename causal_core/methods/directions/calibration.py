"""Fit the direction network to simulated tables: `python -m causal_core.methods.directions.calibration`."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save_file

from causal_core.data.dataset import as_dataset
from causal_core.errors import InputError
from causal_core.graphs.paths import ancestor_matrix
from causal_core.methods.directions.features import Evidence, gather
from causal_core.methods.directions.model import ROUNDS, SHIPPED, SURE, forward, inputs
from causal_core.methods.directions.worlds import draw_table
from causal_core.methods.registry import METHODS
from causal_core.methods.screening import screen
from causal_core.methods.settle import settled_dag

TABLES, PAIRS_PER_TABLE = 1200, 8
WIDTHS = (64, 32)
EPOCHS, BATCH, LEARNING_RATE, DECAY, DROPOUT = 25, 256, 3e-3, 0.3, 0.1
"""Chosen by the loss on simulated tables that were held out."""


class Example(NamedTuple):
    evidence: Evidence
    given: np.ndarray
    truth: np.ndarray
    """1 where an edge is listed from an ancestor, 0 where from a descendant, and otherwise a half."""


def draw_example(seed: int) -> Example | None:
    """A method's graph of one simulated table, mistakes and all, since the network will be judging such graphs."""
    rng = np.random.default_rng([seed, 14])
    is_pair = seed % (PAIRS_PER_TABLE + 1) > 0
    frame, true_dag = draw_table(rng, is_pair)
    try:
        problem = screen(as_dataset(frame), seed)[0]
    except InputError:
        return None
    kept = frame.columns.get_indexer(problem.names)
    causes = ancestor_matrix([np.flatnonzero(column).tolist() for column in true_dag.T])[np.ix_(kept, kept)]
    if not is_pair and rng.random() < 0.15:
        early = causes.sum(0) <= np.quantile(causes.sum(0), rng.uniform(0.1, 0.6))
        problem = replace(problem, forbidden=~early[:, None] & early, required=np.zeros_like(causes))
    dag, belief = np.tri(2, k=-1, dtype=bool), None
    if not is_pair:
        method = METHODS[rng.choice(["order", "paire"])]
        estimate = resolve_name(method.run)(problem, method.options_class())
        dag, belief = settled_dag(estimate.edges, problem.names), estimate.belief
    if not dag.any():
        return None
    evidence = gather(problem, dag, dag & problem.decided(), belief)
    i, j = np.transpose(evidence.pairs)
    return Example(evidence, np.where(problem.decided()[i, j], SURE, np.nan), (1.0 + causes[i, j] - causes[j, i]) / 2)


def fit(examples: list[Example], seed: int = 0) -> dict[str, np.ndarray]:
    """Each round is fitted to what the rounds before it say."""
    given, truth = (np.concatenate(part) for part in zip(*(example[1:] for example in examples), strict=True))
    ends, open_edges = np.cumsum([len(example.truth) for example in examples])[:-1], np.isnan(given)
    weights, odds, generator = {}, np.nan_to_num(given), torch.Generator().manual_seed(seed)
    for turn in range(ROUNDS):
        heard = zip(examples, np.split(odds, ends), strict=True)
        features = np.concatenate([inputs(example.evidence, part) for example, part in heard])
        weights |= _fit_round(features[open_edges], truth[open_edges], turn, generator)
        odds = np.where(open_edges, forward(features, weights, turn), given)
    return weights


def _fit_round(features: np.ndarray, truth: np.ndarray, turn: int, generator: torch.Generator) -> dict[str, np.ndarray]:
    x, y, sizes = torch.as_tensor(features), torch.as_tensor(truth).float(), (features.shape[2], *WIDTHS)
    weights = {f"{turn}.out": torch.zeros(sizes[-1])}
    for layer in range(len(WIDTHS)):
        shape = sizes[layer : layer + 2]
        weights[f"{turn}.{layer}.weight"] = torch.randn(shape, generator=generator) / shape[0] ** 0.5
        weights[f"{turn}.{layer}.bias"] = torch.zeros(shape[1])
    optimiser = torch.optim.AdamW([each.requires_grad_() for each in weights.values()], weight_decay=DECAY)
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(y), generator=generator).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=len(batches))
    for rows in batches:
        kept = torch.rand((len(rows), 1, x.shape[2] // 2), generator=generator).tile(2) > DROPOUT
        odds = forward(x[rows] * kept / (1 - DROPOUT), weights, turn)
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(odds, y[rows]).backward()
        optimiser.step()
        schedule.step()
    return {name: each.detach().numpy() for name, each in weights.items()}


if __name__ == "__main__":
    drawn = map(draw_example, range(TABLES * (PAIRS_PER_TABLE + 1)))
    save_file(fit([example for example in drawn if example]), SHIPPED)
