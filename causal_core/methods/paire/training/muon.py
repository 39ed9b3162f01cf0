"""The Muon optimiser (Jordan et al. 2024)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    """torch's own works in bfloat16, which is 25 times slower on a processor that lacks it."""

    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,), by_shape = self.param_groups, defaultdict(list)
        for matrix in (each for each in group["params"] if each.grad is not None):
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            ahead = matrix.grad.lerp(self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            wide = (matrix, ahead) if matrix.shape[0] <= matrix.shape[1] else (matrix.T, ahead.T)
            by_shape[wide[0].shape].append(wide)
        for (_, columns), members in by_shape.items():
            matrices, gradients = zip(*members, strict=True)
            for matrix, update in zip(matrices, _orthogonalised(torch.stack(gradients)), strict=True):
                # This scale gives a step the size of AdamW's, so that both take one learning rate.
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                    update, alpha=group["lr"] * 0.2 * columns**0.5
                )


def _orthogonalised(wide: Tensor) -> Tensor:
    """Five Newton–Schulz steps bring all singular values near 1."""
    wide = wide / torch.linalg.matrix_norm(wide, keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide
