"""The edge recipe: the wiper, the CAE, the maps, both together, the mean maps, then the fused vector."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from veinlock.recognition.maps import STRIDE
from veinlock.recognition.model import INPUTS
from veinlock.vision.enhance import TRAITS_IN_CROP, as_batch
from veinlock_train.cae_stages import Drawings, cae_stages
from veinlock_train.edge.rendered import Capture, RenderedHands
from veinlock_train.losses import triplet_loss
from veinlock_train.networks.edge import Edge
from veinlock_train.optimisers import Muon
from veinlock_train.recipe import Recipe
from veinlock_train.trainer import Stage, training_device

ANCHORS = 96  # cells of each crop that look for their counterpart
SAME_PLACE_MM = 1.1  # standard deviation of the target round a cell's true counterpart
OTHER_PLACE_MM = 3.5  # cells nearer than this to the counterpart are not counted as wrong answers
TEMPERATURE = 0.1
LIKENESS_PENALTY = 200  # on strangers' cells that agree: on what all hands have, or on a shared fault
GRAIN_WEIGHT = 0.25  # of the wiper's errors in single pixels, beside those in blocks of four
SMALL_ERROR = 0.05  # squared; beyond it, the wiper's loss grows only as the logarithm
TRIPLET_MARGIN = 0.8  # squared distance between unit vectors
FINGER_DROPOUT = 0.25
VECTOR_BATCHES = 3  # the vector needs more strangers in view than the maps do


class Hands(Protocol):
    def pairs(self, count: int, rng: Generator) -> list[Capture]:
        """Two captures each of `count` hands, in the order 1, 1, 2, 2, ..."""


def edge_stages(network: Edge, hands: Hands, rendered: RenderedHands, recipe: Recipe) -> list[Stage]:
    rng = np.random.default_rng(recipe.seed)
    captures = [
        capture for _ in range(1 + recipe.steps.get("tcm", 0) // 8) for capture in hands.pairs(4, rng)
    ]
    groups = [
        [crop for each in captures for crop in as_batch(each.crops[i].image, n)[:, 0]]
        for i, n in enumerate(TRAITS_IN_CROP)
    ]
    maps = partial(_maps_loss, network, hands, recipe.batch)
    return [
        Stage("wiper", network.wipers, partial(_wiper_loss, network, rendered, 2 * recipe.batch), 0.006),
        *cae_stages(network.cae, Drawings(groups, shrink=2), 8, 0.02, Muon),
        Stage("maps", network.ffe, maps, 0.012),
        Stage("end_to_end", nn.ModuleList([network.cae, network.ffe]), maps, 0.003),
        Stage(
            "mean", network.means, partial(_mean_loss, network, hands, recipe.batch), 0.05, torch.optim.SGD
        ),
        Stage("vector", network.fusion, partial(_vector_loss, network, hands, recipe.batch), 0.002),
    ]


def network_inputs(captures: Sequence[Capture]) -> list[Tensor]:
    batches = (
        np.concatenate([as_batch(each.crops[i].image, n) for each in captures])
        for i, n in enumerate(TRAITS_IN_CROP)
    )
    return [
        torch.from_numpy(batch).to(training_device(), memory_format=torch.channels_last) for batch in batches
    ]


def _wiper_loss(network: Edge, rendered: RenderedHands, batch: int, rng: Generator) -> dict[str, Tensor]:
    """The logarithm keeps a hopeless fault from drowning out those that can be wiped off."""
    seen, bare = (network_inputs(each) for each in zip(*rendered.wiped(batch, rng), strict=True))
    losses = {}
    for name, wiper, crops, wanted in zip(INPUTS, network.wipers, seen, bare, strict=True):
        error = wiper(crops) - wanted * (crops != 0)
        in_blocks = functional.avg_pool2d(error, 2).square().reshape(batch, -1).mean(1)
        in_pixels = error.square().reshape(batch, -1).mean(1)
        losses[name] = (in_blocks + GRAIN_WEIGHT * in_pixels + SMALL_ERROR).log().mean()
    return losses


def _maps_loss(network: Edge, hands: Hands, batch: int, rng: Generator) -> dict[str, Tensor]:
    network.cae.eval()  # palms and fingers pass through it apart, so their batch statistics would differ
    captures = hands.pairs(batch, rng)
    both = network.maps(*network.trunks(*network_inputs(captures)))
    network.means.follow(*both)
    losses = {}
    for index, (name, maps) in enumerate(zip(INPUTS, both, strict=True)):
        cells = maps.permute(0, 2, 3, 1).reshape(len(captures), -1, maps.shape[1])
        cells = (
            cells * (cells.square().sum(-1, keepdim=True) + 1).rsqrt()
        )  # as recognition.maps.descriptors does
        layers = np.stack([np.dstack([each.places[index], each.crops[index].usable]) for each in captures])
        pooled = functional.avg_pool2d(torch.from_numpy(layers).to(cells.device).permute(0, 3, 1, 2), STRIDE)
        per_cell = torch.stack(pooled.chunk(TRAITS_IN_CROP[index], 3), 2).flatten(2).transpose(1, 2)
        losses[name] = _counterpart_loss(cells, per_cell[..., :2], per_cell[..., 2] > 0.6, rng)
        alike = cells[0::2].transpose(0, 1) @ cells[1::2].permute(1, 2, 0)  # (cell, hand, hand)
        losses[f"{name}_likeness"] = (
            LIKENESS_PENALTY * alike[:, ~torch.eye(alike.shape[1], dtype=torch.bool)].relu().pow(4).mean()
        )
    return losses


def _counterpart_loss(cells: Tensor, places: Tensor, usable: Tensor, rng: Generator) -> Tensor:
    """InfoNCE: a cell must pick its counterpart in the hand's other capture from every cell of every hand."""
    count, size, depth = cells.shape
    own = torch.arange(count // 2, device=cells.device)
    losses = []
    for asks, answers in ((np.s_[0::2], np.s_[1::2]), (np.s_[1::2], np.s_[0::2])):
        picked = torch.from_numpy(rng.choice(size, ANCHORS, replace=False))
        apart = torch.cdist(
            places[asks][:, picked], places[answers], compute_mode="donot_use_mm_for_euclid_dist"
        )
        nearest, counterpart = apart.min(-1)
        valid = (
            (nearest < 2 * SAME_PLACE_MM) & usable[asks][:, picked] & usable[answers].gather(1, counterpart)
        )
        logits = (cells[asks][:, picked] / TEMPERATURE) @ cells[answers].reshape(-1, depth).T
        odds = logits.exp().view(len(own), ANCHORS, len(own), size)
        own_odds = odds[own, :, own]
        right = (own_odds.log() * (-(apart**2) / (2 * SAME_PLACE_MM**2)).softmax(-1)).sum(-1)
        strangers = (odds.sum(-1) * (own[:, None, None] != own)).sum(-1)
        wrong = strangers + (own_odds * (apart > OTHER_PLACE_MM)).sum(-1)
        losses.append(functional.softplus(wrong.log() - right)[valid])
    every = torch.cat(losses)
    return every.sum() / max(1, len(every))


def _mean_loss(network: Edge, hands: Hands, batch: int, rng: Generator) -> dict[str, Tensor]:
    """Descending this keeps a running average."""
    captures = hands.pairs(batch, rng)
    maps = network.maps(*network.trunks(*network_inputs(captures)))
    return {"squared_length": (maps[0].square().sum() + maps[1].square().sum()) / (2 * len(captures))}


def _vector_loss(network: Edge, hands: Hands, batch: int, rng: Generator) -> dict[str, Tensor]:
    captures = hands.pairs(VECTOR_BATCHES * batch, rng)
    palm, fingers = network_inputs(captures)
    kept = torch.from_numpy(rng.uniform(size=len(fingers)) > FINGER_DROPOUT).to(fingers.device)
    vectors = functional.normalize(network.fusion(*network.trunks(palm, fingers * kept[:, None, None, None])))
    labels = torch.arange(len(captures), device=vectors.device) // 2
    return {"triplet": triplet_loss(vectors, labels, TRIPLET_MARGIN)}
