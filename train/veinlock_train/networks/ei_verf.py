"""EI-Verf's two modules. Both encoders are the first three stages of ResNet-18 when `width` is 64."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from veinlock.errors import VeinlockError
from veinlock_train.networks.blocks import conv, doubled

IMAGENET_WEIGHTS = "timm/resnet18.a1_in1k"
IMAGENET_WIDTH = 64
EXTRINSIC = 256  # numbers in the extrinsic feature
DEEPEST_CELLS = 4 * 8


class Residual(nn.Module):
    """Its parts are named as in ImageNet's checkpoints."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1, _ = conv(inputs, outputs, 3, stride)
        self.conv2, self.bn2, _ = conv(outputs, outputs)
        self.downsample = conv(inputs, outputs, 1, stride)[:2] if stride > 1 else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return (self.downsample(maps) + self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu()))).relu()


class Encoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv1, self.bn1, _ = conv(1, width, 7, 2)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(Residual(inputs, outputs), Residual(outputs, outputs))
            for inputs, outputs in pairwise([width, width, 2 * width, 4 * width])
        )

    def forward(self, crop: Tensor) -> tuple[Tensor, Tensor]:
        """Maps at strides of 8 and 16."""
        middle = self.layer2(self.layer1(functional.max_pool2d(self.bn1(self.conv1(crop)).relu(), 3, 2, 1)))
        return middle, self.layer3(middle)

    def load_imagenet(self) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        if self.conv1.out_channels != IMAGENET_WIDTH:
            raise VeinlockError(
                f"ImageNet's weights need width: {IMAGENET_WIDTH}; set that, or pretrained: false"
            )
        try:
            weights = load_file(hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors"))
        except OSError as error:
            raise VeinlockError(
                f"cannot download {IMAGENET_WEIGHTS}; go online, or set pretrained: false"
            ) from error
        weights["conv1.weight"] = weights["conv1.weight"].sum(1, keepdim=True)  # grey is all three colours
        self.load_state_dict({name: weights[name] for name in self.state_dict()})


class Intrinsic(nn.Module):
    """A U-shaped autoencoder that draws another capture of the same finger; its code is the feature."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = Encoder(width)
        self.deep = conv(4 * width, width, 1)
        self.skip = conv(2 * width, width // 4, 1)
        self.joined = conv(width + width // 4, width)
        self.out = nn.Sequential(nn.Conv2d(width, 64, 3, padding=1), nn.PixelShuffle(8))

    def feature(self, crop: Tensor) -> Tensor:
        return functional.normalize(self.encoder(crop)[1].flatten(1))

    def forward(self, crop: Tensor) -> Tensor:
        middle, deepest = self.encoder(crop)
        return self.out(self.joined(torch.cat([doubled(self.deep(deepest)), self.skip(middle)], 1)))


class Extrinsic(nn.Module):
    """The Siamese encoder."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = Encoder(width)
        narrow = nn.Conv2d(4 * width, width, 1)
        self.head = nn.Sequential(
            narrow, nn.Flatten(), nn.Linear(DEEPEST_CELLS * width, EXTRINSIC), nn.BatchNorm1d(EXTRINSIC)
        )
        self.verifier = nn.Linear(1, 1)  # the logistic score that the verification loss trains through
        nn.init.constant_(self.verifier.weight, -8)
        nn.init.constant_(self.verifier.bias, 8)

    def forward(self, crop: Tensor) -> Tensor:
        return functional.normalize(self.head(self.encoder(crop)[1]))


class EIVerf(nn.Module):
    def __init__(self, width: int = IMAGENET_WIDTH) -> None:
        super().__init__()
        self.intrinsic, self.extrinsic = Intrinsic(width), Extrinsic(width)
