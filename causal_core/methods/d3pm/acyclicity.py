"""Acyclicity for weights learned by gradient descent."""

import numpy as np
import torch
from torch import Tensor


def cycle_penalty(strength: Tensor) -> Tensor:
    """Zero only if the non-negative `strength` has no cycle: tr (I + S/k)^k − d, with k = 32 (Yu et al. 2019)."""
    walks = torch.eye(len(strength), device=strength.device) + strength / 32
    for _ in range(5):
        walks = walks @ walks
    return (walks.diagonal() - 1).sum()


def strongest_dag(strength: np.ndarray, threshold: float) -> np.ndarray:
    """The edges above `threshold`, taken strongest first, without those that would close a cycle."""
    dag, reaches = np.zeros(strength.shape, bool), np.eye(len(strength), dtype=bool)
    pairs = np.argwhere(strength > threshold)
    for source, target in pairs[np.argsort(-strength[strength > threshold], kind="stable")]:
        if not reaches[target, source]:
            dag[source, target] = True
            reaches[reaches[:, source]] |= reaches[target]
    return dag
