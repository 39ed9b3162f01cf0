"""Three kinds of hidden factor in expression data, each told from a regulator's targets in its own way.

Every function takes samples × genes, standardised, and gives samples × factors.
"""

import numpy as np

from causal_core.stats.factors import broad_factors, leading_components, varimax
from causal_core.stats.transforms import standardised, thinned, unit_length

MOST_ROWS = 2000
FEWEST_IN_A_STATE = 12
MOST_SPLITS = 20
VALLEY = 0.4
"""Two states are apart if the density between them falls to this share of the lower peak."""
FEWEST_MARKERS = 10
TIGHT = 0.7
"""The share of a marker's variance that its tissue explains."""
DENSE = 0.6
"""The share of the genes that a batch touches. Gaussian shifts give 0.74, and a large regulon stays below."""
PLAIN = 0.7
"""The share of its third best gene's variance that a factor explains. Simulated regulons mostly stayed below."""
LEAD = 0.7
"""A gene leads a factor if it leaves this share of what the third best gene leaves."""


def states(z: np.ndarray) -> np.ndarray:
    """Groups of samples with a gap between them, such as unlabelled cell types or strong batches.

    Each factor is one split: 1 on one side, -1 on the other, and 0 for the samples that an earlier split set apart.
    """
    splits, waiting = [z[:, :0]], [np.arange(len(z))]
    while waiting and len(splits) <= MOST_SPLITS:
        rows = waiting.pop(0)
        if len(rows) >= 4 * FEWEST_IN_A_STATE and (side := _split(z[rows])) is not None:
            splits.append(np.zeros((len(z), 1)))
            splits[-1][rows, 0] = np.where(side, 1, -1)
            waiting += [rows[side], rows[~side]]
    return np.hstack(splits)


def _split(z: np.ndarray) -> np.ndarray | None:
    """A mask of the smaller side of the clearest gap."""
    z = standardised(standardised(z).clip(-4, 4))
    scores = _scores(z)
    best, clearest = None, 3.0
    for start in scores.T:
        side = start > _best_cut(start)
        for _ in range(4):
            centres = scores[side].mean(0), scores[~side].mean(0)
            within = scores - np.where(side[:, None], *centres)
            # Fisher's direction, which other groups and regulons do not blur.
            line = scores @ np.linalg.solve(within.T @ within + 1e-6 * np.eye(len(scores.T)), np.subtract(*centres))
            side = line > _best_cut(line)
        if min(side.sum(), (~side).sum()) >= FEWEST_IN_A_STATE and (gap := _gap(line, side)) > clearest:
            shifted = np.abs(unit_length(1.0 * side) @ z) > 4
            best, clearest = (side, gap) if shifted.sum() >= FEWEST_MARKERS else (best, clearest)
    return best if best is None or best.mean() < 0.5 else ~best


def _best_cut(line: np.ndarray) -> float:
    """That of 2-means."""
    ordered, below = np.sort(line - line.mean()), np.arange(1, len(line))
    at = (np.cumsum(ordered)[:-1] ** 2 / (below * (len(line) - below))).argmax()
    return float(ordered[at : at + 2].mean() + line.mean())


def _gap(line: np.ndarray, side: np.ndarray) -> float:
    """The z-score of the valley between the two sides' peaks, or 0 if it is shallow."""
    low, high = np.median(line[~side]), np.median(line[side])
    near = (np.abs(line[:, None] - np.linspace(low, high, 7)) < (high - low) / 6).sum(0)
    peak, valley = min(near[0], near[-1]), near[2:5].min()
    return float((peak - valley) / np.sqrt(peak + valley + 1)) if valley < VALLEY * peak else 0.0


def _scores(z: np.ndarray) -> np.ndarray:
    """The principal components that stand above the noise, turned so that each has its own genes."""
    some = unit_length(thinned(z, MOST_ROWS))
    loadings = some.T @ leading_components(some)
    if not loadings.size:
        return z[:, :0]
    return standardised(z @ (loadings / np.square(loadings).sum(0)) @ varimax(loadings))


def tissues(z: np.ndarray, is_regulator: np.ndarray) -> np.ndarray:
    """Sets of markers that rise together almost in step, as those of a contaminating tissue do.

    A set is a regulon instead if a listed regulator fits it best, or one gene far better than the others.
    """
    some = unit_length(thinned(z, MOST_ROWS)).astype(np.float32)
    close, found = some.T @ some > TIGHT**0.5, [z[:, :0]]
    free = np.ones(z.shape[1], bool)
    for _ in range(MOST_SPLITS):
        markers = close[(close[:, free].sum(1) * free).argmax()] & free
        if markers.sum() < FEWEST_MARKERS:
            break
        score = standardised(z[:, markers].mean(1))
        fit = score @ z / len(z)
        free &= ~markers & (fit**2 < TIGHT)
        one_way = (fit < -(TIGHT**0.5)).sum() <= 0.1 * markers.sum()
        if one_way and not is_regulator[fit.argmax()] and not _is_led(fit[:, None])[0]:
            found.append(score[:, None])
    return np.hstack(found)


def batches(z: np.ndarray, single_cells: bool) -> np.ndarray:
    """Factors that touch most genes, or many genes in two heaps of samples.

    In bulk, a measured regulator would stand out among its targets, so a factor with one does not count.
    """
    z = standardised(z.clip(-4, 4)) if single_cells else z
    scores, rows = _scores(z) if single_cells else broad_factors(z), len(z)
    # Among few samples no one gene shows a batch clearly, though all together do.
    if faint := not scores.size and not single_cells and rows < 4 * FEWEST_IN_A_STATE:
        scores = _scores(z)
    if not scores.size:
        return scores
    loadings = z.T @ scores / rows
    # Each gene is tested against a score that it has no part in.
    shifts = loadings - np.linalg.pinv(loadings).T * (1 - np.square(loadings).sum(1, keepdims=True))
    # Normalising hands a little of a large regulon to every other gene.
    shifts = np.abs(shifts - np.median(shifts, axis=0))
    beyond_noise = 1 - 2 * (shifts * np.sqrt(rows) < 0.674).mean(0)
    touched = np.minimum(beyond_noise, (shifts > 0.2 * np.quantile(shifts, 0.9, axis=0)).mean(0))
    has_two_heaps = (scores**4).mean(0) - 3 < -np.clip(3 * np.sqrt(24 / rows), 0.5, 1.5)
    is_batch = touched > np.where(has_two_heaps, DENSE / 4, DENSE)
    if single_cells or faint:
        return np.asarray(scores[:, is_batch])
    # A noisy regulator may fail to lead its own regulon, so a factor that spares half the genes must show plainly.
    shows_plainly = (
        (touched > DENSE / 2) & (np.sort(np.square(loadings), axis=0)[-3] > PLAIN) & ~_is_led(loadings, LEAD / 2)
    )
    return np.asarray(scores[:, has_two_heaps | shows_plainly | (touched > DENSE) & ~_is_led(loadings)])


def _is_led(loadings: np.ndarray, lead: float = LEAD) -> np.ndarray:
    """For each factor, whether one gene explains most of it, and far more than any but one other."""
    left = np.sort(1 - np.square(loadings), axis=0)
    # Among markers that all fit almost perfectly, chance alone puts one somewhat ahead.
    ahead = (left[0] < lead * left[2]) & (left[2] - left[0] > 0.06) | (left[0] < LEAD / 3 * left[2])
    return np.asarray((left[0] < 0.4) & ahead)
