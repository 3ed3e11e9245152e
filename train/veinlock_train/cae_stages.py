"""The CAE's three stages (section 2.2 of the paper): crop to TCM, TCM to IRT, then both joined."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import avg_pool2d, mse_loss

from veinlock.arrays import Array
from veinlock_train.networks.cae import CAE
from veinlock_train.optimisers import MakeOptimiser
from veinlock_train.trainer import Stage, training_device
from veinlock_train.transforms import ray_transform, texture_code


class Drawings:
    """Crops with their TCM and IRT, each computed when it is first wanted."""

    def __init__(self, groups: Sequence[Sequence[Array]], shrink: int = 1) -> None:
        self._groups, self._shrink = groups, shrink  # crops of one shape make a group
        self._drawn: dict[tuple[int, int], Array] = {}

    def batches(self, count: int, rng: Generator) -> list[Tensor]:
        """From each group, (count, 3, h, w): crop, TCM and IRT."""
        picks = [
            np.stack([self._draw(group, int(index)) for index in rng.integers(len(crops), size=count)])
            for group, crops in enumerate(self._groups)
        ]
        return [avg_pool2d(torch.from_numpy(pick).to(training_device()), self._shrink) for pick in picks]

    def _draw(self, group: int, index: int) -> Array:
        if (group, index) not in self._drawn:
            crop = self._groups[group][index]
            tcm = texture_code(crop)
            irt = cv2.blur(ray_transform(tcm, np.random.default_rng([group, index])), (3, 3))
            self._drawn[group, index] = np.stack([crop, tcm, irt])
        return self._drawn[group, index]


def cae_stages(
    cae: CAE, drawings: Drawings, batch: int, rate: float, optimiser: MakeOptimiser
) -> list[Stage]:
    def stage(name: str, learns: torch.nn.Module, source: int, target: slice) -> Stage:
        def loss(rng: Generator) -> dict[str, Tensor]:
            errors = [
                mse_loss(learns(x[:, source, None]), x[:, target]) for x in drawings.batches(batch, rng)
            ]
            return {"squared_error": torch.stack(errors).mean()}

        return Stage(name, learns, loss, rate, optimiser)

    return [
        stage("tcm", cae.to_tcm, 0, slice(1, 2)),
        stage("irt", cae.to_irt, 1, slice(2, 3)),
        stage("joined", cae, 0, slice(1, 3)),
    ]
