"""The encoder: each variable as orthonormal curves, from the straight line to the most wiggly."""

import numpy as np
import torch
from torch import Tensor

CHANNELS = 20
CELLS_AT_ONCE = 1 << 20


def encode(standard: np.ndarray, device: str) -> Tensor:
    """Variables × channels × rows, from standardised rows × variables. Channel 0 is the variable itself.

    The channels are natural cubic splines in Demmler-Reinsch form: each is centred, has unit variance, is
    uncorrelated with the others and is as smooth as that allows. So the first k are a good basis for any k.
    """
    rows, variables = standard.shape
    channels = torch.empty(variables, CHANNELS, rows, dtype=torch.float32, device=device)
    # The splines are ill-conditioned, and MPS has no float64.
    workplace = "cpu" if device == "mps" else device
    block = max(1, CELLS_AT_ONCE // (rows * CHANNELS))
    for first in range(0, variables, block):
        columns = np.ascontiguousarray(standard[:, first : first + block].T)
        line, knots = (torch.as_tensor(array, device=workplace) for array in (columns, _knots(columns)))
        channels[first : first + block, 0] = line.float()
        channels[first : first + block, 1:] = _curves(line, knots).float()
    return channels


def _knots(columns: np.ndarray) -> np.ndarray:
    """Halfway between even spacing, which resolves the tails, and quantiles, which resolve the bulk."""
    quantiles = np.quantile(columns, np.linspace(0.002, 0.998, CHANNELS + 1), axis=1).T
    low, high = quantiles[:, 0], quantiles[:, -1]
    return (quantiles + np.linspace(low, np.maximum(high, low + 1), CHANNELS + 1, axis=1)) / 2


def _curves(line: Tensor, knots: Tensor) -> Tensor:
    natural = torch.linalg.qr(torch.stack([torch.ones_like(knots), knots], 2), mode="complete").Q[..., 2:]
    roughness = natural.mT @ (knots[:, :, None] - knots[:, None]).abs() ** 3 @ natural
    equally_rough = torch.linalg.solve_triangular(torch.linalg.cholesky(roughness), natural.mT, upper=False)
    curves = equally_rough @ (line[:, None] - knots[:, :, None]).abs_().pow_(3)
    curves -= curves.mean(2, keepdim=True)
    curves -= (curves @ line[:, :, None]) / line.shape[1] * line[:, None]
    variance, axes = (part.flip(-1) for part in torch.linalg.eigh(curves @ curves.mT / line.shape[1]))
    # A column with few distinct values has few curves, and the other channels stay zero.
    scale = torch.where(variance > 1e-12 * variance[:, :1].clamp(min=1), variance.abs().rsqrt(), 0)
    return (axes * scale[:, None]).mT @ curves


def lead_with(channels: Tensor, scatter: np.ndarray) -> None:
    """Rotate each variable's curves in place, so that the first is the one that its effects share most.

    `scatter` holds, for each variable, the sum over its edges of the outer product of the curves' weights.
    """
    for variable in np.flatnonzero(scatter.any((1, 2))):
        used = scatter[variable].diagonal().nonzero()[0].max() + 1
        shared = np.linalg.eigh(scatter[variable, :used, :used]).eigenvectors[:, -1]
        rotation = np.linalg.qr(np.column_stack([shared, np.eye(used)])).Q.T
        curves = channels[variable, 1 : 1 + used]
        curves.copy_(torch.as_tensor(rotation, dtype=curves.dtype, device=curves.device) @ curves)
