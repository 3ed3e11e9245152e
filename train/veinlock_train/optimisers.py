"""The optimisers that recipes choose from."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

MakeOptimiser = Callable[[Iterable[Tensor], float], Optimizer]  # from parameters and a learning rate
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # a quintic that drives singular values towards 1 in five rounds
MOMENTUM = 0.93
WEIGHT_DECAY = 0.03


class Muon(Optimizer):
    """Momentum whose matrix updates are orthogonalised; vectors get a step of constant size.

    It suits a CPU budget, where steps are few. PyTorch's own Muon takes no convolution kernels.
    """

    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                update = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
                if weight.ndim > 1:
                    update = _orthogonalised(update.reshape(len(weight), -1)).reshape(weight.shape)
                    weight.mul_(1 - group["lr"] * WEIGHT_DECAY)
                weight.sub_(update * (0.2 * group["lr"] / (update.square().mean().sqrt() + 1e-12)))


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
