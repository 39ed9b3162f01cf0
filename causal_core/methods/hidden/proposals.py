"""Where a hidden cause might act. Three of its true children are enough for the search to find the rest."""

from itertools import combinations

import numpy as np

from causal_core.methods.hidden.model import LINK_PRICE, Model

MOST_TRIPLES = 1500
MOST_SHARED = 0.97
"""The largest share of a residual's variance that a new cause starts with."""


def promising_triples(model: Model, joined: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Triples with two or three of the `joined` pairs, in the order of what a common cause would roughly cost.

    The cause is fitted to what is left of the three without their mutual edges. Its cost is that of one EM step in
    which every edge that no longer pays is dropped.
    """
    triples = _connected_triples(joined, rng)
    if not len(triples):
        return triples
    gram, rows = model.expected_gram, model.score.rows[0]
    families = _Families(model)
    filters = families.filters(triples)
    shared = (filters.reshape(-1, len(gram)) @ gram).reshape(filters.shape)
    covariance = shared @ filters.transpose(0, 2, 1)
    ahead, behind = [1, 2, 0], [2, 0, 1]
    variance, onward = covariance[:, range(3), range(3)], covariance[:, range(3), ahead]
    # Spearman's triad: three covariances fix three loadings.
    share = np.clip(onward * onward[:, behind] / (onward[:, ahead] * variance + 1e-300), 0.01, MOST_SHARED)
    strongest = np.take_along_axis(covariance, share.argmax(1)[:, None, None], 1)[:, 0]
    weights = np.sign(strongest) * np.sqrt(share / variance) / (1 - share)
    doubt = 1 / (1 + (share / (1 - share)).sum(1))
    weights *= doubt[:, None]
    total = np.einsum("ta,tab,tb->t", weights, covariance, weights) + doubt
    with_cause = np.einsum("ta,tap->tp", weights, shared) / np.sqrt(total)[:, None]
    costs = np.sum([families.change(child, with_cause) for child in np.flatnonzero(joined.any(0)).tolist()], axis=0)
    return triples[np.argsort((costs - rows * np.log(doubt / total)).round(3), kind="stable")]


def _connected_triples(joined: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """If there are too many, a sample that favours triangles."""
    paths = [(a, b, c) for b, row in enumerate(joined) for a, c in combinations(row.nonzero()[0].tolist(), 2)]
    triples = np.array(paths, int).reshape(-1, 3)
    closed = joined[triples[:, 0], triples[:, 2]]
    once = ~closed | (triples[:, 1] < triples[:, 0])
    return np.sort(triples[once][np.argsort(rng.random(once.sum()) - 0.7 * closed[once])[:MOST_TRIPLES]])


class _Families:
    """Each variable's regression on its parents, with each parent's fitted curve as one feature.

    The arrays are padded to the largest family, plus a last place that stands for no parent.
    """

    def __init__(self, model: Model) -> None:
        self.model, gram, self.sizes = model, model.expected_gram, model.graph.sum(0)
        self.place = np.where(model.graph, model.graph.cumsum(0) - 1, self.sizes.max()).T
        places = np.arange(self.sizes.max() + 1)
        real = places < self.sizes[:, None]
        self.parents = np.argsort(self.place, axis=1, kind="stable")[:, : len(places)]
        owned = (self.place[:, None, model.owners] == places[:, None]) & real[..., None]
        self.features = owned * (model.weights[:, None] + 1e-9)
        shared = self.features @ gram
        self.inverse = np.linalg.inv(shared @ self.features.transpose(0, 2, 1) + np.eye(len(places)) * ~real[:, None])
        explained = shared[np.arange(len(real)), :, model.effects]
        self.slopes = (self.inverse @ explained[..., None])[..., 0]
        self.variance = np.maximum(1 - (self.slopes * explained).sum(1), 1e-14)

    def filters(self, triples: np.ndarray) -> np.ndarray:
        """Triples × 3 × signals: the weights that give each one's residual on its parents outside the triple."""
        each, child = np.arange(triples.size), triples.ravel()
        one, other = (self.place[child, np.roll(triples, turn, 1).ravel()] for turn in (1, 2))
        first, second, slopes = self.inverse[child, one], self.inverse[child, other], self.slopes[child]
        first /= first[each, one, None]
        second -= first * np.where(one == other, 0, second[each, one])[:, None]
        slopes -= first * slopes[each, one, None]
        slopes -= second * (slopes[each, other] / second[each, other])[:, None]
        filters = -np.take_along_axis(slopes, self.place[:, self.model.owners][child], 1) * self.model.weights[child]
        filters[each, self.model.effects[child]] = 1
        return filters.reshape(*triples.shape, -1)

    def change(self, child: int, with_cause: np.ndarray) -> np.ndarray:
        """How one family's cost changes with each candidate cause, given its covariances with the signals."""
        model, size, variance = self.model, self.sizes[child], self.variance[child]
        inverse, slopes, rows = self.inverse[child, :size, :size], self.slopes[child, :size], model.score.rows[0]
        overlap = with_cause @ self.features[child, :size].T
        through = overlap @ inverse
        free = np.maximum(1 - (through * overlap).sum(1), 1e-9)
        loading = (with_cause[:, model.effects[child]] - overlap @ slopes) / free
        left = np.maximum(variance - loading**2 * free, 1e-3 * variance)
        losses = (slopes - loading[:, None] * through) ** 2 / (inverse.diagonal() + through**2 / free[:, None])
        saved = np.maximum(model.prices[self.parents[child, :size]] - rows * np.log1p(losses / left[:, None]), 0)
        return np.minimum(rows * np.log(left / variance) + LINK_PRICE * model.edge_price - saved.sum(1), 0)


def grown(members: np.ndarray, joined: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With further variables that are each joined to all the others. A child that is left out stays a false parent."""
    while len(candidates := np.flatnonzero(joined[members].all(0))):
        members = np.append(members, rng.choice(candidates))
    return np.sort(members)


def crowd(joined: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A variable that lies on many triangles, and most of its neighbours."""
    triangles = (joined * 1.0) @ joined * joined
    weight = triangles.sum(1) + 0.3 * joined.any(1) + 1e-9
    centre = rng.choice(len(weight), p=weight / weight.sum())
    near = rng.random(len(weight)) < np.where(triangles[centre] > 0, 0.85, 0.4) * joined[centre]
    return np.append(np.flatnonzero(near), centre)


def closest_pairs(model: Model, children: np.ndarray) -> np.ndarray:
    """The pairs of `children`, by their residuals' partial correlation. A common cause adds little to that."""
    precision = np.linalg.pinv(_residual_covariance(model, children, model.expected_gram))
    spread, pairs = np.sqrt(precision.diagonal()), np.triu_indices(len(children), 1)
    closeness = np.abs(precision / spread / spread[:, None])[pairs]
    return children[np.column_stack(pairs)[np.argsort(-closeness.round(9), kind="stable")]]


def _residual_covariance(model: Model, children: np.ndarray, gram: np.ndarray) -> np.ndarray:
    filters = -model.weights[children]
    filters[np.arange(len(children)), model.effects[children]] = 1
    return filters @ gram @ filters.T


def with_new_cause(model: Model, children: np.ndarray, required: np.ndarray, bare: bool = False) -> Model:
    """A cause in place of the edges among `children`, or if `bare` of all edges into them.

    It starts from their residuals' first principal component.
    """
    graph, gram = model.graph.copy(), model.expected_gram
    sources = (np.arange(len(required)) if bare else children)[:, None]
    graph[sources, children] = required[sources, children]
    rest = Model.regress(model.score, graph, gram)
    spread = np.sqrt(rest.noise[children])
    sizes, axes = np.linalg.eigh(_residual_covariance(rest, children, gram) / spread / spread[:, None])
    loading = np.zeros(len(model.dag))
    loading[children] = np.clip(0.9 * axes[:, -1] * np.sqrt(sizes[-1]), -0.95, 0.95) * spread
    graph, weights = np.concatenate([rest.graph, [loading != 0]]), np.column_stack([rest.weights, loading])
    return Model(model.score, graph, weights, rest.noise - loading**2)
