"""Small random changes of position, so that a few captures teach more than their exact pixels."""

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional


def jittered(images: Tensor, rng: Generator, shift: tuple[float, float], skew: float) -> Tensor:
    """Warp each of (n, c, h, w) by an affine map: standard deviations of (x, y) pixels and of the matrix."""
    count, _, height, width = images.shape
    half = torch.tensor([width / 2, height / 2])
    linear = torch.eye(2) + torch.from_numpy(rng.normal(0, skew, (count, 2, 2))) * half / half[:, None]
    moved = torch.from_numpy(rng.normal(0, shift, (count, 2))) / half
    matrices = torch.cat([linear, moved[..., None]], 2).to(images)
    field = functional.affine_grid(matrices, list(images.shape), align_corners=False)
    return functional.grid_sample(images, field, padding_mode="reflection", align_corners=False)
