"""Losses that more than one recipe uses."""

import torch
from torch import Tensor


def triplet_loss(vectors: Tensor, hands: Tensor, margin: float) -> Tensor:
    """The paper's equation 2, max(0, M + d²(a,p) - d²(a,n)) / 2, averaged over the triplets that offend."""
    squared = (vectors[:, None] - vectors[None]).square().sum(-1)
    same = hands[:, None] == hands[None]
    genuine = same & ~torch.eye(len(hands), dtype=torch.bool, device=hands.device)
    hinges = (margin + squared[:, :, None] - squared[:, None, :]).relu() / 2
    hinges = hinges[genuine[:, :, None] & ~same[:, None, :]]
    return hinges.sum() / (hinges > 0).sum().clamp(min=1)
