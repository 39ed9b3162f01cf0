"""What a residual looks like: normal or not, and even or not."""

import numpy as np

from causal_core.stats.transforms import standardised, unit_length


def negentropy(residual: np.ndarray) -> float:
    """How far a residual is from Gaussian, in nats per row (Hyvärinen 1998, whose constants these are)."""
    z = standardised(residual)
    size = np.abs(z)
    log_cosh = size + np.log1p(np.exp(-2 * size)) - np.log(2)
    return float(79.047 * (log_cosh.mean() - 0.37457) ** 2 + 7.4129 * (z * np.exp(-z * z / 2)).mean() ** 2)


def could_be_normal(residual: np.ndarray, level: float = 0.001) -> bool:
    """The Jarque–Bera test."""
    from scipy.stats import jarque_bera  # scipy.stats takes half a second to load.

    return not jarque_bera(residual).pvalue < level


def unevenness(residual: np.ndarray, design: np.ndarray) -> float:
    """The share of a residual's size that the centred design explains, beyond chance. Added noise gives about 0."""
    span = np.linalg.qr(design)[0]
    return float(np.square(span.T @ unit_length(np.abs(residual))).sum() - span.shape[1] / len(span))
