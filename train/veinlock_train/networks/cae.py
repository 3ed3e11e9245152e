"""The convolutional autoencoder: one U-Net draws a crop's TCM, a second draws that image's IRT."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from veinlock_train.networks.blocks import conv, doubled


class UNet(nn.Module):
    """With `depth` 3 and 2 convolutions a level, this is the paper's network of 15 convolutions."""

    def __init__(self, width: int, depth: int = 3, convs: int = 2) -> None:
        super().__init__()
        widths = [width << level for level in range(depth + 1)]

        def level(inputs: int, outputs: int) -> nn.Sequential:
            return nn.Sequential(conv(inputs, outputs), *(conv(outputs, outputs) for _ in range(convs - 1)))

        self.down = nn.ModuleList(level(inputs, outputs) for inputs, outputs in pairwise([1, *widths]))
        self.up = nn.ModuleList(level(wide + narrow, narrow) for wide, narrow in pairwise(widths[::-1]))
        self.out = nn.Conv2d(width, 1, 1)

    def forward(self, image: Tensor) -> Tensor:
        levels: list[Tensor] = []
        for block in self.down:
            levels.append(block(functional.max_pool2d(levels[-1], 2) if levels else image))
        *skips, maps = levels
        for block in self.up:
            maps = block(torch.cat([doubled(maps), skips.pop()], 1))
        return self.out(maps)


class CAE(nn.Module):
    def __init__(self, width: int, depth: int = 3, convs: int = 2) -> None:
        super().__init__()
        self.to_tcm = UNet(width, depth, convs)
        self.to_irt = UNet(width, depth, convs)

    def forward(self, crop: Tensor) -> Tensor:
        """The crop's TCM and IRT, as two channels."""
        tcm = self.to_tcm(crop)
        return torch.cat([tcm, self.to_irt(tcm)], 1)
