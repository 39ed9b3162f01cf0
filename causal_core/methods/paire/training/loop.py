"""The training loop. A step's data depend only on the seed and the step, so a resumed run ends as an unbroken one."""

import time
from collections import deque
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from causal_core.errors import InputError
from causal_core.jobs.compute import choose_device
from causal_core.jobs.progress import OnProgress, Progress, ignore_progress
from causal_core.methods.paire.network import Answer, Network, unshielded_triples
from causal_core.methods.paire.threads import single_threaded_libraries
from causal_core.methods.paire.training.examples import Example, draw_example
from causal_core.methods.paire.training.muon import Muon
from causal_core.methods.paire.training.presets import Recipe
from causal_core.methods.paire.weights import read_tensors, write_tensors

CHECKPOINT_SECONDS = 60
WARM_UP_STEPS = 180
TRIPLES_PER_STEP = 1500
DIRECTIONS_PER_TABLE = 20
CONFOUNDED_PARTNERS = 4
"""A variable's pairs weigh as much as this many in the loss on hidden causes, or a broad one would drown the edges."""
OVERHEAD_PAIRS = 150
"""What a table costs beyond its pairs."""


def train(recipe: Recipe, out: Path, device: str = "auto", progress: OnProgress = ignore_progress) -> None:
    """Write the trained weights to `out`. Until then a checkpoint lies beside it, and a new call resumes from it."""
    trainer, checkpoint = Trainer(recipe, choose_device(device)), checkpoint_path(out)
    if checkpoint.exists():
        trainer.resume(checkpoint)
    saved, losses = -np.inf, deque[float](maxlen=200)
    with single_threaded_libraries():
        while trainer.steps_done < recipe.steps:
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                trainer.save(checkpoint)
                saved = time.monotonic()
            loss = trainer.step()
            losses.append(loss)
            message = f"Step {trainer.steps_done:,} of {recipe.steps:,}"
            progress(Progress(trainer.steps_done / recipe.steps, message, float(np.mean(losses))))
    write_tensors(out, trainer.network.state_dict(), recipe)
    checkpoint.unlink(missing_ok=True)


def checkpoint_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.checkpoint")


class Trainer:
    def __init__(self, recipe: Recipe, device: str) -> None:
        self.recipe, self.device, self.steps_done = recipe, torch.device(device), 0
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(recipe.seed)
            self.network = Network(recipe.architecture).to(device)
        parameters = list(self.network.parameters())
        matrices = [each for each in parameters if each.ndim == 2 and min(each.shape) > 3]
        others = [each for each in parameters if each.ndim != 2 or min(each.shape) <= 3]
        self.optimisers = [
            Muon(matrices, weight_decay=0.03),
            torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, foreach=True),
        ]

    def step(self) -> float:
        rng = np.random.default_rng([self.recipe.seed, self.steps_done])
        examples = draw_batch(self.recipe, rng)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=_has_bfloat16(self.device)):
            answers = list(self.network.answers([each.table for each in examples], int(rng.choice(self.recipe.rounds))))
            loss = self.loss(answers, examples, rng)
        self.network.zero_grad()
        loss.backward()
        self.steps_done += 1
        if torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True).isfinite():
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = self._learning_rate()
                optimiser.step()
        return loss.item()

    def _learning_rate(self) -> float:
        """It warms up, stays level, and falls in a straight line over the last 70% of the steps."""
        warming = self.steps_done / min(WARM_UP_STEPS, self.recipe.steps / 20)
        return self.recipe.learning_rate * min(warming, 1, (1.01 - self.steps_done / self.recipe.steps) / 0.7)

    def loss(self, answers: list[Answer], examples: list[Example], rng: np.random.Generator) -> Tensor:
        """Cross-entropy per variable. Later rounds weigh more."""
        dags, confounded = np.array([each.dag for each in examples]), np.array([each.confounded for each in examples])
        skeletons, thinning = dags | dags.transpose(0, 2, 1), min(CONFOUNDED_PARTNERS / dags.shape[1], 0.5)
        apart = np.broadcast_to(~np.eye(dags.shape[1], dtype=bool), dags.shape)
        weights = np.arange(2.0, len(answers) + 2)
        total = self._direction_loss(answers[-1], examples, rng)
        for answer, weight in zip(answers, weights / weights.sum(), strict=True):
            total += weight * self._entropy(answer.confounded, confounded, apart / 2 * thinning)
            if self.recipe.architecture.adjacency_target:
                total += weight * self._entropy(answer.direction, dags, apart)
            else:
                total += weight * self._entropy(answer.skeleton, skeletons, apart / 2)
                if len(answers) > 1:
                    total += weight * self._entropy(answer.direction, dags, dags)
        if not self.recipe.architecture.adjacency_target:
            total += self._v_structure_loss(answers[-1], dags, rng) * dags.sum() / 3
        return total / (dags.shape[0] * dags.shape[1])

    def _direction_loss(self, answer: Answer, examples: list[Example], rng: np.random.Generator) -> Tensor:
        """On a few true edges of each table, since their statistics take time."""
        edges = [rng.permutation(np.argwhere(each.dag))[:DIRECTIONS_PER_TABLE] for each in examples]
        pairs = np.vstack([np.insert(chosen, 0, t, axis=1) for t, chosen in enumerate(edges)])
        forward = np.array([each.forward for each in examples])[tuple(pairs.T)]
        logits = self.network.forward_logits(answer, [each.table for each in examples], pairs)
        return self._entropy(logits, forward, np.ones(len(pairs)))

    def _v_structure_loss(self, answer: Answer, dags: np.ndarray, rng: np.random.Generator) -> Tensor:
        """On the true skeleton's triples, and on the predicted one's, which are those that it will be asked about."""
        skeletons = (dags | dags.transpose(0, 2, 1), self.network.skeletons(answer) > 0.5)
        triples = np.vstack([unshielded_triples(skeleton) for skeleton in skeletons])
        triples = triples[rng.permutation(len(triples))[:TRIPLES_PER_STEP]]
        table, a, middle, b = triples.T
        collides = dags[table, a, middle] & dags[table, b, middle]
        share = np.full(len(triples), 1 / max(len(triples), 1))
        return self._entropy(self.network.v_structure_logits(answer, triples), collides, share)

    def _entropy(self, logits: Tensor, labels: np.ndarray, weights: np.ndarray) -> Tensor:
        target, weight = (torch.from_numpy(each.astype(np.float32)).to(self.device) for each in (labels, weights))
        return binary_cross_entropy_with_logits(logits, target, weight, reduction="sum")

    def save(self, path: Path) -> None:
        tensors = {f"network/{name}": tensor for name, tensor in self.network.state_dict().items()}
        for number, optimiser in enumerate(self.optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": tensor for name, tensor in state.items()}
        write_tensors(path, tensors | {"steps": torch.tensor(self.steps_done)}, self.recipe)

    def resume(self, path: Path) -> None:
        tensors, recipe = read_tensors(path)
        if recipe != self.recipe or "steps" not in tensors:
            raise InputError(
                f'"{path}" is from a run with other settings. Repeat them, delete it, or use another name.'
            )
        self.steps_done = int(tensors.pop("steps"))
        self.network.load_state_dict({name: tensors.pop(f"network/{name}") for name in self.network.state_dict()})
        states = [optimiser.state_dict() for optimiser in self.optimisers]
        for key, tensor in tensors.items():
            number, index, name = key.split("/")
            states[int(number)]["state"].setdefault(int(index), {})[name] = tensor
        for optimiser, state in zip(self.optimisers, states, strict=True):
            optimiser.load_state_dict(state)


def draw_batch(recipe: Recipe, rng: np.random.Generator) -> list[Example]:
    """Widths cluster around 10 and around 24 variables in the shipped recipe, and lengths around 900 rows."""
    size = _draw_between(*recipe.variables, (8, 11.5) if rng.random() < 0.3 else (11, 6.4), rng)
    count = max(round(recipe.pairs_per_step / (size**2 + OVERHEAD_PAIRS)), 1)
    return [draw_example(size, _draw_between(*recipe.rows, (7, 6), rng), rng, recipe.rows[1]) for _ in range(count)]


def _draw_between(low: int, high: int, beta: tuple[float, float], rng: np.random.Generator) -> int:
    """On a log scale: mostly from that beta distribution, and sometimes anywhere."""
    return round(low * (high / low) ** (rng.random() if rng.random() < 0.15 else rng.beta(*beta)))


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cpu":
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported()
