"""A DAG with hidden causes, and its likelihood with those causes integrated out.

Each variable is a sum of its parents' effects and a residual. The residuals follow a factor model: independent noise,
plus a loading on each hidden cause. Hidden causes are independent standard normals.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causal_core.methods.hidden import kernels
from causal_core.stats.scores.costs import edge_log_odds
from causal_core.stats.scores.local import GaussianScore

LINK_PRICE, CAUSE_PRICE = 0.75, 1.0
"""In straight edges. A cause of three then costs a little more than the triangle that fits as well."""
NEAR_COPY = 0.8
"""The share of a hidden cause that one measured variable explains."""


@dataclass(frozen=True, eq=False)
class Model:
    score: GaussianScore
    """It has one Gram matrix, in which a variable as an effect is the first of its columns as a cause."""
    graph: np.ndarray
    """[i, j] is i → j. The hidden causes have the last rows, and no columns."""
    weights: np.ndarray
    """Variables × signals. The signals are the Gram matrix's columns, then the hidden causes."""
    noise: np.ndarray
    """Each variable's own variance."""

    @classmethod
    def regress(cls, score: GaussianScore, graph: np.ndarray, gram: np.ndarray) -> Model:
        """Least squares, from a Gram matrix of all signals. A cause with fewer than two children is left out."""
        variables, graph = graph.shape[1], graph.copy()
        kept = graph[variables:].sum(1) > 1
        graph[variables:] &= kept[:, None]
        used = np.ascontiguousarray(graph[_owners(score, len(kept))].T)
        model = cls(score, graph, np.zeros(used.shape), np.zeros(variables))
        kernels.regress(gram, model.effects, used, model.weights, model.noise)
        return model if kept.all() else model.with_causes(kept)

    @property
    def dag(self) -> np.ndarray:
        return self.graph[: len(self.noise)]

    @property
    def links(self) -> np.ndarray:
        """Causes × variables."""
        return self.graph[len(self.noise) :]

    @property
    def loadings(self) -> np.ndarray:
        """Variables × causes."""
        return self.weights[:, self.score.grams.shape[1] :]

    @property
    def owners(self) -> np.ndarray:
        """The row of `graph` that each signal belongs to."""
        return _owners(self.score, len(self.links))

    @property
    def siblings(self) -> np.ndarray:
        """The pairs that share a hidden cause."""
        return self.links.T @ self.links

    @cached_property
    def effects(self) -> np.ndarray:
        return self.score.as_effect[:, 0].copy()

    @cached_property
    def children(self) -> np.ndarray:
        """The variables that a hidden cause acts on. Each other one is a plain regression."""
        return np.flatnonzero(self.links.any(0))

    @cached_property
    def _moments(self) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        return kernels.moments(self.score.grams[0], self.effects, self.weights, self.noise, self.children)

    @property
    def edge_price(self) -> float:
        """Of a straight edge."""
        return self.score.per_edge + self.score.per_parameter

    @cached_property
    def prices(self) -> np.ndarray:
        """Of an edge from each row of `graph`.

        Where a cause nearly copies a variable, its links cost what that variable's edges do. Otherwise a hidden copy
        would take the place of every measured hub.
        """
        score, links = self.score, np.full(len(self.links), LINK_PRICE * self.edge_price)
        edges, columns = score.per_edge + score.per_parameter * score.widths, score.grams.shape[1]
        if len(links):
            shares = np.add.reduceat(self.expected_gram[columns:, :columns] ** 2, self.effects, axis=1)
            links = np.maximum(links, (edges * (shares > NEAR_COPY)).max(1))
        return np.concatenate([edges, links])

    @cached_property
    def cost(self) -> float:
        """-2 log likelihood, plus the prices."""
        logs = np.log(self.noise)
        misfit = self.score.rows[0] * (self._moments[0] + logs.sum() - logs[self.children].sum())
        return float(misfit + self.prices @ self.graph.sum(1) + CAUSE_PRICE * self.edge_price * len(self.links))

    @cached_property
    def expected_gram(self) -> np.ndarray:
        """The E step: the Gram matrix of all signals, with the hidden causes scaled to unit variance."""
        (_, doubt, _, covariance), (columns, signals) = (
            self._moments,
            (self.score.grams.shape[1], self.weights.shape[1]),
        )
        gram = np.empty((signals, signals))
        gram[:columns, :columns], gram[columns:] = self.score.grams[0], covariance[: len(doubt), :signals]
        gram[columns:, columns:] += doubt
        scale = gram.diagonal()[columns:] ** -0.5
        gram[columns:] *= scale[:, None]
        gram[columns:, columns:] *= scale
        gram[:, columns:] = gram[columns:].T
        return gram

    def expected_score(self, penalty: float = 1.0) -> GaussianScore:
        """The score that takes the hidden causes as measured, with the prices scaled."""
        score, causes = self.score, len(self.links)
        blocks = np.ones((2, len(self.graph), 2), np.int64)
        blocks[:, len(self.noise) :, 0] = score.grams.shape[1] + np.arange(causes)
        blocks[:, : len(self.noise)] = score.as_cause, score.as_effect
        return score._replace(
            grams=self.expected_gram[None],
            gram_of=np.zeros(len(self.graph), np.int64),
            per_edge=score.per_edge * penalty,
            per_parameter=score.per_parameter * penalty,
            most_columns=score.most_columns + causes,
            as_cause=blocks[0],
            as_effect=blocks[1],
        )

    def edge_odds(self) -> np.ndarray:
        """The log odds of each edge, with the hidden causes taken as measured."""
        square, variables = np.pad(self.graph, ((0, 0), (0, len(self.links)))), len(self.noise)
        return edge_log_odds(self.expected_score(), square)[:variables, :variables]

    def widened(self, score: GaussianScore) -> Model:
        """The same model under a score whose blocks have further columns, such as splines after each line."""
        owners = _owners(score, len(self.links))
        place = np.arange(len(owners)) - np.searchsorted(owners, owners)
        weights = np.zeros((len(self.noise), len(owners)))
        weights[:, place < np.bincount(self.owners)[owners]] = self.weights
        return Model(score, self.graph, weights, self.noise)

    def with_causes(self, kept: np.ndarray) -> Model:
        """The noise takes over from the others."""
        nodes = np.concatenate([np.ones(len(self.noise), bool), kept])
        noise = self.noise + np.square(self.loadings[:, ~kept]).sum(1)
        return Model(self.score, self.graph[nodes], self.weights.compress(nodes[self.owners], 1), noise)

    @cached_property
    def parameters(self) -> tuple[np.ndarray, np.ndarray]:
        """The weights of `children`, then their noise: each one's position in `children`, and its signal."""
        child, signal = self.graph[self.owners][:, self.children].T.nonzero()
        each = np.arange(len(self.children))
        return np.concatenate([child, each]), np.concatenate([signal, self.weights.shape[1] + each])

    def fitted(self, steps: int) -> Model:
        """Closer to the maximum likelihood. EM alone would crawl there."""
        if not len(self.links):
            return self
        weights, noise, score = self.weights.copy(), self.noise.copy(), self.score
        kernels.fit(score.grams[0], self.effects, weights, noise, self.children, *self.parameters, score.rows[0], steps)
        return replace(self, weights=weights, noise=noise)

    def pruned(self, required: np.ndarray) -> Model:
        """Without the children's edges and links that do not pay their price. It must be fitted before and after.

        With the causes' values held fixed, as in EM, dropping an edge looks far dearer than it is.
        """
        if not len(self.links):
            return self
        (child, signal), count = self.parameters, len(self.parameters[0]) - len(self.children)
        targets, sources = self.children[child[:count]], self.owners[signal[:count]]
        values = np.concatenate([self.weights[targets, signal[:count]], self.noise[self.children] / 2])
        starts = np.unique(targets * len(self.graph) + sources, return_index=True)[1]
        pairs = sources[starts], targets[starts]
        needed = np.concatenate([required, np.zeros_like(self.links)])[pairs]
        precision = self.score.rows[0] * kernels.information(self.score.grams[0], self._moments[3], child, signal)
        prices = np.where(needed, -np.inf, self.prices[pairs[0]])
        dropped = kernels.eliminate(values, precision, np.append(starts, count), prices) > 0
        if not dropped.any():
            return self
        graph, weights, noise = self.graph.copy(), self.weights.copy(), self.noise.copy()
        graph[pairs] = ~dropped
        weights[targets, signal[:count]] = values[:count]
        noise[self.children] = np.maximum(2 * values[count:], noise[self.children] / 10)
        # Wald's step can overshoot, and then the causes as they were make the better start.
        guesses = self, replace(self, weights=weights, noise=noise)
        return min((Model.regress(self.score, graph, guess.expected_gram) for guess in guesses), key=lambda m: m.cost)


def _owners(score: GaussianScore, causes: int) -> np.ndarray:
    variables = np.arange(len(score.widths) + causes)
    return np.concatenate([variables[: len(score.widths)].repeat(score.widths), variables[len(score.widths) :]])
