"""Broad factors: hidden causes, such as batches, that act on a large share of a wide table's columns.

A leading principal component is not enough, since a measured hub or a long cascade makes one too. A factor counts
only if many columns still need it once their closest measured partners have had their say.
"""

import numpy as np
from scipy.linalg import eigh

from causal_core.stats.bases import spline_basis
from causal_core.stats.regression import residual
from causal_core.stats.transforms import standardised, thinned, unit_length

MOST_FACTORS, ROWS_PER_FACTOR = 10, 7
MOST_PARTNERS = 16
MOST_ROWS = 2000
FIRST_PROBES, MOST_PROBES = 100, 1000
"""How many columns are asked whether there is a factor, and then what it is."""
CLEAR_T, CLEAR_SHARE = 3.0, 0.02
"""A column needs a factor that has this t statistic, and explains this share of what its partners leave."""
BROAD_SHARE = 0.25
"""Of the columns. In simulated linear graphs without a hidden cause, dense ones too, a component reached 0.07."""
MOST_HUB_SHARE = 0.5
"""A curve of the largest hub of a simulated scale-free graph reached 0.4."""


def broad_factors(values: np.ndarray) -> np.ndarray:
    """Rows × factors, uncorrelated and with unit variance. The columns' units and order do not matter."""
    found, left = values[:, :0], standardised(values)
    most = min(MOST_FACTORS, len(values) // ROWS_PER_FACTOR)
    while found.shape[1] < most and (weights := _broadest(unit_length(thinned(left, MOST_ROWS)))).size:
        found = standardised(np.linalg.qr(np.hstack([found, left @ weights]))[0][:, :most])
        left = standardised(residual(left, found))
    return found * np.where(((unit_length(values).T @ found) ** 3).sum(0) < 0, -1, 1)


def _broadest(z: np.ndarray) -> np.ndarray:
    """The weights (columns × factors) that estimate the broadest factors. Until those are gone, others are blurred."""
    factors = leading_components(z)
    if not factors.size:
        return z.T[:, :0]
    by_loading = np.argsort(np.square(z.T @ factors).sum(1).round(9), kind="stable")
    for count in (FIRST_PROBES, MOST_PROBES, MOST_PROBES):
        weights, shares = _weigh(z, factors, thinned(by_loading, count))
        weights = weights[:, np.argsort(-shares)[: (shares > max(BROAD_SHARE, 0.7 * shares.max())).sum()]]
        if not weights.size:
            return weights
        factors = np.linalg.qr(z @ weights)[0]
    if shares.max() < MOST_HUB_SHARE:
        curves = _hub_curves(z, leading_components(z))
        unbent = unit_length(residual(z, curves)), np.linalg.qr(residual(factors, curves))[0]
        if _weigh(*unbent, thinned(by_loading, 3 * FIRST_PROBES))[1].max() < BROAD_SHARE:
            return z.T[:, :0]
    return weights


def _weigh(z: np.ndarray, factors: np.ndarray, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights that estimate the factors anew, and the share of the probes that need each."""
    filters, slopes, t = _probe(z, factors, probes)
    # A blend of narrow factors looks broad, so they are first told apart.
    turn = varimax(t / np.sqrt(CLEAR_T**2 + np.square(t).sum(1, keepdims=True)))
    return filters @ slopes @ turn, (np.square(t @ turn) > max(CLEAR_T**2, CLEAR_SHARE * len(z))).mean(0)


def leading_components(z: np.ndarray) -> np.ndarray:
    """Those beyond the Marchenko–Pastur edge, which independent columns do not pass."""
    rows, columns = z.shape
    gram = z @ z.T if rows <= columns else z.T @ z
    count = max(min(MOST_FACTORS, rows // 5, columns // 5), 1)
    sizes, vectors = eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))
    vectors = vectors[:, sizes > 1.1 * (1 + np.sqrt(columns / rows)) ** 2]
    return vectors if rows <= columns else unit_length(z @ vectors)


def varimax(loadings: np.ndarray) -> np.ndarray:
    """The rotation under which each factor has few large loadings (Kaiser 1958)."""
    turn = np.linalg.svd(loadings, full_matrices=False)[2].T
    for _ in range(50):
        turned = loadings @ turn
        left, _, right = np.linalg.svd(loadings.T @ (turned**3 - turned * np.square(turned).mean(0)))
        turn = left @ right
    return turn


def _hub_curves(z: np.ndarray, components: np.ndarray) -> np.ndarray:
    """Splines of the columns whose bends explain the components best. Straight lines miss such a hub's effect."""
    bells = np.exp(-len(z) * z * z / 2)
    bends = unit_length(bells - z * (bells * z).sum(0))
    hubs = np.argsort(-np.square(bends.T @ components).sum(1))[: min(MOST_FACTORS, len(z) // 25)]
    return np.hstack([z[:, :0], *(spline_basis(z[:, hub], 5) for hub in hubs)])


def _probe(z: np.ndarray, factors: np.ndarray, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Regress each probe on the factors and on its partners.

    Return columns × probes weights that take the partners' part out of each probe, and the factors' slopes and t
    statistics (probes × factors). The weights and slopes are scaled to noise of one size.
    """
    rows, count = factors.shape
    filters, (slopes, t) = np.zeros((z.shape[1], len(probes))), np.zeros((2, len(probes), count))
    for at, partners in enumerate(_partners(z - factors @ (factors.T @ z), probes)):
        design = np.hstack([factors, z[:, partners]])
        inverse = np.linalg.inv(design.T @ design + 1e-12 * np.eye(design.shape[1]))
        weights = inverse @ (z[:, probes[at]] @ design)
        noise = max(float(np.linalg.norm(z[:, probes[at]] - design @ weights)), 1e-6)
        filters[probes[at], at], filters[partners, at] = 1 / noise, -weights[count:] / noise
        slopes[at] = weights[:count] / noise
        sizes, axes = np.linalg.eigh(inverse[:count, :count])
        t[at] = slopes[at] @ (axes / np.sqrt(sizes)) @ axes.T * np.sqrt(rows - 1 - design.shape[1])
    return filters, slopes, t


def _partners(z: np.ndarray, probes: np.ndarray) -> list[np.ndarray]:
    """The columns that predict each probe, by forward selection under an extended BIC."""
    (rows, columns), each = z.shape, np.arange(len(probes))
    shared, free = z[:, probes].T @ z, np.tile(np.square(z).sum(0), (len(probes), 1))
    left, free[each, probes] = free[each, probes], np.inf
    needed = -np.expm1(-(2 * np.log(columns) + np.log(rows)) / rows)
    chosen: list[list[int]] = [[] for _ in probes]
    directions = np.zeros((len(probes), 0, rows))
    for _ in range(min(MOST_PARTNERS, rows // 5)):
        gains = np.square(shared) / np.maximum(free, 1e-10)
        best = gains.argmax(1)
        going = gains[np.arange(len(each)), best] > needed * left + 1e-12
        each, best, shared, free, left, directions = (a[going] for a in (each, best, shared, free, left, directions))
        for at, partner in zip(each.tolist(), best.tolist(), strict=True):
            chosen[at].append(partner)
        new = z[:, best].T
        new = unit_length((new - ((directions @ new[..., None]) * directions).sum(1)).T).T
        along = new @ z
        own = along[np.arange(len(each)), probes[each]]
        shared, free, left = shared - own[:, None] * along, free - along**2, left - own**2
        directions = np.concatenate([directions, new[:, None]], axis=1)
    return [np.array(partners, int) for partners in chosen]
