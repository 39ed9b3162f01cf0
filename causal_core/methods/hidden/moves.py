"""The steps that let a graph settle around its hidden causes."""

from collections.abc import Sequence

import numpy as np

from causal_core.methods.hidden.model import Model
from causal_core.methods.hidden.proposals import closest_pairs, with_new_cause
from causal_core.stats.search.chain import Chain

FEW_STEPS, MANY_STEPS = 4, 20
GROWING = 0.5
"""The share of the usual price at which edges and links are let in, before Wald tests judge them."""
ABSENT, CLEAR = 2.0, 5.0
"""z scores of a correlation."""
MOST_PARTED, SIBLING_PRICE = 6, 1.5
"""How many of the weakest edges between siblings are tried, and how many more edges' prices they must pay."""
MOST_PAIRS = 6
"""How many edges between its children a rebuilt cause may gain."""
NOBODY = np.zeros(0, np.int64)


class Moves:
    """`forbidden` and `required` are as in `Problem`. No hidden cause acts on the variables that are `first`."""

    def __init__(
        self, forbidden: np.ndarray, required: np.ndarray, first: np.ndarray, rng: np.random.Generator
    ) -> None:
        itself = np.eye(len(forbidden), dtype=bool)
        self.frozen, self.required, self.rng = (forbidden | required | itself).T, required, rng
        self.eligible = ~(forbidden | itself).all(0) & ~first
        """A variable that nothing may cause, such as age or a past value, has no hidden cause either."""
        self.effort = 0.0
        """The work so far in nominal seconds. Unlike the clock, it is the same in every run."""

    def joined(self, model: Model) -> np.ndarray:
        """The pairs whose edge a hidden cause might replace."""
        free = model.dag & ~self.required & self.eligible & self.eligible[:, None]
        return free | free.T

    def fit(self, model: Model, steps: int = FEW_STEPS) -> Model:
        size = len(model.parameters[0])
        self.effort += 1e-4 + min(steps, 7) * (size**2 * 6e-9 + size**3 * 6e-11)
        return model.fitted(steps)

    def reorder(self, model: Model, penalty: float = 1.0, movers: np.ndarray = NOBODY, guided: bool = False) -> Model:
        """The M step: the order search on the expected Gram matrix, after shuffling the places of `movers`.

        If `guided`, it does without the edges that need paths to cancel.
        """
        (nodes, variables), score = model.graph.shape, model.expected_score(penalty)
        frozen, parents, tied = np.zeros((3, nodes, nodes), bool)
        frozen[variables:], frozen[:variables, :variables] = True, self.frozen
        frozen[:variables, variables:], parents[:variables] = ~self.eligible[:, None], model.graph.T
        if guided:
            barred = needs_cancelling(model).T & ~self.frozen
            frozen[:variables, :variables] |= barred
            parents[:variables, :variables] &= ~barred
        rank = _reach(model.dag).sum(0) + self.rng.random(variables)
        if self.required.any():
            tied[:variables, :variables] = self.required | self.required.T
            movers = movers[~tied[movers].any(1)]
        rank[movers] = rank[self.rng.permutation(movers)]
        chain = Chain(score, frozen, tied if self.required.any() else np.empty((0, 0), bool), self.rng)
        chain.start(np.concatenate([np.arange(variables, nodes), rank.argsort()]), parents, 200 * nodes)
        chain.descend()
        self.effort += 4e-4 + chain.effort + 3e-7 * nodes**2
        return Model.regress(model.score, chain.parent_matrix()[:variables].T, model.expected_gram)

    def anneal(
        self, model: Model, penalties: Sequence[float], movers: np.ndarray = NOBODY, guided: bool = False
    ) -> Model:
        """Confounding scrambles the order. While edges are dear, the causes must take over what those explained."""
        for at, penalty in enumerate(penalties):
            model = self.reorder(self.fit(model), penalty, NOBODY if at else movers, guided and not at)
        return self.fit(model)

    def prune(self, model: Model) -> Model:
        model = self.fit(model, MANY_STEPS)
        while (smaller := model.pruned(self.required)) is not model:
            self.effort += 4e-4
            if not (smaller := self.fit(smaller, MANY_STEPS)).cost < model.cost:
                break
            model = smaller
        return model

    def polish(self, model: Model, hopeless: float) -> Model:
        """Grow and prune while that pays. Give up sooner above the cost `hopeless`."""
        model = self.prune(model)
        for turn in range(8):
            trial = self.prune(self.reorder(model, 1.0 if turn % 2 else GROWING))
            gain = model.cost - trial.cost
            model = trial if gain > 0 else model
            if gain < 1 and (turn or model.cost > hopeless):
                break
        return model

    def rebuild(self, model: Model, children: np.ndarray) -> Model:
        """With a new cause of `children`, which first share their common parents and then gain edges one at a time.

        The order search holds the cause's values fixed, so it cannot leave a tangle of edges among the children.
        """
        graph, variables = model.graph.copy(), len(model.dag)
        common = model.dag[:, children].sum(1) > max(1, len(children) / 3)
        common &= ~_reach(model.dag)[children].any(0)
        graph[:variables, children] |= common[:, None] & ~self.frozen.T[:, children]
        among = np.ix_(children, children)
        graph[among] = self.required[among]
        start, kept = Model.regress(model.score, graph, model.expected_gram), graph[:variables]
        best = self.fit(with_new_cause(start, children, kept), MANY_STEPS)
        for pair in closest_pairs(start, children)[:MOST_PAIRS].tolist():
            reach, trials = _reach(kept), []
            for i, j in (pair, pair[::-1]):
                if not (self.frozen[j, i] or reach[j, i]):
                    edges = kept.copy()
                    edges[i, j] = True
                    trials.append(self.fit(with_new_cause(start, children, edges), MANY_STEPS))
            trial = min(trials, key=lambda each: each.cost, default=best)
            if trial.cost > best.cost:
                break
            best, kept = trial, trial.dag
        return self.prune(best)

    def without(self, model: Model, causes: np.ndarray) -> Model:
        """With edges in place of the chosen causes."""
        return self.prune(self.anneal(model.with_causes(~causes), (1, 1)))

    def drop_stand_ins(self, model: Model) -> Model:
        """Without the causes that have a child which acts on all their other children.

        That child explains the same pairs. The cause only patches the shape of its effects, and brings false edges.
        """
        while True:
            others = model.links.sum(1, keepdims=True) - 1
            stands_in = (model.links & (model.links * 1 @ model.dag.T == others)).any(1)
            if not stands_in.any():
                return model
            model = self.without(model, stands_in)

    def part_siblings(self, model: Model) -> Model:
        """Without those edges between a cause's children that other parents can nearly replace.

        Children of one cause move together, so one easily stands in for another's true parent.
        """
        pairs = np.argwhere(model.dag & model.siblings & ~self.required)
        for i, j in pairs[np.argsort(model.edge_odds()[tuple(pairs.T)])[:MOST_PARTED]].tolist():
            frozen, graph = self.frozen, model.graph.copy()
            self.frozen = frozen.copy()
            self.frozen[[i, j], [j, i]], graph[[i, j], [j, i]] = True, False
            trial = self.prune(self.reorder(self.fit(Model.regress(model.score, graph, model.expected_gram)), GROWING))
            if trial.cost < model.cost + SIBLING_PRICE * model.edge_price and trial.links.shape == model.links.shape:
                model = trial
            else:
                self.frozen = frozen
        return model


def needs_cancelling(model: Model) -> np.ndarray:
    """[i, j] is True where i → j would pass on a clear correlation with some variable, of which j shows nothing.

    A DAG can mimic a hidden cause in few edges by letting paths cancel. Without them its order is nearer the truth.
    """
    correlation = np.abs(model.score.grams[0][model.effects[:, None], model.effects]) * model.score.rows[0] ** 0.5
    unseen = correlation < ABSENT
    strongest = (correlation[:, :, None] * unseen[:, None]).max(0)
    return strongest * correlation > CLEAR * model.score.rows[0] ** 0.5


def _reach(dag: np.ndarray) -> np.ndarray:
    """[i, j] is True where i is j or its ancestor."""
    reach = dag + np.eye(len(dag), dtype=np.float32)
    for _ in range(len(dag).bit_length()):
        reach = np.minimum(reach @ reach, 1)
    return reach > 0
