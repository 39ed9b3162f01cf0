"""A structural causal model: a DAG with an equation for each variable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.simulation.mechanisms import Equation, Linear, Mechanism
from causal_core.simulation.noise import UNEQUAL_SCALES, Noise

ROWS_PER_BLOCK = 20_000


@dataclass(frozen=True)
class System:
    graph: Graph
    equations: Mapping[str, Equation]
    noise: Noise
    noise_scales: Mapping[str, float]

    def draw(self, rows: int, rng: np.random.Generator, do: Mapping[str, float]) -> np.ndarray:
        """Rows × `graph.nodes`. Each variable has its own noise stream, so `do` moves only descendants."""
        nodes = self.graph.nodes
        column = {node: i for i, node in enumerate(nodes)}
        streams = dict(zip(nodes, rng.spawn(len(nodes)), strict=True))
        order = [node for layer in self.graph.layers() for node in layer]
        values = np.empty((rows, len(nodes)), order="F")
        for start in range(0, rows, ROWS_PER_BLOCK):
            block = values[start : start + ROWS_PER_BLOCK]
            for node in order:
                parents = block[:, [column[parent] for parent in self.graph.parents[node]]]
                noise = partial(self.draw_noise, node, streams[node])
                block[:, column[node]] = do[node] if node in do else self.equations[node](parents, noise)
        return values

    def draw_noise(self, node: str, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        return self.noise_scales[node] * self.noise(rng, shape)

    def with_noise_scales(self, factors: Mapping[str, float]) -> "System":
        scales = {node: scale * factors.get(node, 1) for node, scale in self.noise_scales.items()}
        return replace(self, noise_scales=scales)

    def set_weights(self, weighted_edges: Sequence[tuple[str, str, float]]) -> None:
        for source, target, weight in weighted_edges:
            self._weights(target)[self.graph.parents[target].index(source)] = weight

    def cancel_paths(self) -> int:
        """Wherever a parent also acts indirectly, let one direct effect undo that. Counts the changed edges."""
        position = {node: i for i, node in enumerate(self.graph.nodes)}
        total = np.eye(len(position))  # [effect, cause]
        changed = 0
        for node in (node for layer in self.graph.layers() for node in layer):
            weights, parents = self._weights(node), [position[parent] for parent in self.graph.parents[node]]
            indirect = weights @ total[np.ix_(parents, parents)] - weights
            if len(reached := np.flatnonzero(np.abs(indirect) > 1e-9)):
                weights[reached[0]] = -indirect[reached[0]]
                changed += 1
            total[position[node]] += weights @ total[parents]
        return changed

    def _weights(self, node: str) -> np.ndarray:
        equation = self.equations[node]
        if not isinstance(equation, Linear):
            raise InputError('Edge weights and cancelling paths need the mechanism "linear".')
        return equation.weights


def draw_system(
    graph: Graph, mechanism: Mechanism, noise: Noise, equal_noise: bool, rng: np.random.Generator
) -> System:
    streams = dict(zip(graph.nodes, rng.spawn(len(graph.nodes)), strict=True))
    equations = {node: mechanism(len(graph.parents[node]), stream) for node, stream in streams.items()}
    scales = {node: 1.0 if equal_noise else stream.uniform(*UNEQUAL_SCALES) for node, stream in streams.items()}
    return System(graph, equations, noise, scales)
