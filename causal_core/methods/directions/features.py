"""The evidence on each edge's direction, as numbers. Each edge is described twice: as listed, and turned round."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from causal_core.graphs.paths import parents_in
from causal_core.methods.directions.columns import TRAITS
from causal_core.methods.directions.families import (
    EVEN_LIKELIHOODS,
    LIKELIHOODS,
    MODELS,
    MOST_ROWS,
    RESIDUALS,
    Families,
)
from causal_core.methods.directions.stability import straight_arrows
from causal_core.methods.protocol import Problem
from causal_core.stats.orientation import compelled_edges, likeliest_equivalent
from causal_core.stats.scores.costs import family_cost, make_scratch
from causal_core.stats.transforms import thinned, unit_length

SHAPE_FEATURES = 3 * len(MODELS) + 2 * RESIDUALS + 1
ROWS_TIMES_EDGES = 150_000
"""A graph with many edges is judged on fewer rows, down to 500."""
MOST_COUNTED_ROWS = 6000
CLEAR_NATS = 8
NEARLY_ALL, RETURNING = 0.95, 0.5

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Evidence:
    pairs: list[Pair]
    features: np.ndarray
    """Edges × 2 × features: for each pair as listed, and turned round."""
    context: np.ndarray
    """Likewise: what the searches drew there, and what the whole table is like."""
    compelled: np.ndarray
    """The edges that every equivalent DAG shares."""
    shapeless: np.ndarray
    """The edges at which no curve or noise can tell a direction."""
    misfit: np.ndarray
    """Edges × 2: the z-score of the misfit that the best model leaves, either way round."""
    coarse: np.ndarray
    """The edges at a column with few values or a heap."""
    textbook: np.ndarray
    """The edges of a table that meets the textbook's assumptions throughout, as far as tests can see."""


def gather(problem: Problem, dag: np.ndarray, known: np.ndarray, belief: np.ndarray | None = None) -> Evidence:
    """`known` marks the edges whose direction is given. `belief[i, j]` is a second method's probability of i → j."""
    families = Families(problem, int(np.clip(ROWS_TIMES_EDGES // dag.sum(), 500, MOST_ROWS)))
    plain = np.array([problem.levels.all() or families.is_plain(j, parents_in(dag, j)) for j in range(len(dag))])
    dag = likeliest_equivalent(dag, known, ~(plain & plain[:, None]), families.cost)
    pairs = [(i, j) for i, j in np.argwhere(dag).tolist()]
    coarse = np.array([not (families.column(i).is_smooth and families.column(j).is_smooth) for i, j in pairs])
    shapeless = np.array([plain[i] and plain[j] for i, j in pairs])
    compelled = compelled_edges(dag, known)

    shapes, misfit = np.zeros((len(pairs), 2, 2 * SHAPE_FEATURES + TRAITS)), np.zeros((len(pairs), 2))
    for at in np.flatnonzero(~shapeless & ~known[tuple(np.transpose(pairs))]):
        i, j = pairs[at]
        for side, (a, b) in enumerate([(i, j), (j, i)]):
            others = parents_in(dag, a) - {b}, parents_in(dag, b) - {a}
            in_context, alone = _shape(families, a, b, *others), _shape(families, a, b, set(), set())
            shapes[at, side] = *in_context, *alone, *families.column(a).traits
            misfit[at, side] = families.fit(b, parents_in(dag, b) | {a}).misfit.min()

    rows = thinned(families.order, MOST_COUNTED_ROWS) if problem.levels.all() else families.sample
    straight = straight_arrows(problem, rows, bool(plain.all()))
    if problem.levels.all():
        # Tables of counts fit anything, so here the test is whether an arrow returns in halves of the rows.
        textbook = straight[2][dag] >= RETURNING
    else:
        fitting = [plain[j] or families.fits_added_noise(j, parents_in(dag, j)) for j in range(len(dag))]
        fits = np.mean(fitting) >= NEARLY_ALL if len(dag) > 2 else not shapeless[0] and _one_way_fits(families)
        textbook = np.full(len(pairs), fits)
    opinions = [dag * 1.0, compelled * 1.0, *straight]
    belief = belief if len(dag) > 2 else None
    opinions += list(np.zeros((2, *dag.shape)) if belief is None else _beliefs(belief))
    structure = np.reshape(list(_structure(problem, families, dag, pairs)), (len(pairs), 2, -1))
    ends = np.array([[(i, j), (j, i)] for i, j in pairs])
    votes = np.stack([opinion[ends[..., 0], ends[..., 1]] for opinion in opinions], axis=2)
    table = [
        np.log(len(problem.values) / 500) / 2,
        np.log(families.rows / 500),
        np.log(min(len(dag), 40) / 8),
        min(len(pairs) / len(dag), 4) / 2,
        problem.levels.all(),
        belief is not None,
        plain.mean(),
        np.arcsinh(misfit.min(1) / 3).mean(),
        *votes.sum(1).mean(0),
    ]
    shared = np.broadcast_to(np.array(table), (len(pairs), 2, len(table)))
    flag = np.broadcast_to(shapeless[:, None, None], (len(pairs), 2, 1))
    features, context = (
        np.nan_to_num(np.concatenate(parts, axis=2, dtype=np.float32)).clip(-8, 8)
        for parts in ([shapes, structure], [votes, flag, shared])
    )
    return Evidence(pairs, features, context, compelled[dag], shapeless, misfit, coarse, textbook)


def _one_way_fits(families: Families) -> bool:
    """Of a lone pair: added noise fits one way, and no even noise on any scale does as well the other way."""
    gains = [families.fit(j, {1 - j}).gains[:EVEN_LIKELIHOODS].max() for j in range(2)]
    effect = int(np.argmax(gains))
    smooth = families.column(1 - effect).is_smooth
    return bool(np.ptp(gains) > CLEAR_NATS and smooth and families.fits_added_noise(effect, {1 - effect}))


def _beliefs(belief: np.ndarray) -> np.ndarray:
    """The log odds of i → j among its two directions, and the probability that the pair is joined."""
    return np.array([np.log((belief + 1e-3) / (belief.T + 1e-3)) / 3, belief + belief.T])


def _shape(families: Families, a: int, b: int, of_a: set[int], of_b: set[int]) -> np.ndarray:
    """What each model gains from a → b, beside what it gains from b → a, given their other parents."""
    forward = families.fit(b, of_b | {a})
    gain = forward.gains - families.fit(b, of_b).gains
    lead = gain - families.fit(a, of_a | {b}).gains + families.fit(a, of_a).gains
    best = max(gain[-1], 0) + 5
    shortfall = (forward.gains[:LIKELIHOODS] - forward.gains[-1], forward.gains[LIKELIHOODS:-1] - forward.gains[5])
    return np.arcsinh(
        [
            *lead / 8,
            *5 * lead / (best + np.abs(lead[-1])),
            *np.concatenate(shortfall) / 15,
            10 * best / families.rows,
            best / 50,
            *forward.misfit / 3,
            *forward.misfit_by_parent.get(a, forward.misfit) / 3,
        ]
    )


def _structure(problem: Problem, families: Families, dag: np.ndarray, pairs: list[Pair]) -> Iterator[list[float]]:
    """For each edge, both ways round, what its neighbours say about a → b."""
    score, joined = problem.score(), dag | dag.T
    scratch, unit = make_scratch(score, int(dag.sum(0).max()) + 1), unit_length(families.scores)
    correlation, degree = (unit.T @ unit).clip(-0.9999, 0.9999), joined.sum(0)

    def cost(child: int, parents: set[int]) -> float:
        return family_cost(score, scratch, child, sorted(parents))

    for i, j in pairs:
        of_i, of_j = parents_in(dag, i), parents_in(dag, j) - {i}
        turning = (cost(j, of_j) + cost(i, of_i | {j}) - cost(i, of_i) - cost(j, of_j | {i})) / 2
        for a, b, lead in ((i, j, turning), (j, i, -turning)):
            far = np.flatnonzero(joined[b] & ~joined[a])
            far = far[far != a]
            near, onward, across = correlation[a, b], correlation[b, far], correlation[a, far]
            held = (across - near * onward) / np.sqrt((1 - near**2) * (1 - onward**2))
            # Holding a collider fixed joins its parents, and holding a mediator fixed parts its ends.
            rise = (np.abs(held) - np.abs(across)) * families.rows**0.5
            colliding = dag[far, b]
            clues = [lead / 5, rise.max(initial=0), rise[colliding].sum(), rise.min(initial=0), colliding.sum()]
            yield np.arcsinh([*clues, len(far), degree[a] / 2, (joined[a] & joined[b]).sum(), 3 * abs(near)]).tolist()
