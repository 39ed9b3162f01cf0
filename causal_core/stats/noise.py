"""What a residual looks like: normal or not, and even or not."""

import numpy as np

from causal_core.stats.transforms import standardised, unit_length


def negentropy(residual: np.ndarray) -> float:
    """How far a residual is from Gaussian, in nats per row (Hyvärinen 1998, whose constants these are)."""
    z = standardised(residual)
    size = np.abs(z)
    log_cosh = size + np.log1p(np.exp(-2 * size)) - np.log(2)
    return float(79.047 * (log_cosh.mean() - 0.37457) ** 2 + 7.4129 * (z * np.exp(-z * z / 2)).mean() ** 2)


def entropy(values: np.ndarray) -> float:
    """In nats per row, from the spacings of values without ties (Vasicek 1976). Its bias cancels in a difference."""
    ordered, reach = np.sort(values), max(2, round(len(values) ** 0.5 / 2))
    padded = np.concatenate([np.full(reach, ordered[0]), ordered, np.full(reach, ordered[-1])])
    return float(np.log((padded[2 * reach :] - padded[: -2 * reach]) * len(values) / (2 * reach) + 1e-9).mean())


def log_spread(residual: np.ndarray, design: np.ndarray) -> np.ndarray:
    """The log of the residual's size in each row, as the design predicts it, with mean 0."""
    size, centred = np.abs(residual), design - design.mean(0)
    inverse = np.linalg.inv(centred.T @ centred + 1e-9 * np.eye(design.shape[1]))
    fitted = centred @ (inverse @ (np.log(size + 0.2 * size.mean() + 1e-300) @ centred))
    for _ in range(2):  # Fisher scoring of a gamma regression
        ratio = size * np.exp(-fitted)
        fitted += centred @ (inverse @ ((ratio / (ratio.mean() + 1e-300) - 1).clip(max=5) @ centred))
    return fitted


def could_be_normal(residual: np.ndarray, level: float = 0.001) -> bool:
    """The Jarque–Bera test."""
    from scipy.stats import jarque_bera  # scipy.stats takes half a second to load.

    return not jarque_bera(residual).pvalue < level


def unevenness(residual: np.ndarray, design: np.ndarray) -> float:
    """The share of a residual's size that the centred design explains, beyond chance. Added noise gives about 0."""
    span = np.linalg.qr(design)[0]
    return float(np.square(span.T @ unit_length(np.abs(residual))).sum() - span.shape[1] / len(span))
