"""Bayesian regressions, each giving -2 log marginal likelihood. For numbers, `y` has mean 0 and variance 1."""

import numpy as np

STEPS = 10
SMALLEST_SHARE = 1e-12
MOST_LOGISTIC_WEIGHTS = 300


def additive_cost(y: np.ndarray, design: np.ndarray) -> float:
    """Ridge regression at its likeliest strength."""
    spectrum, axes = np.linalg.eigh(design.T @ design)
    spectrum, along, ridges = spectrum.clip(0), (y @ design @ axes) ** 2, np.logspace(-7, 1, 25)[:, None]
    left = np.maximum(1 - (along / (spectrum + ridges)).sum(1) / len(y), SMALLEST_SHARE)
    return float((len(y) * np.log(left) + np.log1p(spectrum / ridges).sum(1)).min())


def joint_cost(y: np.ndarray, parents: np.ndarray, frequencies: np.ndarray) -> float:
    """A Gaussian process on random Fourier features, in which the parents may interact in any smooth way.

    Each parent's length scale follows the sign of its gradient (Rprop), and the ridge follows MacKay's update.
    """
    z, waves = parents.astype(np.float32), frequencies.shape[1]
    rates, steps, last = np.full(z.shape[1], -0.9), np.full(z.shape[1], 0.4), np.zeros(z.shape[1])
    ridge, best = 1.0, np.inf
    for _ in range(STEPS):
        scaled = z * np.exp(rates).astype(np.float32)
        angles = scaled @ frequencies
        cos, sin = np.cos(angles), np.sin(angles)
        design = np.hstack([cos, sin, z, np.ones((len(y), 1))])
        gram, shared = design.T @ design + ridge * np.eye(design.shape[1]), y @ design
        inverse = np.linalg.inv(gram)
        weights = inverse @ shared
        left = max(1 - weights @ shared / len(y), SMALLEST_SHARE)
        best = min(best, len(y) * np.log(left) + np.linalg.slogdet(gram / ridge)[1])

        pull = design @ inverse[:, : 2 * waves] - np.outer((y - design @ weights) / left, weights[: 2 * waves])
        slope = np.sign((scaled.T @ (pull[:, waves:] * cos - pull[:, :waves] * sin) * frequencies).sum(1))
        steps *= np.where(slope * last < 0, 0.5, 1.2)
        rates, last = rates - steps * slope, slope
        ridge = np.clip((len(gram) - ridge * inverse.trace()) * left / (weights @ weights + SMALLEST_SHARE), 1e-3, 1e9)
    return float(best)


def logistic_cost(codes: np.ndarray, levels: np.ndarray) -> float:
    """The first column's category from separate effects of the others, by Laplace's approximation."""
    classes = levels[0]
    if classes * (1 + levels[1:].sum()) > MOST_LOGISTIC_WEIGHTS:
        return np.inf
    distinct, counts = np.unique(codes, axis=0, return_counts=True)
    seen, *effects = (np.eye(count)[column] for column, count in zip(distinct.T, levels, strict=True))
    design = np.hstack([np.ones((len(counts), 1)), *effects])
    weights = np.zeros((design.shape[1], classes))
    for _ in range(STEPS):
        logits = design @ weights
        log_chances = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        chances = np.exp(log_chances)
        spread = (design[:, :, None] * chances[:, None]).reshape(len(counts), -1)
        each = (design[:, :, None] * np.sqrt(chances)[:, None]).reshape(len(counts), -1)
        same_class = np.kron(np.ones((design.shape[1],) * 2), np.eye(classes))
        curvature = (each.T * counts) @ each * same_class - (spread.T * counts) @ spread + np.eye(weights.size)
        cost = -2 * counts @ (seen * log_chances).sum(1) + np.square(weights).sum() + np.linalg.slogdet(curvature)[1]
        slope = (design.T * counts) @ (seen - chances) - weights
        weights += np.linalg.solve(curvature, slope.ravel()).reshape(weights.shape).clip(-2, 2)
    return float(cost)
