"""The wiper: redraws a crop without what two different hands can share.

That is whatever lies on the window or comes from the camera, and the main creases, which run alike on
everyone's palms and almost identically on one person's two.
"""

from itertools import pairwise

from torch import Tensor, nn

from veinlock_train.networks.blocks import conv


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.change = conv(width, width, dilation=dilation)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.change(maps)


class Wiper(nn.Module):
    """A U-Net that draws a correction to its input. Untrained, it changes nothing.

    Each level halves the size. A scratch is told from a vein by its length, so most of the work is done
    at the coarsest level, by one layer for each of `dilations`.
    """

    def __init__(self, widths: tuple[int, ...], dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.down = nn.ModuleList([conv(1, widths[0], 6, 2)])
        self.down.extend(conv(fine, coarse, 4, 2) for fine, coarse in pairwise(widths))
        self.far = nn.Sequential(*(Residual(widths[-1], dilation) for dilation in dilations))
        self.up = nn.ModuleList(_doubling(coarse, fine, 1) for coarse, fine in pairwise(widths[::-1]))
        self.merge = nn.ModuleList(conv(width, width) for width in widths[-2::-1])
        self.out = _doubling(widths[0], 1, 3)
        for weight in self.out.parameters():
            nn.init.zeros_(weight)

    def forward(self, crop: Tensor) -> Tensor:
        levels = [crop]
        for down in self.down:
            levels.append(down(levels[-1]))
        maps = self.far(levels.pop())
        for up, merge in zip(self.up, self.merge, strict=True):
            maps = merge(up(maps) + levels.pop())
        return crop + self.out(maps)


def _doubling(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, 4 * outputs, kernel, padding=kernel // 2), nn.PixelShuffle(2))
