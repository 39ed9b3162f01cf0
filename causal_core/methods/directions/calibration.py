"""Fit the direction network to simulated tables: `python -m causal_core.methods.directions.calibration`."""

from dataclasses import replace
from itertools import pairwise
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save_file

from causal_core.data.dataset import as_dataset
from causal_core.errors import InputError
from causal_core.methods.directions.features import Evidence, gather
from causal_core.methods.directions.model import ROUNDS, SHIPPED, SURE, forward, inputs
from causal_core.methods.directions.worlds import draw_flawless, draw_partly_measured, draw_table
from causal_core.methods.registry import METHODS
from causal_core.methods.screening import screen
from causal_core.methods.settle import settled_dag

PAIRS_PER_TABLE = 12
VARIED, PARTLY_MEASURED, FLAWLESS = 13_000, 13_600, 15_200
"""The seed at which each kind of example ends."""
METHOD_SHARES = {"auto": 0.6, "order": 0.2, "paire": 0.2}
UNRELATED = 0.25
"""The weight of an edge whose ends do not cause one another. It keeps arrows off the false edges."""
FOLDS = 3
FIRST_WIDTHS, LATER_WIDTHS = (64, 32), (24, 16)
EPOCHS, BATCH, LEARNING_RATE, DECAY, DROPOUT = 14, 256, 1e-2, 0.3, 0.15
"""Chosen by the loss on simulated tables that were held out."""


class Example(NamedTuple):
    evidence: Evidence
    given: np.ndarray
    truth: np.ndarray
    """1 where an edge is listed from an ancestor, 0 where from a descendant, and otherwise a half."""


def draw_example(seed: int) -> Example | None:
    """A method's graph of one simulated table, mistakes and all, since the network will be judging such graphs."""
    rng = np.random.default_rng([seed, 14])
    is_pair = seed < VARIED and seed % (PAIRS_PER_TABLE + 1) > 0
    if seed < VARIED:
        frame, causes = draw_table(rng, is_pair)
    else:
        frame, causes = (draw_partly_measured if seed < PARTLY_MEASURED else draw_flawless)(rng)
    try:
        problem = screen(as_dataset(frame), seed)[0]
    except InputError:
        return None
    kept = frame.columns.get_indexer(problem.names)
    causes = causes[np.ix_(kept, kept)]
    if not is_pair and rng.random() < 0.15:
        early = causes.sum(0) <= np.quantile(causes.sum(0), rng.uniform(0.1, 0.6))
        problem = replace(problem, forbidden=~early[:, None] & early, required=np.zeros_like(causes))
    dag, belief = np.tri(2, k=-1, dtype=bool), None
    if not is_pair:
        method = METHODS[rng.choice(list(METHOD_SHARES), p=list(METHOD_SHARES.values()))]
        estimate = resolve_name(method.run)(problem, method.options_class())
        dag, belief = settled_dag(estimate.edges, problem.names), estimate.belief
    if not dag.any():
        return None
    evidence = gather(problem, dag, dag & problem.decided(), belief)
    i, j = np.transpose(evidence.pairs)
    return Example(evidence, np.where(problem.decided()[i, j], SURE, np.nan), (1.0 + causes[i, j] - causes[j, i]) / 2)


def fit(examples: list[Example], seed: int = 0) -> dict[str, np.ndarray]:
    """Each round is fitted to what the round before says of tables that it has not seen."""
    given, truth = (np.concatenate(part) for part in zip(*(example[1:] for example in examples), strict=True))
    sizes, is_open = [len(example.truth) for example in examples], np.isnan(given)
    fold = np.repeat(np.arange(len(sizes)) % FOLDS, sizes)
    weights, odds, generator = dict[str, np.ndarray](), np.nan_to_num(given), torch.Generator().manual_seed(seed)
    for turn in range(ROUNDS):
        heard = zip(examples, np.split(odds, np.cumsum(sizes)[:-1]), strict=True)
        features = np.concatenate([inputs(example.evidence, part, turn) for example, part in heard])
        weights |= _fit_round(features[is_open], truth[is_open], fold[is_open], turn, generator)
        odds = np.where(is_open, forward(features, weights, turn)[fold, np.arange(len(fold))], given)
    return weights


def _fit_round(
    features: np.ndarray, truth: np.ndarray, fold: np.ndarray, turn: int, generator: torch.Generator
) -> dict[str, np.ndarray]:
    """Network k leaves out fold k."""
    x, y = torch.as_tensor(features), torch.as_tensor(truth).float().expand(FOLDS, -1)
    seen = torch.as_tensor((fold != np.arange(FOLDS)[:, None]) * np.where(truth == 0.5, UNRELATED, 1)).float()
    sizes, dropout = (features.shape[2], *(LATER_WIDTHS if turn else FIRST_WIDTHS)), 0 if turn else DROPOUT
    weights = {f"{turn}.out": torch.zeros(FOLDS, sizes[-1], 1)}
    for layer, (before, after) in enumerate(pairwise(sizes)):
        weights[f"{turn}.{layer}.weight"] = torch.randn(FOLDS, before, after, generator=generator) / before**0.5
        weights[f"{turn}.{layer}.bias"] = torch.zeros(FOLDS, 1, after)
    optimiser = torch.optim.AdamW([each.requires_grad_() for each in weights.values()], weight_decay=DECAY)
    epochs = range(EPOCHS // 2 if turn else EPOCHS)
    batches = [rows for _ in epochs for rows in torch.randperm(len(x), generator=generator).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=len(batches))
    for rows in batches:
        kept = torch.rand((len(rows), 1, x.shape[2] // 2), generator=generator).tile(2) >= dropout
        odds = forward(x[rows] * kept / (1 - dropout), weights, turn)
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(odds, y[:, rows], seen[:, rows]).backward()
        optimiser.step()
        schedule.step()
    return {name: each.detach().numpy() for name, each in weights.items()}


if __name__ == "__main__":
    drawn = map(draw_example, range(FLAWLESS))
    save_file(fit([example for example in drawn if example]), SHIPPED)
