"""Noise distributions. Each has variance 1, except the papers' standard Gumbel, which has 1.64."""

import math
from collections.abc import Callable

import numpy as np

Noise = Callable[[np.random.Generator, tuple[int, ...]], np.ndarray]

NOISES: dict[str, Noise] = {
    "gaussian": lambda rng, shape: rng.normal(size=shape),
    "gumbel": lambda rng, shape: rng.gumbel(size=shape),
    "uniform": lambda rng, shape: rng.uniform(-math.sqrt(3), math.sqrt(3), shape),
    "laplace": lambda rng, shape: rng.laplace(scale=math.sqrt(0.5), size=shape),
}
UNEQUAL_SCALES = (0.2, 2.0)
